"""Anyone's curves, from a table with `n`, `score` and optionally `repeat` and `curve`."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from labelcurve.core.errors import UserError
from labelcurve.curves.forecast.curve import LARGEST_SIZE, Curve
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.tables.table import read_table

UNNAMED = "curve"
NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


def read_curves(path: Path) -> dict[str, Curve]:
    table = read_table(path, expected=("n", "score", "repeat", "curve"))
    columns = {name: table.column(name) for name in ("n", "score")}
    columns |= table.present(("curve", "repeat"))
    faults = Faults()
    rows = [
        (row.number, {name: row.cells[at].strip() for name, at in columns.items()})
        for row in table.rows(faults)
    ]
    nameless = [number for number, cells in rows if cells.get("curve") == ""]
    if 0 < len(nameless) < len(rows):
        place = table.place(nameless[0], columns["curve"])
        faults.add(f"{place}: empty. Name the curve in every row.")
    curves = gather_curves(rows, lambda row, name: table.place(row, columns[name]), faults)
    if not curves:
        raise UserError(f"{path} has no rows. Add one for each size, with its n and score.")
    return {name or UNNAMED: curve for name, curve in curves.items()}


def gather_curves(
    rows: Iterable[tuple[Any, dict[str, str]]], place: Callable[[Any, str], str], faults: Faults
) -> dict[str, Curve]:
    """The curves by name, in the rows' order. Rows with no score are left out.

    A row is its number and its cells by column. `place` names a cell in a message.
    """
    runs = defaultdict(list)
    for position, (row, cells) in enumerate(rows):
        numbers = []
        for column, read in (("n", _size), ("score", _score)):
            try:
                numbers.append(read(unicodedata.normalize("NFKC", cells[column])))
            except UserError as error:
                faults.add(f"{place(row, column)}: {error}")
        repeat = cells.get("repeat") or f"row {position}"
        runs[cells.get("curve", UNNAMED)].append((*numbers, repeat))
    faults.raise_any()
    return {name: Curve.of(*zip(*own, strict=True)) for name, own in runs.items()}


def _size(cell: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
        raise UserError(f"the point in {cell} may mark thousands or decimals. Write plain digits.")
    if re.fullmatch(r"[1-9]\d{0,2}([\s,.'\u2019]\d{3})+([.,]0{1,2})?", cell):
        cell = re.sub(r"[.,]0{1,2}$|\D", "", cell)
    size = _number(cell)
    if not 1 <= size <= LARGEST_SIZE:
        raise UserError(f"write the number of labelled reports, from 1 to {LARGEST_SIZE:,}.")
    return size


def _score(cell: str) -> float:
    if cell.lower() in NO_SCORE:
        return math.nan
    score = _number(cell.removesuffix("%")) / (100 if cell.endswith("%") else 1)
    if not 0 <= score <= 1:
        found = "" if math.isnan(score) else f", not {score:g}"
        raise UserError(
            f"write a score from 0 to 1, where higher is better{found}. "
            "Divide percentages by 100, and leave a missing score empty."
        )
    return score


def _number(cell: str) -> float:
    """With a decimal point or comma; NaN if it is no number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
