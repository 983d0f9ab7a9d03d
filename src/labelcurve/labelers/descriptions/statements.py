"""What a report states, whatever the finding: its sentences without what they deny."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from labelcurve.corpus.parser.phrases import Word
from labelcurve.corpus.parser.sentences import Tokens
from labelcurve.labelers.labeler import NEGATED, PRESENT, UNCERTAIN
from labelcurve.labelers.rules.engine import RuleEngine
from labelcurve.labelers.rules.ruleset import read_rule_set
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.labelers.rules.terms import CUE, MENTION, Meaning, Term, TermFinder
from labelcurve.labelers.rules.word_order import classify

LONGEST_PHRASE = 3  # words
_HEDGES = ("uncertainty", "alternatives")
_ADJECTIVES = ("describing", "affirming")
_MOST_REMEMBERED = 50_000


class Statement(NamedTuple):
    sentence: str  # as the report has it
    stated: str  # in lower case, without what it denies or only supposes
    phrases: tuple[str, ...]  # of one to three stated words
    hedged: frozenset[str]  # those of the phrases that it is unsure of


class _Cues(TermFinder):
    def between_mentions(self, words: list[Word], start: int, end: int) -> list[Term]:
        """The cues and other words of the rule set's lists, the longest first."""
        terms: list[Term] = []
        found = self._others.find(words, start, end)
        for left, right, meaning in sorted(found, key=lambda m: (m[0], -m[1], m[2].breadth)):
            if not terms or left >= terms[-1].end:
                terms.append(Term(left, right, meaning.role, meaning))
        return terms


class StatementReader:
    """Takes each run of words that is in none of a rule set's lists for a mention."""

    def __init__(self, rules: RuleSet | None = None) -> None:
        cues = (rules or read_rule_set("rules")).model_copy(update={"labels": {}})
        self._engine, self._cues = RuleEngine(cues), _Cues(cues)
        self._known: dict[str, Statement] = {}

    def read(self, text: str) -> list[Statement]:
        """A statement for each sentence of the sections that count."""
        document, statements = self._engine.parse(text), []
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        for section in (each for each in document.sections if each.kept):
            for start, end in document.sentences(section):
                sentence = document.tokens.quote(start, end)
                if sentence not in self._known:
                    self._known[sentence] = self._statement(sentence, document.tokens, start, end)
                statements.append(self._known[sentence])
        return statements

    def _statement(self, sentence: str, tokens: Tokens, start: int, end: int) -> Statement:
        spelt = {at: tokens.quote(at, at + 1).lower() for at in range(start, end)}
        listed = self._cues.between_mentions(tokens.words, start, end)
        roles = {at: term.role for term in listed for at in range(term.start, term.end)}
        mentions: list[Term] = []
        for is_free, run in groupby(spelt, lambda at: at not in roles and spelt[at][:1].isalpha()):
            if is_free:
                places = list(run)
                meaning = Meaning(MENTION, "phrases", len(mentions))
                mentions.append(Term(places[0], places[-1] + 1, MENTION, meaning))
        classify(sorted(listed + mentions, key=lambda term: term.start), tokens, start, end)
        # The words that lead up to a mention, or end the sentence, share its status.
        status = dict.fromkeys(spelt, NEGATED)
        since = start
        for mention in mentions:
            until = end if mention is mentions[-1] else mention.end
            status.update(dict.fromkeys(range(since, until), _status(mention)))
            since = until
        stated = [at for at in spelt if status[at] != NEGATED]
        content = {
            at
            for at in stated
            if spelt[at][:1].isalpha()
            and (at not in roles or (roles[at] in _ADJECTIVES and len(spelt[at]) > len("the")))
        }
        phrases: dict[str, bool] = {}
        for first, last in _spans(sorted(content)):
            span = range(first, last + 1)
            if all(status[at] != NEGATED and spelt[at][:1].isalpha() for at in span) and not any(
                roles.get(at) in (CUE, "joins", "ends") for at in span
            ):
                phrase = " ".join(spelt[at] for at in span)
                phrases[phrase] = phrases.get(phrase, True) and status[last] == UNCERTAIN
        return Statement(
            sentence,
            " ".join(spelt[at] for at in stated) if phrases else "",
            tuple(phrases),
            frozenset(phrase for phrase, hedged in phrases.items() if hedged),
        )


def _status(mention: Term) -> int:
    kind = mention.cue.meaning.kind if mention.cue else "neutral"
    return PRESENT if kind == "neutral" else UNCERTAIN if kind in _HEDGES else NEGATED


def _spans(places: Sequence[int]) -> Iterator[tuple[int, int]]:
    for number, first in enumerate(places):
        for last in places[number : number + LONGEST_PHRASE]:
            if last - first < LONGEST_PHRASE:
                yield first, last
