"""Find the headings in a report's plain text."""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from labelcurve.core.parser.settings import Kind, SectionSettings

WRAPPED_LINE = 60  # a shorter line was ended by its writer, not by the page's edge
DROPPED = ("drop", "drop_sentence", "footers")

# These patterns start with the mark before a heading, which is quick to search for.
_BEFORE_COLON = re.compile(r"[\n.:;!?](?=([^\n.:;!?]*+):(?!(?<=\d:)\d))")
# With no colon: an addendum's keyword, words before a dash or alone, or capitals before prose.
_SET_APART = (
    r"[\n.!?][^\w\n.!?]*+(?:((?i:{}))\b"
    r"|([^]0-9\n.,:;!?)\u2013\u2014-]{2,40}+)(?:[-\u2013\u2014]++(?=\s)|(?=\.?(?:\n|$)))"
    r"|([A-Z]++(?: [A-Z]++\b){0,4}+)(?=[ \t]++(?!(?:is|was|has|of)\b)[^\n.:]?[^\n.:]?[a-z\d]))"
)
_RULE_OR_SHORT_LINE = re.compile(r"\n(?:([_=*-]{8,120}+)|([^\n:]{3,39}+))(?![^\n])")
_WORD = re.compile(r"[^\W\d_]+")
_WHY = re.compile(r"why( \w+){0,3} \w+ed")  # "why ordered", "why was it requested"
_JOINER = re.compile(r"[/&]| and ", re.IGNORECASE)
_OF_FAMILY = re.compile(r"\W*(\w+ )?family (medical )?(history|hx)\W*", re.IGNORECASE)
# These make one word with a keyword, as in "POSTPROCEDURE:" and "CONTRAINDICATION:".
_PREFIXES = frozenset({"pre", "post", "intra", "peri", "contra", "mis", "non", "sub", "radio"})
_RESULT_NAMES = ("impression", "imp", "conclusion", "opinion", "interpretation")


class Heading(NamedTuple):
    start: int
    end: int
    kind: Kind
    name: str = ""  # in lower case, without digits or marks


def plain(phrase: str) -> str:
    return " ".join(_WORD.findall(phrase.casefold().replace("(s)", "")))


class HeadingFinder:
    def __init__(self, settings: SectionSettings) -> None:
        self.has_keywords = any(words for _, words in settings)
        order: tuple[Kind, ...] = ("subheadings", "banners", "drop", "addenda", "keep", "findings")
        self.kinds = {plain(word): kind for kind in order for word in getattr(settings, kind)}
        self.kinds.pop("", None)
        brief = map(plain, settings.drop_sentence)
        self.kinds |= {word: "drop_sentence" for word in brief if self.kinds.get(word) == "drop"}
        footers = _any_of(settings.footers)
        self._footer = re.compile(rf"(?i)[\n.!?](?=((?<=\n)[*-]* ?|(?<!\n) )({footers})(?!\w))")
        addenda = _any_of([word for word in settings.addenda if not word.endswith(":")])
        self._set_apart = re.compile(_SET_APART.replace("{}", addenda))
        self._kind_of = lru_cache(maxsize=10_000)(self._nearest)
        self._long_openers = {word.split()[0] for word in self.kinds if len(word.split()[0]) > 6}
        self._seams = lru_cache(maxsize=10_000)(self._find_seams)
        self._exactly = lru_cache(maxsize=10_000)(self._listed)

    def find(self, text: str, own: Sequence[Heading] = ()) -> list[Heading]:
        """In order, and none inside another. Of a keyword and `own`, the longer one wins."""
        found = [*self._footers(text), *self._with_colon(text), *self._without_colon(text)]
        sizes = {each.end - 1: len(each.name) for each in own}
        if sizes:
            found = [*own, *(h for h in found if _longer_than_rivals(h, sizes))]
        found = _with_diagnosis_as_result(found)
        findings = max((each.start for each in found if each.kind == "findings"), default=-1)
        headings: list[Heading] = []
        for heading in sorted(found, key=lambda heading: heading.start):
            if heading.kind == "subheadings":
                # It stays in the text, and matters only where it ends a dropped section.
                heading = heading._replace(end=heading.start)
                after_dropped = headings and headings[-1].kind in DROPPED
                in_capitals = text[heading.start : heading.start + 4].isupper()
                if not after_dropped or (findings > heading.start and not in_capitals):
                    continue
            if not headings or heading.start >= headings[-1].end:
                headings.append(heading)
        return headings

    def _listed(self, phrase: str) -> tuple[Kind, str] | None:
        name = plain(phrase)
        if name not in self.kinds:
            name = name.partition(" for ")[0]  # "reason for visit"
            name = "reason" if _WHY.fullmatch(name) else name
            return ("drop", name) if self.kinds.get(name) == "drop" else None
        return (self.kinds[name], name) if name in self.kinds else None

    def _nearest(self, phrase: str) -> tuple[Kind, str] | None:
        listed = self._listed(phrase)
        if listed:
            return listed
        name, parts = plain(phrase), {self.kinds.get(plain(part)) for part in _JOINER.split(phrase)}
        for kind in ("findings", "keep"):  # as in "TECHNIQUE AND FINDINGS"
            if kind in parts:
                return kind, name
        if parts <= {"drop", "drop_sentence"}:
            return "drop", name
        alike = [word for word in self.kinds if word[0] == name[:1] and len(word) > 6]
        near = difflib.get_close_matches(name, alike, n=1, cutoff=0.87)
        return (self.kinds[near[0]], near[0]) if near else None

    def _footers(self, text: str) -> Iterator[Heading]:
        done = 0
        for match in self._footer.finditer("\n" + text):
            start = match.start(1 if match[0] == "\n" else 2) - 1
            if start >= done:
                done = match.end(2) - 1
                yield Heading(start, done, "footers", plain(match[2]))

    def _with_colon(self, text: str) -> Iterator[Heading]:
        for match in _BEFORE_COLON.finditer("\n" + text, 0, text.rfind(":") + 3):
            start, phrase = match.start(), match[1]
            known = self._kind_of(phrase) if len(phrase) < 50 else None
            # A wrapped sentence may happen to put "study:" at the start of a line.
            if known and known[0] in DROPPED and phrase.islower() and _continues(text, start):
                continue
            if known:
                yield Heading(start, match.end(1), *known)
            elif heading := self._at_end_of(phrase, start):
                yield heading
            elif phrase.isupper() or (
                match[0] == "\n" and phrase[:1].isupper() and not phrase[49:]
            ):
                yield Heading(start, start, "subheadings")

    def _at_end_of(self, phrase: str, start: int) -> Heading | None:
        """As in "Pertinent history:" or, where line breaks were lost, "cough FINDINGS:"."""
        words = list(_WORD.finditer(phrase, max(0, len(phrase) - 50)))
        for word in words[-4:]:
            tail = phrase[word.start() :]
            known = self._exactly(tail)
            if not known:
                heading = self._glued_to(word, start)
                if heading:
                    return heading
                continue
            kind, whole = known[0], phrase.isupper() and len(phrase) < 30
            whole = whole or len(words) <= 3
            found = kind not in DROPPED or (kind == "drop" and (whole or tail[0].isupper()))
            if found or tail.isupper():
                skipped = 0 if whole and kind in (*DROPPED, "subheadings") else word.start()
                name = f"family {known[1]}" if _OF_FAMILY.fullmatch(phrase) else known[1]
                return Heading(start + skipped, start + len(phrase) + 1, kind, name)
        return None

    def _glued_to(self, word: re.Match[str], start: int) -> Heading | None:
        """A heading that begins inside a word, as in "coughFINDINGS:" or "COUGHFINDINGS:"."""
        phrase = word.string
        for at in self._seams(word[0]):
            known = self._exactly(phrase[word.start() + at :])
            if known and known[0] != "subheadings":
                return Heading(start + word.start() + at, start + len(phrase) + 1, *known)
        return None

    def _find_seams(self, word: str) -> list[int]:
        """Where a second word may begin. In capitals, only a long keyword is a sign of one."""
        seams = []
        for at in range(1, len(word)):
            if not word[at].isupper():
                continue
            first, second = word[:at].casefold(), word[at:].casefold()
            is_compound = at < 3 or first in _PREFIXES
            if not word[at - 1].isupper() or (second in self._long_openers and not is_compound):
                seams.append(at)
        return seams

    def _without_colon(self, text: str) -> Iterator[Heading]:
        for match in _RULE_OR_SHORT_LINE.finditer("\n" + text):
            rule, line = match.groups()
            if rule:
                yield Heading(match.start(), match.end() - 1, "banners")
            elif not line.islower() and not line.endswith("."):
                known = self._exactly(line)
                if known:
                    yield Heading(match.start(), match.end() - 1, *known)
        for match in self._set_apart.finditer("\n" + text):
            words = match[1] or match[2] or match[3]
            known = self._exactly(words)
            if known and not (words.islower() and _continues(text, match.start())):
                yield Heading(match.start(), match.end() - 1, *known)


def _with_diagnosis_as_result(headings: list[Heading]) -> list[Heading]:
    """A primary diagnosis is why a scan was ordered, but is what a pathology report concludes."""
    for each in headings:
        if each.kind == "findings" or each.name.removesuffix("s") in _RESULT_NAMES:
            return headings
    return [
        each._replace(kind="keep") if each.name == "primary diagnosis" else each
        for each in headings
    ]


def _longer_than_rivals(heading: Heading, sizes: dict[int, int]) -> bool:
    return all(sizes.get(at, -1) < len(heading.name) for at in range(heading.start, heading.end))


def _any_of(phrases: Sequence[str]) -> str:
    patterns = (r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
    # A test of the first letter is much quicker than trying each phrase.
    initials = re.escape("".join(sorted({phrase.lstrip()[:1] for phrase in phrases})))
    return f"(?=[{initials}])(?:{'|'.join(filter(None, patterns))})" if initials else "(?!)"


def _continues(text: str, start: int) -> bool:
    before = text[max(0, start - 200) : start].removesuffix("\n").rpartition("\n")[2]
    return len(before) >= WRAPPED_LINE and before[-1].isalpha()
