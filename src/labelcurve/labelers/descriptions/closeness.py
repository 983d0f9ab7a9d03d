"""How much of each description a statement holds."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.similarity import RIVALS, Scores, Similarity
from labelcurve.labelers.descriptions.statements import Statement
from labelcurve.labelers.wordings import GENERIC_WORDS, Wordings, Words, is_all_clear

WHOLE_SHARE = 0.25  # of a score is the spelling of the whole sentence, which breaks ties
RARITY_POWER = 1.5
GENERIC_WEIGHT = 0.2
PART_OF_DESCRIPTION = 0.8  # the score of a name such as `margin` for "tumour at a margin"
MATCHED = 0.6
CONTRADICTED = 0.4
ALL_CLEAR = 0.85
_IMAGINED_SENTENCES, _IMAGINED_MATCHES = 200, 3  # so that a small archive weighs words alike


class Closeness:
    """A wording's score is the mean, over its words, of the best match in the sentence.

    A word that few sentences of the `archive` match weighs more.
    """

    def __init__(
        self, queries: Sequence[Wordings], encoder: Encoder | None, archive: Sequence[Statement]
    ) -> None:
        self._queries = queries
        wordings = [words for each in queries for words in _all_of(each)]
        self.wholes = [" ".join(dict.fromkeys(chain(*_all_of(each)))) for each in queries]
        targets = dict.fromkeys([*chain(*wordings), *map(" ".join, wordings), *self.wholes])
        self._column = {target: column for column, target in enumerate(targets)}
        spoken = [each.stated + each.denied for each in archive]
        common = [word for word, _ in Counter(chain(*spoken)).most_common()]
        self._similarity = Similarity(list(targets), encoder, common)
        matches = (self._best_matches(spoken) > MATCHED).sum(axis=0)
        rarity = np.log((len(archive) + _IMAGINED_SENTENCES) / (matches + _IMAGINED_MATCHES))
        generic = np.array([target in GENERIC_WORDS for target in targets])
        self._weights = np.where(generic, GENERIC_WEIGHT, 1) * rarity**RARITY_POWER

    def of_statements(self, statements: Sequence[Statement]) -> tuple[Scores, Scores]:
        """By statement and query: from the words that it is sure of, and with the hedged ones."""
        stated = [each.stated for each in statements]
        sure = [tuple(w for w in each.stated if w not in each.hedged) for each in statements]
        denials = self._of_denials(statements)
        whole = WHOLE_SHARE * self._spelt_like_whole(stated)
        scores = [(1 - WHOLE_SHARE) * self._coverage(words) + whole for words in (sure, stated)]
        return np.maximum(scores[0], denials), np.maximum(scores[1], denials)

    def of_phrases(self, phrases: Sequence[str]) -> Scores:
        words = [tuple(phrase.split()) for phrase in phrases]
        return (self._coverage(words) + self._spelt_like_whole(words)) / 2

    def relatedness(self, words: Sequence[str]) -> Scores:
        """By word and query."""
        return self._similarity.relatedness(words)[:, [self._column[w] for w in self.wholes]]

    def spelling(self, words: Sequence[str]) -> Scores:
        """By word and query: how much of the query's spelling it has."""
        return self._spelt_like_whole([(word,) for word in words])

    def _coverage(self, sentences: Sequence[Words]) -> Scores:
        best = self._best_matches(sentences)
        scores = np.zeros((len(sentences), len(self._queries)))
        for column, query in enumerate(self._queries):
            found = [self._of_wording(best, words) for words in query.stated]
            if query.name:
                is_part = any(set(query.name) < set(words) for words in query.stated)
                share = PART_OF_DESCRIPTION if is_part else 1
                found.append(share * self._of_wording(best, query.name))
            if found:
                scores[:, column] = np.max(found, axis=0)
                scores[_contradicting(query, sentences), column] *= CONTRADICTED
        return scores

    def _of_denials(self, statements: Sequence[Statement]) -> Scores:
        scores = np.zeros((len(statements), len(self._queries)))
        if any(query.denied for query in self._queries):
            denied = [each.denied for each in statements]
            best, whole = self._best_matches(denied), self._spelt_like_whole(denied)
            for column, query in enumerate(self._queries):
                if query.denied:
                    found = np.max([self._of_wording(best, words) for words in query.denied], 0)
                    scores[:, column] = (1 - WHOLE_SHARE) * found + WHOLE_SHARE * whole[:, column]
        columns = [column for column, query in enumerate(self._queries) if query.all_clear]
        if columns:
            clear = np.array([is_all_clear(each.stated, each.denied) for each in statements])
            scores[:, columns] = ALL_CLEAR * clear[:, None]
        return scores

    def _of_wording(self, best: Scores, words: Words) -> Scores:
        """One word may also stand for them all, as "cardiomegaly" does for "enlarged heart"."""
        columns = [self._column[word] for word in words]
        by_word = best[:, columns] @ self._weights[columns] / self._weights[columns].sum()
        return np.asarray(np.maximum(by_word, best[:, self._column[" ".join(words)]]))

    def _spelt_like_whole(self, sentences: Sequence[Words]) -> Scores:
        if not sentences:
            return np.zeros((0, len(self._queries)))
        cosines = self._similarity.spelling([" ".join(words) for words in sentences])
        return cosines[:, [self._column[whole] for whole in self.wholes]]

    def _best_matches(self, sentences: Sequence[Words]) -> Scores:
        """By sentence and target, the sameness of its closest word."""
        best = np.zeros((len(sentences), len(self._column)))
        rows = [row for row, words in enumerate(sentences) if words]
        if rows:
            distinct: dict[str, int] = {}
            members = [distinct.setdefault(w, len(distinct)) for words in sentences for w in words]
            starts = np.cumsum([0, *(len(sentences[row]) for row in rows)])[:-1]
            sameness = self._similarity.sameness(list(distinct)).astype(np.float32)
            best[rows] = np.maximum.reduceat(sameness[members], starts)
        return best


def _contradicting(query: Wordings, sentences: Sequence[Words]) -> list[int]:
    """The rows that say "right" and not "left", if every wording says "left"."""
    rows: list[int] = []
    for word in RIVALS:
        if query.stated and all(word in words for words in query.stated):
            rivals = RIVALS[word].difference(*query.stated)
            others = (row for row, words in enumerate(sentences) if not rivals.isdisjoint(words))
            rows += [row for row in others if word not in sentences[row]]
    return rows


def _all_of(query: Wordings) -> list[Words]:
    return list(filter(None, [query.name, *query.stated, *query.denied]))
