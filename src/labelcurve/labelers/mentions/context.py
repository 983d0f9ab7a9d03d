"""Describe a mention by what stands around it.

A feature that starts with `~` holds a word of the report. The others describe its structure, and
may have a weight before there is any label.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from labelcurve.core.units import unit_of
from labelcurve.labelers.mentions.question import (
    FUNCTION_WORDS,
    POSITIVE,
    Question,
    is_telling,
    refer_back,
    stems,
)
from labelcurve.labelers.mentions.reading import MEASUREMENT, NUMBER, Reading

Features = dict[str, float]

NEAR, FAR, _NEARBY = 4, 14, 60  # in words
_DASH = re.compile(r" -|- ")
_MARKS = frozenset(":;,()=#.\n")
_PHRASE_ENDS = FUNCTION_WORDS | set(":;,()=.")
_CLAUSE_ENDS = stems("and but") | set(",;")
_LABEL_ENDS = frozenset({"\n", ".", ";", NUMBER, MEASUREMENT})
NEGATIONS = stems("no not without negative nor never denies denied")
_NEGATION_ENDS = stems("but however although except") | {";", ":", ",", "(", "."}
_PAST = stems("previously previous prior formerly earlier from compared versus vs history")
_EARLIER = stems("previous prior earlier")
_REPORTED = stems("showed demonstrated revealed reported")
_PRESENT = stems("now currently today to") | {")", ";"}
_SUPPOSED = stems("if should recommend advised guideline criteria normal reference goal target")
_SINCE = stems("now currently")
_NOW = _SINCE | stems("today")
_SAME_SUBJECT, _GOES_ON = stems("and but it") | {",", ";"}, stems("is today")
_LESSER = stems("smaller second another additional other")
_TOTAL = stems("total altogether")
_LINKS = stems("is of at level value measures")
_VERDICTS = NEGATIONS | POSITIVE | stems("free benign normal unremarkable")
_HEDGES = stems("possible probable potential apparent candidate")
_CONDITIONS = POSITIVE | stems("with containing")
_NUMBERED = stems("level zone part block station segment group page slide series image figure")
_ORDINALS = stems("st nd rd th")
_DISTANCE = stems("from away above below beyond")
_LOCATED = stems("found seen noted located identified")


class Mention(NamedTuple):
    value: float  # a number, or the position of a choice; NaN if it names none
    start: int
    end: int
    features: Features


class Surroundings(NamedTuple):
    """Of some characters of a report, whatever the question. The nearest words come first."""

    before: list[str]  # this and the next are in its sentence
    after: list[str]
    earlier: list[str]  # also in other sentences
    heading: list[str]
    features: Features


class Places:
    """Describes each place of a report once, for all the questions."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._measurements = [at for at, word in enumerate(reading.words) if word == MEASUREMENT]
        self._dimensions = [each.start for each in reading.quantities if each.form == "dimensions"]
        self._described: dict[tuple[int, int], Surroundings] = {}
        self._sentences: dict[tuple[int, int], tuple[list[str], list[str]]] = {}

    def around(self, start: int, end: int) -> Surroundings:
        if (start, end) not in self._described:
            self._described[start, end] = self._describe(start, end)
        return self._described[start, end]

    def in_sentence(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """The words and marks of its sentence on each side, the nearest first."""
        if (start, end) not in self._sentences:
            self._sentences[start, end] = self._in_sentence(start, end)
        return self._sentences[start, end]

    def _in_sentence(self, start: int, end: int) -> tuple[list[str], list[str]]:
        reading = self.reading
        first, last = reading.word_range(start, end)
        opens, closes = (bisect_left(reading.starts, at) for at in reading.sentence(start))
        before = reading.words[max(opens, first - FAR) : first]
        return before[::-1], reading.words[last : min(closes, last + FAR)]

    def field_label(self, start: int) -> list[str]:
        """The words before the colon, if this is the value of a form's field."""
        first, _ = self.reading.word_range(start, start)
        before = self.reading.words[max(0, first - FAR) : first][::-1]
        before = list(dropwhile(lambda word: word == "\n", before))
        if before[:1] not in ([":"], ["="]):
            return []
        return _plain(list(takewhile(lambda word: word not in _LABEL_ENDS, before[1:])))

    def _describe(self, start: int, end: int) -> Surroundings:
        reading = self.reading
        first, last = reading.word_range(start, end)
        before = reading.words[max(0, first - 2 * FAR) : first][::-1]
        after = reading.words[last : last + 2 * NEAR]
        left, right, heading = _plain(before), _plain(after), _plain(reading.heading(start))
        own_left, own_right = self.in_sentence(start, end)
        features = dict.fromkeys([*_scopes(own_left, own_right), *_layout(before, after)], 1.0)
        if before[:1] == ["\n"] and _DASH.match(reading.text, end):
            features["marks a list item"] = 1
        own_left, own_right = _plain(own_left), _plain(own_right)

        # Where many things are measured, specimens are being described rather than diagnosed.
        measured = bisect_left(self._measurements, first)
        nearby = measured - bisect_left(self._measurements, first - _NEARBY)
        features[f"measurements nearby {min(nearby, 3)}"] = 0.5
        features[f"dimensions before {min(bisect_left(self._dimensions, start), 3)}"] = 1
        features["position"] = start / len(reading.text) - 0.5

        features[f"~just before {' '.join(before[:1])}"] = 1
        features[f"~just after {' '.join(after[:1])}"] = 1
        features[f"~pair before {' '.join(left[:2])}"] = 1
        features[f"~pair after {' '.join(right[:2])}"] = 1
        features |= _bag("before", left[:NEAR], 1)
        features |= _bag("after", right[:NEAR], 0.8)
        features |= _bag("sentence", own_left + own_right, 0.5)
        features |= _bag("earlier", left[NEAR:], 0.3)
        features |= _bag("heading", heading, 0.5)
        features |= _bag("under", reading.titles(start), 0.4)
        return Surroundings(own_left, own_right, left, heading, features)


class Context:
    """For one report and one question."""

    def __init__(self, places: Places, question: Question) -> None:
        self.reading, self.question, self._places = places.reading, question, places

    def is_about_subject(self, start: int, end: int) -> bool:
        before, after = self._places.in_sentence(start, end)
        return not self.question.subject.isdisjoint(before + after)

    def denials(self) -> Iterator[tuple[int, int]]:
        """The negations that govern the subject, as in "no mitral regurgitation"."""
        reading, subject = self.reading, self.question.subject
        for word, start in zip(reading.words, reading.starts, strict=True):
            if word in NEGATIONS:
                following = _clause(self._places.in_sentence(start, start + 1)[1])
                if not subject.isdisjoint(following[:NEAR]):
                    yield start, start + 1

    def is_affirmed(self) -> bool:
        """Whether the report's own findings name the subject and never deny it."""
        reading, question = self.reading, self.question
        places = zip(reading.words, reading.starts, strict=True)
        named = (start for word, start in places if word in question.subject)
        sides = [
            self._places.in_sentence(start, start + 1)
            for start in named
            if reading.section(start) in ("main", *question.sections)
        ]
        doubts = NEGATIONS | _SUPPOSED | _PAST - {"from"}
        return bool(sides) and all(doubts.isdisjoint(before + after) for before, after in sides)

    def refers_back(self, start: int, end: int) -> bool:
        """As "It measures" does, after a sentence or a heading that names the subject."""
        if not refer_back(_plain(self._places.in_sentence(start, end)[0])):
            return False
        around = self._places.around(start, end)
        return not self.question.subject.isdisjoint(around.earlier + around.heading)

    def features(self, start: int, end: int) -> Features:
        before, after, earlier, heading, shared = self._places.around(start, end)
        question, sentence = self.question, {*before, *after}
        cues, subject = question.cues, question.subject
        named_earlier = not subject.isdisjoint(earlier + heading)
        refers_back = named_earlier and refer_back(before)
        features = {
            "cue before": _closeness(before, cues),
            "phrase before": _phrase_closeness(before, cues),
            "cue after": _closeness(after, cues),
            "subject before": _closeness(before, subject),
            "subject after": _closeness(after, subject),
            "initials before": _closeness(before, question.initials),
            "cues in sentence": min(len(cues & sentence), 4) / 2,
            "subject in sentence": float(refers_back or not subject.isdisjoint(sentence)),
            "subject earlier": float(named_earlier),
            "every cue nearby": float(question.own <= {*earlier[:FAR], *after[:NEAR]}),
        }
        if not question.initials.isdisjoint(after[:1]):
            features["initials after"] = 1
        if question.is_named_in({*sentence, *heading}):
            features["subject in full"] = 1
        if next((word for word in before if word not in _LINKS), None) in subject:
            features["follows the subject"] = 1
        if question.is_count and self._is_named_count(start, end):
            features["named count"] = 1
        features |= dict.fromkeys(self._doubts(start, end), 1.0)
        if before[:1] in (["a"], ["an"]) and after and subject.isdisjoint(after):
            features["describes something else"] = 1  # "a 25 mm cyst"
        if question.qualifier and question.qualifier.isdisjoint([*before[:8], *after[:6]]):
            features["lacks the qualifier"] = 1
        section = self.reading.section(start)
        if section in question.sections:
            features["section asked for"] = 1
        elif section != "main":
            features[f"section {section}"] = 1
        found = shared | {name: value for name, value in features.items() if value}
        if self._asks_for_label(before):
            found.pop("is a label", None)
        return found

    def _doubts(self, start: int, end: int) -> Iterator[str]:
        """Signs that it is said of something else, though the subject is near."""
        question, subject = self.question, self.question.subject
        before, after = self._places.in_sentence(start, end)
        left, right = _clause(before), _clause(after)
        clause = {*left, *right}
        if not question.is_count and self._names_another_kind(start, end, len(left), len(right)):
            yield "another kind"
        if question.choices:
            is_foreign = right and is_telling(right[0]) and right[0] not in question.cues
            is_named = question.is_named_in({*before, *after}) and not question.is_named_in(clause)
            if is_foreign and is_named:
                yield "another clause"  # the "severe" of "mild MR, severe TR"
        elif question.unit:
            is_place = left[:1] == ["at"] and not (subject | _LOCATED).isdisjoint(left[1:2])
            if is_place and unit_of(question.unit).quantity == "length":
                yield "distance"  # "a polyp at 25 cm"
            if subject.isdisjoint(before) and _is_denied(after, subject):
                yield "subject denied"

    def _names_another_kind(self, start: int, end: int, before: int, after: int) -> bool:
        """As "tricuspid regurgitation" does within so many words, where "mitral" is asked for."""
        reading, question = self.reading, self.question
        first, last = reading.word_range(start, end)
        clause = reading.words[first - before : last + after]
        return any(
            noun in question.kinds
            and question.kinds[noun] not in clause
            and word not in question.cues
            and not first <= at < last
            and reading.is_kind(at)
            for at, (word, noun) in enumerate(pairwise(clause), first - before)
        )

    def _is_named_count(self, start: int, end: int) -> bool:
        """As in "platelet count 250" or "the number of falls was 4". It is not added up."""
        before, after = self._places.in_sentence(start, end)
        subject, left = self.question.subject, _plain(_clause(before))
        if self.question.qualifier or any(map(is_telling, _clause(after)[:1])):
            return False
        words = [word for word in left if word not in _LINKS and word != "was"]
        if words[:1] == ["count"]:
            return not subject.isdisjoint(words[1:2])
        is_said = before[:1] in (["was"], ["is"]) and ("of", "numbe") in pairwise(left)
        return is_said and not subject.isdisjoint(left) and POSITIVE.isdisjoint(left)

    def _asks_for_label(self, before: list[str]) -> bool:
        """The 3 of "group 3" numbers something, unless the question is for the grade group."""
        question = self.question
        if question.is_count or _NUMBERED.isdisjoint(before[:1]):
            return False
        is_level_of_subject = before[0] in _LINKS and not question.subject.isdisjoint(before[1:2])
        return before[0] in question.own or is_level_of_subject

    def as_count(self, start: int, end: int) -> Features:
        """Whether the number there counts the subject, and with what result."""
        question, subject = self.question, self.question.subject
        before, after, earlier, heading, _ = self._places.around(start, end)
        _, following = self._places.in_sentence(start, end)
        phrase = takewhile(lambda word: word not in _PHRASE_ENDS, following[:6])
        sentence = {*before, *after}
        found = {
            "before the subject": not subject.isdisjoint(phrase),
            "times the subject": before[:1] == ["x"] and not subject.isdisjoint(before[1:2]),
            "subject nearby": not subject.isdisjoint([*sentence, *earlier[:NEAR], *heading]),
            "called a total": not _TOTAL.isdisjoint(before[:2]),
            "verdict": not sentence.isdisjoint(_VERDICTS | question.qualifier)
            and _HEDGES.isdisjoint(after[:NEAR]),
        }
        label = self._places.field_label(start)
        if label and not (subject.isdisjoint(earlier) and subject.isdisjoint(heading)):
            is_qualified = not (_CONDITIONS | question.qualifier).isdisjoint(label)
            if is_qualified != bool(question.qualifier):
                found["answers another field"] = not found["before the subject"]
            else:
                found["field of the subject"] = not question.cues.isdisjoint(label)
        return {name: 1.0 for name, holds in found.items() if holds}


def _plain(words: list[str]) -> list[str]:
    return [word for word in words if word not in _MARKS]


def _clause(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in _CLAUSE_ENDS, words))


def _is_denied(words: list[str], subject: frozenset[str]) -> bool:
    """Where they first name it."""
    at = next((at for at, word in enumerate(words) if word in subject), 0)
    return _governed(words[:at][::-1], NEGATIONS, _NEGATION_ENDS)


def _layout(before: list[str], after: list[str]) -> list[str]:
    found = []
    starts_line = before[:1] in ([], ["\n"]) and after[:1] in (["."], [")"], [":"])
    is_numbered = before[:1] == ["#"] or not _NUMBERED.isdisjoint(before[:1])
    if starts_line or (before[:1] == ["."] and after[:1] == [")"]):
        found.append("marks a list item")
    elif after[:1] == [":"] or is_numbered or not _ORDINALS.isdisjoint(after[:1]):
        found.append("is a label")
    if before[:2] == ["of", "("]:  # "grade 3 (of 4)"
        found.append("ends a scale")
    if before[:1] == [":"] or before[:2] == ["\n", ":"]:
        found.append("fills a field")
    return found


def _closeness(words: list[str], wanted: frozenset[str]) -> float:
    """1 if the nearest word is wanted, and less for each word in between."""
    for at, word in enumerate(words):
        if word in wanted:
            return 0.7**at
    return 0.0


def _phrase_closeness(words: list[str], wanted: frozenset[str]) -> float:
    """The same, if the nearest wanted word is next to another."""
    for at, word in enumerate(words[:-1]):
        if word in wanted:
            return 0.8**at if words[at + 1] in wanted else 0.0
    return 0.0


def _gives_present_value(after: list[str]) -> bool:
    """As "and is 12 mm" or "now severe" does. "And the valve is normal" is about something else."""
    if not _SINCE.isdisjoint(after):
        return True
    return any(
        first in _SAME_SUBJECT and second in _GOES_ON and third in (NUMBER, MEASUREMENT)
        for first, second, third in zip(after, after[1:], after[2:], strict=False)
    )


def _scopes(before: list[str], after: list[str]) -> list[str]:
    found = []
    if _governed(before[:8], NEGATIONS, _NEGATION_ENDS):
        found.append("negated")
    has_changed = before[:1] == ["was"] and _gives_present_value(after)
    # "The prior study showed..." holds for its whole clause.
    is_of_earlier = not _EARLIER.isdisjoint(before[-2:]) and _REPORTED & set(_clause(before))
    if has_changed or is_of_earlier or _governed(before[:5], _PAST, _PRESENT):
        found.append("past")
    if not _SUPPOSED.isdisjoint(before):
        found.append("supposed")
    if not _NOW.isdisjoint([*before[:3], *after[:1]]):
        found.append("present")
    if not _LESSER.isdisjoint(before[:8]):
        found.append("one of the others")
    if not _DISTANCE.isdisjoint(after[:1]):
        found.append("distance")
    if not NEGATIONS.isdisjoint([*before, *after]):
        found.append("negation in sentence")
    return found


def _governed(before: list[str], cues: frozenset[str], ends: frozenset[str]) -> bool:
    nearest = next((word for word in before if word in cues or word in ends), None)
    return nearest in cues


def _bag(place: str, words: Iterable[str], weight: float) -> Features:
    return {f"~{place} {word}": weight for word in words}
