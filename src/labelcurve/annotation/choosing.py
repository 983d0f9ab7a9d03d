"""Choose a batch from a study's pool, for `next` and for the labelling page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from labelcurve.annotation.candidates import by_imitation, by_wording, ranked_sample
from labelcurve.annotation.doubts import with_doubts
from labelcurve.annotation.eligible import Eligible
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.picking import RANDOM_SHARE, pick, shuffled
from labelcurve.annotation.pool_index import PoolIndex
from labelcurve.annotation.preparation import Current
from labelcurve.annotation.unlabelled_sample import usable_with
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Corpus, Report, Rows
from labelcurve.core.dataset import Dataset
from labelcurve.core.findings import Findings
from labelcurve.core.fingerprint import code_digest
from labelcurve.core.identity import patient_matcher
from labelcurve.core.sections import SectionSettings
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of
from labelcurve.labelers.mentions.training import fit_finder
from labelcurve.labelers.models import guided
from labelcurve.labelers.models.classifier import Predict, Probabilities, model_settings
from labelcurve.labelers.models.terms.vocabulary import TermSettings
from labelcurve.labelers.training.cross_fitting import fit_on_all
from labelcurve.labelers.training.recipe import Recipe

SMALL_POOL = 2000  # reports. The model learns from all of such a pool, and scores all of it
FEWEST_CANDIDATES, CANDIDATES_A_PICK = 1000, 10
BACKGROUND_WORDS, FEWEST_IN_BACKGROUND = 25_000, 300  # distinct words of each report, and reports


def index_of(study: Study, archive: Archive) -> PoolIndex:
    sections = study.settings("sections", SectionSettings)
    model = "linear" if study.value("final.model") == "linear" else "guided"
    block = study.value(f"models.{model}")
    negations = cast(TermSettings, model_settings(model, block, study.root)).negations
    return PoolIndex.open(archive, sections, negations, code_digest(PoolIndex.__module__))


def own_index(study: Study) -> PoolIndex | None:
    archive = archive_of(study)
    return None if archive is None else index_of(study, archive)


def eligible_in(study: Study, current: Current, pool: PoolIndex, for_test: bool) -> Eligible:
    ledger, labels, verifying = Ledger(study.root), current.labels, []
    for batch in labels.batches:  # to leave out an open batch's patients, its text must be here
        reports = ledger.reports_of(batch)
        verifying += reports if batch.sample else []
    purpose = "test" if for_test else "train"
    again = ledger.stored().to_read_again(ledger.declared())
    known = [each for each in labels.sources.reports if not each.by_machine]
    released = ledger.stored().released()
    sent = [each for each in labels.sent if each.key not in released]
    known += [each for each in sent if each.key not in again or each.given_split != purpose]
    if for_test:  # one that avoided a verification sample would be short of flagged reports
        return Eligible.for_test(pool, known)
    sent_to_test = (each.patient for each in labels.sent if each.given_split == "test")
    testing = {*current.dataset.tested.patients, *sent_to_test}
    return Eligible.for_training(pool, known + verifying, testing)


class Picker:
    """The deployed kind of model, trained on the labels so far. `own` is the study's pool."""

    def __init__(self, study: Study, current: Current, own: PoolIndex | None) -> None:
        recipe, dataset = Recipe.of(study), current.dataset
        findings = current.labels.findings
        background: list[Report] = []
        if own and recipe.settings.needs.unlabelled:
            matched, usable = patient_matcher(dataset.corpus.patients), usable_with(dataset.corpus)
            background = list(filter(usable, map(matched, own.reports(_background(own, findings)))))
        dataset = Dataset(dataset.corpus, dataset.split, Corpus.unlabelled(background))
        added = current.labels.of_batches("train")
        self.labelled, unlabelled = dataset.outside_every_test(added)
        if own and len(own) > SMALL_POOL and isinstance(recipe.settings, guided.Settings):
            # The same sentences in every round, so only the first round loads the encoder.
            unlabelled = dataset.outside_every_test(added.take(np.arange(0)))[1]
            recipe = replace(recipe, settings=recipe.settings.for_picking())
        model = fit_on_all(recipe, self.labelled, unlabelled)
        rules = model.labeler.rules.labels if isinstance(model, guided.Model) else {}
        self._wordings = _wordings(findings, {name: rules[name].phrases for name in rules})
        self.predict: Predict = model.predict
        sections = study.settings("sections", SectionSettings)
        self.finder = fit_finder(
            findings.covering(self.labelled.label_names), self.labelled, sections
        )

    def pick(
        self, eligible: Eligible, count: int, salt: str, random_share: float = RANDOM_SHARE
    ) -> list[Report]:
        pool, rows, known = eligible.pool, eligible.rows, dict[str, Probabilities]()

        def predict(texts: Sequence[str]) -> Probabilities:
            new = [text for text in texts if text not in known]
            if new:
                known.update(zip(new, self.predict(new), strict=True))
            return np.array([known[text] for text in texts])

        most = max(FEWEST_CANDIDATES, CANDIDATES_A_PICK * count)
        if len(rows) > max(most, SMALL_POOL):
            # `pick` draws by the same order, so its random share is that of the whole pool.
            order = eligible.shuffled(salt)
            close = ranked_sample(pool, order, by_wording(pool, self._wordings), most // 4, salt)
            rows = np.union1d(order[: max(most // 4, count)], close)
            learnt = by_imitation(pool, rows, predict([each.text for each in pool.reports(rows)]))
            others = order[~np.isin(order, rows)]
            rows = np.union1d(rows, ranked_sample(pool, others, learnt, most // 2, salt))
        candidates = list(pool.reports(rows))
        if self.finder.rankers:
            in_order = shuffled(candidates, f"{salt} doubts")
            texts = [report.text for report in in_order]
            known.update(
                zip(texts, with_doubts(self.finder, in_order, predict(texts)), strict=True)
            )
        chosen = pick([candidates], predict, self.labelled, count, salt, random_share)
        return eligible.with_chances(chosen)


def _background(pool: PoolIndex, findings: Findings) -> Rows:
    """The unlabelled reports that the model learns from: half at random, half near a finding."""
    if len(pool) <= SMALL_POOL:
        return np.arange(len(pool))
    rows = np.unique(pool.texts, return_index=True)[1]  # in the order of their hashes
    half = max(FEWEST_IN_BACKGROUND, BACKGROUND_WORDS * len(pool) // (pool.words.nnz + 1)) // 2
    weights = by_wording(pool, _wordings(findings, {}))
    return np.union1d(rows[:half], ranked_sample(pool, rows, weights, half, "background"))


def _wordings(findings: Findings, ruled: Mapping[str, Sequence[str]]) -> list[str]:
    """For each label, its name, its description and its phrases."""
    return [
        " ".join([column, each.description, *each.phrases, *ruled.get(column, ())])
        for name, each in findings.items()
        for column in each.columns(name)
    ]
