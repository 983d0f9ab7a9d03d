"""The Excel worksheet that experts fill in: a row a report and a drop-down a label."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from labelcurve.annotation.returned import ID, KEY, TEXT, ReturnedRow, ledger_key, shown_key
from labelcurve.corpus.corpus import Report
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import Cell, read_cell
from labelcurve.readers.tables.grids import RawCells, grids_in
from labelcurve.readers.tables.table import HEADER_WITHIN, Row, Table, column_key

OTHERS = "all_others_absent"
CONTINUED = "[Too long for one row: read it whole on the sheet 'long reports'.]"
INSTRUCTIONS = (
    "Read each report on the sheet 'reports', and choose yes, no or unsure under each label.",
    f"To save time, mark only the yes and unsure cells, and then choose yes under {OTHERS}. "
    "For a report with none of the labels, that one cell is enough.",
    "Otherwise an empty cell means not yet read. It never counts as no.",
    "Work from the top down and skip no report for being hard: choose unsure.",
    "You may stop, send the file back, and finish it later.",
    f"You may sort and filter whole rows. Leave the column {KEY} and the header as they are.",
    "This file holds patient text. Keep and send it as you would the reports.",
)

TEXT_WIDTH = 80  # characters
LINE_HEIGHT = 15  # points
MAX_LINES = 26  # Excel draws no row higher than 409 points

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_THIN = Side(style="thin", color="BFBFBF")
_BORDER = Border(_THIN, _THIN, _THIN, _THIN)
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def write_worksheet(path: Path, reports: Sequence[Report], label_names: Sequence[str]) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "reports"
    answers = [*label_names, OTHERS]
    _add_header(sheet, [KEY, ID, TEXT, *answers], [12, 12, TEXT_WIDTH, *[7] * len(answers)])
    for cell in sheet[1][3:]:  # upright, so that many labels fit beside the text
        cell.alignment = Alignment(text_rotation=90, horizontal="center", wrap_text=True)
    sheet.row_dimensions[1].height = min(200, 30 + 6 * max(map(len, answers)))
    long_reports = []
    for row, report in enumerate(reports, 2):
        text, *more = parts = _parts(report.raw)
        if more:
            long_reports += [[shown_key(report), part] for part in parts]
            text = f"{CONTINUED}\n{text}"
        _write_row(sheet, row, [shown_key(report), report.id, text, *[""] * len(answers)], text)
    last_row, last = len(reports) + 1, get_column_letter(3 + len(answers))
    _add_drop_down(sheet, f"D2:{get_column_letter(2 + len(answers))}{last_row}", "yes,no,unsure")
    _add_drop_down(sheet, f"{last}2:{last}{last_row}", "yes")
    sheet["C1"].comment = Comment("\n\n".join(INSTRUCTIONS[:3]), "labelcurve", 220, 420)
    sheet.freeze_panes = "D2"
    sheet.auto_filter.ref = f"A1:{last}{last_row}"
    _add_text_sheet(book, "instructions", ["how to label"], [[line] for line in INSTRUCTIONS])
    if long_reports:
        _add_text_sheet(book, "long reports", ["key", "the report, in parts"], long_reports)
    book.save(path)


def _height_in_lines(text: str) -> int:
    # A capital takes more room than a column's unit, and a Chinese character twice as much.
    widths = (
        len(line) + sum((sign > "\u2e7f") + sign.isupper() / 4 for sign in line)
        for line in text.split("\n")
    )
    return sum(max(1, math.ceil(width / (0.95 * TEXT_WIDTH))) for width in widths)


def _parts(raw: str) -> list[str]:
    """The text in pieces that each show whole in a row, and so are far below a cell's limit."""
    text = "\n".join(filter(None, map(str.strip, raw.splitlines())))
    for candidate in (text, " ".join(text.split())):
        if _height_in_lines(candidate) <= MAX_LINES:
            return [candidate]
    return textwrap.wrap(candidate, TEXT_WIDTH * MAX_LINES * 2 // 5, break_on_hyphens=False)


def _write_row(sheet: Worksheet, row: int, values: Sequence[str], tallest: str) -> None:
    for column, value in enumerate(values, 1):
        cell = sheet.cell(row, column)
        cell.border, cell.alignment = _BORDER, _WRAPPED
        if value:
            cell.value = _NOT_IN_XML.sub(" ", value)
            cell.data_type = "s"  # or text that starts with = would be stored as a formula
            cell.quotePrefix = True  # and it stays text when someone edits the cell
    sheet.row_dimensions[row].height = LINE_HEIGHT * max(3, _height_in_lines(tallest))


def _add_header(sheet: Worksheet, names: Sequence[str], widths: Sequence[int]) -> None:
    _write_row(sheet, 1, names, "")
    for column, (cell, width) in enumerate(zip(sheet[1], widths, strict=True), 1):
        cell.font, cell.fill = Font(name="Calibri", size=11, b=True), PatternFill("solid", "DDE6F0")
        cell.alignment = Alignment(vertical="bottom", wrap_text=True)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToPage, sheet.page_setup.fitToHeight = True, 0


def _add_drop_down(sheet: Worksheet, cells: str, choices: str) -> None:
    rule = DataValidation("list", f'"{choices}"', allow_blank=True, showErrorMessage=True)
    rule.error = "Choose from the list, or leave the cell empty. See the sheet 'instructions'."
    rule.add(cells)
    sheet.add_data_validation(rule)


def _add_text_sheet(book: Workbook, title: str, header: list[str], rows: list[list[str]]) -> None:
    sheet = book.create_sheet(title)
    _add_header(sheet, header, [20, TEXT_WIDTH][-len(header) :])
    for row, values in enumerate(rows, 2):
        _write_row(sheet, row, values, values[-1])


def answer_sheets(path: Path, label_names: Sequence[str]) -> list[Table]:
    """Each sheet of a workbook with keys and labels: experts copy theirs, or share out its rows."""
    sheets, labels = [], set(map(column_key, label_names))
    for grid in grids_in(path):
        if not grid.sheet or grid.hidden:
            continue
        for top, header in enumerate(islice(grid.cells(False), HEADER_WITHIN), 1):
            names = set(map(column_key, header))
            if column_key(KEY) in names and names & labels:
                rows = partial(_rows_below, grid, top, header)
                sheets.append(Table(path, grid.kind, tuple(header), rows))
                break
    return sheets


def _rows_below(grid: RawCells, top: int, header: list[str], _: Faults) -> Iterator[Row]:
    """A cell beyond the header is a note in the margin: unlike in CSV, it has shifted nothing."""
    for number, cells in enumerate(islice(grid.cells(True), top, None), top + 1):
        if (row := (cells + [""] * len(header))[: len(header)]) != header:
            yield Row(number, row)


def read_worksheet(
    table: Table, where: str, label_names: Sequence[str], faults: Faults
) -> Iterator[ReturnedRow]:
    key, text, others = table.column(KEY), table.find(TEXT), table.find(OTHERS)
    columns = {name: at for name in label_names if (at := table.find(name)) is not None}
    if not columns:
        raise UserError(f"{table.path} has no column for any label. {table.listing()}")
    for number, row in table.rows(faults):
        place = f"{where}, row {number}"
        cells: dict[str, Cell] = {}
        for name, at in [*columns.items(), *([] if others is None else [(OTHERS, others)])]:
            if (cell := read_cell(row[at])) is None:
                faults.add(f"{place}, column {name!r}: write yes, no or unsure, or nothing.")
            elif cell != Cell.BLANK:
                cells[name] = cell
        if cells.pop(OTHERS, None) == Cell.POSITIVE:
            # Only the columns at hand: a renamed one may hold a yes.
            cells = dict.fromkeys(columns, Cell.NEGATIVE) | cells
        returned = "" if text is None else row[text].removeprefix(CONTINUED)
        yield ReturnedRow(place, ledger_key(row[key]), returned, cells)
