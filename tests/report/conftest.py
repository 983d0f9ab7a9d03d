import pytest

from labelcurve.report.methods import Setup


@pytest.fixture(scope="session")
def setup(tmp_path_factory):
    return Setup(
        root=tmp_path_factory.mktemp("root"),
        split_seed=11,
        sample_seed=12,
        validation_share=0.1,
        resamples=500,
        resample_seed=13,
        uncertain_is_present=True,
        models={"linear": {"repeats": 5}, "cnn": {"kernel_sizes": [3, 4], "batch_size": 32}},
        run_records=[],
        installed={"python": "3.11.0", "labelcurve": "0.1.0"},
    )
