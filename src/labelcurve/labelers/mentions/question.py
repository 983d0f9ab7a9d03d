"""What a finding's wording tells the finder before there is any label."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from labelcurve.core.findings import Finding, Findings
from labelcurve.labelers.asked_for import asked_for
from labelcurve.labelers.mentions.reading import KIND, WORD, stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, WORD.findall(words)))


FUNCTION_WORDS = stems(
    "a all an and any are as at be by for from has have how in is it its many much of on or over "
    "per s that the their there this to was were what which who with"
)
POSITIVE = stems("positive involved affected")
# As in "the number of cores with carcinoma", which asks for the 2 of "2 of 14".
_CONDITION = re.compile(
    r"(?:(?<=number of )|(?<=how many )|(?<=count of ))[^,;]*?"
    r"\b(?P<words>(?:with|containing|showing|that|which)\b[^,;]*|positive|involved|affected|abnormal)"
)
# What is said of the counted things, and where they are counted, does not name them.
_COUNTED = re.compile(
    r"(?:number of|how many|count of) (.+?)(?:[,;(]| (?:with|that|which|in|over) |$)"
)
# Reports and descriptions use the words of each group for one another.
_ALIKE = [
    stems("size dimension diameter measures measuring"),
    stems("greatest largest biggest maximum maximal max dominant longest"),
    stems("side sided laterality"),
    stems("total sum overall combined"),
    stems("examined sampled evaluated submitted counted"),
    POSITIVE,
]
# These say what is asked about a thing. The other words of a description name the thing.
_ATTRIBUTES = stems("number count type kind value found seen identified").union(*_ALIKE)
_REFERRING = _ATTRIBUTES | stems("it its this they these")
_FILLERS = FUNCTION_WORDS | stems("now again about approximately up located seen")


def is_telling(word: str) -> bool:
    """Whether a stem may name a thing."""
    return word.isalpha() and word not in _FILLERS and word not in _REFERRING


def refer_back(words: list[str]) -> bool:
    """Whether a sentence that starts so still speaks of what the last one named: "It measures"."""
    return not _REFERRING.isdisjoint(words) and not set(words) - _REFERRING - _FILLERS


@dataclass(frozen=True)
class Question:
    finding: Finding
    wording: str  # the name and the description, in lower case
    own: frozenset[str]  # the stems of its telling words
    cues: frozenset[str]  # those, and others that are expected near the answer
    subject: frozenset[str]  # those of them that name what the answer is about
    qualifier: frozenset[str]  # those that say which of the things are counted, if not all
    initials: frozenset[str]  # such as "ef" and "lvef" for "left ventricular ejection fraction"
    sections: tuple[str, ...]  # those set aside that it asks for

    @classmethod
    def of(cls, name: str, findings: Findings) -> Self:
        finding = findings[name]
        wording = f"{name.replace('_', ' ')}: {finding.description}".casefold()
        named = stems(" ".join([*finding.choices, finding.unit]))
        own = stems(wording) - FUNCTION_WORDS - named
        counted = _COUNTED.search(finding.description.casefold())
        qualifier = _qualifier(name, finding) if counted else frozenset()
        if qualifier:
            own |= stems("positive")
        of_parents: set[str] = set()
        for parent in findings.parents(name):
            of_parents |= stems(f"{parent} {findings[parent].description}") - FUNCTION_WORDS
        of_parents -= named
        initials = _initials(finding.description) | _initials(name)
        cues = own.union(of_parents, initials, *(group for group in _ALIKE if group & own))
        naming = stems(counted[1]) & own if counted else own
        return cls(
            finding,
            wording,
            own,
            cues,
            ((naming | of_parents) - _ATTRIBUTES) | initials,
            qualifier,
            initials,
            asked_for(name, finding).sections,
        )

    @property
    def choices(self) -> tuple[str, ...]:
        return self.finding.choices

    @property
    def unit(self) -> str:
        return self.finding.unit

    @cached_property
    def _spelt_out(self) -> frozenset[str]:
        return self.subject - self.initials

    def is_named_in(self, words: set[str]) -> bool:
        """By all of its several words, as against "aortic" for "mitral regurgitation"."""
        spelt = self._spelt_out
        return not self.initials.isdisjoint(words) or (len(spelt) > 1 and spelt <= words)

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Such as "mitral" for "regurgitation": by stem, the word that says which one is meant."""
        words = WORD.findall(self.finding.description)
        return {stem(noun): stem(word) for word, noun in pairwise(words) if KIND.fullmatch(word)}

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.wording) is not None

    @property
    def may_be_total(self) -> bool:
        return not (self.choices or self.unit)

    @cached_property
    def is_count(self) -> bool:
        return self.may_be_total and self.says("number of|how many|count")


def questions_of(findings: Findings) -> dict[str, Question]:
    """For the choices and the numbers."""
    return {
        name: Question.of(name, findings) for name in findings if findings[name].kind != "yes/no"
    }


def _qualifier(name: str, finding: Finding) -> frozenset[str]:
    condition = _CONDITION.search(finding.description.casefold())
    if condition:
        return stems(condition["words"]) - FUNCTION_WORDS | POSITIVE
    return POSITIVE if POSITIVE & stems(name) else frozenset()


def _initials(description: str) -> frozenset[str]:
    """Of every run of two to five words that has no function word in it."""
    found, run = set[str](), ""
    for word in WORD.findall(description):
        run = "" if stem(word) in FUNCTION_WORDS else run + word[0].casefold()
        found.update(run[-length:] for length in range(2, min(len(run), 5) + 1))
    return frozenset(found) - FUNCTION_WORDS - {"no", "cm", "mm"}
