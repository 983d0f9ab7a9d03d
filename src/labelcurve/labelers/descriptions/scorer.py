"""The log odds that a sentence states each finding, or each of its choices."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from labelcurve.corpus.findings import Findings
from labelcurve.labelers.descriptions.closeness import Closeness, Query, Scores
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.statements import Statement, StatementReader
from labelcurve.labelers.labeler import PRESENT, UNCERTAIN
from labelcurve.labelers.rules import schema
from labelcurve.labelers.rules.engine import RuleEngine
from labelcurve.labelers.rules.ruleset import read_rule_set
from labelcurve.settings import parse_settings

EVEN_ODDS_AT, SLOPE = 0.5, 16.0  # from closeness to log odds
UNSTATED = -SLOPE * EVEN_ODDS_AT
HEDGED_SHARE = 0.7  # of the probability that the same words have without the hedge
OF_PHRASE = {PRESENT: logit(0.98), UNCERTAIN: logit(0.98 * HEDGED_SHARE)}
_LONGEST_CODE = 3  # letters
_BATCH, _MOST_REMEMBERED = 10_000, 200_000


class Scorer:
    """It has a column for each yes/no finding and each choice. `rules` lend their cues."""

    def __init__(
        self, findings: Findings, encoder: Encoder | None, rules: schema.RuleSet | None = None
    ) -> None:
        rules = rules or read_rule_set("rules")
        self.reader = StatementReader(rules)
        self.places: dict[str, slice] = {}  # each finding's columns
        self._codes: dict[int, re.Pattern[str]] = {}
        queries: list[Query] = []
        listed, excluded = {}, {}
        for name, finding in findings.items():
            first, words = len(queries), name.replace("_", " ")
            whole = Query(words, finding.description.lower() or words)
            for choice in finding.choices:
                if sum(map(str.isalpha, choice)) > _LONGEST_CODE:
                    queries.append(Query(*[f"{choice.lower().replace('_', ' ')} {words}"] * 2))
                else:  # a code such as 4 or II has no meaning of its own
                    code = rf"(?<![\w.]){re.escape(choice)}(?!\w|\.\d)"
                    self._codes[len(queries)] = re.compile(code, re.IGNORECASE)
                    queries.append(whole)
            queries += [] if finding.choices else [whole]
            self.places[name] = slice(first, len(queries))
            declared = {"phrases": finding.phrases, "exclude": finding.exclude}
            checked = parse_settings(schema.Finding, declared, f"findings.{name}")
            if finding.phrases:
                listed[name] = checked
            if finding.exclude:
                excluded[name] = schema.Finding(phrases=finding.exclude)
        self._listed, self._excluded = (
            RuleEngine(rules.model_copy(update={"labels": labels})) if labels else None
            for labels in (listed, excluded)
        )
        self.closeness, self._count = Closeness(queries, encoder), len(queries)
        self._known: dict[str, Scores] = {}

    def log_odds(self, statements: Sequence[Statement]) -> Scores:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        new = list({s.sentence: s for s in statements if s.sentence not in self._known}.values())
        for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
            for statement, row in zip(batch, self._described(batch), strict=True):
                self._known[statement.sentence] = self._corrected(statement.sentence, row)
        return np.reshape([self._known[s.sentence] for s in statements], (-1, self._count))

    def _described(self, statements: Sequence[Statement]) -> Scores:
        odds = np.full((len(statements), self._count), UNSTATED)
        if rows := [row for row, each in enumerate(statements) if each.phrases]:
            scores, hedged = self.closeness.of_statements([statements[row] for row in rows])
            chance = expit(SLOPE * (scores - EVEN_ODDS_AT))
            odds[rows] = logit(np.where(hedged, HEDGED_SHARE * chance, chance))
        return np.maximum(odds, UNSTATED)

    def _corrected(self, sentence: str, row: Scores) -> Scores:
        """Apply the codes, and the findings' own `exclude` and `phrases`."""
        for column, code in self._codes.items():
            row[column] = row[column] if code.search(sentence) else UNSTATED
        rests: dict[str, str] = {}
        for name, *_, start, end in self._excluded.mentions(sentence) if self._excluded else ():
            rest = rests.get(name, sentence)
            rests[name] = rest[:start] + " " * (end - start) + rest[end:]
        for name, rest in rests.items():
            odds = self._described(self.reader.read(" ".join(rest.split())))
            row[self.places[name]] = odds[:, self.places[name]].max(initial=UNSTATED)
        for name, status, *_ in self._listed.mentions(sentence) if self._listed else ():
            own = self.places[name]
            row[own] = np.maximum(row[own], OF_PHRASE.get(status, UNSTATED))
        return row
