"""Work on the unlabelled reports, kept from one round to the next. The files hold report text.

Each file keeps the last result, and serves only for the same `inputs` and the same code.
"""

import hashlib
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from labelcurve.core.fingerprint import code_digest
from labelcurve.core.storage import write_arrays, write_text
from labelcurve.labelers.models.terms.described import Scored
from labelcurve.labelers.models.terms.ruled_sentences import Sentence

Readings = list[list[Sentence]]  # by report
_TEXTS = ("sentences", "sections", "terms", "words")  # the fields of Scored that are no arrays


def kept_scores(path: Path, inputs: object, score: Callable[[], Scored]) -> Scored:
    key = _key(inputs)
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        if stored["key"] == key:
            arrays = {name: stored[name] for name in Scored._fields if name not in _TEXTS}
            return Scored(**arrays, **json.loads(bytes(stored["texts"])))
    scored = score()
    arrays = scored._asdict()
    texts = json.dumps({name: arrays.pop(name) for name in _TEXTS})
    write_arrays(path, arrays | {"key": key, "texts": np.frombuffer(texts.encode(), np.uint8)})
    return scored


def kept_readings(path: Path, inputs: object, read: Callable[[], Readings]) -> Readings:
    key = _key(inputs)
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["key"] == key:
            sentences = [
                Sentence(tuple(map(sys.intern, terms)), bytes(answers), aside)
                for terms, answers, aside in stored["sentences"]
            ]
            return [[sentences[row] for row in report] for report in stored["reports"]]
    readings = read()
    rows: dict[Sentence, int] = {}
    reports = [[rows.setdefault(each, len(rows)) for each in report] for report in readings]
    distinct = [(each.terms, list(each.answers), each.aside) for each in rows]
    write_text(path, json.dumps({"key": key, "sentences": distinct, "reports": reports}))
    return readings


def _key(inputs: object) -> str:
    """This module imports the code that does the work, so its digest covers that code."""
    return hashlib.sha256(ascii((inputs, code_digest(__name__))).encode()).hexdigest()
