"""What `guided` learns from the reports' text, before it sees a label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from scipy.special import expit, logit

from labelcurve.core.corpus import Corpus, Flags, Report
from labelcurve.core.platt import UNCHANGED, fit_line
from labelcurve.labelers.descriptions.topics import against_rivals, blend
from labelcurve.labelers.models.terms.aside_terms import unmarked_terms, with_aside_terms
from labelcurve.labelers.models.terms.described import FLOOR, Scored, described_terms
from labelcurve.labelers.models.terms.hints import for_labels, hints_from
from labelcurve.labelers.models.terms.logistic import Floats, fit_weights
from labelcurve.labelers.models.terms.max_pooling import Lesson, Prior, TopicPrior
from labelcurve.labelers.models.terms.ruled_sentences import Bags, Sentence
from labelcurve.labelers.models.terms.topic_terms import TopicWeights
from labelcurve.labelers.models.terms.vocabulary import TermSettings, Vocabulary

WEAK_C = 0.1  # a firm penalty spreads the weight from the rules' phrases to the words beside them
LINE_SPREADS = (0.4, 0.4)  # of the slope and the intercept that calibrate a description
SURE = 3.0  # log odds. Higher ones count as this, or one odd label would flatten the line
BESIDE_SENTENCE = 0.3  # log odds for a standard deviation of the whole report's score
LEAST_AGREEMENT = 0.5  # of a description with the rule that its finding's name gave


@dataclass(frozen=True, eq=False)
class Start:
    vocabulary: Vocabulary
    archive: Bags  # all the reports
    scored: Scored
    ruled: Flags  # by label: it has rules
    weak: Floats  # by term and label, from the rules' answers
    described: Floats  # by term and label, whether or not the term's section counts
    topic: TopicWeights

    @classmethod
    def of(
        cls,
        reports: Sequence[Report],
        read: Sequence[Sequence[Sentence]],
        scored: Scored,
        ruled: Flags,
        by_name: Flags,
        settings: TermSettings,
    ) -> Self:
        """`by_name` marks the labels whose only rule is their name, which may say too little."""
        terms = (set(chain.from_iterable(map(unmarked_terms, report))) for report in read)
        shared = Vocabulary.of_reports(reports, terms, settings)
        # A description names no patient, so its terms need not be shared, if any others are.
        own = sorted(set(scored.terms) - set(shared.terms)) if shared.terms else []
        plain = Vocabulary(shared.terms + own)
        vocabulary = with_aside_terms(plain, chain.from_iterable(read), scored)
        archive = Bags.of(read, vocabulary, len(ruled))
        described = described_terms(scored, vocabulary, settings)
        agreed = (archive.flagged * expit(archive.features @ described + FLOOR)).sum(axis=0)
        too_wide = agreed < LEAST_AGREEMENT * archive.flagged.sum(axis=0)
        ruled = ruled & ~(by_name & too_wide)
        flagged = archive.flagged & ruled
        weak = fit_weights(archive.features, flagged, np.ones_like(flagged), WEAK_C)
        topic = TopicWeights.described(scored, vocabulary)
        return cls(vocabulary, archive, scored, ruled, weak.terms, described, topic)

    def prior(self, ruled: Flags, described: Floats) -> Prior:
        """With those of the rules and descriptions that the labels have not discredited."""
        prior = Prior(self.weak * ruled, described if described.any() else None, ruled)
        if not (self.topic.rarity.any() and described.any()):
            return prior
        shares = self.scored.topic_shares * described.any(axis=0)
        rivals = against_rivals(shares, self.topic.logits(self.archive))
        whole = replace(self.topic, of_related=rivals)
        scores = whole.logits(self.archive)
        best = prior.weights().logits(self.archive)
        of_sentence, of_topic, constant = blend(shares, best, scores, self.scored.prevalence)
        mean, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-9)
        weight = of_topic * spread + BESIDE_SENTENCE * (1 - shares) * described.any(axis=0)
        topic = TopicPrior(whole, mean, spread, weight, shares)
        return replace(prior, scale=of_sentence, constant=constant + of_topic * mean, topic=topic)

    def hints(self, described: Flags) -> list[Lesson]:
        """For these labels, as far as one sentence decides them."""
        if not (self.topic.rarity.any() and described.any()):
            return []
        return for_labels(self._hints, described * (1 - self.scored.topic_shares))

    @cached_property
    def _hints(self) -> list[Lesson]:
        by_sentence = self.prior(self.ruled, self.described).weights().by_sentence(self.archive)
        return hints_from(self.archive, by_sentence, self.scored, self.vocabulary)

    def ranking(self, bags: Bags, by_rules: Flags, described: Floats) -> Floats:
        """By report and label, scores that owe nothing to a label."""
        best = np.where(by_rules, np.inf, bags.best(bags.features @ described))
        return np.where(self.scored.topic_shares > 0, self.topic.logits(bags), best)

    def calibrated(self, prior: Prior, bags: Bags, labelled: Corpus, described: Flags) -> Prior:
        """A description's scale is a guess. It is set first, or terms would take the blame."""
        lines = np.tile(UNCHANGED, (len(described), 1))
        if len(labelled) and described.any():
            hints = self.hints(described)
            odds, of_archive = (prior.logits(each, hints) for each in (bags, self.archive))
            odds = np.minimum(odds, SURE)
            pivots = logit(expit(of_archive).mean(axis=0))
            for label in np.flatnonzero(described):
                known = labelled.mask[:, label]
                own = (labelled.labels[known, label], odds[known, label], np.ones(known.sum()))
                lines[label] = fit_line(*own, UNCHANGED, LINE_SPREADS, pivots[label])
        return prior.calibrated(*lines.T)
