"""Whether new reports differ from earlier ones in their wording, or in how often they are flagged.

Each word and each label gets Fisher's exact test, with Bonferroni's correction. A patient's
reports resemble each other, so callers pass one report a patient.
"""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.identity import Marks

FALSE_ALARMS = 0.025  # at most, for the wording and again for the flags
MOST_COMPARED = 2000  # reports on each side
FEWEST_COMPARED = 20
# Any two real months differ a little, and enough reports would show it.
SMALLEST_WORD_CHANGE = 0.05  # in the share of reports
SMALLEST_RATE_RATIO = 1.25

_WORD = re.compile(r"[^\W\d_]{2,}:?")  # with its colon, a heading is a word of its own
_CALENDAR = (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
_DATE_WORDS = {name.casefold() for names in _CALENDAR for name in names} | {"sept"}

Counts = NDArray[np.int64]


class ChangedWord(NamedTuple):
    word: str
    share_of_earlier_reports: float
    share_of_new_reports: float


def one_per_patient(keys: Marks, patients: Marks) -> Rows:
    """A random sample that is the same for the same reports. A patient of 0 is unknown."""
    names = np.where(patients == 0, keys, patients)
    # In the order of the patients' hashes, so that one with many reports is no likelier.
    ordered = np.sort(names)
    distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
    rows = np.flatnonzero(names <= distinct[:MOST_COMPARED].max(initial=0))
    rows = rows[np.argsort(keys[rows])]
    return np.sort(rows[np.unique(names[rows], return_index=True)[1]])


def changed_words(earlier: Sequence[str], new: Sequence[str]) -> list[ChangedWord]:
    """Those in a clearly larger or smaller share of the new reports, the largest change first."""
    before, after = _reports_by_word(earlier), _reports_by_word(new)
    words = sorted(before | after)
    counts = [np.array([side[word] for word in words], dtype=np.int64) for side in (before, after)]
    shares = np.column_stack([counts[0] / len(earlier), counts[1] / len(new)])
    change = np.abs(shares[:, 0] - shares[:, 1])
    changed = _beyond_chance(counts[0], len(earlier), counts[1], len(new))
    found = np.flatnonzero(changed & (change >= SMALLEST_WORD_CHANGE))
    found = found[np.argsort(-change[found], kind="stable")]
    return [ChangedWord(words[at], *shares[at].round(3).tolist()) for at in found]


def changed_rates(earlier: Flags, new: Flags) -> Flags:
    """For each column, whether it flags a clearly larger or smaller share of the new reports."""
    rates = np.array([earlier.mean(axis=0), new.mean(axis=0)])
    changed = _beyond_chance(earlier.sum(axis=0), len(earlier), new.sum(axis=0), len(new))
    # Either answer may be the rare one.
    is_large = [each.max(0) >= SMALLEST_RATE_RATIO * each.min(0) for each in (rates, 1 - rates)]
    return changed & np.any(is_large, axis=0)


def words_in(text: str) -> set[str]:
    words = [word for word in _WORD.findall(text.casefold()) if word not in _DATE_WORDS]
    # The first word shows a template whose sections have changed places.
    return {*words, f"^{words[0]}"} if words else set()


def _reports_by_word(texts: Sequence[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(words_in, texts)))


def _beyond_chance(before: Counts, n_before: int, after: Counts, n_after: int) -> Flags:
    """A word in under 5 reports is not tested. That looks at both sides together, so it is fair."""
    total = before + after
    tested = total >= 5
    tails = smaller_tails(before[tested], n_before, after[tested], n_after)
    changed = np.zeros(len(total), dtype=bool)
    changed[tested] = 2 * tails * tested.sum() <= FALSE_ALARMS
    return changed


def smaller_tails(
    before: Counts, n_before: int, after: Counts, n_after: int
) -> NDArray[np.float64]:
    """Of the hypergeometric distribution. scipy.stats takes longer to import than this to run."""
    log_factorials = np.append(0, np.log(np.arange(1, n_before + n_after + 1)).cumsum())

    def log_ways(n: int, chosen: Counts) -> NDArray[np.float64]:
        return np.asarray(log_factorials[n] - log_factorials[chosen] - log_factorials[n - chosen])

    totals, tails = before + after, np.empty(len(after))
    for total in np.unique(totals):
        possible = np.arange(max(0, total - n_before), min(total, n_after) + 1)
        ways = log_ways(n_after, possible) + log_ways(n_before, total - possible)
        chances = np.exp(ways - log_ways(n_before + n_after, total))
        smaller = np.minimum(chances.cumsum(), chances[::-1].cumsum()[::-1])
        tails[totals == total] = smaller[after[totals == total] - possible[0]]
    return tails
