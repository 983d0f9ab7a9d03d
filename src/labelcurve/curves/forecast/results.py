"""What a forecast says, and metrics/forecast.json. docs/forecast.md describes the fields.

Fields are written in their order here, those of the last base class first.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from labelcurve.core.storage import read_stage_output, write_json

FORMAT_VERSION = 1

Verdict = Literal["saturated", "still rising", "cannot tell"]
Status = Literal["reached", "within reach", "out of reach", "cannot tell"]


@dataclass(frozen=True)
class Point:
    """A measured AUC-PR with its 95% interval."""

    n: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Score:
    """At `n` labelled reports; None if there is no fit."""

    n: int
    score: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class CheckedScore(Score):
    reliable: bool
    reason: str


@dataclass(frozen=True)
class ScoreBand:
    n: list[int]
    score: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Gain:
    gain: float
    low: float
    high: float


@dataclass(frozen=True)
class SizeRange:
    """None is beyond the forecast's reach. Only a study knows the positives."""

    reports: int | None
    low: int | None
    high: int | None
    positives: int | None
    positives_low: int | None
    positives_high: int | None


@dataclass(frozen=True)
class _TargetStatus:
    status: Status


@dataclass(frozen=True)
class Target(SizeRange, _TargetStatus):
    more_reports: int | None
    hours: float | None
    money: int | None
    chance: float | None


@dataclass(frozen=True)
class Backtest:
    """The largest size, `n`, as forecast from the sizes up to `from_n`."""

    from_n: int
    n: int
    observed: float
    score: float
    low: float
    high: float
    error: float
    passed: bool


@dataclass(frozen=True)
class Outlook:
    """What more labels would buy on one curve. Without a fit, it has only a verdict."""

    verdict: Verdict
    doubling: Gain | None
    diminishing_return: SizeRange | None
    target: Target | None
    at_budget: Score | None
    backtest: Backtest | None


@dataclass(frozen=True)
class _LabelToday:
    test_set: str
    model: str
    label: str
    n_labelled: int
    n_positive: int
    test_positives: int
    score: float | None
    reliable: bool
    reason: str


@dataclass(frozen=True)
class LabelOutlook(Outlook, _LabelToday):
    test_width: float | None
    test_first: bool
    grid: ScoreBand
    n_today: int | None = None  # under cross-validation, more than any fold trains on


@dataclass(frozen=True)
class Cost:
    minutes_per_report: int | float  # a whole number is read back as one
    hourly_rate: int | float
    per_report: int | float


@dataclass(frozen=True)
class StudyForecast:
    format_version: int
    recommendation: str
    action: str
    test_set: str
    model: str
    priority: list[str]
    caveats: list[str]
    interval: float
    min_gain: float
    target: float | None
    budget: float | None
    cost: Cost
    curves: list[LabelOutlook]

    def curves_of(self, test_set: str, model: str) -> list[LabelOutlook]:
        return [each for each in self.curves if (each.test_set, each.model) == (test_set, model)]

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_stage_output(cls, path, FORMAT_VERSION)
