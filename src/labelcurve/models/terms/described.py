"""Findings' descriptions distilled into term weights, so that a saved model needs no encoder."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.findings import Findings
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.scorer import Scorer
from labelcurve.labelers.descriptions.statements import Statement
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.models.terms.logistic import Floats
from labelcurve.models.terms.vocabulary import TermSettings, Vocabulary, report_terms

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


def described_terms(
    scorer: Scorer,
    findings: Findings,
    texts: Sequence[str],
    label_names: Sequence[str],
    vocabulary: Vocabulary,
    settings: TermSettings,
) -> Floats:
    """By term and label. A sentence's terms add up to its log odds above FLOOR."""
    from sklearn.linear_model import Ridge  # slow to import, and a loaded model does without

    weights = np.zeros((len(vocabulary.terms), len(label_names)))
    distinct: dict[Statement, None] = {}
    for text in texts:
        if len(distinct) < MOST_SENTENCES:
            distinct |= dict.fromkeys(_statements(scorer, text))
    statements = list(distinct)
    if not statements or not vocabulary.terms:
        return weights
    above = np.maximum(scorer.log_odds(statements) - FLOOR, 0)
    targets = np.zeros((len(statements), len(label_names)))
    for name, finding in findings.items():
        own = above[:, scorer.places[name]]
        holds = np.array([finding.cells(each) for each in finding.choices] or [[True]])
        for column, choices in zip(finding.columns(name), holds.T, strict=True):
            if column in label_names:
                targets[:, label_names.index(column)] = own[:, choices].max(axis=1)
    features = vocabulary.matrix(report_terms((s.sentence for s in statements), settings))
    if (matched := targets.any(axis=0)).any():
        ridge = Ridge(PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
        found = ridge.fit(features, targets[:, matched]).coef_
        weights[:, matched] = found.reshape(matched.sum(), -1).T
    return weights
