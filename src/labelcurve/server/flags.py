"""Readers' notes on reports. They are patient text, so they are not in the ledger."""

from pathlib import Path

from labelcurve.annotation.ledger import now
from labelcurve.core.storage import check_format, read_json, write_json
from labelcurve.server.folder import private_folder

FORMAT_VERSION = 1


def read_flags(root: Path) -> list[dict[str, str]]:
    path = private_folder(root) / "flags.json"
    if not path.exists():
        return []
    stored = read_json(path)
    check_format(stored, FORMAT_VERSION, path)
    return stored["flags"]


def add_flag(root: Path, **flag: str) -> None:
    """The same flag sent twice is kept once."""
    flags = read_flags(root)
    if not any(flag.items() <= each.items() and "closed" not in each for each in flags):
        _save(root, [*flags, flag | {"time": now().isoformat(timespec="seconds")}])


def close_flags(root: Path, batch: str, key: str) -> None:
    """Those on one report. Their notes are kept."""
    flags = read_flags(root)
    for flag in flags:
        if (flag["batch"], flag["key"]) == (batch, key):
            flag.setdefault("closed", now().isoformat(timespec="seconds"))
    _save(root, flags)


def _save(root: Path, flags: list[dict[str, str]]) -> None:
    content = {"format_version": FORMAT_VERSION, "flags": flags}
    write_json(private_folder(root) / "flags.json", content)
