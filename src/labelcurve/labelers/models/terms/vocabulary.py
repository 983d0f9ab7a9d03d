"""Text as terms: stems and pairs of stems, marked where they follow a negation."""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from pydantic import Field, field_validator
from scipy.sparse import csr_array

from labelcurve.core.asides import split_marked
from labelcurve.core.corpus import Report
from labelcurve.core.identifiers import without_identifiers
from labelcurve.core.parser.words import character_pairs
from labelcurve.core.settings import StrictSettings
from labelcurve.core.storage import word_hash

# A stem is the start of a word. Several lengths suit any language and need no dictionary.
STEM_LENGTHS = (4, 6, 10)
PAIRED_LENGTH = 6
NEGATED = "!"

_STOPS = "!?;\u061b\u061f\u06d4\u0964\u3002"  # with those of Arabic, Urdu, Hindi and CJK
# A negation and a pair of stems reach no further. Stored models rely on this very pattern.
CLAUSE_END = re.compile(
    rf"[{_STOPS}]|\.(?!\d)|(?<!\d)\."
    r"|\n(?=[^\S\n]*(?:[\n*•-]|[A-Z][a-z]))"  # a new paragraph or list item, not a wrapped line
)
# Not \w, which would cut words at the vowel signs of Indic scripts.
_WORD = re.compile(rf"[^\s{re.escape(string.punctuation)}{_STOPS}¡¿«»\u060c\u2000-\u206f]+")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=2**16)
def _stems(word: str, mark: str) -> tuple[str, ...]:
    return tuple({mark + word[:length] for length in STEM_LENGTHS})


class TermSettings(StrictSettings):
    negations: tuple[str, ...] = ("no", "not", "nor", "without", "negative", "clear", "sin", "ni")
    negation_ends: tuple[str, ...] = ("but", "however", "although", "pero", "aunque")
    min_patients: int = Field(3, ge=2)

    @field_validator("negations", "negation_ends")
    @classmethod
    def _single_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        folded = tuple(map(_fold, words))
        if not all(map(_WORD.fullmatch, folded)):
            raise ValueError("each entry must be one word, without spaces or punctuation")
        return folded


def _clause_terms(clause: str, settings: TermSettings) -> set[str]:
    terms: set[str] = set()
    mark, previous = "", ""
    for word in _WORD.findall(_fold(clause)):
        if mark and word in settings.negation_ends:
            mark = ""
        terms.update(_stems(word, mark))
        if not word.isascii():
            pairs = character_pairs(word)
            if pairs != [word]:
                terms.update(mark + pair for pair in pairs)
        stem = word[:PAIRED_LENGTH]
        if previous:
            terms.add(f"{mark}{previous} {stem}")
        previous = stem
        if word in settings.negations:
            mark = NEGATED
    return terms


def text_terms(text: str, settings: TermSettings) -> set[str]:
    """Those of an aside start with its kind, as in `history:smok`, to get their own weights."""
    terms: set[str] = set()
    for kind, body in split_marked(text):
        for clause in filter(None, CLAUSE_END.split(body)):
            own = _clause_terms(clause, settings)
            terms.update((in_aside(kind, term) for term in own) if kind else own)
    return terms


def in_aside(kind: str, term: str) -> str:
    return f"{kind}:{term}"


def split_term(term: str) -> tuple[str, str]:
    """The kind of its aside, or nothing, and the term as the main text would have it."""
    kind, _, plain = term.rpartition(":")
    return kind, plain


def report_terms(texts: Iterable[str], settings: TermSettings) -> Iterator[set[str]]:
    return (text_terms(text, settings) for text in texts)


@lru_cache(maxsize=2**16)
def _identifying_terms(text: str, settings: TermSettings) -> frozenset[str]:
    """The terms that a text has only from names and numbers, with and without an aside's kind."""
    masked = without_identifiers(text)
    if masked == text:
        return frozenset()
    terms = text_terms(text, settings) - text_terms(masked, settings)
    return frozenset(terms | {split_term(term)[1] for term in terms})


class Vocabulary:
    """The terms that a model knows, in the order of its weights."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = list(terms)
        self._columns = {term: column for column, term in enumerate(terms)}

    @classmethod
    def shared_by(
        cls, min_patients: int, term_sets: Iterable[Collection[str]], patients: Iterable[str]
    ) -> "Vocabulary":
        """Leave out terms of few patients, such as names, because models are saved and shared."""
        by_patient = defaultdict(list)
        for terms, patient in zip(term_sets, patients, strict=True):
            by_patient[patient].append(terms)
        counts = Counter(chain.from_iterable(set().union(*own) for own in by_patient.values()))
        return cls(sorted(term for term, count in counts.items() if count >= min_patients))

    @classmethod
    def of_reports(
        cls, reports: Sequence[Report], term_sets: Iterable[set[str]], settings: TermSettings
    ) -> "Vocabulary":
        """For a model that will be saved. A name recurs where one patient has several reports."""
        rules = TermSettings(negations=settings.negations, negation_ends=settings.negation_ends)
        pairs = zip(reports, term_sets, strict=True)
        safe = (terms - _identifying_terms(report.text, rules) for report, terms in pairs)
        return cls.shared_by(settings.min_patients, safe, (report.patient for report in reports))

    def hashes(self) -> list[str]:
        """The terms as a model stores them."""
        return [word_hash(term) for term in self.terms]

    def _known_columns(self, terms: Collection[str]) -> list[int]:
        known = self._columns
        return [known[term] for term in terms if term in known]

    def matrix(self, term_sets: Iterable[Collection[str]]) -> csr_array:
        """A row a set and a column a known term, with 1 where the set holds the term."""
        columns: list[int] = []
        ends = [0]
        for terms in term_sets:
            columns += self._known_columns(terms)
            ends.append(len(columns))
        matrix = csr_array(
            (np.ones(len(columns)), np.array(columns, np.int32), np.array(ends, np.int32)),
            shape=(len(ends) - 1, len(self.terms)),
        )
        matrix.sort_indices()  # or the order of each set, which varies by run, would reach the sums
        return matrix


class StoredVocabulary(Vocabulary):
    """That of a loaded model, whose `terms` are hashes."""

    def __init__(self, hashes: Sequence[str]) -> None:
        super().__init__(hashes)
        self._column_of = lru_cache(maxsize=2**18)(self._look_up)

    def hashes(self) -> list[str]:
        return self.terms

    def _look_up(self, term: str) -> int | None:
        return self._columns.get(word_hash(term))

    def _known_columns(self, terms: Collection[str]) -> list[int]:
        return [column for column in map(self._column_of, terms) if column is not None]
