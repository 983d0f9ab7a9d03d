"""Spend a budget of questions on the sentences or reports from which `guided` learns most.

Each finding has its own share, and its own rounds of uncertainty sampling. A round depends on
neither the budget nor other findings, so a larger budget or a new finding repeats no question.
The budget is for all runs together, so what earlier runs asked is used first and counts against it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.linear_model import Ridge

from labelcurve.core.asides import marked, with_asides
from labelcurve.core.corpus import Corpus, Rows
from labelcurve.core.counts import counted
from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.labelers.asked_for import asked_for
from labelcurve.labelers.language_model.asking import Estimate, LanguageModel
from labelcurve.labelers.language_model.questions import Query, Unanswered
from labelcurve.labelers.models import guided
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.models.terms.background import at_most
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.outside_answers import (
    ByText,
    Keys,
    OutsideAnswers,
    sentence_keys,
    text_keys,
)
from labelcurve.labelers.models.terms.ruled_sentences import Bags, Sentence, quote_sentences

FIRST_ROUND = 50  # questions a finding; a later round adds half of those asked, if that is more
SUREST = 0.003  # no answer counts as closer to 0 or 1 than this
PENALTY = 5.0
REPEATS_POWER = 0.25  # a text that recurs settles more reports, but teaches no more wording


@dataclass(frozen=True, eq=False)
class Texts:
    """Distinct sentences or reports, each with its terms and its log odds before any answer."""

    texts: Sequence[str]
    keys: Keys
    repeats: Floats
    features: csr_array
    log_odds: Floats

    @classmethod
    def of(cls, model: guided.Model, texts: Sequence[str]) -> tuple[Self, Self]:
        """The sentences, and the reports."""
        counts = Counter(texts)
        names, settings = model.label_names, model.settings
        quoted = list(quote_sentences(counts, model.labeler, names, settings, model.parsed))
        bags = Bags.of(list(map(list, quoted)), model.vocabulary, len(names))
        wording: dict[Sentence, str] = {}
        for report in quoted:
            wording |= {each: text for each, text in report.items() if each not in wording}
        repeats = np.array(list(counts.values()))
        sentences = cls(
            [_in_its_section(sentence, text) for sentence, text in wording.items()],
            sentence_keys(wording),
            np.bincount(bags.members, repeats.repeat(np.diff(bags.starts))).astype(float),
            bags.features,
            model.weights.by_sentence(bags),
        )
        terms, log_odds = bags.by_report()[0], model.weights.logits(bags)
        return sentences, cls(list(counts), text_keys(counts), repeats, terms, log_odds)


def _in_its_section(sentence: Sentence, text: str) -> str:
    text = " ".join(text.split())
    return marked("", [(sentence.aside, text)]) if sentence.aside else text


class Asking:
    """One finding's questions so far."""

    def __init__(self, name: str, findings: Findings, units: Texts, share: int) -> None:
        self.name, self.units, self._finding = name, units, findings[name]
        self.columns = list(map(findings.columns.index, self._finding.columns(name)))
        # Text without a known term teaches nothing, and a list item's number only draws a guess.
        sections = asked_for(name, self._finding).sections
        worded = [any(map(str.isalpha, with_asides(text, sections))) for text in units.texts]
        self._open = (np.diff(units.features.indptr) > 0) & np.array(worded)
        self.left = min(share, int(self._open.sum()))
        self.used = 0
        self.answers = np.full((len(units.texts), len(self.columns)), np.nan)
        self._rows = self._next_round()

    @property
    def questions(self) -> list[Query]:
        """Those of the coming round."""
        return self._about(self._rows)

    def _about(self, rows: Rows) -> list[Query]:
        return [Query(self.name, self.units.texts[row]) for row in rows]

    def resume(self, teacher: LanguageModel) -> None:
        """Go through the rounds that earlier runs finished."""
        while self.left and all(teacher.cached(self.questions)):
            self.ask(teacher)
        # Other reports, labels or rules led those runs to other texts.
        if self.left and not np.isin(self._cached_rows(teacher), self._rows).all():
            self.use_cached(teacher)

    def use_cached(self, teacher: LanguageModel) -> None:
        self._rows = self._cached_rows(teacher)[: self.left]
        self.ask(teacher)

    def limit(self, questions: int) -> None:
        self.left = min(self.left, questions)
        self._rows = self._rows[: self.left]

    def _cached_rows(self, teacher: LanguageModel) -> Rows:
        rows = np.flatnonzero(self._open)
        return rows[np.array(teacher.cached(self._about(rows)), dtype=bool)]

    def _next_round(self) -> Rows:
        log_odds = self.units.log_odds[:, self.columns].astype(float)
        answered = np.flatnonzero(~np.isnan(self.answers[:, 0]))
        if answered.size:
            # An answer is evidence that adds to the log odds, as in the model that will learn it.
            ridge = Ridge(PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
            ridge.fit(self.units.features[answered], self.answers[answered])
            log_odds += ridge.predict(self.units.features).reshape(log_odds.shape)
        uncertainty = (expit(log_odds) * expit(-log_odds)).max(axis=1)
        priority = np.where(self._open, uncertainty * self.units.repeats**REPEATS_POWER, -1)
        size = min(self.left, max(FIRST_ROUND, self.used // 2))
        # Rounded, so that another machine's last digits choose the same questions.
        return np.lexsort((self.units.keys, -priority.round(6)))[:size]

    def ask(self, teacher: LanguageModel) -> None:
        rows, replies = self._rows, teacher.ask(self.questions)
        self._open[rows] = False
        self.used, self.left = self.used + len(rows), self.left - len(rows)
        cells = np.array(list(map(self._finding.cells, self._finding.options)))
        for row, reply in zip(rows, replies, strict=True):
            if not isinstance(reply, Unanswered):
                self.answers[row] = logit((reply @ cells).clip(SUREST, 1 - SUREST))
        self._rows = self._next_round()


def distil(
    teacher: LanguageModel,
    settings: guided.Settings,
    reports: Corpus,
    announce: Callable[[Estimate], None],
) -> tuple[OutsideAnswers, int]:
    """The answers, and the number of questions. It reads no label."""
    findings = teacher.findings
    taught = {name: each for name, each in findings.items() if each.kind != "number"}
    if not taught:
        raise UserError("A language model can start only yes/no findings and choices, not numbers.")
    share = settings.questions // len(taught)
    if not share:
        raise UserError(f"models.guided.questions must be at least {len(taught)}: one a finding.")
    reports = at_most(settings.max_unlabelled_words, reports)
    if not len(reports):
        raise UserError("There is no report to ask about, outside the test set.")
    sentences, whole = Texts.of(_first_model(settings, findings, reports), reports.texts)
    # Most sentences say nothing of a finding with choices, and no choice would fit them.
    by_report = (settings.ask == "reports" or bool(each.choices) for each in taught.values())
    askings = [
        Asking(name, findings, whole if is_whole else sentences, share)
        for name, is_whole in zip(taught, by_report, strict=True)
    ]
    if not any(each.left for each in askings):
        raise UserError(
            f"There is nothing to ask about: no wording is shared by {settings.min_patients} "
            "patients (models.guided.min_patients). Add reports, or check the patient column."
        )
    for each in askings:
        each.resume(teacher)
    shortage = _keep_to_budget(askings, teacher, settings.questions)
    total = sum(each.used + each.left for each in askings)
    if not total:
        raise UserError(shortage.strip())
    waiting = [question for each in askings for question in each.questions]
    if waiting or shortage:
        estimate = teacher.estimate(waiting, sum(each.left for each in askings) - len(waiting))
        announce(estimate._replace(questions=total, warning=estimate.warning + shortage))
    while any(each.left for each in askings):
        for each in askings:
            if each.left:
                each.ask(teacher)
    return _gathered(askings, findings), total


def _keep_to_budget(askings: Sequence[Asking], teacher: LanguageModel, budget: int) -> str:
    """Share out what earlier runs left of the budget. If that is too little, it says so."""
    cached = sum(sum(teacher.cached(each.questions)) for each in askings)
    # The cache of an earlier release may hold more answers than it has counted.
    spent = max(teacher.spent, sum(each.used for each in askings) + cached)
    wanted, remaining = sum(each.left for each in askings) - cached, max(0, budget - spent)
    if wanted <= remaining:
        return ""
    shortage = (
        f" Earlier runs asked {counted(spent, 'question')}, so the budget does not allow "
        f"{wanted - remaining:,} more that would help. To ask them, raise models.guided.questions."
    )
    for each in askings:
        if each.left:
            each.use_cached(teacher)
    for at, each in enumerate(sorted(askings, key=lambda each: each.left)):
        each.limit(remaining // (len(askings) - at))
        remaining -= each.left
    return shortage


def _first_model(settings: guided.Settings, findings: Findings, reports: Corpus) -> guided.Model:
    """From the rules and descriptions alone. Descriptions choose even where they do not guide."""
    own = {"start": (), "rules": settings.rules if settings.rule_set() else None}
    spelling = {} if settings.descriptions else {"descriptions": True, "encoder": "words"}
    model = guided.Model(settings.model_copy(update=own | spelling))
    nothing = Corpus.unlabelled([], findings.columns)
    model.fit(TrainingData(nothing, nothing, reports), Context())
    return model


def _gathered(askings: Sequence[Asking], findings: Findings) -> OutsideAnswers:
    keys, values = [], []
    for each in askings:
        rows = np.flatnonzero(~np.isnan(each.answers[:, 0]))
        keys.append(each.units.keys[rows])
        values.append(np.full((len(rows), len(findings.columns)), np.nan))
        values[-1][:, each.columns] = each.answers[rows]
    log_odds = ByText.of(np.concatenate(keys), np.vstack(values))
    return OutsideAnswers("asked", findings.columns, log_odds)
