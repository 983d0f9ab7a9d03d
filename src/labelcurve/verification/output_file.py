"""Read another program's labels for a pool, with any probabilities."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labelcurve.corpus.corpus import Report, Rows
from labelcurve.corpus.counts import counted
from labelcurve.corpus.findings import Finding, Findings
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import UNMENTIONED
from labelcurve.labelers.matching import matching_columns, strongest
from labelcurve.readers.faults import Faults
from labelcurve.readers.joins import SecondFile, join_by_id
from labelcurve.readers.labels.cells import read_cell
from labelcurve.readers.source_settings import Source
from labelcurve.verification.output import PROBABILITY


def columns_for(own: Sequence[str], findings: Findings, owner: str) -> dict[str, list[int]]:
    """For each of the findings' yes/no columns that a labeler gives, its own columns."""
    matched = {label: [own.index(label)] for label in findings.columns if label in own}
    with suppress(*[UserError] * bool(matched)):
        matched = matching_columns(own, findings.columns, owner) | matched
    return {label: matched[label] for label in findings.columns if label in matched}


def read_output_file(path: Path, pool: Sequence[Report], findings: Findings) -> pd.DataFrame:
    """A row for each report of `pool`, of which only the ids are used."""
    faults = Faults()
    joined = join_by_id(path, Source(path=Path("the pool")), pool, faults)
    if strays := int((joined.reports < 0).sum()):
        print(f"{path}: left out {counted(strays, 'row')} not in the pool.", file=sys.stderr)
        ours = joined.reports >= 0
        joined = replace(joined, rows=[*compress(joined.rows, ours)], reports=joined.reports[ours])
    table, columns = joined.table, dict[str, Sequence[float]]()
    for name, finding in findings.items():
        if finding.choices and (at := table.find(name)) is not None:
            chosen = np.array(_choices(joined, at, finding, faults), dtype=np.int8)
            columns |= dict(zip(finding.columns(name), chosen.T, strict=True))
            columns |= _choice_probabilities(joined, name, finding, chosen[:, 0], faults)
    with suppress(*[UserError] * bool(columns)):
        for label, parts in columns_for(table.columns, findings, str(path)).items():
            own = zip(*(_decisions(joined, at, faults) for at in parts), strict=True)
            columns[label] = [strongest(cells, range(len(parts))) for cells in own]
    for label in [label for label in columns if label in findings]:
        if (at := table.find(label + PROBABILITY)) is not None:
            columns[label + PROBABILITY] = _probabilities(joined, at, columns[label], faults)
    faults.raise_any()
    output = pd.DataFrame(columns)
    return output.iloc[_rows_of(pool, joined, output)].reset_index(drop=True)


def _decisions(joined: SecondFile, at: int, faults: Faults) -> list[int]:
    cells = [read_cell(row.cells[at]) for row in joined.rows]
    for row, cell in zip(joined.rows, cells, strict=True):
        if cell is None:
            faults.add(
                f"{joined.table.place(row.number, at)}: write 1, 0, -1 or nothing. A probability "
                f"belongs in a further column, whose name ends in {PROBABILITY}."
            )
    return [UNMENTIONED if cell is None else cell for cell in cells]


def _choices(joined: SecondFile, at: int, finding: Finding, faults: Faults) -> list[Sequence[int]]:
    """An empty cell flags nothing."""
    cells: list[Sequence[int]] = []
    nothing = [UNMENTIONED] * len(finding.columns(""))
    for row in joined.rows:
        if (choice := finding.choice(row.cells[at])) is None and row.cells[at].strip():
            place = joined.table.place(row.number, at)
            faults.add(f"{place}: write one of {', '.join(finding.choices)}, or nothing.")
        cells.append(nothing if choice is None else finding.cells(choice))
    return cells


def _choice_probabilities(
    joined: SecondFile, name: str, finding: Finding, decisions: ArrayLike, faults: Faults
) -> dict[str, Sequence[float]]:
    """Those of its yes/no columns, if the file has one for each choice."""
    places = [joined.table.find(each) for each in Findings({name: finding}).probability_names]
    shares = [_probabilities(joined, at, decisions, faults) for at in places if at is not None]
    if len(shares) < len(places):
        return {}
    sums = np.array(list(map(finding.cells, finding.choices))).T @ np.array(shares)
    names = (column + PROBABILITY for column in finding.columns(name))
    return dict(zip(names, sums.clip(0, 1), strict=True))


def _probabilities(
    joined: SecondFile, at: int, decisions: ArrayLike, faults: Faults
) -> list[float]:
    """NaN where the label is empty too, which means that the labeler gave no answer."""
    cells = pd.Series([row.cells[at].replace(",", ".") for row in joined.rows])
    numbers = pd.to_numeric(cells, errors="coerce")
    unanswered = (cells.str.strip() == "") & (np.asarray(decisions) == UNMENTIONED)
    for wrong in np.flatnonzero(~(numbers.between(0, 1) | unanswered)):
        place = joined.table.place(joined.rows[wrong].number, at)
        faults.add(f"{place}: write a probability from 0 to 1.")
    return numbers.tolist()


def _rows_of(pool: Sequence[Report], joined: SecondFile, output: pd.DataFrame) -> Rows:
    """Where ids repeat, only a file with the pool's own order says which row is whose."""
    ids = [pool[report].id for report in joined.reports]
    if ids == [report.id for report in pool]:
        return np.arange(len(pool))
    distinct = pd.concat([pd.Series(ids, name="#id"), output], axis=1).drop_duplicates()
    if repeated := distinct["#id"][distinct["#id"].duplicated()].nunique():
        raise UserError(
            f"{joined.table.path} has rows that differ for {counted(repeated, 'id')}. Give each "
            "report an id of its own, or give the file the pool's rows in the pool's order."
        )
    rows = pd.Index(distinct["#id"]).get_indexer(pd.Index([report.id for report in pool]))
    if missing := int((rows < 0).sum()):
        raise UserError(
            f"{joined.table.path} has no row for {missing:,} of the pool's "
            f"{counted(len(pool), 'report')}. Run that labeler on them all."
        )
    return distinct.index.to_numpy()[rows]
