"""The tables that the report is drawn from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from labelcurve.advice.origins import counts_machine_labels
from labelcurve.advice.step import NEXT_STEP, Advice, NextStep
from labelcurve.core import layout
from labelcurve.core.corpus import Numbers
from labelcurve.core.errors import UserError
from labelcurve.core.findings import STATED, finding_of
from labelcurve.core.storage import read_json
from labelcurve.curves.forecast.results import StudyForecast
from labelcurve.evaluation.tables import read_results_table
from labelcurve.output.report.verification import Verified, lowest, read_verification

PR_POINTS = Path("data/tables/pr.csv")


def _of_answers(path: Path) -> pd.DataFrame:
    if path.exists():
        return read_results_table(path, "label")
    return pd.DataFrame(columns=["test_set", "label", "n_picked"])


def read_rules(study: Path) -> pd.DataFrame:
    return read_results_table(study / layout.METRICS / "rules.csv")


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that hold all of `values`."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table


def rows_of(table: pd.DataFrame) -> Iterable[Any]:
    """Named tuples, which a type checker would otherwise take for any kind of cell."""
    return table.itertuples(index=False)


@dataclass(frozen=True, eq=False)
class ModelResults:
    """What is known of the deployed model. Every study has these, with or without a curve."""

    audit: dict[str, Any]
    rounds: pd.DataFrame
    final: pd.DataFrame
    agreement: pd.DataFrame
    verified: Sequence[Verified]
    advice: Advice
    forecast: StudyForecast
    final_accuracy: pd.DataFrame  # these two have rows only for choices and numbers
    accuracy_curves: pd.DataFrame

    @staticmethod
    def read(study: Path) -> "ModelResults":
        metrics = study / layout.METRICS
        return ModelResults(
            audit=read_json(metrics / "audit.json"),
            rounds=read_results_table(metrics / "rounds.csv"),
            final=read_results_table(metrics / "final.csv"),
            agreement=read_results_table(metrics / "agreement.csv", "label"),
            verified=read_verification(metrics / "verification.csv"),
            advice=Advice.load(study / NEXT_STEP),
            forecast=StudyForecast.load(study / layout.FORECAST),
            final_accuracy=_of_answers(metrics / "final_accuracy.csv"),
            accuracy_curves=_of_answers(metrics / "accuracy.csv"),
        )

    @property
    def next_step(self) -> NextStep:
        return self.advice.step

    @property
    def labels(self) -> list[str]:
        return self.audit["labels"]

    @property
    def machine_curve(self) -> bool:
        return counts_machine_labels(self.audit)

    @property
    def later_rounds(self) -> pd.DataFrame:
        """Round 0 is the curve's own last point."""
        return self.rounds[self.rounds["round"] > 0]

    @property
    def test_sets(self) -> list[str]:
        return [name for name, source in self.audit["sources"].items() if source["test"]]

    @property
    def main_test_set(self) -> str:
        return next((name for name in self.scored_on if name in self.test_sets), "")

    @property
    def scored_on(self) -> list[str]:
        """The test sets, and any verification reads that give a curve. The advice's is first."""
        advised = [self.forecast.test_set] if self.forecast.curves else []
        return list(dict.fromkeys([*advised, *self.test_sets]))

    @property
    def test_only(self) -> int:
        """The reports that never train. Under cross-validation, most train in the other folds."""
        return sum(each["reports"] - each["training"] for each in self.audit["sources"].values())

    @property
    def warnings(self) -> list[str]:
        """The audit's, without the row numbers, which lead back to single reports."""
        return [re.sub(r" \(rows? \d[^)]*\)", "", each) for each in self.audit["warnings"]]

    @property
    def verification(self) -> Verified | None:
        """The latest sample that measures the deployed model as it is now."""
        usable = [each for each in self.verified if each.of_todays_model and each.has_sensitivity]
        return usable[-1] if usable else None

    @property
    def weakest(self) -> str | None:
        """The finding with the deployed model's lowest F1, on the best evidence there is."""
        if self.verification:
            return self.verification.weakest
        final = where(self.final, test_set=self.main_test_set)
        own = [label for label in self.labels if not label.endswith(f"={STATED}")]
        return lowest(final[final["label"].isin(own)], "f1")

    @property
    def only_numbers(self) -> bool:
        """Then the scores of the yes/no labels tell only whether a number is stated."""
        stated = all(label.endswith(f"={STATED}") for label in self.labels)
        return stated and not self.final_accuracy.empty

    @property
    def has_yes_or_no(self) -> bool:
        return any(label == finding_of(label) for label in self.labels)


@dataclass(frozen=True, eq=False)
class Results(ModelResults):
    models: Sequence[str]
    scores: pd.DataFrame  # from the smallest sample to the largest
    differences: pd.DataFrame
    rules: pd.DataFrame
    baselines: pd.DataFrame
    hedging: pd.DataFrame
    pr: pd.DataFrame
    picking: pd.DataFrame | None

    @classmethod
    def load(cls, study: Path, models: Sequence[str], simulated: bool = False) -> Self:
        metrics = study / layout.METRICS
        picking = metrics / "picking.csv"
        path = metrics / "scores.csv"
        scores = read_results_table(path)
        missing = [model for model in models if model not in set(scores["model"])]
        if missing:
            raise UserError(f"{path} has no scores of {missing[0]}. Run `labelcurve run`.")
        names = ("differences", "baselines", "hedging")
        return cls(
            **vars(ModelResults.read(study)),
            models=models,
            rules=read_rules(study),
            scores=scores.sort_values("n_labelled", kind="stable"),
            pr=read_results_table(study / PR_POINTS),
            picking=read_results_table(picking) if simulated else None,
            **{name: read_results_table(metrics / f"{name}.csv") for name in names},
        )

    @property
    def test_sets(self) -> list[str]:
        tested = set(self.scores["test_set"])
        return [name for name in self.audit["sources"] if name in tested]

    @property
    def sizes(self) -> dict[str, int]:
        """The labelled reports of each size, from the smallest."""
        counts = self.scores.groupby("size")["n_labelled"].mean().sort_values(kind="stable")
        return {str(size): round(count) for size, count in counts.items()}

    @property
    def labelers(self) -> list[str]:
        return list(self.rules["model"].unique())

    @property
    def pr_curves(self) -> dict[Any, Numbers]:
        """Rows of recall and precision, by test set, model, label and size."""
        points = self.pr[["recall", "precision"]].to_numpy()
        groups = self.pr.groupby(["test_set", "model", "label", "size"]).indices
        return {key: points[rows] for key, rows in groups.items()}
