"""What `labelcurve run` shows: each score as it arrives, and the time left."""

import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.progress import Progress, duration
from labelcurve.core.study import Study
from labelcurve.evaluation.precision import micro_by_test_set
from labelcurve.evaluation.scored_runs import ScoredRuns
from labelcurve.pipeline.runner.effort import Effort, trained


def _score(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.3f}"


class RunDisplay(Progress):
    """Only the scheduler's thread changes it. The bar's thread reads the last description."""

    def __init__(
        self,
        say: Callable[[str], None],
        study: Study,
        stages: Iterable[str],
        effort: Effort,
        jobs: int,
    ) -> None:
        self._say, self._study, self._effort, self._jobs = say, study, effort, jobs
        self._left = set(stages)
        self._running: dict[str, float] = {}  # when each began
        self._description = ""
        self.stages_running: tuple[str, ...] = ()
        super().__init__("Running", len(self._left), "stages")

    def started(self, stage: str) -> None:
        self._running[stage] = time.monotonic()
        self.refresh()

    def dropped(self, stage: str) -> None:
        """The stage failed, or turned out to be up to date."""
        self._left.discard(stage)
        self._running.pop(stage, None)
        self.refresh()

    def finished(self, stage: str, seconds: float | None) -> None:
        """`seconds` is None if the outputs came from DVC's cache."""
        self.done += 1
        if seconds is not None:
            self._effort.observe(stage, seconds)
        self.dropped(stage)
        notes = []
        training = trained(stage)
        if training:
            count, scores = _point(self._study / layout.predictions(*training))
            shown = (f"{_score(score)} on {name}" for name, score in scores.items())
            notes.append(f"{count} labels, micro AUC-PR {', '.join(shown)}")
        if self._left and self._writes_lines:
            notes.append(f"about {duration(self.seconds_left())} left")
        took = "cached" if seconds is None else duration(seconds)
        self._say(f"{stage:<22}{took:>7}  {'; '.join(notes)}".rstrip())
        if training and not any(s.startswith(f"train@{training[0]}-") for s in self._left):
            self._print_curve(training[0])

    def refresh(self) -> None:
        self.total, self.stages_running = self.done + len(self._left), tuple(self._running)
        self._description = f"{super().describe()}: {', '.join(self._running)}"

    def describe(self) -> str:
        return self._description

    def seconds_left(self) -> float:
        now, each = time.monotonic(), []
        for stage in self._left:
            spent = now - self._running.get(stage, now)
            # A stage that is overdue probably has a share of its time still to go.
            each.append(max(self._effort.seconds(stage) - spent, spent / 4))
        return max(sum(each) / self._jobs, *each, 1.0)

    def _print_curve(self, model: str) -> None:
        sizes = self._study.value("grid.sizes")
        files = (self._study / layout.predictions(model, size) for size in sizes)
        points = sorted(map(_point, filter(Path.exists, files)), key=lambda point: point[0])
        rows = [["labels", *(str(count) for count, _ in points)]]
        for name in points[0][1]:
            rows.append([name, *(_score(scores.get(name, math.nan)) for _, scores in points)])
        width = max(len(row[0]) for row in rows)
        lines = (f"  {row[0]:<{width}}" + "".join(f" {c:>6}" for c in row[1:]) for row in rows)
        self._say("\n".join([f"\nMicro AUC-PR of {model}", *lines, ""]))


def _point(file: Path) -> tuple[int, dict[str, float]]:
    predictions = ScoredRuns.load(file)
    return predictions.n_labelled, micro_by_test_set(predictions)
