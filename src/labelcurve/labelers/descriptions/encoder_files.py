"""Find an encoder's folder. The default encoder is downloaded on first use."""

import hashlib
import logging
from pathlib import Path

from labelcurve.core.errors import UserError
from labelcurve.core.storage import file_digest

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = "words"  # the name for using no encoder
HUB_TIMEOUT_SECONDS = 10
# The cache may hold only some of these: after an interrupted download, or after one for `bert`,
# which fine-tunes the same model and has no use for its pooling.
_NEEDED = (
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)
_DOWNLOADED = ("*.json", "*.txt", "model.safetensors")

logger = logging.getLogger(__name__)


def find_folder(name: str, root: Path, setting: str) -> Path:
    """`name` is a folder, or a model in the Hugging Face cache. An error names `setting`."""
    folder = root / Path(name).expanduser()
    if folder.is_dir():
        return folder
    found = _cached(name)
    if name == DEFAULT_ENCODER and not (found and all((found / f).exists() for f in _NEEDED)):
        found = _downloaded(name) or found
    if found is None:
        raise UserError(
            f"The encoder {name} is neither a folder nor in the Hugging Face cache.",
            f"Download it with `hf download {name} --include '*.json' --include '*.txt' --include "
            f"'*.safetensors'`, or copy its folder to this machine and use `{setting} FOLDER`. "
            f"To match by spelling alone, which finds no synonyms, use `{setting} {WORDS}`.",
        )
    return found


def files_of(folder: Path) -> list[Path]:
    """Its modules have folders of their own. Hidden ones are the records of git or a download."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(
        path
        for path in found
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def revision_of(folder: Path) -> str:
    """The commit of a model from the hub, or else a hash of the folder's files."""
    if folder.parent.name == "snapshots":
        return folder.name
    return hashlib.sha256("".join(map(file_digest, files_of(folder))).encode()).hexdigest()[:40]


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a name that the hub allows
        return None
    return Path(config).parent if isinstance(config, str) else None


def _downloaded(name: str) -> Path | None:
    import huggingface_hub as hub

    try:
        # One short try first: a download would retry for minutes behind a silent firewall.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=HUB_TIMEOUT_SECONDS)
    except Exception:  # the hub's errors and its HTTP client's share no base class
        return None
    logger.info(f"Downloading the encoder {name} (90 MB), once. No report leaves this machine.")
    try:
        return Path(hub.snapshot_download(name, allow_patterns=list(_DOWNLOADED)))
    except Exception as error:
        raise UserError(
            f"The download of the encoder {name} failed ({type(error).__name__}). Check the "
            "connection and the free disk space, and run again."
        ) from error
