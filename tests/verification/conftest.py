import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

SIZE = 6000


@pytest.fixture(scope="session")
def archive():
    """A model's output with calibrated probabilities, and the truth under the same ids."""
    rng = np.random.default_rng(0)
    output = pd.DataFrame({"id": np.arange(SIZE) + 1, "year": rng.integers(2018, 2022, SIZE)})
    truth = output[["id"]].copy()
    for name, centre in (("effusion", -6), ("fracture", -9)):
        chance = expit(rng.normal(centre, 5.5, SIZE)).round(4)
        output[name], output[f"{name}_probability"] = (chance >= 0.5).astype(int), chance
        truth[name] = (rng.random(SIZE) < chance).astype(int)
    return output, truth


@pytest.fixture
def output(archive):
    return archive[0].copy()


@pytest.fixture
def answer(archive):
    """The true answers for a sample, in its order."""
    return lambda sample: sample[["id"]].merge(archive[1])
