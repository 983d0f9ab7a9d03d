"""rounds: what each labelling round added to the score."""

from collections.abc import Iterator

from labelcurve import layout
from labelcurve.experiments.rounds import HEADER, round_rows
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.stages.runtime import run_stage
from labelcurve.study.study import Study


def main(study: Study) -> None:
    rows: Iterator[Row] = iter(())
    if len(added := study.added()):
        recipe, evaluate = study.recipe(), study.settings("evaluate", EvaluateSettings)
        rows = round_rows(recipe, study.dataset(recipe), added, evaluate)
    write_table(table(rows, HEADER), study / layout.METRICS / "rounds.csv")


if __name__ == "__main__":
    run_stage(main)
