"""Each kind of table file as bare cells, before any header is chosen."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from labelcurve.errors import UserError
from labelcurve.readers.tables import files
from labelcurve.readers.tables.archives import is_zip, member_names, open_member, open_zip
from labelcurve.readers.tables.files import Opener
from labelcurve.readers.tables.workbooks import sheet_names, sheet_rows

TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet")
_UNDIVIDED = "\x1f"  # in no text, so each line is one cell
_DELIMITERS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "bars",
    _UNDIVIDED: "one column",
}


@dataclass(frozen=True)
class RawCells:
    kind: str
    cells: Callable[[bool], Iterator[list[str]]]  # given whether stray quotes are errors
    columns: list[str] | None = None  # where the file itself says which they are
    undivided: bool = False

    @staticmethod
    def explain(error: csv.Error) -> str:
        if "field limit" in str(error):
            return (
                f"a cell is longer than the limit of {files.MAX_REPORT_CHARACTERS:,} characters, "
                "or a double quote is never closed. Shorten the cell or close the quote."
            )
        return 'a double quote is out of place or never closed. Inside quotes, write " as "".'


def grids_in(path: Path) -> list[RawCells]:
    """The ways to read a file: one for each sheet, or for each delimiter."""
    if path.is_dir():
        raise UserError(f"{path} is a folder, and a table is needed here. Name the file.")
    with files.damage_reported(path):
        if is_zip(path):
            return _zipped(path)
        files.check_gzip_size(path)
        return _by_content(partial(files.open_bytes, path), path)


def _zipped(path: Path) -> list[RawCells]:
    names = sorted(member_names(path))
    if "xl/workbook.xml" in names:
        return _by_content(partial(files.open_bytes, path), path)

    def opener(name: str) -> IO[bytes]:
        with open_zip(path) as archive:  # an open member keeps the file open
            return open_member(archive, name)

    tables = [partial(opener, name) for name in names if name.lower().endswith(TABLE_ENDINGS)]
    if len(tables) == 1:
        return _by_content(tables[0], path)
    if tables and all(table.args[0].endswith(".jsonl") for table in tables):  # one an annotator
        return [_json_grid(lambda: (r for table in tables for r in json_records(table, path)))]
    raise UserError(
        f"{path} holds {len(tables)} tables, and one is needed. "
        "Unpack it, or save the sheet as .xlsx or CSV, and name that file."
    )


def _by_content(opener: Opener, path: Path) -> list[RawCells]:
    with opener() as stream:
        start = stream.read(1024)
    if start.startswith(b"PK\x03\x04"):
        return [_sheet_grid(opener, name, path) for name in sheet_names(opener, path)]
    if start.startswith(b"PAR1"):
        rows = partial(_parquet_rows, opener, path)
        return [RawCells("Parquet", lambda _: islice(rows(), 1, None), next(rows()))]
    encoding = files.encoding_of(opener)
    opening = start.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
    if "\0" in opening or opening.startswith(("%PDF", "{\\rtf", "<?xml", "<html", "<!DOC")):
        raise UserError(
            f"{path} is no table that can be read: an old .xls, a workbook with a password, "
            "or text with NUL bytes. Save it as .xlsx or as CSV in UTF-8."
        )
    if "".join(opening.split()).startswith(('{"', "[{", "[]", "{}")):
        return [_json_grid(partial(json_records, opener, path))]
    csv.field_size_limit(max(csv.field_size_limit(), files.MAX_REPORT_CHARACTERS))

    def cells(delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines = files.text_lines(opener, encoding, path)
        return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)

    return [
        RawCells(f"CSV, {word}, {encoding}", partial(cells, sign), undivided=sign == _UNDIVIDED)
        for sign, word in _DELIMITERS.items()
    ]


def _sheet_grid(opener: Opener, name: str, path: Path) -> RawCells:
    def cells(_: bool) -> Iterator[list[str]]:
        return (list(map(as_text, row)) for row in sheet_rows(opener, name, path))

    return RawCells(f"Excel sheet {name!r}", cells)


def _parquet_rows(opener: Opener, path: Path) -> Iterator[list[str]]:
    """The column names, and then the rows."""
    import pyarrow
    import pyarrow.parquet

    damage = (pyarrow.ArrowException, OSError, UnicodeError)
    with files.damage_reported(path, *damage), opener() as stream:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        yield file.schema_arrow.names
        for batch in file.iter_batches(batch_size=256, use_threads=False):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [as_text(value) for value in row]


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    if isinstance(value, bytes):
        return files.decode(value)
    return str(value)


def json_records(opener: Opener, path: Path) -> Iterator[dict[str, Any]]:
    """The objects of a JSON list, which is read whole, or of JSON Lines, which streams."""
    encoding = files.encoding_of(opener)
    with files.damage_reported(path), io.TextIOWrapper(opener(), encoding) as text:
        start = text.read(1024).lstrip("\ufeff \t\n")
        whole = start + text.read() if start.startswith("[") else None
    for number, line in enumerate([whole] if whole else files.text_lines(opener, encoding, path)):
        try:
            parsed = json.loads(line) if line.strip() else []
            records = parsed if isinstance(parsed, list) else [parsed]
            if not all(isinstance(record, dict) for record in records):
                raise ValueError("no object")
        except (ValueError, RecursionError) as error:
            at = getattr(error, "lineno", 1) if whole else number + 1
            raise UserError(
                f"{path}, line {at}: not valid JSON for a report. The file must be a list of "
                "objects, or one object a line. Export it again."
            ) from error
        yield from records


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """`{"meta": {"id": 7}}` gives the column `meta.id`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": item for inner, item in value.items()})
        else:
            flat[key] = value
    return flat


def _json_grid(records: Callable[[], Iterator[dict[str, Any]]]) -> RawCells:
    keys = list(dict.fromkeys(key for record in records() for key in _flat(record)))

    def cells(_: bool) -> Iterator[list[str]]:
        return ([as_text(flat.get(key)) for key in keys] for flat in map(_flat, records()))

    return RawCells("JSON", cells, [as_text(key) for key in keys])
