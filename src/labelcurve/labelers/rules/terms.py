"""Step one: find the mentions in a sentence, and the cues and other words that bear on them."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from labelcurve.core.parser.phrases import ANY, Matcher, Slot, Word, parse_phrase
from labelcurve.labelers.rules.schema import CUE_KINDS, RuleSet

MENTION = "mention"
CUE = "cue"
HEADING = "heading"
_LONGEST_ITEM = 8  # words


class Meaning(NamedTuple):
    role: str  # MENTION, CUE, or the list under `scope` that holds the phrase
    kind: str = ""  # the label's list that holds the phrase, or the kind of cue
    label: int = -1
    ignores: tuple[str, ...] = ()
    before: bool = False
    after: bool = False
    fixed_words: int = 0  # in a phrase with a gap
    breadth: int = 1  # how many wordings the phrase stands for


_NEUTRAL = Meaning(CUE, "neutral", before=True, after=True)
_FRAME = Meaning(CUE, "uncertainty")  # neither before nor after its mention, but around it


@dataclass(slots=True)
class Term:
    start: int
    end: int
    role: str
    meaning: Meaning
    cue: "Term | None" = None  # what step two found to govern this mention
    denial: "Term | None" = None  # the negation behind a hypothesis cue: "no history of"
    ruled_by: "Term | None" = None  # that cue, unless the mention ignores it
    status: int = 1


class TermFinder:
    def __init__(self, rules: RuleSet) -> None:
        findings = [
            _entry(phrase, Meaning(MENTION, kind, label, finding.ignores))
            for label, finding in enumerate(rules.labels.values())
            for kind, phrases in finding.model_dump(
                include={"phrases", "exclude", "not_if", "normal", "doubtful"}
            ).items()
            for phrase in phrases
        ]
        others = [_entry(phrase, _NEUTRAL) for phrase in rules.neutral]
        for kind in CUE_KINDS:
            before, after = (dict.fromkeys(phrases) for _, phrases in getattr(rules, kind))
            others += [
                _entry(phrase, Meaning(CUE, kind, before=phrase in before, after=phrase in after))
                for phrase in before | after
            ]
        scope = rules.scope.model_dump(exclude={"gap_stops", "frames", "modifiers", "heading_ends"})
        scope["ends"] += (";", "-")
        others.append(_entry(",", Meaning("joins")))
        others += [_entry(mark, Meaning("colon", HEADING)) for mark in rules.scope.heading_ends]
        others += [_entry(phrase, _FRAME) for phrase in rules.scope.frames]
        scope |= {"colon": (":", "="), "opens": ("(", "["), "closes": (")", "]")}
        others += [_entry(phrase, Meaning(role, role)) for role in scope for phrase in scope[role]]
        self._findings, self._others = Matcher(findings), Matcher(others)
        self._modifiers = {
            c for word in rules.scope.modifiers for c in parse_phrase(word)[0].choices
        }
        self.finding_choices = self._findings.choices
        self.choices = self._findings.choices | self._others.choices | self._modifiers

    def find(self, words: list[Word], start: int, end: int) -> list[Term]:
        """The terms in order, a mention standing at its last word; none without a mention."""
        matches = self._findings.find(words, start, end)
        mentions = matches and _mentions(matches)
        if not mentions:
            return []
        solid = {at for m in mentions if not m.meaning.fixed_words for at in range(m.start, m.end)}
        others: list[Term] = []
        for left, right, meaning in self._others.find(words, start, end):
            if left in solid and right - 1 in solid:
                continue
            if not others or left >= others[-1].end:
                others.append(Term(left, right, meaning.role, meaning))
            elif left == others[-1].start and (
                right > others[-1].end or meaning.breadth < others[-1].meaning.breadth
            ):
                others[-1] = Term(left, right, meaning.role, meaning)
        terms = sorted(others + mentions, key=_place)
        if len(others) < 2 and terms[-1].role == MENTION and len(mentions) == 1:
            return terms  # too short for a stand-in or a shared noun
        terms = _with_stand_ins(terms)
        shared = [
            mention
            for at, term in enumerate(terms)
            if term.role in ("joins", "ends")
            and not self._modifiers.isdisjoint(words[term.start - 1])
            if (mention := self._sharing_a_noun(terms, at, words, start))
        ]
        return sorted(terms + shared, key=_place) if shared else terms

    def _sharing_a_noun(
        self, terms: list[Term], join: int, words: list[Word], start: int
    ) -> Term | None:
        """Make "right" a mention in "right but no left effusion"."""
        first = end = terms[join].start
        while first > max(start, end - _LONGEST_ITEM) and self._modifiers & words[first - 1]:
            first -= 1
        before = terms[max(0, join - _LONGEST_ITEM) : join]
        # After a verb one word is a predicate: "the lungs are small and no large effusion is seen".
        openers = (CUE, "ends", "colon", "verbs" if end - first > 1 else "")
        opens = first == start or any(t.end == first and t.role in openers for t in before)
        if first == end or not opens or any(term.role == MENTION for term in before):
            return None
        differs = False
        for term in terms[join + 1 : join + _LONGEST_ITEM]:
            if term.role == MENTION:
                parallel = any(self._modifiers & word for word in words[end : term.start + 1])
                return Term(first, end, MENTION, term.meaning) if differs and parallel else None
            if term.role in ("verbs", "colon", "asides"):
                break
            differs = differs or term.role in (CUE, "affirming")
        return None


def _entry(phrase: str, meaning: Meaning) -> tuple[tuple[Slot, ...], Meaning]:
    slots = parse_phrase(phrase)
    has_gap = any(ANY in slot.choices for slot in slots)
    return slots, meaning._replace(
        fixed_words=sum(not slot.optional for slot in slots) if has_gap else 0,
        breadth=prod(len(slot.choices) + slot.optional for slot in slots),
    )


def _place(term: Term) -> int:
    return term.end - 1 if term.role == MENTION else term.start


def _preference(match: tuple[int, int, Meaning]) -> tuple[int, ...]:
    """Leftmost first; then a phrase with a gap, by fewest words skipped; then the longest."""
    left, right, meaning = match
    skipped = right - left - meaning.fixed_words if meaning.fixed_words else 1000
    return left, meaning.kind != "exclude", skipped, -right


def _mentions(matches: list[tuple[int, int, Meaning]]) -> list[Term]:
    mentions = []
    excluded_to: dict[int, int] = {}
    taken_to: dict[int, int] = {}
    for left, right, meaning in sorted(matches, key=_preference) if matches[1:] else matches:
        label = meaning.label
        if meaning.kind == "exclude":
            excluded_to[label] = max(right, excluded_to.get(label, 0))
        elif right > excluded_to.get(label, 0) and left >= taken_to.get(label, 0):
            taken_to[label] = right
            mentions.append(Term(left, right, MENTION, meaning))
    return mentions


def _with_stand_ins(terms: list[Term]) -> list[Term]:
    """Make "a small one" a mention of the finding named last."""
    named = None
    for term in terms:
        if term.role == MENTION:
            named = term.meaning
        elif term.role == "stand_ins" and named:
            term.role, term.meaning = (
                MENTION,
                Meaning(MENTION, "phrases", named.label, named.ignores),
            )
    return terms
