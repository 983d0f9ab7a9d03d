"""What the page needs from the whole study, sources included. This runs in another process."""

import math
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labelcurve.advice.next_step import next_step
from labelcurve.advice.step import NextStep
from labelcurve.annotation.ledger import Ledger, answers_for
from labelcurve.annotation.preparation import findings_of, read_study
from labelcurve.core.answers import is_disputed, standing, votes
from labelcurve.core.errors import UserError
from labelcurve.core.findings import UNSURE
from labelcurve.core.study import Study
from labelcurve.evaluation.study_agreement import readers_agreement
from labelcurve.ingest.study_archive import archive_of
from labelcurve.pipeline.batches import fetch_example
from labelcurve.server.accuracy import verified_samples
from labelcurve.server.date_order import dates_of
from labelcurve.server.folder import marks_path
from labelcurve.server.tally import Item


@dataclass(frozen=True)
class Summary:
    batches: set[str]
    source_readers: set[tuple[str, str]]  # a key, and a reader in lower case
    disputes: dict[Item, dict[str, list[str]]]  # of adjudications: by finding, who said what
    agreement: list[dict[str, Any]]
    verified: list[dict[str, Any]]
    undeclared: list[str]  # the findings that findings.yaml does not list
    n_reports: int  # in the archive
    dates: dict[str, Any]
    step: NextStep


def summarise(root: Path) -> Summary:
    study = Study.open(root)
    fetch_example(study)
    labels, stored = read_study(study).labels, Ledger(root).read()
    samples = {batch.sample for batch in labels.batches if batch.sample}
    answers = {
        sample: standing(answers_for(sample, *stored)) if sample else labels.answers
        for sample in (None, *samples)
    }
    disputes = {
        (batch.name, key): {
            name: [
                f"{each.reader or 'unnamed reader'}: {each.value or UNSURE}"
                for each in given
                if not each.adjudicates
            ]
            for name in batch.findings
            if len(votes(given := answers[batch.sample].get((key, name), []))) > 1
        }
        for batch in labels.batches
        if batch.purpose == "adjudication"
        for key in batch.reports
    }
    unresolved = Counter(
        name for own in answers.values() for (_, name), given in own.items() if is_disputed(given)
    )
    agreement = [
        {"label": row.label, "n": row.n, "open": unresolved[row.label]}
        | {k: None if math.isnan(v := getattr(row, k)) else v for k in ("kappa", "low", "high")}
        for row in readers_agreement(labels)
    ]
    in_sources = (a for given in labels.answers.values() for a in given if not a.batch)
    readers = {(answer.key, answer.reader.casefold()) for answer in in_sources}
    batches = {batch.name for batch in labels.batches}
    queue = {
        b.name for b in labels.batches if b.purpose == "train" and marks_path(root, b.name).exists()
    }
    verified, step = verified_samples(root, labels.findings), next_step(study, queued=queue)
    undeclared = [name for name in labels.findings if name not in findings_of(study)]
    size, dates = _size_and_dates(study)
    return Summary(batches, readers, disputes, agreement, verified, undeclared, size, dates, step)


def _size_and_dates(study: Study) -> tuple[int, dict[str, Any]]:
    try:
        archive = archive_of(study)
    except UserError:  # a clone without the pool can still be read a second time
        archive = None
    if archive is None:
        return 0, {}
    with closing(archive):
        return len(archive), dates_of(study, archive)
