"""Findings' descriptions distilled into term weights, so that a saved model needs no encoder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.findings import Findings
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.scorer import Scorer
from labelcurve.labelers.descriptions.statements import Statement
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.models.terms.logistic import Floats
from labelcurve.models.terms.vocabulary import TermSettings, Vocabulary, report_terms
from labelcurve.storage import write_arrays

MOST_SENTENCES = 10_000  # the encoder's time follows them
FLOOR = -5.0  # log odds below this all mean that the sentence is about something else
PENALTY = 1.0

_scorers: dict[str, Scorer] = {}


def remembered_scorer(findings: Findings, encoder: Encoder | None, rules: RuleSet) -> Scorer:
    """Folds and repeats score much the same sentences, so a process keeps its last scorer."""
    key = repr((dict(findings), encoder and encoder.identity, rules))
    if key not in _scorers:
        _scorers.clear()
        _scorers[key] = Scorer(findings, encoder, rules)
    return _scorers[key]


@lru_cache(maxsize=50_000)
def _statements(scorer: Scorer, text: str) -> list[Statement]:
    return scorer.reader.read(text)


def roc_areas(scores: Floats, labelled: Corpus) -> Floats:
    """By label, the share of pairs whose positive report scores higher; 0 with no pair."""
    areas = np.zeros(len(labelled.label_names))
    for label, (present, known) in enumerate(zip(labelled.labels.T, labelled.mask.T, strict=True)):
        positives, negatives = scores[present, label], np.sort(scores[known & ~present, label])
        pairs = len(positives) * len(negatives)
        areas[label] = np.searchsorted(negatives, positives).sum() / (pairs or 1)
    return areas


class Scored(NamedTuple):
    sentences: Sequence[str]
    odds: Floats  # the descriptions' log odds, by sentence and label


def scored_texts(
    scorer: Scorer, findings: Findings, texts: Sequence[str], label_names: Sequence[str]
) -> Scored:
    distinct: dict[Statement, None] = {}
    for text in texts:
        if len(distinct) < MOST_SENTENCES:
            distinct |= dict.fromkeys(_statements(scorer, text))
    by_choice = scorer.log_odds(list(distinct))
    odds = np.full((len(distinct), len(label_names)), FLOOR)
    for name, finding in findings.items():
        own = by_choice[:, scorer.places[name]]
        holds = np.array([finding.cells(each) for each in finding.choices] or [[True]])
        for column, choices in zip(finding.columns(name), holds.T, strict=True):
            if column in label_names:
                odds[:, label_names.index(column)] = own[:, choices].max(axis=1)
    return Scored([each.sentence for each in distinct], odds)


def kept_in(path: Path, inputs: object, score: Callable[[], Scored]) -> Scored:
    """What `score` gave last time, if its `inputs` were the same. The file holds report text."""
    key = hashlib.sha256(ascii((inputs, version("labelcurve"))).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        if stored["key"] == key:
            return Scored(json.loads(bytes(stored["sentences"])), stored["odds"])
    scored = score()
    sentences = np.frombuffer(json.dumps(scored.sentences).encode(), np.uint8)
    write_arrays(path, scored._asdict() | {"key": key, "sentences": sentences})
    return scored


def described_terms(scored: Scored, vocabulary: Vocabulary, settings: TermSettings) -> Floats:
    """By term and label. A sentence's terms add up to its log odds above FLOOR."""
    from sklearn.linear_model import Ridge  # slow to import, and a loaded model does without

    targets = np.maximum(scored.odds - FLOOR, 0)
    weights = np.zeros((len(vocabulary.terms), targets.shape[1]))
    if vocabulary.terms and (matched := targets.any(axis=0)).any():
        features = vocabulary.matrix(report_terms(scored.sentences, settings))
        ridge = Ridge(PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
        found = ridge.fit(features, targets[:, matched]).coef_
        weights[:, matched] = found.reshape(matched.sum(), -1).T
    return weights
