"""What a review of the archive should bring, for the next step to weigh."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from labelcurve.core import layout
from labelcurve.core.storage import read_stage_output, write_json

FORMAT_VERSION = 1
REVIEW_OUTLOOK = layout.METRICS / "review.json"


@dataclass(frozen=True)
class ReviewOutlook:
    """By the model's own probabilities."""

    reports: int = 0  # in the archive
    by_model: int = 0  # the answers that no expert has given
    flags: int = 0  # the answers that are yes
    wrong: float = 0  # the answers that are expected to be wrong
    removed: list[float] = field(default_factory=list)  # by each report at the top of the queue
    format_version: int = FORMAT_VERSION

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_stage_output(cls, path, FORMAT_VERSION)
