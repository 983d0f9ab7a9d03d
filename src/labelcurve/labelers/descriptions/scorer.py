"""The log odds that a sentence states each finding, or each of its choices."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from labelcurve.core.asides import ASIDE_KINDS
from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.predictions import NEGATED, PRESENT, UNCERTAIN
from labelcurve.core.settings import parse_settings
from labelcurve.labelers.asked_for import (
    RECOMMENDS,
    RELATIVE,
    AskedFor,
    asked_for,
    names_imaging_finding,
)
from labelcurve.labelers.descriptions.closeness import Closeness
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.similarity import Scores
from labelcurve.labelers.descriptions.statements import HISTORY, Statement, StatementReader
from labelcurve.labelers.rules import schema
from labelcurve.labelers.rules.engine import OTHER_SUBJECT, RuleEngine
from labelcurve.labelers.wordings import Wordings, exclusions_of, wordings_of, words_in

EVEN_ODDS_AT, SLOPE = 0.64, 20.0  # from closeness to log odds
UNSTATED = -8.0
HEDGED_SHARE = 0.7  # of the probability that the same words have without the hedge
OF_PHRASE = {PRESENT: logit(0.98), UNCERTAIN: logit(0.98 * HEDGED_SHARE)}
_FEWEST_TO_OPEN, _TIMES_THE_MAIN = 5, 20  # statements in an aside
_WORTH_CHECKING = -5.0  # log odds
_LONGEST_CODE = 3  # letters
_BATCH, _MOST_REMEMBERED = 10_000, 200_000


class Scorer:
    """It has a column for each yes/no finding and each choice.

    `archive` holds distinct statements, which show what words are common, and where.
    """

    def __init__(
        self,
        findings: Findings,
        encoder: Encoder | None,
        reader: StatementReader,
        archive: Sequence[Statement] = (),
    ) -> None:
        self.reader = reader
        self.places: dict[str, slice] = {}  # each finding's columns
        self._codes: dict[int, re.Pattern[str]] = {}
        self._asked: list[AskedFor] = []  # by column
        queries: list[Wordings] = []
        for name, finding in findings.items():
            first, whole = len(queries), wordings_of(name, finding.description)
            for choice in finding.choices:
                if sum(map(str.isalpha, choice)) > _LONGEST_CODE or not choice.isascii():
                    queries.append(Wordings((words_in(f"{choice} {name}"),)))
                else:  # a code such as 4 or II has no meaning of its own
                    code = rf"(?<![\w.]){re.escape(choice)}(?!\w|\.\d)"
                    self._codes[len(queries)] = re.compile(code, re.IGNORECASE)
                    queries.append(whole)
            if not finding.choices:
                queries.append(whole)
            self.places[name] = slice(first, len(queries))
            self._asked += [asked_for(name, finding)] * (len(queries) - first)
        self.count = len(queries)
        self.all_clear = np.array([query.all_clear for query in queries])
        self._recommended = [
            column for column, each in enumerate(self._asked) if "recommendation" in each.sections
        ]
        # What is denied, excluded or set aside takes a sentence to tell.
        self.may_be_topic = np.array(
            [
                bool(query.stated) and not asked.sections
                for query, asked in zip(queries, self._asked, strict=True)
            ]
        )
        # By column, the query that an aside is compared with besides its own.
        self._in_aside = np.arange(self.count)
        for name, finding in findings.items():
            column = self.places[name].start
            if self._asked[column].subject and not finding.choices:
                self._in_aside[column] = len(queries)
                queries.append(wordings_of(name, self._asked[column].subject))
        self.closeness = Closeness(queries, encoder, archive)
        self._use_phrases_of(findings)
        self._open_by_use(findings, archive)
        self._known: dict[tuple[str, str], Scores] = {}

    def _use_phrases_of(self, findings: Findings) -> None:
        excluded = {name: _checked_exclusions(name, each) for name, each in findings.items()}
        self._excluding = [name for name, each in excluded.items() if each.exclude or each.not_if]
        for name in self._excluding:
            self.may_be_topic[self.places[name]] = False
        self.may_be_topic[list(self._codes)] = False
        listed = {}
        for name, finding in findings.items():
            asked = self._asked[self.places[name].start]
            ignores = ("hypothesis", "uncertainty") if asked.supposed else ()
            own = {"phrases": finding.phrases, "also_in": asked.sections, "ignores": ignores}
            listed[name] = excluded[name].model_copy(update=own)
        self._listed = self._engine(listed)
        self._look_alikes = self._engine(
            {name: schema.Finding(phrases=each.exclude) for name, each in excluded.items()}
        )
        self._qualifiers = self._engine(
            {name: schema.Finding(phrases=each.not_if) for name, each in excluded.items()}
        )

    def _open_by_use(self, findings: Findings, archive: Sequence[Statement]) -> None:
        """Open an aside that often states a finding of which the main text never speaks."""
        if not any(each.aside for each in archive):
            return
        spoken = [each._replace(stated=each.stated + each.denied) for each in archive]
        speaks = self.closeness.of_statements(spoken)[1][:, : self.count] > EVEN_ODDS_AT
        states = self.closeness.of_statements(archive)[0][:, : self.count] > EVEN_ODDS_AT
        asides = np.array([each.aside for each in archive])
        in_main = speaks[asides == ""].sum(axis=0)
        for kind in ASIDE_KINDS:
            there = states[asides == kind].sum(axis=0)
            lives_there = there >= _FEWEST_TO_OPEN + _TIMES_THE_MAIN * in_main
            for name, finding in findings.items():
                own = self.places[name]
                asked = self._asked[own.start]
                if (
                    lives_there[own].any()
                    and not asked.sections
                    and not names_imaging_finding(finding.description)
                ):
                    self._asked[own] = [asked._replace(sections=(kind,))] * len(self._asked[own])

    def _engine(self, labels: Mapping[str, schema.Finding]) -> RuleEngine | None:
        labels = {name: each for name, each in labels.items() if each.phrases}
        return (
            RuleEngine(self.reader.cues.model_copy(update={"labels": labels})) if labels else None
        )

    def cancelling(self, words: Sequence[str]) -> Flags:
        """By word and column: whether it is one such as "calcified", which an exclusion names."""
        cancels = np.zeros((len(words), self.count), dtype=bool)
        if self._qualifiers:
            for row, word in enumerate(words):
                for found in self._qualifiers.mentions(word):
                    cancels[row, self.places[found.label]] = True
        return cancels

    def reads(self, aside: str) -> Flags:
        """By column, whether its description asks for this kind of aside."""
        return np.array([not aside or aside in each.sections for each in self._asked])

    def of_reports(self, read: Sequence[Sequence[Statement]]) -> tuple[Scores, Rows]:
        """By report and column: the log odds of its best statement, and which one that is."""
        odds = self.log_odds([statement for report in read for statement in report])
        best = np.full((len(read), self.count), UNSTATED)
        strongest = np.zeros(best.shape, dtype=np.intp)
        start = 0
        for row, report in enumerate(read):
            own = odds[start : start + len(report)]
            start += len(report)
            if len(own):
                best[row], strongest[row] = own.max(axis=0), own.argmax(axis=0)
        return best, strongest

    def log_odds(self, statements: Sequence[Statement]) -> Scores:
        """An aside says nothing of a finding that does not ask for it."""
        odds = np.full((len(statements), self.count), UNSTATED)
        for aside in dict.fromkeys(each.aside for each in statements):
            columns = self.reads(aside)
            if columns.any():
                rows = [row for row, each in enumerate(statements) if each.aside == aside]
                found = self.log_odds_in(aside, [statements[row] for row in rows])
                odds[rows] = np.where(columns, found, UNSTATED)
        return odds

    def log_odds_in(self, aside: str, statements: Sequence[Statement]) -> Scores:
        """If they stood in this kind of aside, and every finding asked for it."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        unknown = (each for each in statements if (aside, each.sentence) not in self._known)
        new = list({each.sentence: each for each in unknown}.values())
        for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
            for statement, row in zip(batch, self._described(batch, aside), strict=True):
                self._correct(row, statement.sentence, aside)
                self._known[aside, statement.sentence] = row
        return np.reshape([self._known[aside, s.sentence] for s in statements], (-1, self.count))

    def _described(self, statements: Sequence[Statement], aside: str) -> Scores:
        """A cue that hides a sentence from most findings may be what another one asks about."""
        odds = self._by_closeness(statements, aside)
        ignored = [_ignored_cues(each, aside) for each in self._asked]
        for cues in set(ignored):
            rows = [row for row, each in enumerate(statements) if each.hidden_by & cues]
            if rows:
                columns = [column for column, own in enumerate(ignored) if own == cues]
                reread = [self.reader.reread(statements[row].sentence, cues) for row in rows]
                odds[np.ix_(rows, columns)] = self._by_closeness(reread, aside)[:, columns]
        return odds

    def _by_closeness(self, statements: Sequence[Statement], aside: str) -> Scores:
        chances = []
        for scores in self.closeness.of_statements(statements):
            own = scores[:, : self.count]
            if aside:
                own = np.maximum(own, scores[:, self._in_aside])
            chances.append(expit(SLOPE * (own - EVEN_ODDS_AT)))
        sure, hedged = chances
        return np.maximum(logit(np.maximum(sure, self._hedged_share(aside) * hedged)), UNSTATED)

    def _hedged_share(self, aside: str) -> Scores:
        """A doubt in the history is the referrer's question: "rule out embolism"."""
        usual = 0 if aside == "history" else HEDGED_SHARE
        return np.array([1 if each.supposed else usual for each in self._asked])

    def _correct(self, row: Scores, sentence: str, aside: str) -> None:
        """Apply the codes, and the findings' exclusions and `phrases`."""
        for column, code in self._codes.items():
            if not code.search(sentence):
                row[column] = UNSTATED
        if not aside and self._recommended and not RECOMMENDS.search(sentence):
            row[self._recommended] = UNSTATED
        for name in self._excluding:
            own = self.places[name]
            if row[own].max() <= _WORTH_CHECKING:
                continue
            rest = self._rest(name, sentence)
            if rest != sentence:
                odds = self._described([self.reader.reread(" ".join(rest.split()))], aside)
                row[own] = np.minimum(row[own], odds[0, own])
        for name, status, *_ in self._listed.mentions(sentence) if self._listed else ():
            if status == PRESENT or aside != "history":
                own = self.places[name]
                row[own] = np.maximum(row[own], OF_PHRASE.get(status, UNSTATED))
        if aside != "family" and not RELATIVE.search(sentence):  # then it is the patient's own
            row[["family" in each.sections for each in self._asked]] = UNSTATED

    def _rest(self, name: str, sentence: str) -> str:
        """With blanks for the look-alikes, and for each clause that holds a qualifier."""
        for found in self._look_alikes.mentions(sentence) if self._look_alikes else ():
            if found.label == name:
                sentence = _blanked(sentence, found.start, found.end)
        breaks = [0, *(match.start() for match in OTHER_SUBJECT.finditer(sentence)), len(sentence)]
        for found in self._qualifiers.mentions(sentence) if self._qualifiers else ():
            if found.label == name and found.status != NEGATED:
                start = max(at for at in breaks if at <= found.start)
                sentence = _blanked(sentence, start, min(at for at in breaks if at >= found.end))
        return sentence


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _checked_exclusions(name: str, finding: Finding) -> schema.Finding:
    declared = {"phrases": finding.phrases, "exclude": finding.exclude}
    parse_settings(schema.Finding, declared, f"findings.{name}")
    look_alikes, qualifiers = exclusions_of(name, finding)
    excluded = {"exclude": look_alikes, "not_if": qualifiers}
    return parse_settings(schema.Finding, excluded, f"findings.{name}")


def _ignored_cues(asked: AskedFor, aside: str) -> frozenset[str]:
    cues = set()
    if aside == "history" or "history" in asked.sections:
        cues.add(HISTORY)
    if asked.supposed:
        cues.add("hypothesis")
    return frozenset(cues)
