"""The phrase language of rule sets, and a matcher whose time is linear in the text's length."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from labelcurve.core.parser.spelling import Speller
from labelcurve.core.parser.words import NUMBER, cut, fold, is_word

T = TypeVar("T")

ANY = "*"
WORD = "<word>"  # no mark; unlike ANY, it includes the words that no gap spans
GAP_WORDS = 8
MOST_SLOTS = 40
_MOST_REMEMBERED = 50_000
_REGULAR_EXPRESSION = re.compile(r"[\\\[\]^$*?{}]|\+\)\+|\.\+")

# The choices that a token satisfies, such as {"nodules", "nodul*", "*"}.
Word = frozenset[str]


class Slot(NamedTuple):
    choices: frozenset[str]
    optional: bool


@lru_cache(maxsize=_MOST_REMEMBERED)  # a rule set is checked once for each set that extends it
def parse_phrase(phrase: str) -> tuple[Slot, ...]:
    """Read `a|b` (either), `stem*`, `word?` (optional), `*` (a word), `<number>`, `...`."""
    slots: list[Slot] = []
    for part in phrase.split():
        if part == "...":
            slots += [Slot(frozenset({ANY}), True)] * GAP_WORDS
            continue
        if re.search(r"\([^)]*\|", part):
            raise ValueError(f"{part!r} looks like a regular expression. Write `a|b`, no brackets")
        optional = len(part) > 1 and part.endswith("?")
        choices = [_tokens_of(choice) for choice in (part[:-1] if optional else part).split("|")]
        if all(len(tokens) == 1 for tokens in choices):
            slots.append(Slot(frozenset(tokens[0] for tokens in choices), optional))
        elif len(choices) == 1 and choices[0] and not optional:
            slots += [Slot(frozenset({token}), False) for token in choices[0]]
        else:
            raise ValueError(f"in {part!r}, each choice must be one word, unlike a-b or b12")
    if all(slot.optional or ANY in slot.choices for slot in slots):
        raise ValueError("a phrase needs a word that is not optional")
    if len(slots) > MOST_SLOTS:
        raise ValueError(f"a phrase has at most {MOST_SLOTS} words; `...` counts as {GAP_WORDS}")
    return tuple(slots)


def _tokens_of(choice: str) -> list[str]:
    if choice == NUMBER:
        return [NUMBER]
    stem = choice.removesuffix("*")
    if len(choice) > 1 and _REGULAR_EXPRESSION.search(stem):
        raise ValueError(
            f"{choice!r} looks like a regular expression. Phrases are words, with `a|b` for "
            "either, `stem*` for any ending, `word?` for an optional word and `...` for a gap"
        )
    tokens = [fold(token) for token in cut(stem)[0]]
    if stem != choice:
        tokens[-1:] = ["".join(tokens[-1:]) + "*"]
    return tokens


class Vocabulary(dict[str, Word]):
    """Maps a token to the choices it satisfies, remembering a bounded number of tokens."""

    def __init__(
        self, choices: Iterable[str], never_skipped: Collection[str], speller: Speller | None = None
    ) -> None:
        self._speller = speller
        self._choices = set(choices) - {ANY}
        self._stem_lengths: dict[str, set[int]] = defaultdict(set)  # by the first letter
        for choice in self._choices:
            if choice.endswith("*"):
                self._stem_lengths[choice[0]].add(len(choice) - 1)
        self._never_skipped = never_skipped
        self._shared: dict[Word, Word] = {}

    def __missing__(self, token: str) -> Word:
        folded = fold(token)
        forms = {folded[:length] + "*" for length in self._stem_lengths.get(folded[:1], ())}
        forms.update((folded, NUMBER) if folded[:1].isdigit() else (folded,))
        forms &= self._choices
        if self._speller and not forms:
            forms.update(self._speller.meant(folded))
        if (is_word(folded) or folded == ":") and forms.isdisjoint(self._never_skipped):
            forms.add(ANY)
        if is_word(folded):
            forms.add(WORD)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        word = frozenset(forms)
        self[token] = word = self._shared.setdefault(word, word)
        return word


class _State(dict[Word, "_State[T] | None"], Generic[T]):
    """The phrases that are still possible after some words. Steps are worked out on first use."""

    __slots__ = ("complete", "matcher", "steps")

    def __init__(self, matcher: "Matcher[T]", places: Iterable[tuple[int, int]]) -> None:
        self.matcher = matcher
        self.steps: dict[str, list[tuple[int, int]]] = defaultdict(list)
        complete = set()
        for number, position in places:
            slots = matcher.phrases[number][0]
            for after, slot in enumerate(slots[position:], position + 1):
                for choice in slot.choices:
                    self.steps[choice].append((number, after))
                if not slot.optional:
                    break
            else:
                complete.add(number)
        self.complete = tuple(matcher.phrases[number][1] for number in sorted(complete))

    def __missing__(self, word: Word) -> "_State[T] | None":
        places = frozenset(place for choice in word for place in self.steps.get(choice, ()))
        self[word] = state = self.matcher.state_of(places) if places else None
        return state


class Matcher(Generic[T]):
    """Finds every occurrence of every phrase. It never backtracks, so no rule can make it slow."""

    def __init__(self, phrases: Sequence[tuple[tuple[Slot, ...], T]]) -> None:
        self.phrases = phrases
        self.choices = {each for slots, _ in phrases for slot in slots for each in slot.choices}
        self._forget()

    def _forget(self) -> None:
        self._states: dict[frozenset[tuple[int, int]], _State[T]] = {}
        self._first = _State(self, ((number, 0) for number in range(len(self.phrases))))

    def state_of(self, places: frozenset[tuple[int, int]]) -> _State[T]:
        if places not in self._states:
            self._states[places] = _State(self, places)
        return self._states[places]

    def find(self, words: Sequence[Word], start: int, end: int) -> list[tuple[int, int, T]]:
        """Each match in `words[start:end]` as (start, end, meaning), by start and then by end."""
        if len(self._states) > _MOST_REMEMBERED:
            self._forget()
        matches = []
        for left, state in enumerate(map(self._first.__getitem__, words[start:end]), start):
            right = left
            while state is not None:
                right += 1
                for meaning in state.complete:
                    matches.append((left, right, meaning))
                state = state[words[right]] if right < end else None
        return matches
