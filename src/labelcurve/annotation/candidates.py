"""Find the few reports of a large pool that the model should score, by their words alone.

A random sample would hold no example of a rare finding. So each label also ranks the pool, and
takes a report with a chance inverse to its rank, which suits any prevalence.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from labelcurve.annotation.index_batch import DENIED, WORD
from labelcurve.annotation.picking import STEM
from labelcurve.annotation.pool_index import PoolIndex
from labelcurve.core.corpus import Rows
from labelcurve.labelers.models.classifier import Probabilities

FEWEST_A_LABEL = 20
DENIED_SHARE = 0.5  # of a word's weight
SHORTEST_PART = 5  # letters. A shorter stem must start the word
ENDING = 3  # letters that a word's other forms may lack
PENALTY = 3.0
STEPS = 30_000
SUREST = 0.01

Weights = NDArray[np.float32]  # a row a word of the pool and a column a label


def by_wording(pool: PoolIndex, wordings: Sequence[str]) -> Weights:
    """A label's words count by their rarity, also inside longer words."""
    words = np.array(pool.vocabulary, dtype=str)
    bare, counts = np.char.lstrip(words, DENIED), pool.words.sum(axis=0)
    shares = np.where(bare == words, 1, DENIED_SHARE)
    weights = np.zeros((len(words), len(wordings)), dtype=np.float32)
    for own, wording in zip(weights.T, wordings, strict=True):
        named = WORD.findall(wording.casefold())
        # A long word's start can be common, as that of pneumomediastinum is.
        for stem in {word[:end] for word in named for end in (STEM, max(STEM, len(word) - ENDING))}:
            place = np.char.find(bare, stem)
            holds = place >= 0 if len(stem) >= SHORTEST_PART else place == 0
            rarity = np.log1p(len(pool) / (1 + counts[holds].sum()))
            own[holds] = np.maximum(own[holds], rarity**2 * shares[holds])
    return weights


def by_imitation(pool: PoolIndex, rows: Rows, probabilities: Probabilities) -> Weights:
    """A linear regression on the model's log odds for `rows`, which carries what it has learnt."""
    from sklearn.linear_model import Ridge  # slow to import, and `add` does without

    features = pool.words[rows]
    used = np.unique(features.indices)
    weights = np.zeros((len(pool.vocabulary), probabilities.shape[1]), dtype=np.float32)
    if len(used):
        odds = logit(probabilities.astype(float).clip(SUREST, 1 - SUREST))
        ridge = Ridge(PENALTY, solver="sparse_cg", tol=1e-2).fit(features[:, used], odds)
        weights[used] = ridge.coef_.reshape(-1, len(used)).T
    return weights


def ranked_sample(pool: PoolIndex, rows: Rows, weights: Weights, count: int, salt: str) -> Rows:
    """About `count` of `rows`, which must be shuffled, since their order breaks ties."""
    random = np.random.default_rng(zlib.crc32(salt.encode()))
    each = max(FEWEST_A_LABEL, count // max(1, weights.shape[1]))

    def by_label() -> Iterator[Rows]:
        for own in weights.T:
            scores = (pool.words @ own)[rows]
            # Short integers sort several times faster.
            steps = (scores * (-STEPS / np.abs(scores).max(initial=1e-9))).astype(np.int16)
            ranked = rows[np.argsort(steps, kind="stable")]
            priority = np.arange(1, len(rows) + 1) * random.random(len(rows))
            yield ranked[priority.argpartition(each)[:each]] if each < len(rows) else ranked

    return np.unique(np.concatenate([rows[:0], *by_label()]))
