import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from labelcurve.corpus.sample import SampleSettings
from labelcurve.report.study_setup import Setup
from labelcurve.scoring.bootstrap import EvaluateSettings

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="session")
def setup(tmp_path_factory):
    return Setup(
        root=tmp_path_factory.mktemp("root"),
        split_seed=11,
        sample=SampleSettings(seed=12),
        evaluate=EvaluateSettings(resamples=500, seed=13),
        models={"linear": {"repeats": 5}, "cnn": {"kernel_sizes": [3, 4], "batch_size": 32}},
        run_records=[],
        installed={"python": "3.11.0", "labelcurve": "0.1.0"},
        deployed="linear",
    )


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()
