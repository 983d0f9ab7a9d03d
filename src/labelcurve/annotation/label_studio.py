"""Tasks and a labelling config for Label Studio, and its JSON, JSON-MIN and CSV exports."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from labelcurve.annotation.returned import ID, KEY, TEXT, ReturnedRow, ledger_key, shown_key
from labelcurve.corpus.corpus import Report
from labelcurve.corpus.names import label_name
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import Cell
from labelcurve.readers.tables.table import Table
from labelcurve.readers.tools.label_studio import MALFORMED, annotations_in
from labelcurve.storage import write_json

CHOICES = "ticked_labels"
NONE = "none of these"  # tells a report with no finding from one that nobody read


def write_tasks(path: Path, reports: Sequence[Report]) -> None:
    """Label Studio numbers tasks anew, so our key travels inside `data`."""
    write_json(path, [{"data": {KEY: shown_key(r), ID: r.id, TEXT: r.raw}} for r in reports])


def labelling_config(label_names: Sequence[str]) -> str:
    view = Element("View")
    SubElement(view, "Text", name="report", value=f"${TEXT}")
    SubElement(view, "Header", value=f"Tick every label that applies, or '{NONE}'. Skip if unsure.")
    choices = SubElement(
        view, "Choices", name=CHOICES, toName="report", choice="multiple", required="true"
    )
    for name in [*label_names, NONE]:
        SubElement(choices, "Choice", value=name)
    indent(view)
    return tostring(view, encoding="unicode") + "\n"


def is_export(table: Table) -> bool:
    return not {CHOICES, f"{CHOICES}.choices", f"data.{KEY}"}.isdisjoint(table.columns)


def read_export(table: Table, label_names: Sequence[str], faults: Faults) -> Iterator[ReturnedRow]:
    key = table.column(f"data.{KEY}" if f"data.{KEY}" in table.columns else KEY)
    for number, cells in table.rows(faults):
        row = dict(zip(table.columns, cells, strict=True))
        task = row.get("id", "")
        place = f"{table.path}, " + (f"task {task}" if task.isdecimal() else f"row {number}")
        try:
            annotations = [each.get(CHOICES) for each in annotations_in(row, [CHOICES])]
        except MALFORMED:
            faults.add(f"{place}: not an annotation as Label Studio writes it. Export it again.")
            continue
        for ticks in (set(map(label_name, chosen)) for chosen in annotations if chosen):
            if ticks == {label_name(NONE)}:
                ticks = set()
            elif label_name(NONE) in ticks:
                faults.add(f"{place}: '{NONE}' is ticked together with a label. Untick one.")
                continue
            elif not ticks.issubset(label_names):
                faults.add(f"{place}: a choice is no label of this study. Use the batch's config.")
                continue
            ticked = dict.fromkeys(sorted(ticks), Cell.POSITIVE)
            yield ReturnedRow(place, ledger_key(cells[key]), "", ticked, others_absent=True)
