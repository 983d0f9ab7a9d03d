"""The places in a report that name a choice, or from which one could be inferred."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from labelcurve.core.quantities import Number, read_quantities
from labelcurve.core.units import unit_of
from labelcurve.labelers.mentions.choice_names import find_names
from labelcurve.labelers.mentions.context import NEGATIONS, Context, Features, Mention
from labelcurve.labelers.mentions.number_mentions import is_current, roles, written_as
from labelcurve.labelers.mentions.question import FUNCTION_WORDS
from labelcurve.labelers.mentions.reading import MEASUREMENT, NUMBER, Reading

_SLASH_AS_ONE = re.compile(r"(\d)1(\d)")  # a scanned "4/5"
_COMMON_UNITS = {"length": "mm", "volume": "ml", "mass": "g"}
_NONE = ("none", "absent", "no")
_STEPS = 24
_LIST_REACH = 12  # in characters

Measured = list[tuple[float, Mention]]


def choice_mentions(context: Context, measured: Measured) -> list[Mention]:
    found = [*_named(context), *_numbered(context), *_denied(context)]
    mentions = sorted(found, key=lambda each: each.start)
    for first, second in pairwise(mentions):
        if first.value != second.value and 0 <= second.start - first.end < _LIST_REACH:
            first.features["before another choice"] = second.features["after another choice"] = 1
    highest = max((each.value for each in mentions if is_current(each.features)), default=None)
    with_largest = _sentences_with_largest(context, measured)
    for mention in mentions:
        mention.features[f"choice {mention.value:g}"] = 0.5
        mention.features["names a choice"] = 1
        if mention.value == highest:
            mention.features["highest choice"] = 1
        if context.reading.sentence(mention.start) in with_largest:
            mention.features["largest"] = 1
    return mentions


def _named(context: Context) -> Iterator[Mention]:
    text = context.reading.text
    for choice, start, end, how in find_names(context.question.choices, text):
        features = context.features(start, end) | {how: 1.0}
        prefix = text[start - 1 : start].casefold()
        if prefix.isalpha():  # the "p" of "pT2"
            features[f"~prefix {prefix}"] = 1
            if context.question.says(re.escape(prefix + text[start].casefold())):
                features["prefix asked for"] = 1
        yield Mention(choice, start, end, features)


def _denied(context: Context) -> Iterator[Mention]:
    """Where the subject is denied, a choice such as `none` is meant."""
    for at, choice in enumerate(context.question.choices):
        if choice.casefold() in _NONE:
            for start, end in context.denials():
                yield Mention(at, start, end, context.features(start, end) | {"denial": 1.0})


def _numbered(context: Context) -> Iterator[Mention]:
    """Choices that are numbers, however the report spells them."""
    numbered = _numbers_of(context.question.choices)
    for quantity in context.reading.quantities if numbered else ():
        if quantity.numbers[0].unit or quantity.form == "dimensions":
            continue
        named = [(role, value) for role, value in roles(quantity, "") if value in numbered]
        slipped = _SLASH_AS_ONE.fullmatch(context.reading.text, quantity.start, quantity.end)
        if slipped and not named and int(slipped[1]) in numbered and int(slipped[2]) in numbered:
            named = [("part", int(slipped[1]))]
        if named:
            shared = context.features(quantity.start, quantity.end) | written_as(quantity, context)
        for role, value in named:
            features = shared | {f"role {role}": 1.0, "number": 1.0}
            yield Mention(numbered[value], quantity.start, quantity.end, features)


@lru_cache(maxsize=256)
def _numbers_of(choices: tuple[str, ...]) -> dict[float, int]:
    numbers = {}
    for at, choice in enumerate(choices):
        for quantity in read_quantities(choice):
            if quantity.form == "single" and quantity.end - quantity.start == len(choice):
                numbers[quantity.values[0]] = at
    return numbers


def _size(number: Number) -> float:
    return number.in_unit(_COMMON_UNITS.get(unit_of(number.unit).quantity, number.unit)) or 0


def measurements(context: Context) -> Measured:
    """Those of the subject, each with its size in a common unit."""
    found = []
    for quantity in context.reading.quantities:
        sizes = [_size(each) for each in quantity.numbers if each.unit]
        if not sizes or max(sizes) <= 0:
            continue
        if context.is_about_subject(quantity.start, quantity.end) or context.refers_back(
            quantity.start, quantity.end
        ):
            features = context.features(quantity.start, quantity.end)
            features |= written_as(quantity, context)
            found.append((max(sizes), Mention(math.nan, quantity.start, quantity.end, features)))
    lengths = [
        (size, each)
        for size, each in found
        if is_current(each.features) and "measures length" in each.features
    ]
    largest = max((size for size, _ in lengths), default=None)
    for size, mention in lengths:
        if size == largest:
            mention.features["largest"] = 1
    return found


def _sentences_with_largest(context: Context, measured: Measured) -> set[tuple[int, int]]:
    """With the sentence before, where it is that one which names the subject."""
    reading, sentences = context.reading, set()
    for _, each in measured:
        if "largest" in each.features:
            sentence = reading.sentence(each.start)
            sentences.add(sentence)
            if sentence[0] and not context.is_about_subject(each.start, each.end):
                sentences.add(reading.sentence(sentence[0] - 1))
    return sentences


def hints(context: Context, measured: Measured) -> tuple[list[Mention], list[Features]]:
    """Places that name no choice, and for each the features from which the labels can infer one.

    They are the subject's measurements, as a stage follows from a size, and its sentences.
    One more set of features comes last. It describes the whole report and holds for every place.
    """
    found, clues, of_report = [], [], {"report": 1.0}
    for size, mention in measured:
        kind = next(name for name in mention.features if name.startswith("measures "))
        found.append(_as_hint(mention, "measurement"))
        clues.append({"always": 1.0} | _steps(kind, size))
        if "largest" in mention.features:
            of_report |= _steps("largest", size)
    reading, seen = context.reading, set()
    for word, offset in zip(reading.words, reading.starts, strict=True):
        sentence = reading.sentence(offset) if word in context.question.subject else None
        if sentence is None or sentence in seen:
            continue
        seen.add(sentence)
        features = context.features(offset, offset + 1)
        words = {name: 1.0 for name in features if name.startswith("~sentence ")}
        for number in (NUMBER, MEASUREMENT):
            words.pop(f"~sentence {number}", None)
        found.append(_as_hint(Mention(math.nan, offset, offset + 1, features), "sentence"))
        clues.append({"always": 1.0} | words)
        of_report |= _affirmed(reading, sentence)
    return found, [*clues, of_report] if found else []


def _steps(name: str, size: float) -> Features:
    """Overlapping steps of the logarithm, so that a boundary can lie anywhere."""
    return {f"{name} above {at}": math.tanh(4 * math.log(size) - at) for at in range(_STEPS)}


def _affirmed(reading: Reading, sentence: tuple[int, int]) -> Features:
    """Its words, singly and in pairs, unless it holds a negation."""
    first, last = (bisect_left(reading.starts, at) for at in sentence)
    words = [word for word in reading.words[first:last] if word.isalpha()]
    if not NEGATIONS.isdisjoint(words):
        return {}
    words = [word for word in words if word not in FUNCTION_WORDS]
    return {f"~affirms {each}": 0.6 for each in [*words, *map(" ".join, pairwise(words))]}


def _as_hint(mention: Mention, kind: str) -> Mention:
    """With weights of its own: what marks the right size need not mark the right name."""
    features = {f"{name} ({kind})": value for name, value in mention.features.items()}
    return mention._replace(features=features | {kind: 1.0})
