"""Keep the sentences that state findings, and note which belong to an addendum."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from labelcurve.labelers.rules.phrases import WORD, Matcher, parse_phrase
from labelcurve.labelers.rules.schema import Sections
from labelcurve.labelers.rules.sentences import STOPS, Tokens, choices_of, opens_with_heading

_UNLISTED = "unlisted"  # any other "Words:" at the start of a line
_NUMBERED = re.compile(r"(?<!:)\s?#?\s?(\d)\s?[:(\r\n]")


class Sentence(NamedTuple):
    start: int
    end: int
    addendum: int  # 0 in the report itself; a higher number overrides a lower


class SectionReader:
    def __init__(self, sections: Sections) -> None:
        headings = [(phrase, kind) for kind, phrases in sections for phrase in phrases]
        self._headings = Matcher([(parse_phrase(phrase), kind) for phrase, kind in headings])
        self.choices = choices_of(phrase for phrase, _ in headings)

    def sentences(self, tokens: Tokens) -> Iterator[Sentence]:
        words = tokens.words
        pieces = list(self._pieces(tokens))
        addendum = addenda = 0
        skipping = unending = one_line = said = reported = False
        for number, (start, end, heading) in enumerate(pieces):
            if heading:
                if heading == "override":
                    addendum = _own_number(tokens, start, end) or addenda + 1
                    addenda = max(addenda, addendum)
                elif heading != _UNLISTED and said and not reported:
                    addendum = 0  # an addendum that comes first ends where the report begins
                skipping, said = heading == "skip", False
                # With no heading to end it, a history would swallow the whole report.
                unending = skipping and not reported and _no_heading_after(pieces, number)
                one_line = unending and not any("\n" in word for word in words[start:-1])
            if start < end:
                said = True
                preamble = heading == "skip_sentence" and not _no_heading_after(pieces, number)
                if not (skipping or preamble):
                    reported = reported or not addendum
                    yield Sentence(start, end, addendum)
            if skipping and said and end < len(words):
                line_ends = "\n" in words[end]
                blank_line = line_ends and start == end and "\n" in words[end - 1]
                skipping = not (blank_line or (unending and (line_ends or one_line)))

    def _pieces(self, tokens: Tokens) -> Iterator[tuple[int, int, str]]:
        """Each sentence without its heading, and the kind of that heading if it has one."""
        words = tokens.words
        stops = [at for at, word in enumerate(words) if not STOPS.isdisjoint(word)]
        start = 0
        for end in [*stops, len(words)]:
            kind = ""
            for left, right, next_kind in self._headings_in(tokens, start, end):
                if left > start or kind:
                    yield start, left, kind
                start, kind = right, next_kind
            yield start, end, kind
            start = end + 1

    def _headings_in(self, tokens: Tokens, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        words, done = tokens.words, start
        starts_line = not start or "\n" in words[start - 1]
        while start < end and WORD not in words[start]:
            start += 1
        matches = self._headings.find(words, start, end)
        matches.sort(key=lambda match: (match[0], -match[1]))
        for left, right, kind in matches:
            if left < done:
                continue
            if right < end and ":" in words[right]:
                done = right + 1
            elif left == start and (kind == "override" or _stands_apart(tokens, left, right, end)):
                done = right
            else:
                continue
            yield left, done, kind
        if done <= start and starts_line and opens_with_heading(words, start):
            yield start, start, _UNLISTED


def _own_number(tokens: Tokens, start: int, end: int) -> int:
    """The 2 of "Addendum #2:". Some systems print the newest addendum first."""
    numbered = start < end and _NUMBERED.match(tokens.text, tokens.ends[start - 1])
    return int(numbered[1]) if numbered else 0


def _no_heading_after(pieces: list[tuple[int, int, str]], number: int) -> bool:
    return not any(pieces[later][2] for later in range(number + 1, len(pieces)))


def _stands_apart(tokens: Tokens, left: int, right: int, end: int) -> bool:
    """Whether words with no colon are set off as a heading: alone, by a dash or by capitals."""
    if right == end or "-" in tokens.words[right]:
        return True
    return tokens.quote(left, right).isupper() and not tokens.quote(right, end).isupper()
