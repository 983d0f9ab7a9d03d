"""The ways in which a report writes the name of a choice."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from labelcurve.core.quantities import ROMAN
from labelcurve.labelers.mentions.slips import LOOKALIKES

_ALSO_WRITTEN = {
    "both": r"bilateral(?:ly)?",
    "bilateral": r"both|bilaterally",
    "left": r"lt|(?-i:L[UL]L)",
    "right": r"rt|(?-i:R[UML]L)",
}
_LETTER = r"[^\W\d_]"
_SHORTEST_MISSPELT, _LONGEST_MISSPELT = 9, 40  # in characters


class Named(NamedTuple):
    choice: int
    start: int
    end: int
    how: str


def find_names(choices: tuple[str, ...], text: str) -> Iterator[Named]:
    """Where names overlap, as "small cell" and "non-small cell" do, the longer is meant."""
    for how, pattern in _patterns(choices).items():
        for match in pattern.finditer(text):
            choice = int(str(match.lastgroup)[1:])
            yield Named(choice, *match.span(), how or _kind(choices[choice]))
        text = pattern.sub(lambda match: "\n" * len(match[0]), text)


def _kind(choice: str) -> str:
    if choice.isdigit():
        return "number after a letter"
    return "code" if any(map(str.isdigit, choice)) else "word"


@lru_cache(maxsize=256)
def _patterns(choices: tuple[str, ...]) -> dict[str, re.Pattern[str]]:
    """From the surest way to the least sure."""
    words = [re.findall(rf"{_LETTER}+", choice.casefold()) for choice in choices]
    counts = Counter(word for own in words for word in set(own))
    ways: dict[str, list[str]] = {"": [], "misspelt": [], "part of a name": []}
    for at in sorted(range(len(choices)), key=lambda at: -len(choices[at])):
        ways[""].append(f"(?P<c{at}>{_pattern(choices[at])})")
        if _kind(choices[at]) != "word":
            continue
        name = " ".join(words[at])
        if _SHORTEST_MISSPELT <= len(name) <= _LONGEST_MISSPELT:
            ways["misspelt"].append(f"(?P<c{at}>{_misspelt(name)})")
        telling = [word for word in words[at] if len(word) > 3 and counts[word] == 1]
        if telling and len(words[at]) > 1:
            ways["part of a name"].append(rf"(?P<c{at}>\b{telling[0]}\b)")
    return {how: re.compile("|".join(own), re.IGNORECASE) for how, own in ways.items() if own}


def _misspelt(name: str) -> str:
    """With two neighbouring characters wrong, but not the first or the last."""
    endings = (f"{name[1:at]}.{{0,3}}{name[at + 2 :]}" for at in range(1, len(name) - 3))
    return rf"(?<!non)(?<!non\W){name[0]}(?:{'|'.join(endings)})"


def _pattern(choice: str) -> str:
    if choice.isdigit():  # `_numbered` finds it where it stands alone
        return rf"(?<=\b{_LETTER}){choice}(?!\d|\.\d)"
    parts = re.findall(rf"{_LETTER}+|\d+|[+<>]", choice)
    if not parts:
        return re.escape(choice)
    if len(parts) > 1 and len(parts[0]) <= 2 and parts[1].isdigit():
        # A code, which may be run together with others: "pT1bN0".
        digits = "".join(f"[{LOOKALIKES.get(digit, digit)}]" for digit in parts[1])
        rest = "".join(map(re.escape, parts[2:]))
        after_another = r"(?-i:(?<=[a-z\dXO])(?=[A-Z][\dIlO]\b|[A-Z]\d|[A-Z].[a-c]))"
        starts = rf"(?:(?<!{_LETTER})|{after_another}|(?<=\b{_LETTER}))"
        ends = r"(?!\d|\.\d+ ?[cm]m|(?-i:[a-z]{2}|[d-z]))"
        first = re.escape(parts[0])
        # With a letter for its digit it could be a word, "NO", so something must mark it as a code.
        code = f"{first.upper()} ?{digits}"
        goes_on = r"(?=[a-c]\b|[a-c]?,? ?p?[A-Z][\dXxO](?:\b|p?[A-Z][\dXxO]\b))"
        slipped = rf"(?-i:(?<=[a-z\d]){code}\b|{code}{goes_on})"
        return rf"{starts}(?:(?:{first}|(?-i:{first.upper()}) ){parts[1]}|{slipped}){rest}{ends}"
    if len(parts) == 1 and len(choice) <= 2:
        article = r"(?!(?:^|(?<=[.\n])|(?<=\. ))(?-i:A) (?-i:[a-z\d]))"
        return rf"\b{article}(?-i:{re.escape(choice)}|{re.escape(choice.upper())})\b"
    written = r"[\s_(),-]{0,3}".join(map(_word_pattern, parts))
    other = _ALSO_WRITTEN.get(choice.casefold())
    return rf"(?<!{_LETTER})(?<!non\W)(?:{written}{f'|{other}' if other else ''})(?!{_LETTER})"


def _word_pattern(word: str) -> str:
    if word.isdigit():
        roman = f"|{ROMAN[int(word) - 1]}" if 0 < int(word) <= len(ROMAN) else ""
        return rf"(?:{word}(?!\d){roman})"
    if len(word) < 4:
        return re.escape(word)
    if len(word) < 8:
        return rf"{word}(?:s|ly)?"
    return rf"{word[:-1]}{_LETTER}{{0,3}}"  # "chromophobic", "moderately"
