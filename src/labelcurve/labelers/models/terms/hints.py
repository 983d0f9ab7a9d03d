"""Weaker signs of a described finding, from the archive's text. The labels weigh each one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from labelcurve.core.corpus import Flags
from labelcurve.core.predictions import UNCERTAIN
from labelcurve.labelers.models.terms.described import Scored
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.max_pooling import Lesson, PooledWeights
from labelcurve.labelers.models.terms.ruled_sentences import ANSWERS, Bags
from labelcurve.labelers.models.terms.topic_terms import by_term
from labelcurve.labelers.models.terms.vocabulary import STEM_LENGTHS, Vocabulary

# Each hint's weight: its mean, how far all labels may move together, and each from the others.
COMPANY_PRIOR = (0.5, 0.2, 0.25)
SPELLING_PRIOR = (0.15, 0.25, 0.25)
AFFIRMING_PRIOR = (1.0, 0.5, 1.0)
EXCLUSION_PRIOR = (5.0, 0.5, 1.5)
UNUSUAL_PRIOR = (0.0, 0.3, 0.5)
ALL_CLEAR_PRIOR = (-2.0, 0.5, 1.0)  # of unusual wording, for a finding such as "no acute disease"

SILENT = -1.0  # log odds, below which a sentence does not state the finding itself
IMAGINED_REPORTS, BY_CHANCE = 6, 0.7  # so that a rare word needs several reports; in log odds
RARE = 2.5  # an inverse document frequency: about one report in seven
AFFIRMING = ("positive", "present", "involved", "involves", "involving")


def hints_from(
    archive: Bags, by_sentence: Floats, scored: Scored, vocabulary: Vocabulary
) -> list[Lesson]:
    """`by_sentence` holds the log odds that descriptions and rules give to `archive`."""
    rarity = by_term(scored.rarity[:, None], scored, vocabulary)
    company = _company(archive, by_sentence) * (rarity > 0)
    spelling = by_term(scored.spelt, scored, vocabulary) * rarity
    affirming = vocabulary.matrix([[word[: STEM_LENGTHS[-1]] for word in AFFIRMING]]).toarray().T
    stated = ~scored.all_clear
    return [
        Lesson(_in_sentences(company * stated), COMPANY_PRIOR),
        Lesson(_in_sentences(spelling * stated), SPELLING_PRIOR),
        # Forms name a finding in every report, and one word says whether it is there.
        Lesson(_in_sentences(affirming * stated), AFFIRMING_PRIOR),
        Lesson(_unusual_wording(archive, rarity[:, 0], stated), UNUSUAL_PRIOR),
        Lesson(_unusual_wording(archive, rarity[:, 0], scored.all_clear), ALL_CLEAR_PRIOR),
        Lesson(_exclusions(by_term(scored.cancels, scored, vocabulary)), EXCLUSION_PRIOR),
    ]


def for_labels(hints: Sequence[Lesson], shares: Floats) -> list[Lesson]:
    """Each label gets this share of the hints."""
    return [
        hint._replace(change=PooledWeights(*(each * shares for each in vars(hint.change).values())))
        for hint in hints
    ]


def _in_sentences(terms: Floats) -> PooledWeights:
    return PooledWeights(terms, np.zeros(terms.shape), np.zeros((len(ANSWERS), terms.shape[1])))


def _exclusions(cancels: Floats) -> PooledWeights:
    """A word such as "calcified" counts against a sentence, unless the rules let the mention stand.

    The description's own terms know an exclusion only in the sentences that they were fitted on.
    """
    weights = _in_sentences(-cancels)
    weights.answers[ANSWERS.index(UNCERTAIN) :] = cancels.any(axis=0)
    return weights


def _company(archive: Bags, by_sentence: Floats) -> Floats:
    """By term and label: how much likelier a report with the term states the finding elsewhere.

    Reports say a thing twice: "hypoinflated" in the findings, "low volumes" in the impression.
    """
    chances = expit(archive.best(by_sentence))
    weights = np.zeros((archive.features.shape[1], by_sentence.shape[1]))
    for label, usual in enumerate(chances.mean(axis=0).clip(1e-6, 1 - 1e-6)):
        silent = csr_array(archive.features.multiply(by_sentence[:, [label]] < SILENT))
        reports = replace(archive, features=silent).term_counts.sign()
        stating = reports.T @ chances[:, label] + IMAGINED_REPORTS * usual
        share = stating / (reports.sum(axis=0) + IMAGINED_REPORTS)
        weights[:, label] = np.maximum(logit(share) - logit(usual) - BY_CHANCE, 0)
    return weights


def _unusual_wording(archive: Bags, rarity: Floats, labels: Flags) -> PooledWeights:
    """How many rare words a report states, in standard deviations. A normal report has few.

    Picked reports have many. Without this, their hidden findings would be expected everywhere.
    """
    rare = rarity * (rarity > RARE)
    totals = archive.term_counts.sign() @ rare
    spread = totals.std() or 1
    terms = np.outer(rare / spread, labels.astype(float))
    constant = np.outer(np.full(len(ANSWERS), -totals.mean() / spread), labels)
    return PooledWeights(np.zeros(terms.shape), terms, constant)
