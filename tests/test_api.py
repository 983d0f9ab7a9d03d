import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from invented import FINDINGS, invented_rows

import labelcurve


def test_a_dataframe_gives_a_rising_curve_and_a_forecast():
    reports = pd.DataFrame(invented_rows(320))
    noisy = np.random.default_rng(0).random(320) < 0.1
    reports["fracture"] ^= noisy
    curve = labelcurve.learning_curve(reports, settings={"repeats": 2})
    assert set(curve["curve"]) == {*FINDINGS, "micro", "macro"}
    micro = curve[curve["curve"] == "micro"].groupby("n")["score"].mean()
    assert micro.index.tolist() == [30, 60, 120, 256]
    assert micro.iloc[0] < micro.iloc[-1] < 1
    forecast = labelcurve.forecast_curves(curve, at=500).set_index("curve").loc["micro"]
    assert forecast["low"] < forecast["score"] < forecast["high"]


def test_a_wrong_column_is_named():
    with pytest.raises(labelcurve.UserError, match=r"The DataFrame.*body"):
        labelcurve.learning_curve(pd.DataFrame(invented_rows(20)), text="body")


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import labelcurve.cli.main", {"numpy", "pandas", "pydantic", "dvc", "torch"}),
        ("from labelcurve import *", {"dvc", "torch", "transformers"}),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, heavy):
    listing = [sys.executable, "-c", f"{code}\nimport sys\nprint(*sys.modules)"]
    assert not heavy & set(subprocess.check_output(listing, text=True).split())
