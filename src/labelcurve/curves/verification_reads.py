"""A verification sample as a weighted test set, for a study that has no other."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from labelcurve.annotation.ledger import Ledger, answers_for
from labelcurve.core import layout
from labelcurve.core.answers import standing
from labelcurve.core.corpus import Corpus
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings, finding_of
from labelcurve.core.sections import SectionSettings, clean
from labelcurve.core.study import Study
from labelcurve.curves.rounds import Reads
from labelcurve.evaluation.verification.stored import load_subject, reports_represented
from labelcurve.evaluation.verification.values import NOT_ASKED, TRUE
from labelcurve.ingest.labels.cells import Cell

SOURCE: Final = "verification"


def verification_reads(study: Study, labels: Sequence[str], trained: Collection[str]) -> Reads:
    """The sample with the most reads, less the `trained` patients.

    Any labeler's sample serves: each read stands for its stratum's reports, whoever formed them.
    """
    ledger = Ledger(study.root)
    batches, recorded = ledger.read()
    names = dict.fromkeys(batch.sample for batch in reversed(batches) if batch.sample)
    given = {name: standing(answers_for(name, batches, recorded)) for name in names}
    name = max(given, key=lambda name: len(given[name]), default="")
    if not given.get(name):
        return Reads(SOURCE, Corpus.unlabelled([], labels))
    folder = layout.locate(study.root, layout.BATCH_TEXTS)
    try:
        subject = load_subject(folder, name)
    except UserError:  # the verify stage says that it is lost
        return Reads(SOURCE, Corpus.unlabelled([], labels))
    cells, findings = subject.cells(given[name]), Findings(subject.findings)
    exact = {
        key: findings.beyond_columns({name: value for name, value in own.items() if value})
        for key, own in subject.values(given[name]).items()
    }

    sections = study.settings("sections", SectionSettings)
    draws = [batch for batch in batches if (batch.sample, batch.purpose) == (name, "verify")]
    drawn = {key for batch in draws for key in batch.draw} & cells.keys()
    read = {r.key: r for batch in draws for r in ledger.reports_of(batch) if r.key in drawn}
    if not read:
        return Reads(SOURCE, Corpus.unlabelled([], labels))
    try:
        weights = reports_represented(folder, name, list(read))
    except UserError:
        return Reads(SOURCE, Corpus.unlabelled([], labels))
    reports = (
        replace(r, source=SOURCE, text=clean(r.raw, sections), values=exact[key])
        for key, r in read.items()
    )
    answered = np.array([[cells[key].get(label, Cell.BLANK) for label in labels] for key in read])
    asked = [[cells[key].get(TRUE + finding_of(n)) != NOT_ASKED for n in labels] for key in read]
    known = np.isin(answered, (Cell.POSITIVE, Cell.NEGATIVE)) & np.array(asked, dtype=bool)
    corpus = Corpus(tuple(reports), tuple(labels), answered == Cell.POSITIVE, known)
    unseen = np.flatnonzero([patient not in trained for patient in corpus.patients])
    return Reads(SOURCE, corpus.take(unseen), weights[unseen])
