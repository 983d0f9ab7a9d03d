"""simulate: replay labelling on the study's own labels, picked against random, with `linear`."""

from labelcurve import layout
from labelcurve.annotation.picking import pick_unread
from labelcurve.experiments.replay import HEADER, SimulateSettings, simulation_rows
from labelcurve.models import linear
from labelcurve.scoring.tables import table, write_table
from labelcurve.stages.runtime import stage
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    settings = study.settings("simulate", SimulateSettings)
    model = study.settings("models.linear", linear.Settings)
    rows = simulation_rows(study.dataset(), model, pick_unread, settings)
    write_table(table(rows, HEADER), study / layout.METRICS / "picking.csv")
