"""Find where sentences end: at stops, list items and the line breaks that are no wrapping."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

from labelcurve.corpus.markup import without_markup
from labelcurve.labelers.rules.phrases import WORD, Vocabulary, Word, parse_phrase
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.labelers.rules.words import NUMBER, cut

_MARKS = frozenset({";", ".", "!", "\n", ":", "?", "¿", ")", "-", ",", NUMBER})
STOPS = frozenset({".", "!", "\n"})
_NOTABLE = STOPS | {"?", ")"}
# In characters. A short line was not broken for lack of room; a full one almost surely was.
_SHORT_LINE, _FULL_LINE = 45, 62
_HEADING_WORDS = 6
_LIST_MARK = re.compile(r"\d\d?|[a-h]|i{1,3}|iv")  # before a closing bracket


@dataclass(frozen=True, slots=True)
class Tokens:
    text: str
    words: list[Word]
    starts: list[int]
    ends: list[int]

    def quote(self, start: int, end: int) -> str:
        return " ".join(self.text[self.starts[start] : self.ends[end - 1]].split())


def choices_of(phrases: Iterable[str]) -> frozenset[str]:
    return frozenset(c for phrase in phrases for slot in parse_phrase(phrase) for c in slot.choices)


class Tokenizer:
    def __init__(self, rules: RuleSet, choices: Iterable[str]) -> None:
        self._abbreviations = choices_of(rules.lines.abbreviations)
        self._never_last = choices_of(rules.lines.never_last) | {","}
        self._never_first = choices_of(rules.lines.never_first)
        self._refers_back = choices_of(rules.lines.refers_back)
        self._describing = choices_of(rules.scope.describing) - {NUMBER}
        gap_stops = choices_of(rules.scope.gap_stops)
        own = (choices_of(words) for _, words in rules.lines)
        self._vocabulary = Vocabulary(_MARKS.union(choices, gap_stops, *own), gap_stops)

    def read(self, text: str) -> Tokens:
        """Tokens in which a full stop or a line break is left only where a sentence ends."""
        raw, edges = cut(without_markup(text))
        words = list(map(self._vocabulary.__getitem__, raw))
        starts, ends = edges[0:-1:2], edges[1::2]
        kept, line, last = [True] * len(raw), 0, len(raw) - 1
        for at in [at for at, word in enumerate(words) if not _NOTABLE.isdisjoint(word)]:
            word = words[at]
            if "\n" in word:
                if line < at < last:
                    width = starts[at] - starts[line]
                    kept[at] = not self._wraps(raw, words, line, at, width)
                line = at + 1
            elif "?" in word:
                if at < last and WORD in words[at + 1] and (not at or ends[at - 1] < starts[at]):
                    words[at] = self._vocabulary["¿"]
            elif ")" in word:
                if at and _LIST_MARK.fullmatch(raw[at - 1]):
                    words[at] = self._vocabulary["."]
            elif 0 < at < last and not self._abbreviations.isdisjoint(words[at - 1]):
                kept[at] = len(raw[at + 1]) > 1 and raw[at + 1].istitle()
            elif at < last and not self._refers_back.isdisjoint(words[at + 1]):
                words[at] = self._vocabulary[";"]
        if all(kept):
            return Tokens(text, words, starts, ends)
        starts, ends = list(compress(starts, kept)), list(compress(ends, kept))
        return Tokens(text, list(compress(words, kept)), starts, ends)

    def _wraps(self, raw: list[str], words: list[Word], line: int, at: int, width: int) -> bool:
        """Whether the sentence goes on after the line break `at`."""
        before, after, full = raw[at - 1], raw[at + 1], width >= _SHORT_LINE
        if not after[0].isalnum() or not STOPS.isdisjoint(words[at - 1]):
            return False
        if not after.islower() and opens_with_heading(words, at + 1):
            return False
        if after.isupper() and len(after) > 5 and at + 2 < len(raw) and "-" in words[at + 2]:
            return False  # "IMPRESSION - ..."
        if ":" in words[at - 1]:
            return not opens_with_heading(words, at + 1)
        is_answer = at - line > 1 and not words[at - 2].isdisjoint((":", "-", "?"))
        if not self._never_last.isdisjoint(words[at - 1]) and not is_answer:
            return True
        if after.isdigit():
            return full and (at + 2 == len(raw) or words[at + 2].isdisjoint((".", ")")))
        if after.isupper() and not before.isupper():  # an abbreviation
            awaits_noun = not (is_answer or self._describing.isdisjoint(words[at - 1]))
            return width >= _FULL_LINE or awaits_noun
        if after.istitle():
            return False
        if full or not self._never_first.isdisjoint(words[at + 1]):
            return True
        # Short lines that all begin alike are a list.
        goes_on = line > 1 and "\n" in words[line - 1] and not raw[0].islower()
        return after.islower() and (not raw[line].islower() or goes_on) and not is_answer


def opens_with_heading(words: list[Word], start: int) -> bool:
    for word in words[start : start + _HEADING_WORDS]:
        if ":" in word:
            return True
        if not STOPS.isdisjoint(word):
            break
    return False
