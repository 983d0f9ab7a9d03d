"""The numbers in a report that could answer a question, alone or added up."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from labelcurve.core.quantities import Number, Quantity
from labelcurve.core.units import unit_of
from labelcurve.labelers.mentions.context import Context, Features, Mention
from labelcurve.labelers.mentions.counts import Count, is_new, related_counts
from labelcurve.labelers.mentions.reading import WORD, stem
from labelcurve.labelers.mentions.totals import LARGEST_TOTAL

_ARTICLE = re.compile(r"\b(?:[Aa]n?)(?= ((?:[a-z\d -]|\.\d){3,50}))")
_OR_MORE = re.compile(r" or (?:more|less|greater|larger|smaller|above|below)\b", re.IGNORECASE)
_STEPS = (10, 30, 100, 1000)  # so that labels can rule out sizes that none of them had
_OF_TEN = re.compile(r"(\d|10)110")  # a scanned "7/10"
_LONGEST_NUMBER = 1e6  # more is an identifier


def number_mentions(context: Context) -> list[Mention]:
    question, values, described = context.question, [], []
    for quantity in _counts(context) if question.is_count else context.reading.quantities:
        own = [
            (role, value)
            for role, value in roles(quantity, question.unit)
            if question.finding.in_range(value) and abs(value) < _LONGEST_NUMBER
        ]
        slipped = _OF_TEN.fullmatch(context.reading.text, quantity.start, quantity.end)
        if slipped and question.may_be_total and question.finding.in_range(int(slipped[1])):
            own.append(("before a lost slash", int(slipped[1])))
        if own:
            values.append(own)
            described.append((quantity, _describe(quantity, context)))
    _mark_series(context, described)
    runs = related_counts(context, described) if question.may_be_total else []
    for quantity, features in () if runs else described:
        if (
            quantity.form == "range"
            and "before the subject" in features
            and "has a unit" not in features
        ):
            features["range of the subject"] = 1
    mentions = []
    for (quantity, shared), own in zip(described, values, strict=True):
        for role, value in own:
            features = shared | {f"role {role}": 1.0, size_feature(value): 1.0}
            if question.is_count and value > LARGEST_TOTAL:
                features["too many"] = 1.0
            features |= {f"above {step}": 1.0 for step in _STEPS if value > step}
            if value != round(value):
                features["has decimals"] = 1.0
            mentions.append(Mention(value or 0.0, quantity.start, quantity.end, features))
    _mark_largest(mentions)
    _mark_agreement(mentions, runs, wants_part=bool(question.qualifier))
    return mentions


def _counts(context: Context) -> list[Quantity]:
    """No sizes, but also the "a" of "a small polyp"."""
    found = [
        each
        for each in context.reading.quantities
        if each.form != "dimensions" and unit_of(each.numbers[0].unit).quantity != "length"
    ]
    for match in _ARTICLE.finditer(context.reading.text):
        named = [word for word in WORD.findall(match[1]) if stem(word) in context.question.subject]
        is_one = named and not any(word[-1] in "sS" for word in named) and "single" not in match[1]
        if is_one and "before the subject" in context.as_count(*match.span()):
            found.append(Quantity("single", (Number(1, *match.span(), spelling="words"),)))
    return sorted(found, key=lambda each: each.start)


def _describe(quantity: Quantity, context: Context) -> Features:
    features = context.features(quantity.start, quantity.end) | written_as(quantity, context)
    if context.question.may_be_total:
        features |= context.as_count(quantity.start, quantity.end)
    if quantity.form == "fraction":  # its first number needs no words to say what it counts
        features.pop("lacks the qualifier", None)
    elif context.question.qualifier and "negation in sentence" in features:
        features["denies the qualifier"] = 1
    if "in words" in features and features.get("subject after", 0) > 0.2:
        features["counts the subject"] = 1
    return features


def roles(quantity: Quantity, unit: str) -> Iterator[tuple[str, float]]:
    """Each value that the quantity could give, with the part that it plays there."""
    if unit:
        converted = [number.in_unit(unit) for number in quantity.numbers]
        values = [value for value in converted if value is not None]
    else:
        values = list(quantity.values)
    if len(values) < len(quantity.numbers):
        return
    if quantity.form == "single":
        yield "single", values[0]
    elif quantity.form == "fraction":
        yield from zip(("part", "whole"), values, strict=True)
    elif quantity.form == "range":
        yield from zip(("lower", "upper"), values, strict=True)
        yield "middle", round(sum(values) / 2, 9)
    elif quantity.form == "sum":
        yield from zip(("first term", "second term"), values, strict=False)
        yield "sum", round(sum(values), 9)
    else:
        yield "greatest", max(values)
        yield "least", min(values)
        if len(values) == 2:
            yield "mean", round(sum(values) / 2, 9)
        else:
            yield "second greatest", sorted(values)[-2]


def written_as(quantity: Quantity, context: Context) -> Features:
    number, text = quantity.numbers[0], context.reading.text
    names = [f"in {number.spelling}", f"form {quantity.form}"]
    if number.unit:
        names += ["has a unit", f"measures {unit_of(number.unit).quantity}"]
    elif context.question.unit and _is_followed_by(context.question.unit, quantity, text):
        names.append("has a unit")
    if text[quantity.start] in "Aa":
        names.append("is an article")
    if quantity.bound or _OR_MORE.match(text, quantity.end):
        names.append("is a bound")
    if _is_bracketed(quantity, text):
        names.append("bracketed")
    if (
        text[quantity.end : quantity.end + 1].isalpha()
        or text[quantity.start - 1 : quantity.start].isalpha()
    ):
        names.append("touches a letter")
    if quantity.form == "fraction" and quantity.values[0] > quantity.values[1]:
        names.append("part above whole")
    return dict.fromkeys(names, 1.0)


def _is_followed_by(unit: str, quantity: Quantity, text: str) -> bool:
    following = text[quantity.end : quantity.end + len(unit) + 12]
    return following.lstrip().casefold().startswith(unit.casefold())


def _is_bracketed(quantity: Quantity, text: str) -> bool:
    return text[max(0, quantity.start - 2) : quantity.start].rstrip().endswith(("(", "["))


def size_feature(value: float) -> str:
    """Small whole numbers apart, and the others in steps of about a half."""
    if value <= 0 or (value <= 10 and value == round(value)):
        return f"size {max(value, -1):g}"
    return f"size about {round(2 * math.log(value))}"


def _mark_series(context: Context, described: Sequence[tuple[Quantity, Features]]) -> None:
    wordings = [_wording(context, quantity) for quantity, _ in described]
    counts = Counter(wordings)
    seen: set[object] = set()
    for (quantity, features), wording in zip(described, wordings, strict=True):
        if counts[wording] > 1:
            features["one of a series"] = 1
        if "fills a field" in features and features.get("cue before", 0) > 0.4:
            features["one of several fields" if counts[wording] > 1 else "sole field"] = 1
        passage = (quantity.values, *_words_around(context, quantity, 8, 3))
        if passage in seen:
            features["repeats a passage"] = 1
        seen.add(passage)


def _wording(context: Context, quantity: Quantity) -> tuple[str, ...]:
    """What the counts of several specimens have in common."""
    text = context.reading.text
    if quantity.form == "fraction":
        return ("fraction", quantity.numbers[0].spelling, str(_is_bracketed(quantity, text)))
    if re.search(r"[:=]\W*$", text[max(0, quantity.start - 4) : quantity.start]):
        return _words_around(context, quantity, 4, 0)
    return (quantity.numbers[0].spelling, *_words_around(context, quantity, 0, 2))


def _words_around(context: Context, quantity: Quantity, before: int, after: int) -> tuple[str, ...]:
    first, last = context.reading.word_range(quantity.start, quantity.end)
    words = context.reading.words[max(0, first - before) : last + after]
    return tuple(word for word in words if word != "\n")


def is_current(features: Features) -> bool:
    """Whether it is said of the subject as it is now."""
    doubts = ("negated", "past", "supposed", "distance", "is a bound", "describes something else")
    aside = ("section history", "section comparison", "section recommendation")
    return "subject in sentence" in features and features.keys().isdisjoint(doubts + aside)


def _mark_largest(mentions: Sequence[Mention]) -> None:
    current = [each for each in mentions if is_current(each.features)]
    current = [each for each in current if "has a unit" in each.features] or current
    largest = max((each.value for each in current), default=None)
    for mention in current:
        if mention.value == largest:
            mention.features["largest"] = 1


def _mark_agreement(
    mentions: Sequence[Mention], runs: Sequence[Sequence[Count]], wants_part: bool
) -> None:
    """Whether a number is the total of the main run of counts, as a summary is."""
    main = [each for each in runs[0] if is_new(each.features)] if runs else []
    fractions = [each.quantity.values for each in main if each.quantity.form == "fraction"]
    parts, wholes = sum(part for part, _ in fractions), sum(each.whole for each in main)
    total = parts if wants_part else wholes
    for mention in mentions:
        features = mention.features
        if "form fraction" in features:
            features[f"fractions {min(len(fractions) // 2, 3)}"] = 1
        elif fractions:
            features["beside fractions"] = 1
        if main and mention.value == total:
            features["equals the main run"] = 1
        elif main and mention.value < total:
            features["below the main run"] = 1
