"""The rule labeler: find mentions, classify each, and aggregate them into an answer a label."""

from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from labelcurve.corpus.parser.document import Document, Section
from labelcurve.corpus.parser.headings import HeadingFinder
from labelcurve.corpus.parser.sentences import Tokenizer, Tokens, opens_with_heading
from labelcurve.corpus.parser.settings import SectionSettings
from labelcurve.corpus.parser.spelling import Speller
from labelcurve.corpus.parser.words import fold
from labelcurve.labelers.labeler import NEGATED, PRESENT, STRENGTH, UNCERTAIN
from labelcurve.labelers.rules import word_order
from labelcurve.labelers.rules.context import ContextFilter
from labelcurve.labelers.rules.escapes import without_escapes
from labelcurve.labelers.rules.headings import PhraseHeadings
from labelcurve.labelers.rules.ruleset import read_rule_set
from labelcurve.labelers.rules.schema import RuleSet
from labelcurve.labelers.rules.terms import Term, TermFinder
from labelcurve.labelers.rules.tree import TreeClassifier

_OF_PHRASE = {"phrases": PRESENT, "doubtful": UNCERTAIN, "normal": NEGATED}
_OF_CUE = {
    **dict.fromkeys(("negation", "resolution", "removal"), NEGATED),
    **dict.fromkeys(("uncertainty", "alternatives"), UNCERTAIN),
}


class Mention(NamedTuple):
    label: str
    status: int  # PRESENT, UNCERTAIN or NEGATED
    phrase: str
    cue: str  # empty where the phrase alone decides
    start: int  # the phrase is text[start:end]
    end: int


class RuleEngine:
    """Labels reports by a rule set. `parser` names a spaCy model whose trees guide the cues."""

    def __init__(self, rules: RuleSet, parser: str | None = None) -> None:
        self.rules, self.parser = rules, parser
        self.label_names = tuple(rules.labels)
        self._classify = TreeClassifier(parser).classify if parser else word_order.classify
        self._finder = TermFinder(rules)
        keywords = dict.fromkeys(SectionSettings.model_fields, ()) | rules.keywords
        self._headings = HeadingFinder(SectionSettings.model_validate(keywords))
        own = PhraseHeadings(rules)
        self._own_headings = own if own.matcher.phrases else None
        self._context = ContextFilter(rules)
        choices = self._finder.choices | own.matcher.choices | self._context.matcher.choices
        real_words = set(map(fold, rules.not_misspelt))
        speller = Speller(self._finder.finding_choices, real_words) if real_words else None
        self._tokenizer = Tokenizer(dict(rules.lines) | dict(rules.scope), choices, speller)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process builds its own labeler from the rules."""
        return RuleEngine, (self.rules, self.parser)

    def label(self, text: str) -> tuple[int | None, ...]:
        """For each label: 1 present, -1 uncertain, 0 negated, None not mentioned."""
        deciding = self._deciding(self.parse(text))
        return tuple([term.status if term else None for term in deciding])

    def explain(self, text: str) -> tuple[Mention | None, ...]:
        """For each label, the mention that decides it: present beats uncertain beats negated."""
        document = self.parse(text)
        deciding = self._deciding(document)
        return tuple(self._mention(term, document.tokens) if term else None for term in deciding)

    def parse(self, text: str) -> Document:
        text = without_escapes(text, self.rules.escapes)
        return Document(text, self._headings, self._tokenizer, self._own_headings)

    def mentions(self, text: str | Document) -> list[Mention]:
        """The mentions that count, in order: not the history's, nor those an addendum overrides."""
        document = self.parse(text) if isinstance(text, str) else text
        return [self._mention(term, document.tokens) for term in self._counted(document)]

    def _deciding(self, document: Document) -> list[Term | None]:
        deciding: list[Term | None] = [None] * len(self.label_names)
        for term in self._counted(document):
            rival = deciding[term.meaning.label]
            if not rival or STRENGTH[term.status] > STRENGTH[rival.status]:
                deciding[term.meaning.label] = term
        return deciding

    def _counted(self, document: Document) -> list[Term]:
        found: list[Term] = []
        # By label: the latest addendum to name it, and the first of its mentions that still count.
        latest: dict[int, tuple[int, int]] = {}
        for section in sorted(document.sections, key=attrgetter("addendum")):
            terms = self._classified(document, section) if section.kept else []
            for at, term in enumerate(terms if section.addendum else (), len(found)):
                earlier, _ = latest.get(term.meaning.label, (0, 0))
                if section.addendum > earlier or _denies_outright(term):
                    latest[term.meaning.label] = section.addendum, at
            found += terms
        if not latest:
            return found
        counted = (t for at, t in enumerate(found) if at >= latest.get(t.meaning.label, (0, 0))[1])
        return sorted(counted, key=attrgetter("start"))

    def _classified(self, document: Document, section: Section) -> list[Term]:
        tokens, words = document.tokens, document.tokens.words
        found: list[Term] = []
        heading: set[str] = set()  # the organs of the last heading, such as "Liver:"
        has_headings = document.raw.find(":", section.start, section.end) >= 0
        for start, end in document.sentences(section):
            if has_headings and opens_with_heading(words, start):
                colon = next(at for at in count(start) if ":" in words[at])
                heading = self._context.organs(words, start, colon)
            elif (
                heading
                and "\n" in words[start - 1] & words[start - 2]
                and ":" not in words[start - 3]
            ):
                heading = set()  # a new paragraph
            if terms := self._finder.find(words, start, end):
                mentions = list(filter(_settle, self._classify(terms, tokens, start, end)))
                # A negated mention claims no finding, so only an addendum's needs checking.
                if stated := [m for m in mentions if m.status != NEGATED or section.addendum]:
                    wrong = set(
                        map(
                            id,
                            self._context.misplaced(
                                stated, terms, words, range(start, end), heading
                            ),
                        )
                    )
                    mentions = [mention for mention in mentions if id(mention) not in wrong]
                found += mentions
        return found

    def _mention(self, term: Term, tokens: Tokens) -> Mention:
        phrase = tokens.quote(term.start, term.end)
        cue = tokens.quote(term.ruled_by.start, term.ruled_by.end) if term.ruled_by else ""
        start, end = tokens.starts[term.start], tokens.ends[term.end - 1]
        return Mention(self.label_names[term.meaning.label], term.status, phrase, cue, start, end)

    def save(self, path: Path) -> None:
        """Write the rules as one YAML file that needs no other."""
        self.rules.save(path)


def _settle(mention: Term) -> bool:
    """Set its status by its phrase and its cue. False if it is only a hypothesis."""
    mention.status = _OF_PHRASE[mention.meaning.kind]
    kind = mention.cue.meaning.kind if mention.cue else ""
    if not kind or mention.status == NEGATED or kind in mention.meaning.ignores:
        return True
    mention.status, mention.ruled_by = _OF_CUE.get(kind, mention.status), mention.cue
    return kind != "hypothesis"


def _denies_outright(mention: Term) -> bool:
    """In an addendum "no nodule", unlike "no other nodule", takes back what it has quoted."""
    cue = mention.cue
    return cue is not None and cue.meaning.kind == "negation" and cue.end == mention.start


def load_engine(name_or_path: str | Path, parser: str | None = None) -> RuleEngine:
    """The labeler of a built-in set (`rules`, `chexpert`) or of a YAML file."""
    return RuleEngine(read_rule_set(name_or_path), parser)
