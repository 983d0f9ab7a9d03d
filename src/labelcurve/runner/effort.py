"""How long stages take: a rough prior, corrected by those that finish."""

from collections import Counter
from contextlib import suppress

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.models.classifier import Needs
from labelcurve.storage import read_json
from labelcurve.study.study import Study

STAGE_SECONDS = 2.0
UNPLANNED = Needs(seconds=30)


def trained(stage: str) -> tuple[str, str] | None:
    """The model and size of a train stage."""
    if not stage.startswith("train@"):
        return None
    model, size = stage.removeprefix("train@").split("-")
    return model, size


def needs_of(study: Study, stage: str) -> Needs:
    """As `plan` noted them, since importing a network here would take seconds."""
    model, _ = trained(stage) or (study.value("final.model"), "")
    if trained(stage) or stage in ("crossfit", "rounds", "final"):
        with suppress(UserError, KeyError):
            return Needs(**read_json(study / layout.plan(model))["needs"])
    return UNPLANNED


class Effort:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._expected: Counter[str] = Counter()
        self._taken: Counter[str] = Counter()

    def order(self, stage: str) -> tuple[int, float]:
        """First what training waits for, then `linear` for a first curve, then the longest."""
        if stage.split("@")[0] in {"plan", "fetch", "prepare", "sample", "start"}:
            return 0, 0
        if stage.startswith("train@linear-"):
            return 1, self._prior(stage)
        return 2, -self._prior(stage)

    def observe(self, stage: str, seconds: float) -> None:
        self._expected[_kind(stage)] += round(self._prior(stage))
        self._taken[_kind(stage)] += round(seconds)

    def seconds(self, stage: str) -> float:
        # The added constant keeps one short stage from swinging the estimate.
        kind = _kind(stage)
        return self._prior(stage) * (self._taken[kind] + 20) / (self._expected[kind] + 20)

    def _prior(self, stage: str) -> float:
        if (training := trained(stage)) is None:
            return STAGE_SECONDS * (10 if stage == "crossfit" else 1)
        model, size = training
        pool, folds = self._study_size
        reports = int(size[1:]) * (pool / 100 if size.startswith("p") else 1)
        repeats = self._study.value(f"models.{model}.repeats")
        runs = folds * (repeats if isinstance(repeats, int) else 1)
        rate = needs_of(self._study, stage).seconds
        return STAGE_SECONDS + runs * rate * (reports + 400) / 1000

    @property
    def _study_size(self) -> tuple[int, int]:
        try:
            audit = read_json(self._study / layout.AUDIT)
            return sum(source["training"] for source in audit["sources"].values()), audit["folds"]
        except UserError:  # not prepared yet
            return 2000, 1


def _kind(stage: str) -> str:
    return stage.split("-")[0] if trained(stage) else "other"
