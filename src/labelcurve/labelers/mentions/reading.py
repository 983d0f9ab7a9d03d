"""A report as the finder reads it: words, numbers, sentences and sections, with their offsets."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache

from labelcurve.core.identifiers import without_identifiers
from labelcurve.core.markup import INVISIBLE, without_markup
from labelcurve.core.quantities import read_quantities
from labelcurve.core.sections import SectionSettings, parse
from labelcurve.labelers.mentions.slips import garbled_share, without_slips

STEM_LENGTH = 5
NUMBER, MEASUREMENT, NAME = "0", "0unit", "@"  # what stands for these among the words
WORD = re.compile(r"[^\W\d_]+")
# A word that tells one thing from another of its name: "mitral", "tricuspid", "right".
KIND = re.compile(
    r"\b(?!total|final|initial|normal|global|actual)(?:left|right|[a-z]{3,}(?:al|ic|ar|id|ary))\b",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[:;,()=#.\n]")
# A line that starts with a capital and a small letter, a bullet or a list's mark starts anew.
_SENTENCE_END = re.compile(
    r"(?<![\d\s][A-Z])\.(?=\s+[^\sa-z]|[A-Z])|[!?]"
    r"|(?<![:\s]) *+\n(?=[^\S\n]*+(?:[\n*•-]|[A-Z][a-z]|\(?\w{1,2}[.):]\s?\D|[A-Z][A-Z ]{2,40}:))"
)
_HEADING = re.compile(r"^[^\w\n]*+([^\W\d_][^\n:.]{2,50})(?::|(?<=[A-Z]{4}) *$)", re.MULTILINE)

_TITLE = re.compile(
    r"^\W{0,3}([A-Z][A-Za-z]{4,}(?: [A-Za-z]{3,}){0,2})(?::? *$|(?<=[A-Z]):)", re.MULTILINE
)
_SUMMARY = re.compile(
    r"(?:^|(?<=\. ))[^\w\n]{0,4}(?:final |overall )?"
    r"(?:impressions?|conclusions?|summary|opinion|assessment(?: and plan)?) *(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
_TITLES = 3
_PASSAGE_WORDS = 25


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    folded = word.casefold().replace("our", "or")
    if len(folded) > 3:
        folded = folded.removesuffix("s")
    if len(folded) == STEM_LENGTH + 2 and folded.endswith("ing"):  # "staging" is "stage"
        folded = f"{folded[:-3]}e"
    return folded[:STEM_LENGTH]


class Reading:
    """Done once for all findings. Offsets are in `text`, except those that `passage` gives."""

    def __init__(self, raw: str, settings: SectionSettings) -> None:
        self.raw = raw
        # Text that was once UTF-16 can have a null character beside each letter.
        self._nulls = [match.start() - at for at, match in enumerate(re.finditer("\0", raw))]
        raw = raw.replace("\0", "")
        self.text = text = without_slips(without_markup(raw).replace(INVISIBLE, " "))
        self.garbled = garbled_share(text)
        self.quantities = read_quantities(text)
        self.words: list[str] = []  # stems and punctuation
        self.starts: list[int] = []
        self._names = set(WORD.findall(text)) - set(WORD.findall(without_identifiers(text)))
        position = 0
        for quantity in self.quantities:
            self._add_words(position, quantity.start)
            self.words.append(MEASUREMENT if quantity.numbers[0].unit else NUMBER)
            self.starts.append(quantity.start)
            position = quantity.end
        self._add_words(position, len(text))

        self._sections = parse(raw, settings).sections
        self._section_starts = [each.start for each in self._sections]
        ends = {match.end() for match in _SENTENCE_END.finditer(text)}
        self._sentence_starts = sorted({0, *ends, *self._section_starts, len(text) + 1})
        self._headings = list(_HEADING.finditer(text))
        self._heading_ends = [each.end() for each in self._headings]
        self._titles = list(_TITLE.finditer(text))
        self._title_ends = [each.end() for each in self._titles]
        self._summary_starts = [match.end() for match in _SUMMARY.finditer(text)]
        self._part_starts = [each.start for each in self._sections if each.kind != "subheadings"]

    def titles(self, offset: int) -> list[str]:
        """The words of the last few lines before it that hold only a title."""
        at = bisect_right(self._title_ends, offset)
        ranges = (
            self.word_range(*each.span(1)) for each in self._titles[max(0, at - _TITLES) : at]
        )
        return [word for first, last in ranges for word in self.words[first:last]]

    def _add_words(self, start: int, end: int) -> None:
        for match in _TOKEN.finditer(self.text, start, end):
            word = match[0]
            if word.isdigit():
                self.words.append(NUMBER)
            else:
                self.words.append(NAME if word in self._names else stem(word))
            self.starts.append(match.start())

    def is_kind(self, at: int) -> bool:
        return KIND.match(self.text, self.starts[at]) is not None

    def word_range(self, start: int, end: int) -> tuple[int, int]:
        """The words that overlap these characters are words[first:last]."""
        return max(0, bisect_right(self.starts, start) - 1), bisect_left(self.starts, end)

    def sentence(self, offset: int) -> tuple[int, int]:
        at = bisect_right(self._sentence_starts, offset)
        return self._sentence_starts[at - 1], self._sentence_starts[at]

    def passage(self, start: int, end: int) -> tuple[int, int]:
        """In the raw text: these characters and their sentences, but few words of a long one."""
        first, last = self.word_range(start, end)
        opens = max(self.sentence(start)[0], self.starts[max(0, first - _PASSAGE_WORDS)])
        closes = self.sentence(end - 1)[1]
        if last + _PASSAGE_WORDS < len(self.starts):
            closes = min(closes, self.starts[last + _PASSAGE_WORDS])
        if first <= _PASSAGE_WORDS:
            opens = self.sentence(start)[0]
        words = self.text[opens:closes]
        closes = max(end, opens + len(words.rstrip().removesuffix(".")))
        opens += len(words) - len(words.lstrip())
        return opens + bisect_right(self._nulls, opens), closes + bisect_left(self._nulls, closes)

    def section(self, offset: int) -> str:
        """`main`, `addendum`, the kind of a section that is set aside, or `header`."""
        at = bisect_right(self._section_starts, offset) - 1
        if at < 0:
            return "main"
        section = self._sections[at]
        if section.kept or offset >= section.end:
            return "addendum" if section.addendum else "main"
        return section.aside or "header"

    def is_in_summary(self, offset: int) -> bool:
        """Whether it is under a heading such as "Impression", which restates the findings."""
        at = bisect_right(self._summary_starts, offset)
        if not at:
            return False
        first_word = self.starts[bisect_left(self.starts, self._summary_starts[at - 1])]
        parts = self._part_starts
        return bisect_right(parts, first_word) == bisect_right(parts, offset)

    def heading(self, offset: int) -> list[str]:
        """The words of the last line before it that looks like a heading or a form's field."""
        at = bisect_right(self._heading_ends, offset) - 1
        if at < 0:
            return []
        first, last = self.word_range(*self._headings[at].span(1))
        return self.words[first:last]
