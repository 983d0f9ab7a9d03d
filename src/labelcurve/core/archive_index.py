"""Which rows of an archive's parts are its reports, and which were replaced by corrections."""

import binascii
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from labelcurve.core.archive_inherited import write_inherited
from labelcurve.core.archive_parts import read_versions
from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.identity import Marks
from labelcurve.core.storage import atomic_folder, write_json
from labelcurve.core.versions import Intake, Versions, merge

MANIFEST, STORED_ROWS, BY_KEY = "archive.json", "stored-rows.npy", "by-key.npy"
REPLACED_ROWS = "replaced.npy"
# A replaced row's place, its marks, and the place of the row that replaced it.
REPLACED = np.dtype([("row", "<i8"), ("key", "<u8"), ("patient", "<u8"), ("by", "<i8")])
_KEYS_AT_ONCE = 100_000


class _Merged(NamedTuple):
    """Each array has an entry for each stored row with text."""

    versions: Versions
    places: Rows  # among all stored rows
    stands: Flags
    replaced_by: Rows  # a place, or -1
    n_rows: int
    n_in_pool: int
    intakes: list[Intake]  # of each part after the first


def _merged(parts: Sequence[Path]) -> _Merged:
    versions, places, n_rows = read_versions(parts)
    sizes = [pq.read_metadata(part).num_rows for part in parts]
    ends = np.searchsorted(places, np.cumsum(sizes)).tolist()
    stands = np.zeros(len(versions), dtype=bool)
    stands[np.unique(versions.key[: ends[0]], return_index=True)[1]] = True
    n_in_pool, intakes = int(stands.sum()), []
    replaced_by = np.full(len(versions), -1, dtype=np.intp)
    for size, start, end in zip(sizes[1:], ends, ends[1:], strict=False):
        later = versions.take(slice(start, end))
        merged = merge(versions.take(slice(start)), stands[:start], later)
        intakes.append(merged.intake(later, size))
        replacing, patients = start + merged.replacing, versions.patient_mark
        stands[merged.replaced], stands[start + merged.kept] = False, True
        replaced_by[merged.replaced] = places[replacing]
        unnamed = patients[replacing] == 0
        patients[replacing[unnamed]] = patients[merged.replaced[unnamed]]
    return _Merged(versions, places, stands, replaced_by, n_rows, n_in_pool, intakes)


def write_index(folder: Path, parts: Mapping[int, Path]) -> None:
    """The parts stand beside `folder`. The first is the pool, and the others are by update."""
    paths = list(parts.values())
    versions, places, stands, replaced_by, n_rows, n_in_pool, intakes = _merged(paths)
    gone = np.flatnonzero(replaced_by >= 0)
    replaced = np.zeros(len(gone), dtype=REPLACED)
    replaced["row"], replaced["by"] = places[gone], replaced_by[gone]
    replaced["key"], replaced["patient"] = versions.key[gone], versions.patient_mark[gone]
    by_key = sorted_by_key(versions.key[stands], versions.patient_mark[stands])
    manifest = {
        "parts": {number: part.name for number, part in parts.items()},
        "snapshot": snapshot_of(by_key[0]),
        "n_in_pool": n_in_pool,
        "n_without_text": n_rows - len(versions),
        "n_repeated": len(versions) - by_key.shape[1] - len(gone),
        "n_with_patient": int(np.count_nonzero(by_key[2])),
        "intakes": dict(zip(list(parts)[1:], map(asdict, intakes), strict=True)),
    }
    corrections = dict(zip(replaced["row"].tolist(), replaced["by"].tolist(), strict=True))
    with atomic_folder(folder) as partial:
        np.save(partial / STORED_ROWS, places[stands])
        np.save(partial / BY_KEY, by_key)
        np.save(partial / REPLACED_ROWS, replaced)
        write_inherited(partial, paths, corrections)
        write_json(partial / MANIFEST, manifest)


def intake_of(part: Path, earlier: Mapping[int, Path]) -> Intake:
    """What `part` would add to an archive of the `earlier` parts."""
    return _merged([*earlier.values(), part]).intakes[-1]


def sorted_by_key(keys: Marks, patients: Marks) -> NDArray[np.uint64]:
    """Three rows: the keys, their places as given, and their patients."""
    order = np.argsort(keys)
    return np.stack([keys[order], order.astype(np.uint64), patients[order]])


def snapshot_of(sorted_keys: Marks) -> str:
    """A hash of the keys joined by NUL. Stored verifications hold it, so it cannot change."""
    digest = hashlib.blake2b(digest_size=4)
    for start in range(0, len(sorted_keys), _KEYS_AT_ONCE):
        if start:
            digest.update(b"\0")
        some = sorted_keys[start : start + _KEYS_AT_ONCE].astype(">u8").tobytes()
        digest.update(binascii.hexlify(some, b"\0", 8))
    return digest.hexdigest()
