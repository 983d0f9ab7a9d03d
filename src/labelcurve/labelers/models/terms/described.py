"""Findings' descriptions distilled into term weights, so that a saved model needs no encoder."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from labelcurve.core.asides import ASIDE_KINDS, split_marked
from labelcurve.core.corpus import Corpus, Flags
from labelcurve.core.findings import Finding, Findings
from labelcurve.labelers.asked_for import asked_for
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.scorer import Scorer
from labelcurve.labelers.descriptions.statements import Statement, StatementReader
from labelcurve.labelers.descriptions.topics import Topics
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.vocabulary import (
    TermSettings,
    Vocabulary,
    report_terms,
    split_term,
)
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.labelers.wordings import wordings_of

MOST_SENTENCES = 40_000
FLOOR = -5.0  # log odds below this all mean that the sentence is about something else
CEILING = 5.0
PENALTY = 0.3


@lru_cache(maxsize=1)
def _reader(rules: str) -> StatementReader:
    """Folds and repeats read much the same reports, so a process keeps its last reader."""
    return StatementReader(RuleSet.model_validate_json(rules))


@lru_cache(maxsize=50_000)
def _statements(reader: StatementReader, text: str) -> list[Statement]:
    parts = split_marked(text)
    return [each._replace(aside=aside) for aside, body in parts for each in reader.read(body)]


def roc_areas(scores: Floats, labelled: Corpus) -> Floats:
    """By label, the share of pairs whose positive report scores higher; 0 with no pair."""
    areas = np.zeros(len(labelled.label_names))
    for label, (present, known) in enumerate(zip(labelled.labels.T, labelled.mask.T, strict=True)):
        positives, negatives = scores[present, label], np.sort(scores[known & ~present, label])
        pairs = len(positives) * len(negatives)
        below, up_to = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
        areas[label] = (below + up_to).sum() / (2 * pairs or 1)
    return areas


class Scored(NamedTuple):
    """What the descriptions make of some reports."""

    sentences: Sequence[str]
    sections: Sequence[str]  # the main text, whose name is empty, and kinds of aside
    odds: Floats  # the descriptions' log odds if a sentence stood there: by section, it and label
    asked: Flags  # by section and label: whether the description asks for it
    terms: Sequence[str]  # of the descriptions themselves
    # As in `Topics`, by label.
    words: Sequence[str]
    uses: Floats
    rarity: Floats
    related: Floats
    topic_shares: Floats
    prevalence: Floats
    spelt: Floats  # by word and label: how much of the description's spelling it has
    cancels: Floats  # by word and label: 1 if an exclusion names it
    all_clear: Flags  # by label: it asks whether the report as a whole finds nothing

    @classmethod
    def nothing(cls, labels: int) -> "Scored":
        odds, asked = np.zeros((1, 0, labels)), np.ones((1, labels), dtype=bool)
        by_word, by_label = np.zeros(0), np.zeros(labels)
        of_topics = (by_word, by_word, odds[0], by_label, by_label)
        return cls([], [""], odds, asked, [], [], *of_topics, odds[0], odds[0], ~asked[0])


def scored_texts(
    findings: Findings,
    encoder: Encoder | None,
    rules: RuleSet,
    texts: Sequence[str],
    label_names: Sequence[str],
    settings: TermSettings,
) -> Scored:
    reader, read = _reader(rules.model_copy(update={"labels": {}}).model_dump_json()), []
    archive: dict[Statement, None] = {}
    for text in texts:
        if len(archive) < MOST_SENTENCES:
            read.append(_statements(reader, text))
            archive |= dict.fromkeys(read[-1])
    scorer = Scorer(findings, encoder, reader, list(archive))
    topics = Topics.of(findings, scorer, read, scorer.of_reports(read)[0])
    # So that a finding is known by its description's words, even if no report here has it.
    own = [wording for name, each in findings.items() for wording in _as_sentences(name, each)]
    distinct = list({s.sentence: s for s in [*archive, *map(reader.reread, own)]}.values())
    found = {each.aside for each in archive}
    sections = ["", *(kind for kind in ASIDE_KINDS if kind in found or scorer.reads(kind).any())]

    def by_label(by_choice: Floats | Flags, otherwise: float = 0) -> Floats:
        """Along the last axis. A label takes the highest of the choices that make it present."""
        values = np.full((*by_choice.shape[:-1], len(label_names)), otherwise, dtype=float)
        for name, finding in findings.items():
            own = by_choice[..., scorer.places[name]]
            holds = np.array([finding.cells(each) for each in finding.choices] or [[True]])
            for column, choices in zip(finding.columns(name), holds.T, strict=True):
                if column in label_names:
                    values[..., label_names.index(column)] = own[..., choices].max(axis=-1)
        return values

    return Scored(
        [each.sentence for each in distinct],
        sections,
        by_label(np.array([scorer.log_odds_in(each, distinct) for each in sections]), FLOOR),
        by_label(np.array([scorer.reads(each) for each in sections])) > 0,
        sorted(set().union(*report_terms(own, settings))),
        topics.words,
        topics.uses,
        topics.rarity,
        by_label(topics.related),
        by_label(topics.shares),
        by_label(topics.prevalence),
        by_label(scorer.closeness.spelling(topics.words)),
        by_label(scorer.cancelling(topics.words)),
        by_label(scorer.all_clear) > 0,
    )


def _as_sentences(name: str, finding: Finding) -> list[str]:
    """Each of its wordings, stated and denied."""
    wordings = wordings_of(name, finding.description)
    said = [" ".join(words) for words in (*wordings.stated, *wordings.denied)]
    subject = asked_for(name, finding).subject
    if subject:  # as in "HISTORY: Smoker."
        said.append(subject)
    if wordings.all_clear:
        said.append("acute disease")
    return [*said, *(f"no {each}" for each in said)]


def described_terms(scored: Scored, vocabulary: Vocabulary, settings: TermSettings) -> Floats:
    """By term and label. In any section, a sentence's terms add up to its log odds above FLOOR."""
    from sklearn.linear_model import Ridge  # slow to import, and a loaded model does without

    targets = np.hstack(list(scored.odds.clip(FLOOR, CEILING) - FLOOR))
    plain = np.zeros((len(vocabulary.terms), targets.shape[1]))
    matched = targets.any(axis=0)
    if vocabulary.terms and matched.any():
        features = vocabulary.matrix(report_terms(scored.sentences, settings))
        ridge = Ridge(PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
        distinct, places = np.unique(targets[:, matched], axis=1, return_inverse=True)
        found = ridge.fit(features, distinct).coef_.reshape(distinct.shape[1], -1).T
        plain[:, matched] = found[:, places]
    by_section = dict(zip(scored.sections, np.hsplit(plain, len(scored.sections)), strict=True))
    rows = {term: row for row, term in enumerate(vocabulary.terms)}
    weights = np.zeros((len(rows), scored.odds.shape[2]))
    for term, row in rows.items():
        section, unmarked = split_term(term)
        if section in by_section:
            weights[row] = by_section[section][rows[unmarked]]
    return weights
