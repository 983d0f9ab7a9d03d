"""The default design of a study for a corpus: how it is tested, and at which sizes."""

from contextlib import suppress

from labelcurve.core.corpus import Corpus
from labelcurve.core.errors import UserError
from labelcurve.core.split import Split, SplitSettings, TestPolicy, share_for_count, split_corpus

SMALLEST_COUNT = 50
FIRST_COUNTS_NEED = 320  # a backtest needs 50, 100 and 200 well under two thirds of the pool
FEWEST_TO_TRAIN = 4
STEADY_FROM_REPORTS = 2000  # with fewer, half of them make too noisy a test set
ENOUGH_TEST_REPORTS = 5000
FOLDS = 5


def default_split(corpus: Corpus, asked: float | str | None) -> tuple[TestPolicy, Split]:
    """`asked` is a share, a count of reports, `given`, or None to choose by the corpus's size."""
    folds = FOLDS if asked is None and len(corpus) < STEADY_FROM_REPORTS else 1
    policy = _policy(corpus, asked or round(min(0.5, ENOUGH_TEST_REPORTS / len(corpus)), 4))
    policies = {corpus.reports[0].source: policy}
    return policy, split_corpus(corpus, policies, SplitSettings(folds=folds))


def _policy(corpus: Corpus, asked: float | str) -> TestPolicy:
    if asked == "given":
        return "given"
    with suppress(ValueError):
        number = float(asked)
        if 0 < number < 1:
            return number
        if number.is_integer() and 1 <= number < len(corpus):
            return share_for_count(corpus.patients, SplitSettings().seed, int(number))
    raise UserError(
        f"--test must be a share between 0 and 1, a count below {len(corpus):,}, or `given` "
        f"(got {asked!r})."
    )


def doubling_sizes(split: Split) -> list[str]:
    """Counts that double from 50, stopping well short of the whole pool, and then all of it.

    A pool that is too small for that to give a forecast is halved three times instead.
    """
    pool = min(len(split.pool_rows(fold)) for fold in range(split.folds))
    counts = [SMALLEST_COUNT * 2**step for step in range(pool.bit_length())]
    if pool < FIRST_COUNTS_NEED:
        counts = [count for count in (pool // 8, pool // 4, pool // 2) if count >= FEWEST_TO_TRAIN]
    sizes = [f"n{count:05}" for count in counts if count * 1.25 <= pool]
    return [*(sizes or ["p050"]), "p100"]
