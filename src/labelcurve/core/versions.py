"""Which rows of a later file are new reports, which are known, and which correct earlier ones."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.identity import Marks


@dataclass(frozen=True, eq=False)
class Versions:
    """Stored rows with text, as hashes. A mark of 0 stands for something that the file lacks."""

    key: Marks
    id_mark: Marks
    patient_mark: Marks
    text_mark: Marks
    date_mark: Marks
    length: NDArray[np.int32]
    longest_replaced: NDArray[np.int32]  # of a longer report, it may be only a part

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: Rows | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Intake:
    """What became of a file's rows."""

    n_new: int
    n_corrected: int
    n_known: int  # that the archive has or had already
    n_without_text: int
    n_outdated: int  # of the known: with a text that was corrected since
    n_sharing_id: int  # of the new: with an earlier report's id, but no correction of it
    has_ids: bool
    has_patients: bool
    has_dates: bool = True
    n_halved: int = 0  # of the corrected: with under half of the earlier text's length


@dataclass(frozen=True, eq=False)
class Merge:
    """What a file does to the archive. `kept` and `replacing` are its rows; `replaced` earlier."""

    kept: Rows
    replacing: Rows
    replaced: Rows
    n_outdated: int
    n_sharing_id: int
    n_halved: int

    def intake(self, later: Versions, n_rows: int) -> Intake:
        """`n_rows` includes the rows without text."""
        return Intake(
            n_new=len(self.kept) - len(self.replacing),
            n_corrected=len(self.replacing),
            n_known=len(later) - len(self.kept),
            n_without_text=n_rows - len(later),
            n_outdated=self.n_outdated,
            n_sharing_id=self.n_sharing_id,
            has_ids=bool(later.id_mark.any()),
            has_patients=bool(later.patient_mark.any()),
            has_dates=bool(later.date_mark.any()),
            n_halved=self.n_halved,
        )


def merge(earlier: Versions, stands: Flags, later: Versions) -> Merge:
    """`stands` says which of the `earlier` rows are in the archive now.

    A row corrects a report if it has that report's id and another text. In any doubt both stay:
    for two patients, for an id that several reports have, and for what may be only a part.
    """
    rows = np.sort(np.unique(later.key, return_index=True)[1])
    is_known = _known_without_id(earlier, later, rows)
    with_id: dict[int, list[int]] = {}
    for old in np.flatnonzero(_among(earlier.id_mark, later.id_mark[later.id_mark != 0])).tolist():
        with_id.setdefault(int(earlier.id_mark[old]), []).append(old)
    sent: dict[int, list[int]] = {}
    shares_id = np.isin(later.id_mark, np.array(list(with_id), dtype=np.uint64)) & ~is_known
    for row in rows[shares_id[rows]].tolist():
        sent.setdefault(int(later.id_mark[row]), []).append(row)

    replaced: dict[int, int] = {}
    n_outdated = n_sharing_id = 0
    for name, own in sent.items():
        with_text: dict[int, list[int]] = {}
        for old in with_id[name]:
            with_text.setdefault(int(earlier.text_mark[old]), []).append(old)
        changed, unmatched = [], {old for old in with_id[name] if stands[old]}
        for row in own:
            same = with_text.get(int(later.text_mark[row]), [])
            current = [old for old in same if old in unmatched]
            if not same:
                changed.append(row)
                continue
            unmatched.difference_update(current)
            if len(current) == 1 and _moves_to_another_patient(earlier, same, later, row):
                replaced[row] = current[0]
            else:
                is_known[row] = True
                n_outdated += int(not stands[same].any())
        is_one_pair = len(changed) == len(unmatched) == 1
        if is_one_pair and _corrects(earlier, min(unmatched), later, changed[0]):
            replaced[changed[0]] = unmatched.pop()
        else:
            n_sharing_id += len(changed)
    # A key names one report.
    is_known |= np.isin(later.key, earlier.key[stands & _among(earlier.key, later.key)])
    is_known[list(replaced)] = False
    return Merge(
        rows[~is_known[rows]],
        np.array(list(replaced), dtype=np.intp),
        np.array(list(replaced.values()), dtype=np.intp),
        n_outdated,
        n_sharing_id,
        sum(int(2 * later.length[row] < earlier.length[old]) for row, old in replaced.items()),
    )


def _among(many: Marks, few: Marks) -> Flags:
    """`np.isin` would sort or hash the whole archive, once for each update."""
    found: Flags = pc.is_in(pa.array(many), pa.array(few)).to_numpy(zero_copy_only=False)
    return found


def _corrects(earlier: Versions, old: int, later: Versions, row: int) -> bool:
    patients = {int(earlier.patient_mark[old]), int(later.patient_mark[row])} - {0}
    return len(patients) < 2 and bool(earlier.length[old] <= later.longest_replaced[row])


def _moves_to_another_patient(
    earlier: Versions, same: list[int], later: Versions, row: int
) -> bool:
    """As when a hospital merges two patients' records."""
    patient = later.patient_mark[row]
    return bool(patient) and patient not in earlier.patient_mark[same]


def _known_without_id(earlier: Versions, later: Versions, rows: Rows) -> Flags:
    """Where either file lacks ids, a report is known by its text, patient and date.

    Many reports read "Normal study", so a text alone counts only if the files largely overlap.
    """
    is_known = np.zeros(len(later), dtype=bool)
    waiting: dict[tuple[int, int, int, bool], int] = {}
    shared = _among(earlier.text_mark, later.text_mark)
    if later.id_mark.all():
        shared &= earlier.id_mark == 0
    for old in np.flatnonzero(shared).tolist():
        entry = (*_content(earlier, old), bool(earlier.id_mark[old]))
        waiting[entry] = waiting.get(entry, 0) + 1
    for row in rows.tolist() if waiting else ():
        for has_id in (False,) if later.id_mark[row] else (False, True):
            entry = (*_content(later, row), has_id)
            if waiting.get(entry):
                waiting[entry] -= 1
                is_known[row] = True
                break
    n_without_id = np.count_nonzero(later.id_mark[rows] == 0) or len(rows)
    if 2 * is_known.sum() <= min(n_without_id, len(earlier)):
        is_known &= (later.patient_mark != 0) | (later.date_mark != 0)
    return is_known


def _content(versions: Versions, row: int) -> tuple[int, int, int]:
    marks = (versions.text_mark, versions.patient_mark, versions.date_mark)
    text, patient, date = (int(column[row]) for column in marks)
    return text, patient, date
