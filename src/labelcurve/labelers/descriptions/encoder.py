"""Texts as vectors of length 1, from a sentence encoder on this machine."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from labelcurve.errors import UserError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_VARIABLE = "LABELCURVE_ENCODER"  # replaces the default
WORDS = "words"  # the name for using no encoder
MOST_TOKENS = 64
BATCH = 64

Vectors = NDArray[np.float32]


class Encoder:
    """The mean of a Hugging Face encoder's token vectors. It is loaded on first use.

    `store` is a file that keeps the vectors for other processes. They count as report text.
    """

    def __init__(self, folder: Path, store: Path | None = None) -> None:
        self.folder, self._store = folder, store
        files = sorted(file for file in folder.iterdir() if file.is_file())
        self.identity = repr([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        options = {"local_files_only": True, "trust_remote_code": False}
        try:
            network = AutoModel.from_pretrained(self.folder, dtype=torch.float32, **options)
            return AutoTokenizer.from_pretrained(self.folder, **options), network.eval()
        except Exception as error:  # a faulty file surfaces as whatever its parser raises
            raise UserError(
                f"The encoder in {self.folder} does not load ({type(error).__name__}). It needs "
                "config.json, the weights and the tokenizer. Download or copy it again."
            ) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each of one or more texts."""
        if not self._store:
            return self._computed(texts).astype(np.float32)
        keys = {t: hashlib.sha256(ascii((self.identity, t)).encode()).digest() for t in texts}
        self._store.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._store, timeout=60)) as store, store:
                store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector)")
                query, found = "SELECT vector FROM vectors WHERE key = ?", {}
                for text, key in keys.items():
                    if row := store.execute(query, [key]).fetchone():
                        found[text] = row[0]
                if new := [text for text in keys if text not in found]:
                    found.update(zip(new, map(bytes, self._computed(new)), strict=True))
                    rows = [(keys[text], found[text]) for text in new]
                    store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            raise UserError(
                f"{self._store}: {error}. It is a cache, so you can delete it."
            ) from error
        return np.array([np.frombuffer(found[text], np.float16) for text in texts], np.float32)

    def _computed(self, texts: Sequence[str]) -> NDArray[np.float16]:
        import torch

        tokenizer, network = self._loaded
        readable = [text.encode(errors="replace").decode() for text in texts]
        ids = tokenizer(readable, truncation=True, max_length=MOST_TOKENS)["input_ids"]
        vectors = np.empty((len(texts), network.config.hidden_size), dtype=np.float16)
        # A batch holds texts of one length, so no time goes into padding.
        by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        groups = (list(rows) for _, rows in groupby(by_length, lambda row: len(ids[row])))
        batches = [rows[at : at + BATCH] for rows in groups for at in range(0, len(rows), BATCH)]
        console = Console(stderr=True)
        quiet = not (self._store and console.is_terminal)  # `label` has a display of its own
        for batch in track(batches, "Embedding", console=console, transient=True, disable=quiet):
            with torch.inference_mode():
                tokens = network(torch.tensor([ids[row] for row in batch])).last_hidden_state
                vectors[batch] = torch.nn.functional.normalize(tokens.mean(dim=1)).numpy()
        return vectors


def default_encoder() -> str:
    return os.environ.get(ENCODER_VARIABLE) or DEFAULT_ENCODER


def open_encoder(
    name: str, root: Path = Path(), setting: str = "--encoder", store: Path | None = None
) -> Encoder | None:
    """A folder, or a model in the Hugging Face cache; None for `words`. Nothing is downloaded."""
    if name == WORDS:
        return None
    if (folder := root / Path(name).expanduser()).is_dir():
        return Encoder(folder, store)
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a name that the hub allows
        config = None
    if not isinstance(config, str):
        raise UserError(
            f"The encoder {name} is neither a folder nor in the Hugging Face cache. Download it "
            f"with `hf download {name} --include '*.json' --include '*.txt' --include "
            f"model.safetensors`, or copy its folder to this machine and use `{setting} FOLDER`. "
            f"To match by spelling alone, which finds no synonyms, use `{setting} {WORDS}`."
        )
    return Encoder(Path(config).parent, store)
