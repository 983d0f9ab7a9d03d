"""Score each sentence, and give a report its best sentence's score plus a score of the whole.

Training starts from belief in the rules and moves as far as the labels demand: the fit is the
most probable one under normal priors, whose means and spreads stand below.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from labelcurve.core.corpus import Flags
from labelcurve.labelers.models.terms.logistic import Floats, bayes_ratios
from labelcurve.labelers.models.terms.ruled_sentences import ANSWERS, Bags
from labelcurve.labelers.models.terms.topic_terms import TopicWeights

# The weights of a sentence's signals: a constant, each answer after None, and the weak score.
SIGNAL_MEANS = np.array([-6.0, 0.0, 3.0, 4.0, 0.3])
SHARED_SPREADS = np.array([2.0, 2.0, 2.0, 2.0, 0.2])  # how far all labels may move together
OWN_SPREADS = np.array([1.0, 1.0, 1.0, 1.0, 0.1])  # and each label from the others
DESCRIBED_MEANS = np.array([-6.0, -2.0, 1.0, 2.0, 0.1])  # where a description says much the same
# A description's score is one more signal: its mean, its shared spread and its own.
DESCRIPTION_PRIOR = (1.1, 0.2, 0.2)
# The spread of a term's weight, in units of its naive Bayes ratio.
SENTENCE_SPREAD = 0.7
REPORT_SPREAD = 0.25
AGAINST_SHARE = 0.6  # words state a finding more often than they deny it
SMOOTHING = 0.15
SHARPNESS = 5.0  # training takes a soft maximum, so that sentences that nearly win learn too
STEPS = 60
# The more terms a report has, the more of them tell its label by chance. Spreads shrink in reports
# with more than this many, and each label allows some more.
SHORT_REPORT, TERMS_A_LABEL = 150, 0.5
# The share of its spread that a calibrated constant keeps: if a sentence decides, and for a topic.
CALIBRATED_FREEDOM = (0.35, 0.15)
NEAR = 2.5  # a description's score of a sentence that may be about its finding
NEAR_USES, NEAR_SHARE = 2, 0.6  # such sentences' terms: in how many reports, and their spread
# Of the whole report's score, for a finding that one sentence decides and for a topic: the spread
# of the description's weight, and that of a term's.
TOPIC_SPREADS = (0.15, 0.3)
TOPIC_TERM_SPREADS = (0.0, 1.0)


@dataclass(frozen=True, eq=False)
class PooledWeights:
    """Each has a column a label."""

    sentence_terms: Floats
    report_terms: Floats
    answers: Floats  # a row for each of ANSWERS

    def by_sentence(self, bags: Bags) -> Floats:
        answers = np.take_along_axis(self.answers, bags.answers, axis=0)
        return bags.features @ self.sentence_terms + answers

    def logits(self, bags: Bags) -> Floats:
        return bags.best(self.by_sentence(bags)) + bags.by_report()[0] @ self.report_terms

    def add(self, change: "PooledWeights", times: Floats | float) -> None:
        for own, changed in zip(vars(self).values(), vars(change).values(), strict=True):
            own += times * changed


class Lesson(NamedTuple):
    """One more signal: a hint, or what another labeler's answers changed in a model."""

    change: PooledWeights
    prior: tuple[float, float, float]  # as DESCRIPTION_PRIOR


class TopicPrior(NamedTuple):
    """By label. The description's score of a whole report counts in standard deviations."""

    described: TopicWeights
    mean: Floats
    spread: Floats
    weight: Floats
    shares: Floats  # from 0 for a finding that one sentence decides, to 1 for a topic

    def standing(self, bags: Bags) -> Floats:
        return (self.described.logits(bags) - self.mean) / self.spread


@dataclass(frozen=True, eq=False)
class Prior:
    """What is believed before any label."""

    weak_terms: Floats  # learned from the rules' answers
    described: Floats | None  # and from descriptions
    ruled: Flags  # by label: its rules' answers count
    scale: Floats | float = 1.0  # by label, of all that a sentence says
    constant: Floats | float = 0.0
    topic: TopicPrior | None = None

    @property
    def sources(self) -> list[Floats]:
        return [self.weak_terms] if self.described is None else [self.weak_terms, self.described]

    def of_signals(self) -> tuple[Floats, Floats, Floats]:
        """By signal: its mean by label, and its shared and own spreads."""
        priors = np.stack([SIGNAL_MEANS, SHARED_SPREADS, OWN_SPREADS])
        means = SIGNAL_MEANS[:, None].repeat(len(self.ruled), axis=1)
        if self.described is not None:
            priors = np.column_stack([priors, DESCRIPTION_PRIOR])
            means = np.vstack([means, np.full(len(self.ruled), DESCRIPTION_PRIOR[0])])
            described = self.described.any(axis=0)
            means[: len(SIGNAL_MEANS), described] = DESCRIBED_MEANS[:, None]
        means *= self.scale
        means[0] += self.constant
        return means, priors[1], priors[2]

    def logits(self, bags: Bags, lessons: Sequence[Lesson]) -> Floats:
        weights = self.weights()
        for lesson in lessons:
            weights.add(lesson.change, lesson.prior[0])
        logits = weights.logits(bags)
        return logits + self.topic.weight * self.topic.standing(bags) if self.topic else logits

    def calibrated(self, slopes: Floats, intercepts: Floats) -> "Prior":
        """With each label's log odds put through a line."""
        topic = self.topic and self.topic._replace(weight=self.topic.weight * slopes)
        constant = self.constant * slopes + intercepts
        return replace(self, scale=self.scale * slopes, constant=constant, topic=topic)

    def weights(self) -> PooledWeights:
        """Without the score of the whole report."""
        return self.weights_at(self.of_signals()[0])

    def weights_at(self, of_signals: Floats) -> PooledWeights:
        (constant, *of_answers), of_sources = np.split(of_signals, [len(ANSWERS)])
        terms = (of_sources[:, None] * np.stack(self.sources)).sum(axis=0)
        answers = np.stack([constant, *(constant + each * self.ruled for each in of_answers)])
        return PooledWeights(terms, np.zeros(terms.shape), answers)


def _soft_maximum(scores: Floats, bags: Bags) -> tuple[Floats, Floats]:
    """Each report's score, and the share that each of `bags.members` has in it."""
    firsts, sizes = bags.starts[:-1], np.diff(bags.starts)
    sharpened = SHARPNESS * scores[bags.members]
    highest = np.maximum.reduceat(sharpened, firsts)
    odds = np.exp(sharpened - highest.repeat(sizes, axis=0))
    totals = np.add.reduceat(odds, firsts)
    return (highest + np.log(totals)) / SHARPNESS, odds / totals.repeat(sizes, axis=0)


def _term_scales(reports: csr_array, flagged: Flags, labels: Flags, mask: Flags) -> Floats:
    """Free the terms that tell the classes apart, most of all in reports that the rules miss."""
    overall = bayes_ratios(reports, labels, mask, SMOOTHING)
    missed = bayes_ratios(reports, labels, mask & ~flagged, SMOOTHING)
    missed *= (missed > 0) & (reports.T @ (labels & ~flagged) > 0)
    return np.hypot(np.where(overall > 0, overall, AGAINST_SHARE * overall), missed)


def _scales_nearby(bags: Bags, described: Floats, labels: Flags, mask: Flags) -> Floats:
    """The same from the sentences that are near each description.

    A long report holds most terms somewhere, which hides those that decide the line in question.
    """
    scales = np.zeros(described.shape)
    for label, near in enumerate((bags.features @ described > NEAR).T):
        own = replace(bags, features=csr_array(bags.features.multiply(near[:, None])))
        terms = own.term_counts.sign()
        known = mask[:, [label]] & (terms.sum(axis=1) > 0)[:, None]
        ratios = bayes_ratios(terms, labels[:, [label]], known, SMOOTHING)[:, 0]
        scales[:, label] = ratios * (terms.T @ known[:, 0] >= NEAR_USES)
    return scales


def fit_pooled(
    bags: Bags,
    labels: Flags | Floats,
    mask: Flags,
    prior: Prior,
    lessons: Sequence[Lesson] = (),
    evidence: Floats | None = None,
) -> tuple[PooledWeights, TopicWeights | None]:
    """Labels may be probabilities, or come with `evidence`: the log likelihood ratio of each."""
    count, topic = labels.shape[1], prior.topic
    means, shared_spreads, own_spreads = prior.of_signals()
    first_lesson = len(means)
    for mean, shared, own in (lesson.prior for lesson in lessons):
        means = np.vstack([means, np.full(count, mean)])
        shared_spreads, own_spreads = np.append(shared_spreads, shared), np.append(own_spreads, own)
    # Where a sentence says less, its signals may move less.
    freedom = np.ones(means.shape)
    freedom[1:first_lesson] *= prior.scale
    if prior.described is not None:
        kept = np.interp(topic.shares if topic else np.zeros(count), (0, 1), CALIBRATED_FREEDOM)
        freedom[0] = np.where(prior.described.any(axis=0), kept, 1)
    reports, flagged = bags.by_report()
    seen = np.unique(reports.indices)  # other terms keep the weights that the prior gives them
    scales = _term_scales(reports, flagged & prior.ruled, labels >= 0.5, mask)[seen]
    brevity = min(
        1, (SHORT_REPORT + TERMS_A_LABEL * len(labels)) * len(labels) / (reports.nnz or 1)
    )
    in_sentences = brevity * scales
    if prior.described is not None and brevity < 1:
        nearby = _scales_nearby(bags, prior.described, labels >= 0.5, mask)[seen]
        in_sentences = np.hypot(in_sentences, NEAR_SHARE * (1 - brevity) * nearby)
    changes = [lesson.change for lesson in lessons]
    taught = np.reshape([reports @ c.report_terms for c in changes], (len(changes), *labels.shape))
    reports, sentences = reports[:, seen], bags.features[:, seen]
    answered = [(bags.answers == answer) & prior.ruled for answer in range(1, len(ANSWERS))]
    scored = [bags.features @ terms for terms in prior.sources]
    scored += [change.by_sentence(bags) for change in changes]
    signals = np.stack([np.ones(bags.answers.shape), *answered, *scored])
    places = np.arange(len(bags.members))
    to_sentences = csr_array(
        (np.ones(len(places)), (bags.members, places)), (len(bags.answers), len(places))
    )
    sizes = np.diff(bags.starts)
    if topic:
        wording = topic.described.features(bags)[:, seen]
        standing = topic.standing(bags)
        shares, of_standing = topic.shares, topic.weight
    else:
        wording, standing = csr_array(reports.shape), np.zeros(labels.shape)
        shares = of_standing = np.zeros(count)
    worded = np.unique(wording.indices)
    wording = wording[:, worded]

    # The optimiser works in units of the priors' spreads, where the penalty is a sum of squares.
    spreads = [
        SENTENCE_SPREAD * in_sentences * (1 - shares),
        REPORT_SPREAD * brevity**2 * scales * (1 - shares),
        own_spreads[:, None] * freedom,
        shared_spreads[:, None],
        np.interp(shares, (0, 1), TOPIC_SPREADS),
        np.tile(np.interp(shares, (0, 1), TOPIC_TERM_SPREADS), (len(worded), 1)),
    ]
    units = np.concatenate(spreads, axis=None)
    free = np.flatnonzero(units)
    cuts = np.cumsum([spread.size for spread in spreads])[:-1]

    def unpack(point: Floats) -> tuple[Floats, ...]:
        moves = np.zeros(len(units))
        moves[free] = point * units[free]
        blocks = zip(np.split(moves, cuts), spreads, strict=True)
        in_sentence, in_report, own, shared, by_standing, in_topic = (
            block.reshape(like.shape) for block, like in blocks
        )
        of_signals = means + shared * freedom + own
        return in_sentence, in_report, of_signals, of_standing + by_standing, in_topic

    def excess(point: Floats) -> Floats:
        """Of the soft maximum over the true one, which is what a report will be scored by."""
        in_sentence, _, of_signals, *_ = unpack(point)
        scores = sentences @ in_sentence + np.einsum("ksl,kl->sl", signals, of_signals)
        return _soft_maximum(scores, bags)[0] - bags.best(scores)

    start = np.zeros(len(free))
    first_excess = excess(start)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        in_sentence, in_report, of_signals, by_standing, in_topic = unpack(point)
        scores = sentences @ in_sentence + np.einsum("ksl,kl->sl", signals, of_signals)
        best, parts = _soft_maximum(scores, bags)
        logits = best - first_excess + reports @ in_report
        logits += standing * by_standing + wording @ in_topic
        logits += np.einsum("krl,kl->rl", taught, of_signals[first_lesson:])
        if evidence is None:
            fit, targets = labels * logits, labels
        else:
            fit, targets = np.logaddexp(0, logits + evidence), expit(logits + evidence)
        loss = (np.logaddexp(0, logits) - fit)[mask].sum()
        errors = (expit(logits) - targets) * mask
        blame = to_sentences @ (errors.repeat(sizes, axis=0) * parts)
        by_signal = np.einsum("ksl,sl->kl", signals, blame)
        by_signal[first_lesson:] += np.einsum("krl,rl->kl", taught, errors)
        slopes = [
            sentences.T @ blame,
            reports.T @ errors,
            by_signal,
            (by_signal * freedom).sum(axis=1),
            (standing * errors).sum(axis=0),
            wording.T @ errors,
        ]
        return loss + point @ point / 2, point + (units * np.concatenate(slopes, axis=None))[free]

    options = {"maxiter": STEPS, "maxcor": 5}
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    in_sentence, in_report, of_signals, by_standing, in_topic = unpack(found.x)
    weights = prior.weights_at(of_signals[:first_lesson])
    weights.sentence_terms[seen] += in_sentence
    weights.report_terms[seen] = in_report
    weights.answers[:] += ((excess(found.x) - first_excess) * mask).sum(axis=0) / (
        mask.sum(axis=0) + 1
    )
    for trust, change in zip(of_signals[first_lesson:], changes, strict=True):
        weights.add(change, trust)
    whole = None
    if topic:
        terms = np.zeros(topic.described.related.shape)
        terms[seen[worded]] = in_topic
        weights.answers[:] -= by_standing * topic.mean / topic.spread
        of_related = topic.described.of_related * by_standing / topic.spread
        arrays = (topic.described.rarity, topic.described.related, of_related, terms)
        whole = TopicWeights(*(each.astype(np.float32) for each in arrays))
    return PooledWeights(*(each.astype(np.float32) for each in vars(weights).values())), whole
