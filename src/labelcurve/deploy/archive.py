"""Label a file of reports of any size, in order, on all cores."""

import hashlib
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count
from rich.console import Console
from rich.progress import Progress, TextColumn, TimeElapsedColumn

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.counts import counted
from labelcurve.corpus.csv_cells import as_text
from labelcurve.corpus.names import label_name
from labelcurve.deploy.loading import Described, Loaded, load_labeler
from labelcurve.deploy.outputs import refuse_overwriting
from labelcurve.deploy.resumable import resumable_csv
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import Labeler
from labelcurve.parent import end_with
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import existing
from labelcurve.readers.tables.report_table import ReportTable
from labelcurve.readers.unlabelled import read_reports

BATCHES_WORTH_PROCESSES = 5
REPORT_EVERY = 20_000  # where there is no terminal to redraw

_labeler: Labeler  # in a worker process


def label_reports(
    file: ReportFile,
    model: str | Described | Loaded,
    output: Path,
    explain: bool = False,
    parser: str | None = None,
    keep: Sequence[str] = (),
) -> int:
    """Write `id`, the model's columns and those to `keep`, and return the number of rows."""
    source = check_output(file, output)
    load = partial(load_labeler, model, explain, parser)
    labeler, files, identity, one_core, most = load()
    refuse_overwriting(output, files, "the model")
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    header = ["id", *labeler.label_names, *labeler.detail_names]
    batches = _warning_of_empty(read_reports(file, partial(_add_kept, header, keep)), console)
    first = list(islice(batches, 1))
    for warning in labeler.caveats(first[0] if first else []):
        console.print(f"Warning: {warning}")
    columns = TextColumn("{task.completed:,.0f} reports labelled"), TimeElapsedColumn()
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with resumable_csv(output, _job(file, source, f"{identity} {header}")) as table, progress:
        if table.rows:
            console.print(f"Resuming after {table.rows - 1:,} reports.")
        else:
            table.append([list(map(as_text, header))])
        task = progress.add_task("", total=None, completed=table.rows - 1)
        left = _skip(chain(first, batches), table.rows - 1)
        if most:
            left = (batch[at : at + most] for batch in left for at in range(0, len(batch), most))
        for rows in _labelled(left, labeler, load, cpu_count() if one_core else 1):
            table.append(rows)
            progress.advance(task, len(rows))
            if not console.is_terminal and (table.rows - 1) % REPORT_EVERY < len(rows):
                console.print(f"{table.rows - 1:,} reports labelled")
    return table.rows - 1


def check_output(file: ReportFile, output: Path, others: Sequence[Path] = ()) -> Path:
    """Refuse an output that is no CSV file or is an input. Return the reports' path."""
    source = existing(file.path)
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise UserError(f"The output is a CSV file, so its name must end in .csv (got {output}).")
    refuse_overwriting(output, [source], "the file of reports itself")
    refuse_overwriting(output, others, "the model")
    return source


def _add_kept(header: list[str], names: Sequence[str], layout: ReportTable) -> list[int]:
    """The places of the columns to keep. Their names, as the file spells them, join `header`."""
    kept = list(dict.fromkeys(map(layout.table.column, names)))
    for name in (layout.table.columns[at] for at in kept):
        if label_name(name) in map(label_name, header):
            raise UserError(f"The output already has a column {name}, so it cannot be kept.")
        header.append(name)
    return kept


def _warning_of_empty(batches: Iterator[list[Report]], console: Console) -> Iterator[list[Report]]:
    """Such a row keeps its place, where it would look like a report with no finding."""
    empty = 0
    for batch in batches:
        empty += sum(not report.raw.strip() for report in batch)
        yield batch
    if empty:
        console.print(f"Warning: {counted(empty, 'row')} had no text. Disregard the labels there.")


def _job(file: ReportFile, source: Path, identity: str) -> str:
    job = hashlib.sha256(f"{file!r} {identity}".encode())
    for each in sorted(source.rglob("*")) if source.is_dir() else [source]:
        job.update(os.fsencode(f"{each} {each.stat().st_size} {each.stat().st_mtime_ns}"))
    return job.hexdigest()


def _skip(batches: Iterator[list[Report]], count: int) -> Iterator[list[Report]]:
    for batch in batches:
        if rest := batch[count:]:
            yield rest
        count = max(0, count - len(batch))


def _rows(labeler: Labeler, reports: Sequence[Report]) -> list[list[object]]:
    output = labeler.apply(reports)
    rows = zip(reports, output.written(), output.details, strict=True)
    return [
        [as_text(report.id), *row, *map(as_text, [*details, *(cell for _, cell in report.columns)])]
        for report, row, details in rows
    ]


def _labelled(
    batches: Iterator[list[Report]], labeler: Labeler, load: Callable[[], Loaded], cores: int
) -> Iterator[list[list[object]]]:
    for batch in islice(batches, BATCHES_WORTH_PROCESSES if cores > 1 else None):
        yield _rows(labeler, batch)
    # Unlike the standard library's, these workers do not run the caller's script again.
    workers = ProcessPoolExecutor(
        cores,
        initializer=_start_worker,
        initargs=(load, os.getpid()),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    pending: deque[Any] = deque()
    try:
        for batch in islice(batches, 1):
            with _ctrl_c_ignored():  # the first batch starts the workers
                pending.append(workers.submit(_work, batch))
        for batch in batches:
            pending.append(workers.submit(_work, batch))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise OSError("A worker was killed, perhaps for memory. Run again to resume.") from error
    finally:
        workers.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A process started here inherits that, so Ctrl-C gives no traceback while it imports."""
    if threading.current_thread() is not threading.main_thread():  # only it may set handlers
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _start_worker(load: Callable[[], Loaded], parent: int) -> None:
    global _labeler
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent)
    _labeler = load().labeler


def _work(batch: Sequence[Report]) -> list[list[object]]:
    return _rows(_labeler, batch)
