"""Start from rules, descriptions and other labelers' answers, and let the labels correct them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr
from scipy.special import expit

from labelcurve.core import layout
from labelcurve.core.asides import main_text
from labelcurve.core.corpus import POOL, Corpus, Flags, Report
from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings, finding_of
from labelcurve.labelers.descriptions.encoder import Encoder, default_encoder, open_encoder
from labelcurve.labelers.descriptions.topics import tf_idf
from labelcurve.labelers.models.classifier import Context, ModelSettings, Needs, Probabilities
from labelcurve.labelers.models.terms.aside_terms import (
    in_sections_that_count,
)
from labelcurve.labelers.models.terms.background import Background
from labelcurve.labelers.models.terms.described import (
    Scored,
    roc_areas,
    scored_texts,
)
from labelcurve.labelers.models.terms.files import reading_model, write_model
from labelcurve.labelers.models.terms.kept_work import kept_readings, kept_scores
from labelcurve.labelers.models.terms.lessons import Teacher, kept_evidence
from labelcurve.labelers.models.terms.logistic import Floats, Weights
from labelcurve.labelers.models.terms.max_pooling import PooledWeights, fit_pooled
from labelcurve.labelers.models.terms.outside_answers import (
    ByText,
    OutsideAnswers,
    load_answers,
    text_keys,
)
from labelcurve.labelers.models.terms.ruled_sentences import Bags, Sentence, quote_sentences
from labelcurve.labelers.models.terms.start import Start
from labelcurve.labelers.models.terms.topic_terms import TopicWeights
from labelcurve.labelers.models.terms.trust import ERRORS_TO_JUDGE, discredited
from labelcurve.labelers.models.terms.vocabulary import StoredVocabulary, TermSettings, Vocabulary
from labelcurve.labelers.models.terms.whole_report import WholeReports, share_of_linear
from labelcurve.labelers.rules.engine import RuleEngine, load_engine
from labelcurve.labelers.rules.ruleset import read_rule_set, rule_files, rule_set_in
from labelcurve.labelers.rules.starter import known_by_name_alone
from labelcurve.labelers.starts import is_answer_file, start_names

RULES = "rules.yaml"
EMBEDDINGS = layout.LOCAL / "embeddings.sqlite"
SCORES, READINGS = "described.npz", "sentences.json"
ROUGH_ROC_AREA = 0.9  # of a description
MOST_BESIDE_LESSONS = 0.5  # the share of `linear`, as the ROC area does not see what they teach
RELATED = 3.0  # log odds above those of a sentence that says nothing
BATCH = 2000
MOST_REMEMBERED = 50_000  # reports
MOST_REMEMBERED_IN_PREDICTING = 10_000  # enough for a test set, which each repeat predicts
_OF_START = ("start", "descriptions", "questions", "ask")
_last_start: dict[object, Start] = {}


class Settings(ModelSettings, TermSettings):
    needs = Needs(seconds=4, unlabelled=True)

    rules: str | None = "rules"  # a built-in set's name, a YAML file, or a file of answers
    start: tuple[str, ...] = ()  # files and language models, by their blocks under `rules`
    descriptions: bool = True
    questions: int = Field(3000, ge=1)  # the most that each language model in `start` is asked
    ask: Literal["sentences", "reports"] = "sentences"
    max_unlabelled_words: int = Field(300_000, ge=0)  # words, because a fit's time follows them
    encoder: str = Field(default_factory=default_encoder, min_length=1)  # for descriptions only
    _picking: bool = PrivateAttr(False)

    def for_picking(self) -> Self:
        """A copy that scores the descriptions on the unlabelled reports alone, and keeps that."""
        copy = self.model_copy()
        copy._picking = True
        return copy

    def background(self, labelled: Corpus, unlabelled: Corpus) -> Background:
        choose = Background.for_picking if self._picking else Background.of
        return choose(labelled, unlabelled, self.max_unlabelled_words)

    def kept_work(self, reports: Sequence[Report]) -> Path | None:
        """A folder for the work on these reports, if a study's next round is likely to need it."""
        if self._picking:
            return self.root / layout.LOCAL
        in_a_study = self.root != Path()
        # The folds of a study with sources each hide other patients, and so share nothing.
        if in_a_study and reports and all(each.source == POOL for each in reports):
            return self.root / layout.LOCAL / "training"
        return None

    def files(self) -> list[Path]:
        rules = self.rule_set()
        files = rule_files(rules) if rules else []
        if self.described():
            folder = self.root / Path(self.encoder).expanduser()
            files.append(self.root / layout.FINDINGS)
            if folder.is_dir():
                files.append(folder)
        return files

    def described(self) -> Findings:
        """The study's findings that have a description. Numbers are left to the finder."""
        path = self.root / layout.FINDINGS
        declared = Findings.read(path) if self.descriptions and path.is_file() else Findings()
        own = {name: each for name, each in declared.items() if each.kind != "number"}
        return Findings({name: each for name, each in own.items() if each.description.strip()})

    def open_encoder(self) -> Encoder | None:
        setting = "models.guided.encoder:"
        return open_encoder(self.encoder, self.root, setting, self.root / EMBEDDINGS)

    def engine(self) -> RuleEngine:
        rules = self.rule_set()
        if rules:
            return load_engine(rules)
        return RuleEngine(read_rule_set("rules").model_copy(update={"labels": {}}))

    def rule_set(self) -> Path | None:
        has_none = self.rules is None or is_answer_file(self.rules)
        return None if has_none else rule_set_in(self.root, str(self.rules))

    def outside_answers(self) -> list[OutsideAnswers]:
        names = start_names(self.rules, self.start)
        path = self.root / layout.start("guided")
        if names and not path.exists():
            raise UserError("guided lacks the answers that it starts from. Run `labelcurve run`.")
        return load_answers(path, names) if names else []

    def check_ready(self) -> None:
        try:
            self.engine()
        except UserError as error:
            raise UserError(f"models.guided.rules: {error}") from error
        if self.described():
            self.open_encoder()


class Model:
    labeler: RuleEngine
    label_names: Sequence[str]
    vocabulary: Vocabulary
    weights: PooledWeights
    topic: TopicWeights | None = None
    record: dict[str, Any]
    evidence: ByText | None = None  # what the files that it started from tell of their own reports
    parsed: bool  # False in a model of format 1, which cuts sentences at punctuation alone
    reads_asides: bool  # False in a model that was trained before they were part of its input

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._known: dict[str, list[Sentence]] = {}  # by text, from training

    def fit(self, data: TrainingData, context: Context) -> None:
        """Nothing stops early, so the validation reports train too and are not held out."""
        labelled = data.training + data.validation
        background = self.settings.background(labelled, data.unlabelled)
        unlabelled = background.unlabelled
        self.labeler, self.label_names = self.settings.engine(), labelled.label_names
        self.parsed = self.reads_asides = True
        start = self._start(background)
        self.vocabulary, read = start.vocabulary, self._read_once(labelled.texts)
        bags = Bags.of(read, self.vocabulary, len(self.label_names))
        described = in_sections_that_count(
            start.described, start.scored, self.vocabulary, bags, labelled
        )
        by_rules = bags.by_report()[1]
        ruled = start.ruled & ~discredited(by_rules, labelled)
        teachers = [
            Teacher.of(answers, labelled, unlabelled, read + self._read_once(unlabelled.texts))
            for answers in self.settings.outside_answers()
        ]
        self.evidence = kept_evidence(teachers)
        taught = np.any([np.zeros_like(ruled), *(each.labels for each in teachers)], axis=0)

        whole = cache(partial(WholeReports.of, labelled, read, self.settings.min_patients))
        areas = roc_areas(start.ranking(bags, by_rules & ruled, described), labelled)
        judged = labelled.labels.sum(axis=0) >= ERRORS_TO_JUDGE
        rough = (described.any(axis=0) | taught) & judged & (areas < ROUGH_ROC_AREA)
        shares: Floats = np.zeros(len(self.label_names))
        if rough.any():  # the whole report's terms may do better
            shares = share_of_linear(whole().proven_areas(rough), areas)
            shares[taught] = np.minimum(shares[taught], MOST_BESIDE_LESSONS)
        described[:, shares == 1] = 0

        in_use = np.asarray(described.any(axis=0))
        prior = start.calibrated(start.prior(ruled, described), bags, labelled, in_use)
        lessons = [each.lesson(self.vocabulary, prior) for each in teachers if each.texts]
        lessons += start.hints(in_use)
        guided = ruled | in_use | taught
        self.weights, self.topic = fit_pooled(
            bags, labelled.labels, labelled.mask & guided, prior, lessons
        )
        shares = np.where(in_use | taught, shares, ~guided)
        if shares.any():
            self._mix_in(whole().weights(self.vocabulary, shares > 0), shares)
        self.record = self._record(len(unlabelled), in_use, ruled)

    def _start(self, background: Background) -> Start:
        """Rounds and folds that differ only in their labels share it."""
        settings, rules, texts = self.settings, self.labeler.rules, background.described
        findings = settings.described()
        encoder = settings.open_encoder() if findings else None
        inputs = (dict(findings), encoder and encoder.identity, rules, self.label_names, settings)
        reports = background.reports
        key = (repr(inputs), tuple(texts), tuple((each.patient, each.text) for each in reports))
        if key in _last_start:
            return _last_start[key]

        scored = Scored.nothing(len(self.label_names))
        score = partial(scored_texts, findings, encoder, rules, texts, self.label_names, settings)
        kept = settings.kept_work(reports)
        if findings:
            scored = kept_scores(kept / SCORES, (inputs, texts), score) if kept else score()
        if kept:
            readings = kept_readings(
                kept / READINGS, (inputs, texts), lambda: self._read_once(texts)
            )
            self._remembered().update(zip(texts, readings, strict=True))
        ruled = np.isin(self.label_names, self.labeler.label_names)
        by_name = np.isin(self.label_names, known_by_name_alone(findings, rules))
        read = self._read_once([each.text for each in reports])
        _last_start.clear()
        _last_start[key] = Start.of(reports, read, scored, ruled, by_name, settings)
        return _last_start[key]

    def _record(self, unlabelled: int, described: Flags, ruled: Flags) -> dict[str, Any]:
        """What it learned from, for a methods text."""
        encoder = self.settings.open_encoder() if described.any() else None
        names = np.array(self.label_names, dtype=str)
        return {
            "unlabelled_reports": unlabelled,
            "encoder": encoder and Path(self.settings.encoder).name,
            "encoder_revision": encoder and encoder.revision,
            "described": list(dict.fromkeys(map(finding_of, names[described].tolist()))),
            "ruled": list(dict.fromkeys(map(finding_of, names[ruled].tolist()))),
        }

    def _mix_in(self, baseline: Weights, shares: Floats) -> None:
        """Give each label its share of the weights that `linear` would learn."""
        weights = self.weights
        if self.topic:
            self.topic.of_related[:] *= 1 - shares
            self.topic.topic_terms[:] *= 1 - shares
        weights.sentence_terms[:] *= 1 - shares
        weights.report_terms[:] *= 1 - shares
        weights.report_terms[:] += shares * baseline.terms
        weights.answers[:] = (1 - shares) * weights.answers + shares * baseline.bias

    def _read(self, texts: Sequence[str]) -> list[list[Sentence]]:
        known = self._known
        new = map(list, self._quote([text for text in texts if text not in known]))
        return [known.get(text) or next(new) for text in texts]

    def _quote(self, texts: Iterable[str]) -> Iterator[dict[Sentence, str]]:
        if not self.reads_asides:
            texts = map(main_text, texts)
        return quote_sentences(texts, self.labeler, self.label_names, self.settings, self.parsed)

    def _remembered(self) -> dict[str, list[Sentence]]:
        """Folds and repeats train on much the same reports, so a process remembers its readings."""
        rules = self.labeler.rules.model_dump_json()
        return _readings(rules, tuple(self.label_names), self.settings)

    def _read_once(self, texts: Sequence[str]) -> list[list[Sentence]]:
        known = self._known = self._remembered()
        if len(known) > MOST_REMEMBERED:
            known.clear()
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._read(new), strict=True))
        return [known[text] for text in texts]

    def predict(self, texts: Sequence[str]) -> Probabilities:
        probabilities = np.empty((len(texts), len(self.label_names)), dtype=np.float32)
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            read = self._read(batch)
            if 0 < len(self._known) < MOST_REMEMBERED_IN_PREDICTING:  # a loaded model has none
                self._known.update(zip(batch, read, strict=True))
            bags = Bags.of(read, self.vocabulary)
            logits = self.weights.logits(bags)
            if self.topic:
                logits += self.topic.logits(bags)
            if self.evidence:
                logits += np.nan_to_num(self.evidence.find(text_keys(batch)))
            probabilities[start : start + BATCH] = expit(logits)
        return probabilities

    def covered(self, texts: Iterable[str]) -> int | None:
        """For how many it holds a file's answers; None if it holds no such answers at all."""
        return int(np.isin(text_keys(texts), self.evidence.keys).sum()) if self.evidence else None

    def explain(self, texts: Sequence[str], is_no: Flags) -> list[list[str]]:
        """By text and label, the sentence that speaks most for it.

        For a no, that is one that came near or that denies the finding, and else nothing.
        """
        found = []
        for quoted, noes in zip(self._quote(texts), is_no, strict=True):
            bags, parts = Bags.of([list(quoted)], self.vocabulary), list(quoted.values())
            scores = self.weights.by_sentence(bags) + bags.features @ self.weights.report_terms
            if self.topic:
                scores += self.topic.of_features(tf_idf(bags.features, self.topic.rarity))
            related = (bags.answers > 0) | (scores > self.weights.answers[0] + RELATED)
            scores[~related & noes] = -np.inf
            best = zip(scores.argmax(axis=0), scores.max(axis=0), strict=True)
            found.append(
                [" ".join(parts[row].split()) if top > -np.inf else "" for row, top in best]
            )
        return found

    def save(self, folder: Path) -> None:
        # The folder has its own copy of the rules, so it need not name their path.
        settings = self.settings.model_dump(exclude={"repeats", "rules", "encoder", *_OF_START})
        header = {"settings": settings, "labels": self.label_names}
        header["term_hashes"] = self.vocabulary.hashes()
        header["record"] = self.record
        arrays = vars(self.weights).copy()
        for part in filter(None, (self.evidence, self.topic)):
            arrays |= vars(part)
        write_model(
            folder, {**header, "parsed": self.parsed, "reads_asides": self.reads_asides}, arrays
        )
        self.labeler.save(folder / RULES)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading_model(folder) as (header, arrays):
            model = cls(Settings(**header["settings"], rules=str(folder / RULES)))
            rules = read_rule_set(folder / RULES, needs_labels=False)
            model.labeler, model.label_names = RuleEngine(rules), header["labels"]
            if "keys" in arrays:
                model.evidence = ByText(arrays.pop("keys").astype(np.uint64), arrays.pop("values"))
            if "rarity" in arrays:
                model.topic = TopicWeights(
                    *(arrays.pop(each.name) for each in fields(TopicWeights))
                )
            model.record = header["record"]
            model.vocabulary = StoredVocabulary(header["term_hashes"])
            model.weights = PooledWeights(**arrays)
            model.parsed = header["parsed"]
            model.reads_asides = header["reads_asides"]
            model.predict([""])  # fails if the files do not belong together
        return model


@lru_cache(maxsize=1)
def _readings(rules: str, labels: tuple[str, ...], settings: Settings) -> dict[str, list[Sentence]]:
    """Sentences by their report's text. Any other arguments start afresh."""
    return {}
