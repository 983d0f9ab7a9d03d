"""rounds: what each labelling round added to the score."""

from collections.abc import Iterator

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.experiments.rounds import HEADER, round_rows
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.stages.runtime import run_stage
from labelcurve.study.study import Study
from labelcurve.study.training import load_dataset, recipe_of


def main(study: Study) -> None:
    rows: Iterator[Row] = iter(())
    if len(added := Corpus.load(study / layout.ADDED)):
        recipe, evaluate = recipe_of(study), study.settings("evaluate", EvaluateSettings)
        rows = round_rows(recipe, load_dataset(study, recipe), added, evaluate)
    write_table(table(rows, HEADER), study / layout.METRICS / "rounds.csv")


if __name__ == "__main__":
    run_stage(main)
