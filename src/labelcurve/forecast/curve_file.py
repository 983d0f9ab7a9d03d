"""Anyone's curves, from a table with `n`, `score` and optionally `repeat` and `curve`."""

import math
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from labelcurve.errors import UserError
from labelcurve.forecast.curve import LARGEST_SIZE, UNNAMED, Curve
from labelcurve.readers.faults import Faults
from labelcurve.readers.tables.table import read_table

NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


def read_curves(path: Path) -> dict[str, Curve]:
    """The curves by name, in the file's order. Rows with no score are left out."""
    table = read_table(path, expected=("n", "score", "repeat", "curve"))
    readers = {table.column("n"): _size, table.column("score"): _score}
    name_at, repeat_at = table.find("curve"), table.find("repeat")
    faults = Faults()
    runs, nameless = defaultdict(list), []
    for row in table.rows(faults):
        cells = [cell.strip() for cell in row.cells]
        numbers = []
        for column, read in readers.items():
            try:
                numbers.append(read(unicodedata.normalize("NFKC", cells[column])))
            except UserError as error:
                faults.add(f"{table.place(row.number, column)}: {error}")
        name = UNNAMED if name_at is None else cells[name_at]
        if not name:
            nameless.append(row.number)
        repeat = "" if repeat_at is None else cells[repeat_at]
        runs[name].append((*numbers, repeat or f"row {row.number}"))
    if name_at is not None and nameless and len(runs) > 1:
        faults.add(f"{table.place(nameless[0], name_at)}: empty. Name the curve in every row.")
    faults.raise_any()
    if not runs:
        raise UserError(f"{path} has no rows. Add one for each size, with its n and score.")
    return {name or UNNAMED: Curve.of(*zip(*rows, strict=True)) for name, rows in runs.items()}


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
