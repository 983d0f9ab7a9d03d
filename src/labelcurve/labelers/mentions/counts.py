"""How a report's counts stand to one another, so that a total takes each thing once.

A report may give a count in words and again in brackets, break it down, repeat it in another
section, and add it into a summary.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from labelcurve.core.quantities import Quantity
from labelcurve.labelers.mentions.context import Context, Features
from labelcurve.labelers.mentions.totals import LARGEST_TOTAL

_SCORE_REACH, _PART_REACH, _ECHO_REACH, _RUN_GAP = 12, 120, 250, 700  # in characters
_MOST_PARTS = 12
_RARE_WHOLE = 12
_ITEM = re.compile(r"(?:\n|\. ?) *(?:\(?(?:[A-Z]|\d\d?)[.):-]\s?[^\d\s]|(?i:part) ?\w{1,2}:)")
_NO_COUNTS = (
    "marks a list item",
    "is a label",
    "ends a scale",
    "part above whole",
    "in roman",
    "gives a score",
    "section history",
    "section comparison",
)
# By sort of run, how likely it is to be the report's own list of results.
_SORTS = {"verdict": 1.0, "field": 0.2, "other": 0.02, "loose": 1e-4}


@dataclass(eq=False)
class Count:
    quantity: Quantity
    # "phrase" for "two cores", "field" for "Cores: 2", "fraction" for "2/14", or "loose" for a
    # fraction with no word of the subject near it
    kind: str
    features: Features  # shared with its mentions
    stands: bool = True  # false once another count is known to include it

    @property
    def whole(self) -> float:
        return self.quantity.values[-1]

    def set_aside(self, reason: str) -> None:
        self.features[reason] = 1
        self.stands = False


def related_counts(
    context: Context, described: Sequence[tuple[Quantity, Features]]
) -> list[list[Count]]:
    """Adds to the features. Gives the runs of counts that stand, the main one first."""
    counts = []
    for (last, _), (quantity, features) in pairwise(described):
        is_close = quantity.start - last.end < _SCORE_REACH
        if is_close and last.form == "sum" and sum(last.values) == quantity.values[0]:
            features["gives a score"] = 1  # "4+3 (7/10)"
    for quantity, features in described:
        kind = _kind(quantity, features)
        if kind:
            counts.append(Count(quantity, kind, features))
    _join_loose(counts)
    _set_parts_aside(counts, context, _in_one_bracket)
    _set_echoes_aside([each for each in counts if each.stands], context)
    _set_parts_aside([each for each in counts if each.stands], context, _adding_up)
    _set_restated_aside([each for each in counts if each.stands], context)
    for count in counts:
        count.features[f"{count.kind} count"] = 1
    runs = list(_runs([each for each in counts if each.stands]))
    for run in runs:
        _mark_repeats(run)
    runs.sort(key=_weight, reverse=True)
    _mark_runs(runs)
    return runs


def _kind(quantity: Quantity, features: Features) -> str | None:
    is_whole = all(
        0 <= value <= LARGEST_TOTAL and value == round(value) for value in quantity.values
    )
    if not is_whole or quantity.numbers[0].unit or not features.keys().isdisjoint(_NO_COUNTS):
        return None
    if quantity.form == "fraction":
        in_brackets = "bracketed" in features and "subject earlier" in features
        return "fraction" if in_brackets or "subject nearby" in features else "loose"
    if quantity.form != "single" or "answers another field" in features:
        return None
    if "before the subject" in features or "times the subject" in features:
        return "phrase"
    if "bracketed" in features and features.get("subject before") == 1:
        return "phrase"
    return "field" if "field of the subject" in features else None


def _between(first: Count, second: Count, context: Context) -> str:
    return context.reading.text[first.quantity.end : second.quantity.start]


def _gap(first: Count, second: Count) -> int:
    return second.quantity.start - first.quantity.end


def _join_loose(counts: Sequence[Count]) -> None:
    """In a list of results in brackets, not every line names the subject."""
    listed = [e for e in counts if e.quantity.form == "fraction" and "bracketed" in e.features]
    for first, second in [*pairwise(listed), *reversed([*pairwise(listed)])]:
        if {first.kind, second.kind} == {"loose", "fraction"} and _gap(first, second) < _ECHO_REACH:
            first.kind = second.kind = "fraction"


def _set_parts_aside(
    counts: Sequence[Count],
    context: Context,
    parts_of: Callable[[Count, Sequence[Count], Context], Sequence[Count]],
) -> None:
    """As in "2 of 9 cores (1/4 left, 1/5 right)"."""
    for at, count in enumerate(counts):
        parts: list[Count] = []
        for last, following in pairwise(counts[at : at + _MOST_PARTS]):
            if _gap(last, following) > _PART_REACH:
                break
            parts.append(following)
        if not count.stands or count.kind == "loose" or len(parts) < 2:
            continue
        for part in parts_of(count, parts, context):
            part.set_aside("part of a count")
            count.features["broken down"] = 1


def _in_one_bracket(count: Count, parts: Sequence[Count], context: Context) -> Sequence[Count]:
    opening = _between(count, parts[0], context)
    if opening.rfind("(") <= opening.rfind(")") or _ITEM.search(opening):
        return []
    inside = [each for each in parts if ")" not in _between(parts[0], each, context)]
    return inside if len(inside) > 1 and inside[0].whole < count.whole else []


def _adding_up(count: Count, parts: Sequence[Count], context: Context) -> Sequence[Count]:
    sums = list(accumulate(each.whole for each in parts))
    if count.whole not in sums[1:] or count.whole == sums[0]:
        return []
    parts = parts[: sums.index(count.whole) + 1]
    is_next_item = _ITEM.search(_between(count, parts[0], context))
    return [] if is_next_item and count.whole < _RARE_WHOLE else parts


def _set_echoes_aside(counts: Sequence[Count], context: Context) -> None:
    """As in "two cores, both benign (0/2)"."""
    for at, count in enumerate(counts):
        if count.quantity.form != "fraction" or count.quantity.numbers[0].spelling != "digits":
            continue
        bracketed = "bracketed" in count.features
        for earlier in reversed(counts[max(0, at - 3) : at]):
            in_figures = earlier.quantity.form == "fraction" and "in digits" in earlier.features
            if in_figures and ("bracketed" in earlier.features or not bracketed):
                break
            if _gap(earlier, count) > _ECHO_REACH or earlier.kind == "field":
                break
            if _ITEM.search(_between(earlier, count, context)):
                break
            sentences = {context.reading.sentence(e.quantity.start) for e in (earlier, count)}
            if set(earlier.quantity.values) <= set(count.quantity.values):
                earlier.set_aside("said again")
                count.features["says again"] = 1
                if "called a total" in earlier.features:
                    count.features["called a total"] = 1
                count.kind = "fraction"
                if earlier.whole == count.whole and len(sentences) > 1:
                    break
            elif bracketed and len(sentences) == 1:
                earlier.set_aside("fraction follows")


def _set_restated_aside(counts: Sequence[Count], context: Context) -> None:
    """The impression and the findings tell of the same things. The fuller account stands."""
    findings: list[Count] = []
    summary: list[Count] = []
    for count in counts:
        if count.kind != "loose":
            is_summary = context.reading.is_in_summary(count.quantity.start)
            (summary if is_summary else findings).append(count)
    for count in min(summary, findings, key=lambda part: sum(each.whole for each in part)):
        count.set_aside("restated")


def _runs(counts: Sequence[Count]) -> Iterator[list[Count]]:
    """Counts that stand close together and are of one sort."""
    for sort in _SORTS:
        run: list[Count] = []
        for count in (each for each in counts if _sort(each) == sort):
            if run and sort != "field" and _gap(run[-1], count) > _RUN_GAP:
                yield run
                run = []
            run.append(count)
        if run:
            yield run


def _sort(count: Count) -> str:
    if count.kind in _SORTS:
        return count.kind
    return "verdict" if count.kind == "fraction" or "verdict" in count.features else "other"


def _mark_repeats(run: Sequence[Count]) -> None:
    """Two specimens may well both give 0/2. Hardly so for 3/17, or for two counts in a row."""
    seen: set[object] = set()
    for last, count in zip([None, *run], run, strict=False):
        values = count.quantity.values
        if last and (last.quantity.values, values) in seen and last.quantity.values != values:
            last.features["repeats a series"] = count.features["repeats a series"] = 1
        if values in seen:
            is_rare = count.whole >= _RARE_WHOLE or (0 < values[0] < count.whole > 3)
            count.features["repeats a rare fraction" if is_rare else "repeats a fraction"] = 1
        seen.add(values)
        if last:
            seen.add((last.quantity.values, values))
    sums = list(accumulate(each.whole for each in run))
    if len(run) > 2 and 2 * run[0].whole == sums[-1]:
        is_summary = _style(run[0]) != _style(run[1]) or run[0].whole >= _RARE_WHOLE
        run[0].features["totals others" if is_summary else "may total others"] = 1
    for at, count in enumerate(run[2:], 2):
        if count.whole == sums[at - 1]:
            is_summary = _style(count) != _style(run[at - 1])
            count.features["totals others" if is_summary else "may total others"] = 1
    # A summary may exceed the counts that could be read.
    for count, beside in ((run[0], run[1]), (run[-1], run[-2])) if len(run) > 2 else ():
        rest = sums[-1] - count.whole
        is_set_apart = len(run) > 3 and _style(count) != _style(beside)
        if rest <= count.whole <= 1.5 * rest and (
            is_set_apart or "called a total" in count.features
        ):
            count.features["totals others"] = count.features["exceeds the others"] = 1


def _style(count: Count) -> tuple[object, ...]:
    cues = ("bracketed", "says again", "subject in sentence", "called a total")
    return count.kind, *(name in count.features for name in cues)


def _weight(run: Sequence[Count]) -> float:
    total = sum(each.whole for each in run if is_new(each.features))
    return _SORTS[_sort(run[0])] * (total + len(run))


def is_new(features: Features) -> bool:
    """Whether a count that stands adds to those before it in its run."""
    repeats = ("repeats a series", "repeats a rare fraction", "totals others")
    return features.keys().isdisjoint(repeats)


def _mark_runs(runs: Sequence[Sequence[Count]]) -> None:
    if not runs:
        return
    main, *others = runs
    for count in main:
        count.features["in the main run"] = count.features[f"main run of {_sort(count)}"] = 1
    results = [e for run in runs for e in run if _sort(e) == _sort(main[0]) and is_new(e.features)]
    in_main = Counter(each.whole for each in main)
    of_main = sum(each.whole for each in main if is_new(each.features))
    of_results = sum(each.whole for each in results)
    for run in others:
        wholes = [each.whole for each in run]
        is_copy = Counter(wholes) <= in_main or sum(wholes) == of_main
        of_rest = of_results - sum(wholes) if _sort(run[0]) == _sort(main[0]) else of_results
        for count in run:
            count.features[f"other run of {_sort(count)}"] = 1
            if len(main) > 1 and count.whole in (of_main, of_rest):
                count.features["totals others"] = 1
            elif is_copy:
                count.features["in a repeated run"] = 1
            elif count.whole in in_main:
                count.features["also in the main run"] = 1
