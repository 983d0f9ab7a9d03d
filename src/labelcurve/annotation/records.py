"""The ledger's two kinds of file. Each is written once, under a name that its content gives.

So two clones never write different things to one name, and ledgers merge in git. They hold opaque
keys, never text or ids.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from labelcurve import layout
from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Choice
from labelcurve.corpus.findings import NO, YES
from labelcurve.errors import UserError
from labelcurve.settings import StrictSettings
from labelcurve.storage import check_format, read_json, write_json, write_text

FORMAT_VERSION = 2
BATCH_FILE = re.compile(r"batch-\d{3,}(-[0-9a-f]{8})?\.json")
ANSWERS_FILE = re.compile(r"answers-\d{8}-[0-9a-f]{8}\.jsonl")

Purpose = Literal["train", "test", "verify", "second-read", "adjudication"]


class Entry(StrictSettings):
    chosen: Choice
    chance: float | None = Field(None, gt=0, le=1)  # of being drawn; None if picked or not known


class Batch(StrictSettings):
    """Reports that were handed out together."""

    name: str  # of its file; two clones may each have a batch of one number
    number: int = Field(ge=1)
    purpose: Purpose
    findings: tuple[str, ...]  # what was asked at first; a study may gain findings later
    reports: dict[str, Entry]  # by report key
    sample: str | None = None  # the verification that its answers are for; they are not labels

    @property
    def rereads(self) -> bool:
        """Whether its reports were labelled before."""
        return self.purpose in ("second-read", "adjudication")

    @property
    def tagged(self) -> bool:
        """Whether its reports may be in other batches too, so that an answer must name it."""
        return self.purpose not in ("train", "test")

    @property
    def tag(self) -> str:
        """The end of its name. In format 1 the name has none, and the keys give it."""
        return self.name[-8:] if self.name.count("-") > 1 else digest("".join(sorted(self.reports)))

    @property
    def text_path(self) -> Path:
        return layout.BATCH_TEXTS / f"batch-{self.number:03}-{self.tag}.jsonl"

    def save(self, folder: Path) -> None:
        content = self.model_dump(exclude={"name"}, exclude_none=True)
        write_json(folder / f"{self.name}.json", {"format_version": FORMAT_VERSION, **content})


class _Record(StrictSettings):
    """A line of an answers file: what one reader said about one report."""

    key: str
    batch: str
    reader: str
    time: str
    seconds: float | None = None
    answers: dict[str, str | None]
    corrects: tuple[str, ...] = ()
    claims: bool = False


def digest(content: str) -> str:
    return hashlib.blake2b(content.encode(), digest_size=4).hexdigest()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        inside = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        place = f" at {'.'.join(map(str, inside))}" * bool(inside)
        raise UserError(f"{path} is damaged{place}. Restore it from git.") from error


def read_batch(path: Path) -> tuple[Batch, list[Answer]]:
    """In format 1 a batch's file also held its answers, with no reader or time."""
    stored: dict[str, Any] = read_json(path)
    check_format(stored, FORMAT_VERSION, path)
    answers = []
    with _reading(path):
        if stored.pop("format_version") == 1:
            stored["findings"] = stored.pop("label_names")
            for key, entry in stored["reports"].items():
                for name, label in entry.pop("labels", {}).items():
                    answers.append(Answer(key, name, {1: YES, 0: NO}[label], batch=path.stem))
        batch = Batch.model_validate({**stored, "name": path.stem})
    if int(path.stem.split("-")[1]) != batch.number:
        raise UserError(f"{path} holds batch {batch.number}. Restore its original name.")
    return batch, answers


def read_answers(path: Path) -> list[Answer]:
    with _reading(path):
        header, *lines = filter(bytes.strip, path.read_bytes().splitlines())
        check_format(json.loads(header), FORMAT_VERSION, path)
        return [
            Answer(
                r.key,
                name,
                value,
                r.reader,
                r.batch,
                r.time,
                r.seconds,
                name in r.corrects,
                r.claims,
            )
            for r in map(_Record.model_validate_json, lines)
            for name, value in r.answers.items()
        ]


def write_answers(answers: Iterable[Answer], time: str, folder: Path) -> None:
    lines = [json.dumps({"format_version": FORMAT_VERSION})]
    for _, group in groupby(answers, lambda answer: (answer.key, answer.batch, answer.reader)):
        first, *_ = own = list(group)
        record = _Record(
            **{
                field: getattr(first, field)
                for field in ("key", "batch", "reader", "seconds", "claims")
            },
            time=time,
            answers={answer.finding: answer.value for answer in own},
            corrects=tuple(answer.finding for answer in own if answer.corrects),
        )
        lines.append(record.model_dump_json(exclude_defaults=True))
    content = "\n".join(lines) + "\n"
    write_text(folder / f"answers-{time[:10].replace('-', '')}-{digest(content)}.jsonl", content)
