"""How long stages take: a rough prior, corrected by those that finish."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.storage import read_json

STAGE_SECONDS = 2.0
# For one training on a thousand reports, on one core.
TRAINING_SECONDS = {"linear": 1.0, "guided": 4.0, "cnn": 15.0, "bert": 120.0}
OTHER_MODEL_SECONDS = 30.0
AUDIT = layout.METRICS / "audit.json"


def trained(stage: str) -> tuple[str, str] | None:
    """The model and size of a train stage."""
    if not stage.startswith("train@"):
        return None
    model, size = stage.removeprefix("train@").split("-")
    return model, size


class Effort:
    def __init__(self, params: dict[str, Any]) -> None:
        self._params = params
        self._expected: Counter[str] = Counter()
        self._taken: Counter[str] = Counter()

    def order(self, stage: str) -> tuple[int, float]:
        """First what training waits for, then `linear` for a first curve, then the longest."""
        if stage.split("@")[0] in {"plan", "fetch", "prepare", "sample"}:
            return 0, 0
        if stage.startswith("train@linear-"):
            return 1, self._prior(stage)
        return 2, -self._prior(stage)

    def observe(self, stage: str, seconds: float) -> None:
        self._expected[_kind(stage)] += round(self._prior(stage))
        self._taken[_kind(stage)] += round(seconds)

    def seconds(self, stages: Iterable[str]) -> float:
        # The added constant keeps one short stage from swinging the estimate.
        return sum(
            self._prior(stage) * (self._taken[kind] + 20) / (self._expected[kind] + 20)
            for stage in stages
            for kind in [_kind(stage)]
        )

    def _prior(self, stage: str) -> float:
        if (training := trained(stage)) is None:
            return STAGE_SECONDS * (10 if stage == "crossfit" else 1)
        model, size = training
        pool, folds = self._study_size
        reports = int(size[1:]) * (pool / 100 if size.startswith("p") else 1)
        block = self._params["models"][model]
        repeats = block.get("repeats") if isinstance(block, dict) else None
        runs = folds * (repeats if isinstance(repeats, int) else 1)
        rate = TRAINING_SECONDS.get(model, OTHER_MODEL_SECONDS)
        return STAGE_SECONDS + runs * rate * (reports + 400) / 1000

    @property
    def _study_size(self) -> tuple[int, int]:
        try:
            audit = read_json(AUDIT)
            return sum(source["training"] for source in audit["sources"].values()), audit["folds"]
        except UserError:  # not prepared yet
            return 2000, 1


def _kind(stage: str) -> str:
    return stage.split("-")[0] if trained(stage) else "other"
