"""The files that `update` added to a study. Each has a numbered folder in inputs/updates/."""

from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.settings import parse_settings
from labelcurve.core.storage import check_format, read_json, write_json
from labelcurve.ingest.source_settings import LaterFile

FORMAT_VERSION = 1
SETTINGS = "labelcurve-update.json"


def folder_of(number: int) -> Path:
    return layout.UPDATE_FILES / f"{number:03}"


def record_of(number: int) -> Path:
    return layout.UPDATE_RECORDS / f"{number:03}.json"


def recorded_numbers(root: Path) -> list[int]:
    names = (path.stem for path in (root / layout.UPDATE_RECORDS).glob("*.json"))
    return sorted(int(name) for name in names if name.isdecimal())


def stored_updates(root: Path) -> list[LaterFile]:
    """From the earliest. Git has a record of each, so a clone cannot lack one unnoticed."""
    names = (path.name for path in layout.locate(root, layout.UPDATE_FILES).glob("*"))
    numbers = sorted(int(name) for name in names if name.isdecimal())
    for number in recorded_numbers(root):
        if number not in numbers:
            raise UserError(
                f"{folder_of(number).as_posix()} is missing. It holds reports that an update "
                "added, and is not in git. Copy it from the original study or a backup.",
                f"If you removed it on purpose, delete {record_of(number).as_posix()} too.",
            )
    return [_loaded(layout.locate(root, folder_of(number)), number) for number in numbers]


def save_settings(file: LaterFile) -> None:
    """Beside the file."""
    given = file.model_dump(mode="json", exclude={"path", "number"}, exclude_defaults=True)
    content = {"format_version": FORMAT_VERSION, "path": file.path.name, **given}
    write_json(file.path.with_name(SETTINGS), content)


def _loaded(folder: Path, number: int) -> LaterFile:
    path = folder / SETTINGS
    given = read_json(path)
    check_format(given, FORMAT_VERSION, path)
    del given["format_version"]
    file = parse_settings(LaterFile, {**given, "number": number}, str(path))
    return file.model_copy(update={"path": folder / file.path})
