"""What the `export` command does in a study."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.result import pool_archive, study_result
from labelcurve.annotation.study_result import StudyResult
from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.archive_dates import UnclearDates, stored_dates
from labelcurve.core.counts import counted
from labelcurve.core.dates import Times
from labelcurve.core.errors import UserError
from labelcurve.core.inputs import protect_study_inputs
from labelcurve.core.overwriting import refuse_overwriting, replace_output
from labelcurve.core.progress import Progress
from labelcurve.core.storage import atomic_file
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.lost import restore_outputs
from labelcurve.evaluation.verification.results import verification_table
from labelcurve.ingest.study_archive import pool_of
from labelcurve.output.export import about, omop, redcap
from labelcurve.output.export.accuracy import UNVERIFIED, Accuracy
from labelcurve.output.export.columns import Batch, Table
from labelcurve.output.export.patient_table import check_patients, patient_table
from labelcurve.output.export.plain_files import write_csv, write_parquet
from labelcurve.output.export.report_table import report_table
from labelcurve.output.export.statement import statement, write_statement
from labelcurve.output.export.workbook import refuse_too_large, write_workbook
from labelcurve.pipeline.runner.current_model import update_verified

logger = logging.getLogger(__name__)

ENDINGS = {
    "table": (".csv", ".xlsx", ".parquet"),
    "omop": (".csv", ".parquet"),
    "redcap": (".csv",),
    "statement": (".html", ".md"),
}


@dataclass(frozen=True)
class ExportRequest:
    output: Path
    per: str = "report"  # or "patient"
    evidence: bool = False
    format: str = "table"  # a key of ENDINGS

    @property
    def ending(self) -> str:
        return self.output.suffix.lower()

    @property
    def companion(self) -> Path:
        """The second file that REDCap needs, and OMOP may."""
        kind = "dictionary" if self.format == "redcap" else "notes"
        return self.output.with_name(f"{self.output.stem}-{kind}.csv")


class Exported(NamedTuple):
    files: list[Path]
    lines: list[str]  # for the user


def export_study(study: Study, request: ExportRequest) -> Exported:
    """A stale model is updated first. What can be refused is refused before that."""
    _check_request(request)
    _protect_inputs(study, request)
    with pool_archive(study) as archive:
        if request.per == "patient":
            check_patients(archive)
        elif request.ending == ".xlsx":
            refuse_too_large(len(archive) + archive.n_without_text)
        times = _times(study, archive, request)
        update_verified(study, None)
        # Readers may go on answering meanwhile, so the model is not checked a second time.
        with study_result(study, None, request.evidence, archive, in_run=True) as result:
            exported = _exported(study, result, request, times)
            if request.format != "statement" and _needs_verifying(study, result):
                exported.lines.append(f"{UNVERIFIED} `labelcurve next --for verify` starts that.")
            return exported


def _needs_verifying(study: Study, result: StudyResult) -> bool:
    batches, answers = Ledger(study.root).read()
    samples = {batch.name for batch in batches if batch.sample}
    is_sampled = any(answer.batch in samples for answer in answers)
    return not is_sampled and result.experts.n_reports < len(result.archive)


def _times(study: Study, archive: Archive, request: ExportRequest) -> Times | None:
    """A table of reports can do without: no answer in it depends on a date."""
    pool = pool_of(study)
    if pool is None or request.format in ("omop", "statement"):
        return None
    try:
        return stored_dates(archive, pool.date_order)
    except UnclearDates as unclear:
        if request.per == "patient":
            raise
        logger.warning(f"Warning: The dates are written as the pool spells them. {unclear}")
        return None


def _exported(
    study: Study, result: StudyResult, request: ExportRequest, times: Times | None
) -> Exported:
    now = datetime.now()
    if request.format == "statement":
        return _statement(study, result, request, now)
    if request.format == "omop":
        return _omop(result, request, now)
    if request.per == "patient" and times is not None:
        table = patient_table(result, times)
    else:
        table = report_table(result, times, request.evidence)
    if request.format == "redcap":
        return _redcap(result, request, table)
    return _table(study, result, request, table, now)


def _check_request(request: ExportRequest) -> None:
    if request.format not in ENDINGS:
        raise UserError(f"--format is one of {', '.join(ENDINGS)} (got {request.format}).")
    if request.per not in ("report", "patient"):
        raise UserError(f"--per is report or patient (got {request.per}).")
    endings = ENDINGS[request.format]
    if request.ending not in endings or request.output.is_dir():
        allowed = " or ".join(endings)
        raise UserError(
            f"The output is a file whose name ends in {allowed} (got {request.output})."
        )
    if request.per == "patient" and request.format == "omop":
        raise UserError("NOTE_NLP has rows for notes, so leave out --per patient.")
    if request.evidence and (request.per == "patient" or request.format == "statement"):
        raise UserError("--evidence quotes each report, so it needs a row for each report.")


def _protect_inputs(study: Study, request: ExportRequest) -> None:
    outputs = [request.output]
    if request.format in ("omop", "redcap"):
        outputs.append(request.companion)
    for output in outputs:
        protect_study_inputs(output, study.root)
        refuse_overwriting(output, [study / layout.FINAL, study / layout.LOCAL], "the study's data")


def _table(
    study: Study, result: StudyResult, request: ExportRequest, table: Table, now: datetime
) -> Exported:
    facts, writer = about.provenance(result, now), write_csv
    if request.ending == ".parquet":
        writer = partial(write_parquet, provenance=facts)
    elif request.ending == ".xlsx":
        sheet = [
            about.definitions_table(result.findings),
            *_accuracy(study, result).tables(),
            about.provenance_table(facts),
            about.columns_table(table),
        ]
        writer = partial(write_workbook, about=sheet)
    count = _write(request.output, table, writer)
    return Exported([request.output], [_wrote(count, request.output), *_summary(result, request)])


def _omop(result: StudyResult, request: ExportRequest, now: datetime) -> Exported:
    facts, notes = about.provenance(result, now), omop.note_ids(result.archive)
    system = f"{facts['Software']}, {facts['Model']}"
    table = omop.note_nlp_table(result, notes, system, now, request.evidence)
    writer = write_csv if request.ending == ".csv" else partial(write_parquet, provenance=facts)
    files, lines = [request.output], [_wrote(_write(request.output, table, writer), request.output)]
    if notes.column:
        lines.append(f"note_id is the report's {notes.column}, which must match your NOTE table.")
    else:
        _write(request.companion, omop.placeholder_table(result.archive, notes), write_csv)
        files.append(request.companion)
        lines.append(
            "OMOP's note_id is a whole number without leading zeros. The reports' ids are not, so "
            "each note_id is a negative placeholder. "
            f"{request.companion} gives each one's report. Replace them with the ids of your NOTE "
            "table, or give the pool a column note_id."
        )
    return Exported(files, [*lines, *_summary(result, request)])


def _redcap(result: StudyResult, request: ExportRequest, table: Table) -> Exported:
    count = _write(request.output, redcap.import_table(table), write_csv)
    _write(request.companion, redcap.dictionary_table(table), write_csv)
    lines = [
        _wrote(count, request.output),
        f"Before you import them, upload {request.companion} as a new project's data dictionary.",
    ]
    return Exported([request.output, request.companion], [*lines, *_summary(result, request)])


def _statement(
    study: Study, result: StudyResult, request: ExportRequest, now: datetime
) -> Exported:
    accuracy = _accuracy(study, result)
    if not accuracy.is_known:
        raise UserError(
            UNVERIFIED, "Draw a sample with `labelcurve next --for verify`, and add its answers."
        )
    sections = statement(result, accuracy, about.provenance(result, now))
    with atomic_file(request.output, replace_output) as partial_file:
        write_statement(partial_file, sections)
    return Exported([request.output], [f"Wrote {request.output}. It holds no patient data."])


def _accuracy(study: Study, result: StudyResult) -> Accuracy:
    restore_outputs(study)
    table, notes = verification_table(study, None, in_run=True)
    for note in notes:
        logger.info(note)
    return Accuracy.of(table, result)


def _write(output: Path, table: Table, writer: Callable[[Path, Table], int]) -> int:
    def counting() -> Iterator[Batch]:
        with Progress(f"Writing {table.title}", unit="rows") as progress:
            for batch in table.batches:
                yield batch
                progress.advance(len(batch[0]))

    with atomic_file(output, replace_output) as partial_file:
        return writer(partial_file, replace(table, batches=counting()))


def _wrote(count: int, output: Path) -> str:
    return f"Wrote {counted(count, 'row')} to {output}."


def _summary(result: StudyResult, request: ExportRequest) -> list[str]:
    archive, experts = result.archive, result.experts
    lines = [
        f"Experts answered {experts.n_reports:,} of the {counted(len(archive), 'report')}. Every "
        f"other answer is from the {result.loaded.title}."
    ]
    undecided = int(experts.undecided.sum())
    if undecided:
        lines.append(
            f"The model's answer stands in {counted(undecided, 'cell')} where an expert was "
            "unsure or the readers tie."
        )
    if archive.n_without_text:
        lines.append(f"{counted(archive.n_without_text, 'row')} had no text, and so no answers.")
    if archive.n_repeated:
        lines.append(
            f"Left out {counted(archive.n_repeated, 'row')} with an earlier row's id and text."
        )
    if request.evidence:
        lines.append(
            "The evidence is report text. Keep and send the file as you would the reports."
        )
    return lines
