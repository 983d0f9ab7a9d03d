import gc
import os
import tempfile

import pytest

from labelcurve.core.messages import show_messages

# `label` records its outputs in the user's cache, which tests and their subprocesses leave alone.
_cache = tempfile.TemporaryDirectory()
os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
os.environ["XDG_CACHE_HOME"] = _cache.name
os.environ["XDG_CONFIG_HOME"] = _cache.name
os.environ["DVC_SITE_CACHE_DIR"] = _cache.name
os.environ["LABELCURVE_ENCODER"] = "words"  # tests download no encoder
# One thread a test worker, as in a stage. With more, two workers' threads wait on each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# As in a stage, glibc keeps freed arrays for the next ones. It reads these as the workers start.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**26))
show_messages()
gc.set_threshold(20_000)  # as in a stage

WHOLE_STUDIES = ("tests/pipeline/", "tests/test_", "tests/server/", "tests/verification/test_study")


def pytest_collection_modifyitems(items):
    """The slow files go first, so that neither worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(WHOLE_STUDIES))


@pytest.fixture(scope="session", autouse=True)
def stages_share_a_fork_server():
    from labelcurve.pipeline.runner import local_runner
    from studies import SharedPython  # which takes the environment as it is set above

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local_runner, "WarmPython", SharedPython)
        yield


def pytest_collection_finish():
    gc.freeze()  # or the collector would walk all the imported libraries again and again
