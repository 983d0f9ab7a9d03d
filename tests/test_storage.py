import errno
import sys

import numpy as np
import pytest

from labelcurve.core import storage
from labelcurve.core.storage import atomic_file, atomic_folder
from labelcurve.output.resumable import resumable_csv
from labelcurve.pipeline.new_folder import new_study


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_file(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "model"
    for name in ("first", "second"):
        with atomic_folder(path) as partial:
            (partial / name).touch()
    with pytest.raises(OSError, match="full"), atomic_folder(path) as partial:
        (partial / "third").touch()
        raise OSError("full")
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["model", "second"]


WRITERS = {
    "file": atomic_file,
    "folder": atomic_folder,
    "long output": lambda path: resumable_csv(path, "job"),
    "new study": lambda path: new_study(path, workflow=False),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_full_disk_names_what_was_being_written(tmp_path, kind):
    with pytest.raises(OSError, match="wanted"), WRITERS[kind](tmp_path / "wanted"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not (tmp_path / "wanted").exists()


@pytest.mark.parametrize("compressed", [False, True])
def test_arrays_have_the_bytes_that_numpy_writes_on_linux(tmp_path, monkeypatch, compressed):
    arrays = {"version": 1, "flags": np.arange(50) % 3 == 0, "names": np.array(["a", "bé"])}
    monkeypatch.setattr(sys, "platform", "linux")
    (np.savez_compressed if compressed else np.savez)(tmp_path / "linux.npz", **arrays)
    monkeypatch.setattr(sys, "platform", "win32")
    storage.write_arrays(tmp_path / "windows.npz", arrays, compressed)
    assert (tmp_path / "windows.npz").read_bytes() == (tmp_path / "linux.npz").read_bytes()
