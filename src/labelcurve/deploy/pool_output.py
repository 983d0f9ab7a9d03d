"""Apply any labeler to a pool, for verification."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.counts import counted, listed
from labelcurve.corpus.findings import Findings
from labelcurve.corpus.identity import bare_id, gist
from labelcurve.deploy.loading import load_labeler
from labelcurve.deploy.model_folder import DeployedModel
from labelcurve.errors import UserError
from labelcurve.labelers.answer_table import Blank
from labelcurve.labelers.columns import PROBABILITY, Column, columns_of
from labelcurve.labelers.labeler import UNMENTIONED, Labeler
from labelcurve.labelers.matching import matching_columns
from labelcurve.labelers.rule_labeler import BUILT_IN
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.unlabelled import read_reports, with_progress
from labelcurve.storage import file_digest
from labelcurve.verification.output_file import as_output, read_output_file, with_telling_scores
from labelcurve.verification.pool_columns import LONGEST_NAME, groupable
from labelcurve.verification.stored import (
    PATIENT,
    POOL_COLUMN,
    StoredOutput,
    Subject,
    aliases,
    short_hash,
)


@dataclass(frozen=True)
class Candidate:
    """A labeler that a user names, or the file that another program wrote."""

    kind: str
    id: str
    source: Labeler | Path
    id_column: str | None = None  # these two are of a file
    blank: Blank = "negative"

    @classmethod
    def load(cls, model: str) -> Self:
        path = Path(model)
        if (
            model not in BUILT_IN
            and path.is_file()
            and path.suffix.lower() not in (".yaml", ".yml")
        ):
            return cls("output file", short_hash([file_digest(path)]), path)
        loaded = load_labeler(model, False, None)
        labeler = loaded.labeler
        kind = {"rules": "built-in rules", "chexpert": "chexpert rules"}.get(model, "rule file")
        kind = f"{labeler.name} model" if isinstance(labeler, DeployedModel) else kind
        return cls(kind, short_hash([loaded.identity]), labeler)


def label_pool(
    candidate: Candidate,
    pool: ReportFile,
    known: Findings,
    findings: Findings,
    trained: Sequence[Report] | None,
) -> StoredOutput:
    """For `findings`, which are among the study's `known` ones.

    `trained` are the reports that the study's own model was trained on; None for any other.
    """
    source, seen = candidate.source, {(bare_id(r.id), gist(r.raw)) for r in trained or ()}
    seen_ids, described, labelled, names = {name for name, _ in seen}, [], [], []
    for batch in _telling_caveats(source, with_progress(read_reports(pool, groupable))):
        among = [bare_id(r.id) in seen_ids and (bare_id(r.id), gist(r.raw)) in seen for r in batch]
        described.append(describe(batch).assign(**{"#trained": among}))
        if isinstance(source, Path):
            names += [Report(report.id, "", "", "", "") for report in batch]
        else:
            labelled.append(apply_labeler(source, batch, known))
    if not described:
        raise UserError(f"{pool.path} has no reports.")
    output = (
        read_output_file(source, names, known, candidate.id_column, candidate.blank)
        if isinstance(source, Path)
        else pd.concat(labelled, ignore_index=True)
    )
    if not (labels := tuple(label for label in findings.columns if label in output)):
        raise UserError(f"The labeler does not give {listed(findings)}.")
    output = with_telling_scores(output, labels)
    table = pd.concat(described, ignore_index=True)
    for label, alias in aliases(labels).items():
        table[alias] = output[label].astype("Int8").replace(UNMENTIONED, pd.NA)
        if label + PROBABILITY in output:
            table[alias + PROBABILITY] = output[label + PROBABILITY].astype(np.float32)
    table = _distinct(table, pool)
    subject = Subject(
        labeler=candidate.kind,
        labeler_id=candidate.id,
        own_model=trained is not None,
        findings={n: f for n, f in findings.items() if set(f.columns(n)) & set(labels)},
        labels=labels,
        pool_id=pool_id(table["id"]),
        n_trained=int(table.pop("#trained").sum()),
    )
    return StoredOutput(subject, table)


def pool_id(keys: Iterable[str]) -> str:
    """The same for the same reports in any order. A row without text has no key."""
    return short_hash(sorted(set(keys) - {""}))


def key_of(report: Report) -> str:
    return report.key if report.raw.strip() else ""


def describe(batch: Sequence[Report]) -> pd.DataFrame:
    """Each report's key, patient and other columns. A long cell is cut, as it can name no group."""
    columns = {"id": list(map(key_of, batch)), PATIENT: [short_hash([r.patient]) for r in batch]}
    for cells in zip(*(report.columns for report in batch), strict=True):
        columns[POOL_COLUMN + cells[0][0]] = [cell[: LONGEST_NAME + 1] for _, cell in cells]
    return pd.DataFrame(columns, dtype="string")


def apply_labeler(labeler: Labeler, reports: Sequence[Report], findings: Findings) -> pd.DataFrame:
    """Its decisions and scores under the findings' columns."""
    if not isinstance(labeler, DeployedModel):
        return as_output(columns_of(labeler, reports, findings))
    *_, cells, scores = labeler.decide(report.raw for report in reports)
    own = list(map(Column, cells.astype(np.int8).T, scores.clip(0, 1).T))
    matched = matching_columns(labeler.findings.columns, findings.columns, "The labeler").items()
    return as_output({label: Column.strongest([own[n] for n in at]) for label, at in matched})


def _telling_caveats(
    source: Labeler | Path, batches: Iterator[list[Report]]
) -> Iterator[list[Report]]:
    for number, batch in enumerate(batches):
        for warning in () if number or isinstance(source, Path) else source.caveats(batch):
            print(f"Warning: {warning}", file=sys.stderr)
        yield batch


def _distinct(table: pd.DataFrame, pool: ReportFile) -> pd.DataFrame:
    empty = table["id"] == ""
    repeated = table["id"].duplicated() & ~empty
    for rows, why in ((empty, "without text"), (repeated, "with an earlier row's id and text")):
        if rows.any():
            print(f"Left out {counted(int(rows.sum()), 'row')} {why}.", file=sys.stderr)
    if empty.all():
        raise UserError(f"{pool.path} has no reports.")
    return table[~(empty | repeated)].reset_index(drop=True)
