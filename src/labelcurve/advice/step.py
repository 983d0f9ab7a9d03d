"""The next step, and the advice behind it in metrics/next_step.json."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from labelcurve.core import layout
from labelcurve.core.storage import read_stage_output, write_json
from labelcurve.curves.forecast.results import Point, Target

FORMAT_VERSION = 1
NEXT_STEP = layout.METRICS / "next_step.json"

Kind = Literal["train", "review", "test", "verify", "second-read", "nothing"]  # as in `next --for`
Action = Kind | Literal["run", "finish", "export"]
Evidence = Literal["test", "verification", "none"]


@dataclass(frozen=True)
class Price:
    """Money is rounded up and reports down, so a step's own cost buys its count."""

    minutes_per_report: float
    timed_reports: int  # from which that pace was measured; 0 if it is the setting
    hourly_rate: float
    currency: str  # a symbol goes before an amount and a code after it; may be empty


@dataclass(frozen=True)
class NextStep:
    """One thing to do. Only `command` names a command, so a page can offer a button instead."""

    kind: Action
    title: str  # an order, with its cost
    reports: int = 0
    hours: float = 0
    money: int = 0
    buys: str = ""  # a sentence
    reason: str = ""  # a sentence: why it was chosen, or why not
    command: str = ""  # empty for `nothing`
    batch: str = ""  # the one to `finish`
    pool: str = ""  # the folder of an update, if only its reports are to be verified

    @property
    def order(self) -> str:
        """The title without its cost, for a page that shows the time by itself."""
        return f"{self.title.rpartition(' (')[0]}." if self.title.endswith(").") else self.title

    @property
    def explanation(self) -> str:
        sentences = (self.buys, self.reason) if self.reports else (self.reason, self.buys)
        return " ".join(filter(None, sentences))

    @property
    def headline(self) -> str:
        return f"{self.title} {self.explanation}"


@dataclass(frozen=True)
class LedgerSize:
    """A ledger only grows, so these counts show whether labelling has moved on."""

    batches: int = 0
    answers: int = 0


@dataclass(frozen=True)
class GainCurve:
    """One label or average. Lists follow `Advice.more_reports`, and are empty where unknown."""

    label: str
    measured: list[Point]  # from the fewest labels to today's
    reason: str  # why there is no forecast; empty if there is one
    gain: list[float]  # in AUC-PR. It starts at 0 and never falls
    low: list[float]  # 90%; below 0 where chance may outweigh the gain
    high: list[float]
    missed: list[float]  # in each 1,000 reports; neither of these two ever rises
    wrongly_flagged: list[float]
    # Their values at the ends of the gain's interval, taking today's counts as given.
    missed_low: list[float]
    missed_high: list[float]
    wrongly_flagged_low: list[float]
    wrongly_flagged_high: list[float]
    goal: Target | None = None  # what it takes to reach `Advice.goal`


@dataclass(frozen=True)
class Advice:
    """What a run concluded. docs/forecast.md describes the fields."""

    format_version: int
    headline: str  # at most three sentences
    step: NextStep
    alternatives: list[NextStep]
    caveats: list[str]  # the most important first
    model: str
    labels_today: int  # that train it, rounds included
    evidence: Evidence  # the reads that its curve is scored on
    test_set: str
    priority: list[str]
    finding: str | None  # the one that the headline names
    goal: str | None  # in words
    budget: float | None
    price: Price
    more_reports: list[int]  # rising from 0. It holds the count of the `train` option
    gains: list[GainCurve]
    verified_reads: int  # in the latest sample of the study's model
    ledger: LedgerSize  # when the advice was given

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_stage_output(cls, path, FORMAT_VERSION)
