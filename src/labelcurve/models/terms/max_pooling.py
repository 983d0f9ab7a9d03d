"""Score each sentence, and give a report its best sentence's score plus a score of the whole.

Training starts from belief in the rules and moves as far as the labels demand: the fit is the
most probable one under normal priors, whose means and spreads stand below.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from labelcurve.corpus.corpus import Flags
from labelcurve.models.terms.logistic import Floats, bayes_ratios
from labelcurve.models.terms.ruled_sentences import ANSWERS, Bags

# The weights of a sentence's signals: a constant, each answer after None, and the weak score.
SIGNAL_MEANS = np.array([-6.0, 0.0, 3.0, 4.0, 0.3])
SHARED_SPREADS = np.array([2.0, 2.0, 2.0, 2.0, 0.2])  # how far all labels may move together
OWN_SPREADS = np.array([1.0, 1.0, 1.0, 1.0, 0.1])  # and each label from the others
# A description's score is one more signal: its mean, its shared spread and its own.
DESCRIPTION_PRIOR = (0.9, 0.2, 0.2)
# The spread of a term's weight, in units of its naive Bayes ratio.
SENTENCE_SPREAD = 0.7
REPORT_SPREAD = 0.25
AGAINST_SHARE = 0.6  # words state a finding more often than they deny it
SMOOTHING = 0.15
SHARPNESS = 5.0  # training takes a soft maximum, so that sentences that nearly win learn too
STEPS = 60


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


class Lesson(NamedTuple):
    """What another labeler's answers changed in a model. It is one more signal."""

    change: PooledWeights
    prior: tuple[float, float, float]  # as DESCRIPTION_PRIOR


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


def fit_pooled(
    bags: Bags,
    labels: Flags | Floats,
    mask: Flags,
    weak_terms: Floats,
    described: Floats | None = None,
    lessons: Sequence[Lesson] = (),
    evidence: Floats | None = None,
) -> PooledWeights:
    """`weak_terms` were learned from the rules' answers, and `described` from descriptions.

    Labels may be probabilities, or come with `evidence`: the log likelihood ratio of each.
    """
    sources, priors = [weak_terms], np.stack([SIGNAL_MEANS, SHARED_SPREADS, OWN_SPREADS])
    if described is not None:
        sources, priors = [weak_terms, described], np.column_stack([priors, DESCRIPTION_PRIOR])
    priors = np.column_stack([priors, *(lesson.prior for lesson in lessons)])
    means, shared_spreads, own_spreads = priors[:, :, None]
    reports, flagged = bags.by_report()
    seen = np.unique(reports.indices)  # other terms keep the weight that `weak_terms` gives them
    scales = _term_scales(reports, flagged, labels >= 0.5, mask)[seen]
    changes = [lesson.change for lesson in lessons]
    taught = np.reshape([reports @ c.report_terms for c in changes], (len(changes), *labels.shape))
    first_lesson = len(means) - len(lessons)
    reports, sentences = reports[:, seen], bags.features[:, seen]
    answered = [bags.answers == answer for answer in range(1, len(ANSWERS))]
    scored = [bags.features @ terms for terms in sources] + [c.by_sentence(bags) for c in changes]
    signals = np.stack([np.ones(bags.answers.shape), *answered, *scored])
    places = np.arange(len(bags.members))
    to_sentences = csr_array(
        (np.ones(len(places)), (bags.members, places)), (len(bags.answers), len(places))
    )
    sizes = np.diff(bags.starts)

    # The optimiser works in units of the priors' spreads, where the penalty is a sum of squares.
    spreads = [
        SENTENCE_SPREAD * scales,
        REPORT_SPREAD * scales,
        own_spreads.repeat(labels.shape[1], axis=1),
        shared_spreads,
    ]
    units = np.concatenate(spreads, axis=None)
    cuts = np.cumsum([spread.size for spread in spreads])[:-1]

    def unpack(point: Floats) -> tuple[Floats, Floats, Floats]:
        blocks = zip(np.split(point * units, cuts), spreads, strict=True)
        in_sentence, in_report, own, shared = (block.reshape(like.shape) for block, like in blocks)
        return in_sentence, in_report, means + shared + own

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        in_sentence, in_report, of_signals = unpack(point)
        scores = sentences @ in_sentence + np.einsum("ksl,kl->sl", signals, of_signals)
        best, shares = _soft_maximum(scores, bags)
        logits = best + reports @ in_report
        logits += np.einsum("krl,kl->rl", taught, of_signals[first_lesson:])
        if evidence is None:
            fit, targets = labels * logits, labels
        else:
            fit, targets = np.logaddexp(0, logits + evidence), expit(logits + evidence)
        loss = (np.logaddexp(0, logits) - fit)[mask].sum()
        errors = (expit(logits) - targets) * mask
        blame = to_sentences @ (errors.repeat(sizes, axis=0) * shares)
        by_signal = np.einsum("ksl,sl->kl", signals, blame)
        by_signal[first_lesson:] += np.einsum("krl,rl->kl", taught, errors)
        slopes = [sentences.T @ blame, reports.T @ errors, by_signal, by_signal.sum(axis=1)]
        return loss + point @ point / 2, point + units * np.concatenate(slopes, axis=None)

    options = {"maxiter": STEPS, "maxcor": 5}
    start = np.zeros(len(units))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    in_sentence, in_report, of_signals = unpack(found.x)
    (constant, *of_answers), of_sources, trust = np.split(of_signals, [len(ANSWERS), first_lesson])
    sentence_terms = (of_sources[:, None] * np.stack(sources)).sum(axis=0)
    report_terms = np.zeros(weak_terms.shape)
    sentence_terms[seen] += in_sentence
    report_terms[seen] = in_report
    answers = np.stack([constant, *(constant + weight for weight in of_answers)])
    for weight, change in zip(trust, changes, strict=True):
        sentence_terms += weight * change.sentence_terms
        report_terms += weight * change.report_terms
        answers += weight * change.answers
    return PooledWeights(*(a.astype(np.float32) for a in (sentence_terms, report_terms, answers)))
