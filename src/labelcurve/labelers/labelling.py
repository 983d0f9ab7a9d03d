"""The one routine that labels an archive: in order, on all cores, in bounded memory."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from joblib.externals.loky import cpu_count

from labelcurve.core.corpus import Report
from labelcurve.core.predictions import Predictions
from labelcurve.core.workers import in_processes
from labelcurve.labelers.labeler import Labeler
from labelcurve.labelers.loading import Loaded

logger = logging.getLogger(__name__)

BATCHES_WORTH_PROCESSES = 5

Labelled = tuple[list[Report], Predictions]

_labeler: Labeler  # in a worker process


def label_archive(
    loaded: Loaded, batches: Iterable[list[Report]], snapshot: str, evidence: bool = False
) -> Iterator[Labelled]:
    """Each batch of reports with its predictions. The labeler's caveats are said first."""
    batches = iter(batches)
    first = list(islice(batches, 1))
    readable = [report for batch in first for report in batch if report.has_text]
    for warning in loaded.labeler.caveats(readable):
        logger.warning(f"Warning: {warning}")
    batches = chain(first, batches)
    if loaded.batch_reports:
        batches = _divided(batches, loaded.batch_reports)
    for batch, predictions in _labelled(loaded, batches, evidence):
        yield batch, replace(predictions, labeler=loaded.title, snapshot=snapshot)


def _divided(batches: Iterator[list[Report]], most: int) -> Iterator[list[Report]]:
    for batch in batches:
        for start in range(0, len(batch), most):
            yield batch[start : start + most]


def _labelled(
    loaded: Loaded, batches: Iterator[list[Report]], evidence: bool
) -> Iterator[Labelled]:
    cores = cpu_count() if loaded.reload else 1
    for batch in islice(batches, BATCHES_WORTH_PROCESSES if cores > 1 else None):
        yield batch, loaded.labeler.apply(batch, evidence)
    if loaded.reload:
        prepare = partial(_load, loaded.reload)
        yield from in_processes(partial(_work, evidence=evidence), batches, cores, prepare)


def _load(load: Callable[[], Loaded]) -> None:
    global _labeler
    _labeler = load().labeler


def _work(batch: Sequence[Report], evidence: bool) -> Predictions:
    return _labeler.apply(batch, evidence)
