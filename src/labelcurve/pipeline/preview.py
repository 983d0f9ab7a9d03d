"""What a finding's description finds in a sample of the archive, before any label."""

from typing import NamedTuple

import numpy as np

from labelcurve.annotation.blind_reports import blind_keys, texts_to_read_blind
from labelcurve.annotation.expert_answers import rows_in
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.result import pool_archive
from labelcurve.core.corpus import Report
from labelcurve.core.evidence import Evidence
from labelcurve.core.findings import NO, Findings
from labelcurve.core.identity import as_marks, text_mark
from labelcurve.core.progress import Progress
from labelcurve.core.study import Study
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.models import guided
from labelcurve.labelers.training.recipe import Recipe

SAMPLED, SHOWN = 500, 8


class Match(NamedTuple):
    report: Report
    value: str
    evidence: Evidence | None


class Preview(NamedTuple):
    n_read: int
    n_found: int  # with a yes, or with a stated choice or number
    surest: list[Match]  # each with other words


def study_encoder(study: Study) -> Encoder | None:
    """That of the study's model, which is downloaded now if it has to be."""
    settings = Recipe.of(study).settings
    if not isinstance(settings, guided.Settings):
        return None
    with Progress("Loading the language encoder, which is downloaded the first time (90 MB)"):
        return settings.open_encoder()


def preview(study: Study, findings: Findings, name: str) -> Preview:
    """`findings` need not be saved. No report of a test set or a blind sample is used."""
    reports, finding = _sample(study), findings[name]
    asked = Findings({each: findings[each] for each in (*findings.parents(name), name)})
    labeler = DescriptionLabeler(asked, study_encoder(study), reports)
    own = labeler.apply(reports, evidence=True).where_asked()[name]
    values = own.values(finding)
    found = [
        Match(reports[row], value, own.evidence[row] if own.evidence else None)
        for row in np.argsort(-own.scores, kind="stable").tolist()
        if (value := values[row]) and finding.is_stated(value)
        if finding.kind != "yes/no" or value != NO
    ]
    by_words: dict[str, Match] = {}
    for match in found:
        by_words.setdefault(match.evidence.quoted if match.evidence else match.report.key, match)
    return Preview(len(reports), len(found), list(by_words.values())[:SHOWN])


def _sample(study: Study) -> list[Report]:
    ledger, tested = Ledger(study.root), read_study(study).dataset.tested.reports
    with pool_archive(study) as archive:
        barred = np.append(rows_in(archive, tested), archive.rows_of(list(blind_keys(ledger))))
        rows = np.setdiff1d(np.arange(len(archive)), barred)
        reports = archive.reports(np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLED]))
    hidden = np.isin(as_marks(text_mark(each.raw) for each in reports), texts_to_read_blind(ledger))
    return [report for report, is_hidden in zip(reports, hidden, strict=True) if not is_hidden]
