"""A rule set as a Labeler."""

from collections.abc import Sequence

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.text_audit import looks_english
from labelcurve.labelers.labeler import UNMENTIONED, LabelerOutput
from labelcurve.labelers.rules.engine import RuleEngine
from labelcurve.labelers.rules.ruleset import read_rule_set

BUILT_IN = ("rules", "chexpert")


class RuleLabeler:
    def __init__(self, engine: RuleEngine, explain: bool = False) -> None:
        self._engine, self.label_names = engine, engine.label_names
        self._parts = ("phrase", "cue") if explain else ()
        self.detail_names = [f"{name}_{part}" for name in self.label_names for part in self._parts]

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        found = [self._engine.explain(report.raw) for report in reports]
        return LabelerOutput.of(
            [[mention.status if mention else UNMENTIONED for mention in row] for row in found],
            [[getattr(each, part, "") for each in row for part in self._parts] for row in found],
        )

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        english = (read_rule_set(name).negation for name in BUILT_IN)
        if looks_english([r.raw for r in reports]) or self._engine.rules.negation not in english:
            return []
        return [
            "The reports do not look like English, and these rules know only English negation, so "
            "a negated finding counts as present. Add cues under `negation:` in a rule file."
        ]
