import io

import numpy as np
import pandas as pd
import pytest

from labelcurve import UserError, verification_sample, verify


def through_csv(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)), **options)


def test_the_seed_decides_the_sample(output):
    sample = verification_sample(output, 200)
    assert len(sample) == sample["id"].nunique() == 200
    assert sample.equals(verification_sample(output, 200, findings=["Fracture", "effusion"]))
    assert not sample["id"].equals(verification_sample(output, 200, seed=1)["id"])


def test_each_report_is_drawn_as_often_as_its_chance_says(output):
    output = output.head(60)
    drawn = pd.concat(verification_sample(output, 20, seed=seed) for seed in range(200))
    reports = drawn.groupby("id")["chance"].agg(["size", "first"])
    assert len(reports) == 60
    np.testing.assert_allclose(reports["size"] / 200, reports["first"], atol=0.12)


def test_the_top_of_a_sample_has_every_stratum_in_proportion(output):
    strata = verification_sample(output, 400, findings=["effusion"])["stratum"]
    assert strata.nunique() == 4
    assert (strata.head(100).value_counts() - strata.value_counts() / 4).abs().max() <= 2


def test_only_the_order_of_the_scores_matters(output):
    squashed = output.assign(effusion_probability=output["effusion_probability"] ** 0.25)
    assert verification_sample(squashed, 99)["id"].equals(verification_sample(output, 99)["id"])


def test_a_top_up_keeps_the_first_sample_and_gives_the_total_chances(output):
    first = verification_sample(output, 100, findings=["fracture"])
    both = verification_sample(output, 250, extend=through_csv(first))
    assert both["id"].head(100).equals(first["id"]) and both["id"].is_unique
    assert both["draw"].tolist() == [1] * 100 + [2] * 150
    assert (1 / both["chance"]).sum() == pytest.approx(len(output))
    assert sorted(both["chance"]) == sorted(
        verification_sample(output, 250, findings=["fracture"])["chance"]
    )
    with pytest.raises(UserError, match="new total"):
        verification_sample(output, 50, extend=first)
    with pytest.raises(UserError, match="keeps its sample's findings"):
        verification_sample(output, 250, findings=["effusion"], extend=first)


@pytest.mark.parametrize("spelling", ["{}", "{:06}", "CXR{}"])
@pytest.mark.parametrize("options", [{}, {"dtype": str}])
def test_files_and_reordered_rows_give_the_same_estimates(output, answer, spelling, options):
    sample = verification_sample(output, 150)
    tables = output, sample, answer(sample)
    expected = verify(*tables)
    tables = [table.assign(id=table["id"].map(spelling.format)) for table in tables]
    for saved in range(3):
        given = list(tables)
        given[saved] = through_csv(given[saved].sample(frac=1, random_state=0), **options)
        pd.testing.assert_frame_equal(verify(*given), expected)


def test_a_stored_sample_keeps_its_strata():
    """If this fails, the samples that users hold no longer open."""
    scores = np.arange(1000) / 1000
    output = pd.DataFrame({"id": range(1000), "mass": scores >= 0.9, "mass_probability": scores})
    sample = verification_sample(output, 1000)
    assert sample.groupby("stratum")["id"].agg(["min", "max"]).to_numpy().tolist() == [
        [0, 864],
        [925, 999],
        [865, 899],
        [900, 924],
    ]
    assert set(sample["design"]) == {"v1 fcddba0ebeca mass"}


def test_rule_output_needs_no_probabilities():
    cells = ["1", "-1", "0", *[None] * 7] * 50
    output = pd.DataFrame({"id": range(500), "mass": cells, "mass_cue": None, "site": "north"})
    sample = verification_sample(output, 500)
    answers = pd.DataFrame({"id": range(500), "mass": [1, 0, 0, 1, *[0] * 6] * 50})
    table = verify(output, sample, answers).set_index("measure")
    assert sample["design"][0].split()[2:] == ["mass"]
    assert table.loc[["prevalence", "sensitivity", "precision"], "estimate"].tolist() == [
        0.2,
        0.5,
        0.5,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="id"), "no id column"),
        (lambda table: table.assign(id=table["id"].replace(3, 2)), "row 3: an earlier row"),
        (lambda table: table.assign(id=table["id"].replace(5, np.nan)), "row 5: the id is empty"),
        (lambda table: table.assign(effusion=2), "effusion must be 1, 0, -1 or empty"),
        (lambda table: table.assign(effusion_probability=50), "from 0 to 1"),
        (lambda table: table.assign(effusion_probability=np.nan), "from 0 to 1"),
        (lambda table: table.assign(Effusion=1), "two columns named effusion"),
        (lambda table: table[["id", "year"]], "no finding"),
        (lambda table: table.head(0), "no reports"),
        (lambda table: "labels.csv", "must be a DataFrame"),
    ],
)
def test_a_faulty_output_is_refused(output, change, message):
    with pytest.raises(UserError, match=message):
        verification_sample(change(output), 50)


def test_wrong_arguments_are_refused(output):
    for n in (0, 2.5):
        with pytest.raises(UserError, match="whole number"):
            verification_sample(output, n)
    with pytest.raises(UserError, match=r"no column mass.*effusion, fracture"):
        verification_sample(output, 50, findings=["mass"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda o, s: (o.assign(effusion=1 - o["effusion"]), s), "other labels or scores"),
        (lambda o, s: (o.assign(fracture_probability=0.1), s), "other labels or scores"),
        (lambda o, s: (o.head(5000), s), "other labels or scores"),
        (lambda o, s: (o.assign(id=o["id"].to_numpy()[::-1]), s), "when drawn"),
        (lambda o, s: (o.assign(id=-o["id"]), s), "no such id"),
        (lambda o, s: (o, s[["id"]]), "Keep every column"),
        (lambda o, s: (o, s.assign(design="v9 0 effusion")), "newer labelcurve"),
        (lambda o, s: (o, pd.concat([s, verification_sample(o, 9, seed=1)])), "separate samples"),
    ],
)
def test_a_sample_of_something_else_is_refused(output, answer, change, message):
    sample = verification_sample(output, 50)
    with pytest.raises(UserError, match=message):
        verify(*change(output, sample), answer(sample))
