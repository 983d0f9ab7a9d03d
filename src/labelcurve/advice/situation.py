"""What the advice knows of a study besides its curves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from labelcurve.advice.mistakes import Mistakes, Thresholds
from labelcurve.advice.step import Evidence, LedgerSize
from labelcurve.annotation.review_outlook import ReviewOutlook
from labelcurve.core.findings import finding_of


class SecondReads(NamedTuple):
    """Of one finding, from metrics/agreement.csv."""

    reports: int
    labels_limit: bool  # the model agrees with the readers as well as they do with each other


class Doubling(NamedTuple):
    """What the last doubling of the labels did for a choice or a number, from accuracy.csv."""

    accuracy: float
    gain: float  # this and its 95% interval are NaN if there were too few labels to halve
    low: float
    high: float

    def is_rising(self, min_gain: float) -> bool:
        """The next doubling tends to add less, and a gain within a standard error may be luck."""
        return self.gain >= 2 * min_gain and self.gain > (self.high - self.low) / 4


@dataclass(frozen=True)
class Situation:
    audit: Mapping[str, Any]
    deployed: str | None = None
    from_zero: bool = False  # the study began with no labels
    evidence: Evidence = "test"
    has_pool: bool = False
    last_gain: float | None = None  # in F1, from the later half of the labels; see `stopping`
    ledger: LedgerSize = field(default_factory=LedgerSize)
    timed_reports: int = 0  # behind the measured pace; 0 if the pace is a setting
    verified_reads: int = 0  # of the study's model; later training leaves the table verified
    review: ReviewOutlook = field(default_factory=ReviewOutlook)
    second_reads: Mapping[str, SecondReads] = field(default_factory=dict)
    doublings: Mapping[str, Doubling] = field(default_factory=dict)  # by choice or number
    # Of each choice and number, in the latest verification or else in cross-validation.
    accuracies: Mapping[str, float] = field(default_factory=dict)
    # At the deployed model's own thresholds, by test set and label.
    mistakes: Mapping[tuple[str, str], Mistakes] = field(default_factory=dict)
    # Takes a model and a test set, and gives each label's.
    thresholds: Callable[[str, str], Mapping[str, Thresholds]] = lambda model, test_set: {}

    @property
    def added(self) -> int:
        """The reports of the training batches."""
        return self.audit.get("added_reports", 0)

    @property
    def needs_verifying(self) -> bool:
        """An archive that experts have answered in full does not."""
        answered = self.review.reports > 0 and self.review.by_model == 0
        return self.has_pool and not self.verified_reads and not answered

    def by_accuracy(self, label: str) -> bool:
        """Whether it is a label of a choice or a number that is judged by its accuracy instead."""
        return label != finding_of(label) and finding_of(label) in self.doublings

    def reports(self, side: str, test_set: str | None = None) -> int:
        """How many are on a side, `training` or `test`, in one source or in all of people's."""
        return sum(
            source.get(side, 0)
            for name, source in self.audit.get("sources", {}).items()
            if (name == test_set if test_set else source.get("label_origin") != "rules")
        )
