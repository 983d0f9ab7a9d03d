"""A score of the whole report's wording, with the encoder's knowledge distilled into terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from labelcurve.labelers.descriptions.topics import tf_idf
from labelcurve.labelers.models.terms.described import Scored
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.ruled_sentences import Bags
from labelcurve.labelers.models.terms.vocabulary import STEM_LENGTHS, Vocabulary


def by_term(of_words: Floats, scored: Scored, vocabulary: Vocabulary) -> Floats:
    """A term takes the mean of the rows of the words that it stands for."""
    by_word = vocabulary.matrix([word[: STEM_LENGTHS[-1]]] for word in scored.words)
    uses = np.maximum(by_word.T @ scored.uses, 1)
    return np.asarray(by_word.T @ (scored.uses[:, None] * of_words) / uses[:, None])


@dataclass(frozen=True, eq=False)
class TopicWeights:
    rarity: Floats  # by term; 0 for one that is no whole word of the main text
    related: Floats  # by term and label: how close it is to the description
    of_related: Floats  # the weight of the report's closeness to a row's label, for a column's
    topic_terms: Floats  # by term and label: what the labels add

    @classmethod
    def described(cls, scored: Scored, vocabulary: Vocabulary) -> Self:
        rarity = by_term(scored.rarity[:, None], scored, vocabulary)[:, 0]
        related = by_term(scored.related, scored, vocabulary)
        return cls(rarity, related, np.eye(related.shape[1]), np.zeros(related.shape))

    def features(self, bags: Bags) -> csr_array:
        features = tf_idf(bags.term_counts, self.rarity)
        features.eliminate_zeros()
        return features

    def logits(self, bags: Bags) -> Floats:
        return self.of_features(self.features(bags))

    def of_features(self, features: csr_array) -> Floats:
        relatedness = np.sqrt(features @ self.related)
        return np.asarray(relatedness @ self.of_related + features @ self.topic_terms)
