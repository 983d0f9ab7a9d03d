"""Gather the answers that `guided` starts from."""

from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np
from scipy.special import logit

from labelcurve.annotation.unlabelled_sample import whole_pool
from labelcurve.core import layout
from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.dataset import Dataset
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.study import Study
from labelcurve.labelers import outside_labelers as labelers
from labelcurve.labelers.baseline import BaselineSettings
from labelcurve.labelers.columns import has_probabilities
from labelcurve.labelers.models import guided
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.outside_answers import ByText, Keys, OutsideAnswers, text_keys
from labelcurve.labelers.training.distillation import distil
from labelcurve.labelers.training.recipe import Recipe

SUREST = 1e-6  # no probability counts as closer to 0 or 1 than this
PLAIN_NO, PLAIN_YES = 0.005, 0.9  # findings are rare, so a no is right more often than a yes

Started = tuple[OutsideAnswers, dict[str, Any]]  # and a record for the methods text


def start_from(study: Study, name: str, dataset: Dataset) -> Started:
    settings, recipe = labelers.labeler_settings(study, name), Recipe.of(study, "guided")
    findings = labelers.study_findings(study, dataset.corpus.label_names)
    if not settings.llm:
        return _from_file(study, settings, findings, dataset)
    assert isinstance(recipe.settings, guided.Settings)
    labelled, pool = dataset.outside_every_test(dataset.corpus.take(np.arange(0)))
    reports = Corpus.unlabelled(labelled.reports + pool.reports)
    model = labelers.language_model(
        study, settings.llm, findings, layout.START_ANSWERS, reports.reports
    )
    answers, count = distil(model, recipe.settings, reports, partial(labelers.announce, name))
    return answers, labelers.finished_record(study, model, count) | {"ask": recipe.settings.ask}


def as_log_odds(scores: Floats) -> Floats:
    plain = PLAIN_NO + (PLAIN_YES - PLAIN_NO) * scores
    return logit(np.where(has_probabilities(scores), scores.clip(SUREST, 1 - SUREST), plain))


def _from_file(
    study: Study, settings: BaselineSettings, findings: Findings, dataset: Dataset
) -> Started:
    """For test reports too. They never train, but the file's answer counts when one is scored."""
    every, keys = _ids_and_keys(study, dataset.corpus)
    first_text: dict[str, int] = {}
    shared = set()
    for report, key in zip(every, keys.tolist(), strict=True):
        if first_text.setdefault(report.id, key) != key:
            shared.add(report.id)
    has_own_id = np.array([report.id not in shared for report in every], dtype=bool)
    reports = list(compress(every, has_own_id))
    if not reports:
        raise UserError(
            "No report has an id of its own, so the file cannot be joined. Give the sources and "
            "the pool ids that differ."
        )
    labeler = settings.file_labeler(study.root, reports, findings)
    log_odds = as_log_odds(labeler.apply(reports).scores)
    by_text = ByText.of(keys[has_own_id], log_odds)
    record: dict[str, Any] = {"kind": "file", "shared_ids": len(every) - len(reports)}
    for part, own in zip(("labelled", "pool"), np.split(keys, [len(dataset.corpus)]), strict=True):
        record[part] = {"reports": len(own), "covered": int(np.isin(own, by_text.keys).sum())}
    return OutsideAnswers("file", labeler.label_names, by_text), record


def _ids_and_keys(study: Study, corpus: Corpus) -> tuple[list[Report], Keys]:
    """The corpus and then the whole pool, since the model keeps answers beyond its sample too.

    The file is joined by id, so a placeholder stands for each text, which would fill the memory.
    """
    reports, keys = [], []
    for batch in chain([corpus.reports], whole_pool(study, corpus)):
        reports += [Report(each.id, "", each.source, "text", "text") for each in batch]
        keys.append(text_keys(each.text for each in batch))
    return reports, np.concatenate(keys)
