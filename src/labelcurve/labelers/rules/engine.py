"""The rule labeler: find mentions, classify each, and aggregate them into an answer a label."""

from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from labelcurve.corpus.parser.document import Document
from labelcurve.corpus.parser.headings import HeadingFinder
from labelcurve.corpus.parser.sentences import Tokenizer, Tokens, choices_of
from labelcurve.corpus.parser.settings import SectionSettings
from labelcurve.labelers.labeler import NEGATED, PRESENT, STRENGTH, UNCERTAIN
from labelcurve.labelers.rules import word_order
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
        self._tree = TreeClassifier(parser) if parser else None
        self._finder = TermFinder(rules)
        keywords = dict.fromkeys(SectionSettings.model_fields, ()) | rules.keywords
        self._headings = HeadingFinder(SectionSettings.model_validate(keywords))
        phrases = [phrase for _, listed in rules.sections for phrase in listed]
        self._own_headings = PhraseHeadings(rules) if phrases else None
        choices = self._finder.choices | choices_of(phrases)
        self._tokenizer = Tokenizer(dict(rules.lines) | dict(rules.scope), choices)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process builds its own labeler from the rules."""
        return RuleEngine, (self.rules, self.parser)

    def label(self, text: str) -> tuple[int | None, ...]:
        """For each label: 1 present, -1 uncertain, 0 negated, None not mentioned."""
        return tuple(mention.status if mention else None for mention in self.explain(text))

    def explain(self, text: str) -> tuple[Mention | None, ...]:
        """For each label, the mention that decides it: present beats uncertain beats negated."""
        deciding: dict[str, Mention] = {}
        for mention in self.mentions(text):
            rival = deciding.setdefault(mention.label, mention)
            if STRENGTH[mention.status] > STRENGTH[rival.status]:
                deciding[mention.label] = mention
        return tuple(map(deciding.get, self.label_names))

    def parse(self, text: str) -> Document:
        return Document(text, self._headings, self._tokenizer, self._own_headings)

    def mentions(self, text: str | Document) -> list[Mention]:
        """The mentions that count, in order: not the history's, nor those an addendum overrides."""
        document = self.parse(text) if isinstance(text, str) else text
        tokens = document.tokens
        classify = self._tree.classify if self._tree else word_order.classify
        found: list[Mention] = []
        # By label: the latest addendum to name it, and the first of its mentions that still count.
        latest: dict[str, tuple[int, int]] = {}
        kept = (sentence for sentence in document.sentences if sentence.section.kept)
        for _, _, section, start, end in sorted(kept, key=attrgetter("section.addendum")):
            addendum = section.addendum
            if terms := self._finder.find(tokens.words, start, end):
                for term in classify(terms, tokens, start, end):
                    if mention := self._mention(term, tokens):
                        earlier, _ = latest.get(mention.label, (0, 0))
                        if addendum > earlier or (addendum and _denies_outright(term)):
                            latest[mention.label] = addendum, len(found)
                        found.append(mention)
        if not latest:
            return found
        counted = (m for at, m in enumerate(found) if at >= latest.get(m.label, (0, 0))[1])
        return sorted(counted, key=attrgetter("start"))

    def _mention(self, term: Term, tokens: Tokens) -> Mention | None:
        status, cue = _OF_PHRASE[term.meaning.kind], ""
        label = self.label_names[term.meaning.label]
        ignored = self.rules.labels[label].ignores
        if term.cue and status != NEGATED and term.cue.meaning.kind not in ignored:
            if term.cue.meaning.kind == "hypothesis":
                return None
            status = _OF_CUE.get(term.cue.meaning.kind, status)
            cue = tokens.quote(term.cue.start, term.cue.end)
        phrase = tokens.quote(term.start, term.end)
        return Mention(
            label, status, phrase, cue, tokens.starts[term.start], tokens.ends[term.end - 1]
        )

    def save(self, path: Path) -> None:
        """Write the rules as one YAML file that needs no other."""
        self.rules.save(path)


def _denies_outright(mention: Term) -> bool:
    """In an addendum "no nodule", unlike "no other nodule", takes back what it has quoted."""
    cue = mention.cue
    return cue is not None and cue.meaning.kind == "negation" and cue.end == mention.start


def load_engine(name_or_path: str | Path, parser: str | None = None) -> RuleEngine:
    """The labeler of a built-in set (`rules`, `chexpert`) or of a YAML file."""
    return RuleEngine(read_rule_set(name_or_path), parser)
