"""What the ledger records besides answers: batches, and the definitions of findings."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from labelcurve.core import layout
from labelcurve.core.corpus import Choice
from labelcurve.core.findings import Finding
from labelcurve.core.settings import StrictSettings

Purpose = Literal["train", "test", "review", "verify", "second-read", "adjudication"]


class Entry(StrictSettings):
    chosen: Choice
    chance: float | None = Field(None, gt=0, le=1)  # of being drawn; None if picked or not known


class Batch(StrictSettings):
    """Reports that were handed out together."""

    name: str  # of its file; two clones may each have a batch of one number
    number: int = Field(ge=1)
    purpose: Purpose
    findings: tuple[str, ...]  # what was asked at first; a study may gain findings later
    definitions: dict[str, Finding] = Field(default_factory=dict)  # of those, at that time
    repeats: bool = False  # an earlier batch for training or testing holds some of its reports
    reports: dict[str, Entry]  # by report key
    sample: str | None = None  # the verification that its answers are for; they are not labels
    asks: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by key, in a review
    # A verification's draw, in order, where it differs from `reports`: those leave out a drawn
    # report that has an answer already, and may add the other reports of a drawn patient.
    drawn: tuple[str, ...] | None = None

    def asked_of(self, key: str) -> tuple[str, ...]:
        """The findings to answer on one of its reports."""
        return self.asks.get(key, self.findings)

    def without(self, names: Collection[str]) -> Self:
        """As if it had not asked these findings. A review loses the reports that had no other."""
        if not names:
            return self
        findings = tuple(name for name in self.findings if name not in names)
        asks = {key: tuple(n for n in own if n not in names) for key, own in self.asks.items()}
        reports = {key: entry for key, entry in self.reports.items() if asks.get(key) != ()}
        return self.model_copy(update={"findings": findings, "asks": asks, "reports": reports})

    @property
    def draw(self) -> list[str]:
        """The keys that a verification drew at random, in their order."""
        return list(self.reports if self.drawn is None else self.drawn)

    @property
    def trains(self) -> bool:
        return self.purpose in ("train", "review")

    @property
    def blind(self) -> bool:
        """Whether its readers may see nothing of the model, nor any other reader's answer."""
        return self.purpose in ("test", "verify", "second-read")

    @property
    def rereads(self) -> bool:
        """Whether its reports were labelled before."""
        return self.purpose in ("second-read", "adjudication")

    @property
    def tagged(self) -> bool:
        """Whether it is a reading of its own, apart from its reports' answers in other batches."""
        return self.purpose not in ("train", "test", "review")

    @property
    def tag(self) -> str:
        """The end of its name. In format 1 the name has none, and the keys give it."""
        return self.name[-8:] if self.name.count("-") > 1 else digest("".join(sorted(self.reports)))

    @property
    def text_path(self) -> Path:
        return layout.BATCH_TEXTS / f"batch-{self.number:03}-{self.tag}.jsonl"


class Redefinition(StrictSettings):
    """Whether the answers under a finding's `old` definitions hold for its `new` one."""

    finding: str
    old: tuple[str, ...]
    new: str
    keeps_answers: bool
    time: str


class DefinitionRecord(StrictSettings):
    """What became known about definitions after a batch was recorded."""

    # By a batch's name, `BATCH/TAG` for a later sheet of it, or `source NAME`; then by finding.
    asked: dict[str, dict[str, Finding]] = Field(default_factory=dict)
    redefinitions: tuple[Redefinition, ...] = ()


def digest(content: str) -> str:
    return hashlib.blake2b(content.encode(), digest_size=4).hexdigest()
