"""The sheets of an Excel workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from labelcurve.errors import UserError
from labelcurve.readers.tables.files import Opener, check_unpacked_size, damage_reported


@contextmanager
def _workbook(opener: Opener, path: Path) -> Iterator[Any]:
    import openpyxl

    # It warns of drop-down lists and styles that it would lose on saving; we only read.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with damage_reported(path), opener() as stream:
            with zipfile.ZipFile(stream) as parts:
                check_unpacked_size(sum(part.file_size for part in parts.infolist()), path)
            with closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book:
                yield book
    except (LookupError, ValueError, TypeError, SyntaxError, OSError, RuntimeError) as error:
        raise UserError(f"{path} is no readable workbook. Save it again as .xlsx.") from error


def sheet_names(opener: Opener, path: Path) -> list[str]:
    with _workbook(opener, path) as book:
        shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return shown or [book.worksheets[0].title]


def sheet_rows(opener: Opener, name: str, path: Path) -> Iterator[list[object]]:
    with _workbook(opener, path) as book:
        sheet = book[name]
        sheet.reset_dimensions()  # some programs store a wrong size
        for row in sheet.iter_rows():
            yield [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_\n", "\n").replace("_x000D_", "\n")
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # an id shown with leading zeros
    return value
