"""rounds: what each labelling round added to the score."""

from labelcurve import layout
from labelcurve.experiments.rounds import HEADER, round_rows
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.stages.runtime import stage
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    rows: list[Row] = []
    if len(added := study.added()) and study.dataset().split.tested.any():
        recipe, evaluate = study.recipe(), study.settings("evaluate", EvaluateSettings)
        rows += round_rows(recipe, study.dataset(recipe), added, evaluate)
    write_table(table(rows, HEADER), study / layout.METRICS / "rounds.csv")
