"""`next --for verify`, `add` and `verify` in a study of invented reports, without DVC."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from batches import LABELS, make_study, read_ledger, write_csv
from invented import invented_rows
from typer.testing import CliRunner

import labelcurve
from labelcurve.cli.main import app
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.output.report.verification import read_verification
from labelcurve.stages import crossfit, final, prepare, verify


def archive():
    """The south site's reports use a word for effusion that no labeler knows."""
    rows = invented_rows(900, seed=1)
    for number, row in enumerate(rows):
        row["site"] = ["north", "south", "=west"][number // 2 % 3] if number >= 24 else "tiny"
        row["site"] = "tinier" if number < 6 else row["site"]
        row["Exam date"] = f"3/{number % 28 + 1}/{2020 + number // 450}"
        row["bed"] = row["patient"]
        if row["site"] == "south":
            row["text"] = row["text"].replace("pleural effusion", "wetness")
    return rows


POOL = archive()
TRUTH = pd.DataFrame(POOL).set_index("id")
COLUMNS = ["id", "patient", "text", "site", "Exam date", "bed"]


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def train():
    for stage in (prepare, crossfit, final):
        stage.main(Study.open())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make_study(POOL)
        write_csv("pool.csv", POOL, COLUMNS)
        train()
    return folder


@pytest.fixture(autouse=True)
def study(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "study"))


def draw(options="", name="sample.csv", count=150):
    """The filled sheet, which is also saved."""
    said = run(f"next -n {count} -o {name} --for {options or 'verify'}")
    sheet = pd.read_csv(name, dtype=str)
    for label in set(LABELS) & set(sheet):
        sheet[label] = TRUTH.loc[sheet["report_id"], label].astype(str).to_numpy()
    sheet.to_csv(name, index=False)
    sheet.attrs["said"] = said
    return sheet


def add(sheet, reader="Ann"):
    sheet.to_csv("back.csv", index=False)
    return run(f"add back.csv --reader {reader}")


def estimates(options=""):
    table = pd.DataFrame(json.loads(run(f"verify --json {options}")))
    return table.set_index(["group", "label", "measure"]).sort_index()


def test_the_estimates_hold_the_truth_where_the_share_of_flags_does_not():
    sheet = draw(count=300)
    assert list(sheet) == ["report_key", "report_id", "report_text", *LABELS]
    [batch] = read_ledger()
    assert batch.purpose == "verify"
    assert sum(1 / entry.chance for entry in batch.reports.values()) == pytest.approx(len(POOL))
    with pytest.raises(UserError, match="no answers yet"):
        run("verify")
    add(sheet)
    labelcurve.label_file("pool.csv", "labels.csv", model="data/final")
    flags, found = pd.read_csv("labels.csv", index_col="id") == 1, estimates().loc["all"]
    for label in LABELS:
        truth, own = TRUTH[label] == 1, found.loc[label]
        assert own["flagged_share"].iloc[0] == pytest.approx(flags[label].mean())
        for measure, value in [
            ("prevalence", truth.mean()),
            ("sensitivity", flags[label][truth].mean()),
        ]:
            assert own.loc[measure, "low"] - 1e-9 <= value <= own.loc[measure, "high"] + 1e-9
    effusion = found.loc["pleural_effusion", "prevalence"]
    assert effusion["flagged_share"] < effusion["low"]


def test_verification_and_training_share_no_report_and_no_answer():
    training = draw("train --random-share 1", "train.csv", 200)
    add(training)
    train()
    files = [layout.CORPUS, layout.POOL, layout.ADDED, layout.SPLIT, layout.AUDIT]
    before = [file.read_bytes() for file in [*files, layout.FINAL / "manifest.json"]]
    sheet = draw()
    assert not set(sheet["report_id"]) & set(training["report_id"])
    wrong = sheet.assign(fracture=sheet["fracture"].map({"0": "1", "1": "0"}))
    assert "disagree" not in add(wrong)
    assert "disagree on 150 labels" in add(sheet, "Bo")
    add(draw("adjudication", "disputed.csv"), "Cy")
    train()
    assert [file.read_bytes() for file in [*files, layout.FINAL / "manifest.json"]] == before
    assert set(estimates()["n_trained"]) == set(estimates()["n_answered"]) == {200}
    later = draw("train --random-share 1", "later.csv", 300)
    assert not set(later["report_id"]) & set(sheet["report_id"])


@pytest.mark.parametrize("model", ["data/final", "copy", "labels.csv"])
def test_accuracy_is_of_the_reports_that_the_model_did_not_train_on(model):
    south = [row for row in POOL if row["site"] == "south"][:120]
    write_csv("labelled.csv", south, ["id", "patient", "text", *LABELS])
    shutil.rmtree("metrics")
    train()
    shutil.copytree(layout.FINAL, "copy")
    run("label pool.csv -o labels.csv")
    sheet = draw(f"verify --model {model}", count=900)
    assert set(sheet["report_id"]) == set(TRUTH.index) - {row["id"] for row in south}
    add(sheet)
    study = Study.open()
    trained = [each.id for each in study.dataset().outside_every_test(study.added())[0].reports]
    unseen = pd.read_csv("labels.csv", index_col="id").drop(trained)
    for label in LABELS:
        found, truth = estimates().loc["all", label], TRUTH[label].drop(trained) == 1
        assert found.loc["prevalence", "estimate"] == pytest.approx(TRUTH[label].mean())
        assert found.loc["sensitivity", "estimate"] == pytest.approx(unseen[label][truth].mean())
        assert set(found["n_trained"]) == {len(trained)}


def test_a_new_question_gets_a_new_sample_without_the_old_answers():
    layout.FINDINGS.write_text("findings: {fracture: any fracture}")
    add(draw("train --random-share 1", "train.csv", 50))
    add(draw("verify --model rules --findings fracture", count=30))
    assert set(estimates()["n_answered"]) == {50}
    layout.FINDINGS.write_text("findings: {fracture: a dislocated shoulder}")
    run("redefine fracture --relabel")
    with pytest.raises(UserError, match="earlier question"):
        draw("verify --top-up 2", "more.csv")
    add(draw("verify --model rules --findings fracture", "new.csv", 20))
    assert set(estimates()[["n_answered", "n_drawn"]].itertuples(index=False)) == {(0, 20)}


def test_lost_outputs_are_made_again_and_give_the_same_figures():
    add(draw("verify --model rules --findings fracture", "first.csv", 60))
    add(draw("verify", "second.csv", 60))
    add(draw("verify", "more.csv", 30))
    before = run("verify --json")
    shutil.rmtree(layout.BATCH_TEXTS)
    assert run("verify --json") == before


def test_a_lost_output_stops_only_its_own_sample():
    add(draw(count=30))
    [lost] = layout.BATCH_TEXTS.glob("verification-*.parquet")
    lost.unlink()
    write_csv("pool.csv", POOL[:-1], COLUMNS)  # so that it cannot be made again
    add(draw("verify --model rules", "rules.csv", 30))
    assert set(estimates()["labeler"]) == {"built-in rules"}


def test_a_tie_is_unsure_until_it_is_adjudicated_and_a_gap_is_skipped():
    sheet = draw()
    sheet.loc[[5, *range(100, 150)], LABELS] = None
    add(sheet)
    other = sheet.head(3).assign(fracture=sheet["fracture"].map({"0": "1", "1": "0"}))
    add(other, "Bo")
    counts = ["n_read", "n_unsure", "n_skipped"]
    assert estimates().loc[("all", "fracture", "f1"), counts].tolist() == [96, 3, 1]
    disputed = draw("adjudication", "disputed.csv")
    assert disputed["answers_given"].str.contains("Bo").tolist() == [True] * 3
    add(disputed, "Cy")
    assert estimates().loc[("all", "fracture", "f1"), counts].tolist() == [99, 0, 1]


def test_a_sample_is_topped_up_and_keeps_its_figures_when_the_model_and_pool_change():
    first, more = draw(), draw(name="more.csv", count=50)
    assert "tops up the sample of batch 1 to 200" in more.attrs["said"]
    assert not set(first["report_id"]) & set(more["report_id"])
    add(pd.concat([first, more]))
    before = estimates("--by site")
    add(draw("train --random-share 1", "train.csv"))
    train()
    write_csv("pool.csv", POOL[:500], COLUMNS[:3])
    after = estimates("--by site")
    assert after.pop("model_changed").all() and not before.pop("model_changed").any()
    pd.testing.assert_frame_equal(after.loc[:, :"n_answered"], before.loc[:, :"n_answered"])
    assert "model has changed" in run("verify")
    with pytest.raises(UserError, match="lacks"):
        draw("verify --top-up 1", "old.csv")
    write_csv("pool.csv", POOL[::-1], COLUMNS)
    assert "to 220 reports" in draw("verify --top-up 1", "old.csv", 20).attrs["said"]
    add(new := draw(name="new.csv"))
    assert "This is a new sample" in new.attrs["said"]
    assert estimates().groupby("sample")["labeler_id"].first().nunique() == 2


def test_groups_show_where_the_labeler_fails_and_name_no_patient():
    add(draw("verify --model rules --findings pleural_effusion", count=400))
    assert "Clearly worse in south" in run("verify --by site")
    assert Path("plots/verification-1-by-site.png").read_bytes().startswith(b"\x89PNG")
    assert set(estimates("--by year").index.levels[0]) == {"all", "2020", "2021"}
    for column in ("id", "patient", "text", "bed"):
        with pytest.raises(UserError, match="to group by"):
            run(f"verify --by {column}")
    write_csv("pool.csv", [row | {"ward": row["site"]} for row in POOL], [*COLUMNS, "ward"])
    with Path("params.yaml").open("a") as params:
        params.write("verify: {by: ward}\n")
    verify.main(Study.open())
    # "tiny" has 18 reports, but only 9 patients.
    groups = pd.read_csv("metrics/verification.csv")["group"]
    assert set(groups) == {"all", "north", "south", "'=west", "other"}
    [shown] = read_verification(Path("metrics/verification.csv"))
    assert [row[1] for row in shown.by_group().rows] == ["=west", "north", "south", "other"]
    for file in [*Path("ledger").iterdir(), Path("metrics/verification.csv")]:
        assert not any(mark in file.read_text() for mark in ("R1-", "P1-", "mm wide"))


@pytest.mark.parametrize("probabilities", [True, False])
def test_another_programs_file_is_verified_in_any_order(probabilities):
    output = TRUTH[["fracture"]].rename(columns=str.title)
    output.iloc[::9] = 1
    if probabilities:
        output["fracture_probability"] = 0.1 + 0.8 * output["Fracture"]
    output[::-1].to_csv("theirs.csv", sep=";", decimal=",")
    sheet = draw("verify --model theirs.csv", count=900)
    assert list(sheet)[3:] == ["fracture"]
    assert "does not give pleural_effusion and pneumothorax" in sheet.attrs["said"]
    add(sheet)
    precision = estimates().loc["all", "fracture", "precision"]
    assert precision["estimate"] == pytest.approx(
        TRUTH["fracture"].sum() / output["Fracture"].sum()
    )
    output[1:].to_csv("short.csv")
    with pytest.raises(UserError, match="no row for 1 of"):
        draw("verify --model short.csv", "other.csv")


def test_what_a_file_leaves_unanswered_is_not_taken_for_no():
    Path("findings.yaml").write_text("findings: {side: {choices: [left, right]}}")
    write_csv("labelled.csv", [row | {"side": "left"} for row in invented_rows(120)])
    prepare.main(Study.open())
    side = TRUTH["text"].str.contains("left").map({True: "left", False: "right"})
    output = TRUTH[["fracture"]].assign(fracture_probability=TRUTH["fracture"], side=side)
    output = output.join((side.str.get_dummies()).add_prefix("side_").add_suffix("_probability"))
    output = output.astype(str)
    output.iloc[::3] = ""
    output.to_csv("asked.csv")
    sheet = draw("verify --model asked.csv", count=900)
    add(sheet.assign(side=side[sheet["report_id"]].to_numpy()))
    found = estimates().loc["all", "estimate"]
    assert found["fracture", "prevalence"] == pytest.approx(TRUTH["fracture"].mean())
    assert found["fracture", "sensitivity"] == found["side=left", "sensitivity"] == 1
    assert "gave no answer in 300 reports for" in run("verify")


def test_reports_that_share_an_id_count_apart_and_copies_once():
    rows = [row | {"id": str(number // 2)} for number, row in enumerate(POOL[:60])]
    write_csv("pool.csv", [*rows, rows[0], rows[1] | {"text": ""}], COLUMNS)
    run("label pool.csv --model data/final -o labels.csv")
    for number, model in enumerate(["data/final", "labels.csv"]):
        said = run(f"next --for verify --model {model} -o {number}.csv")
        assert "on 60 reports" in said
        assert pd.read_csv(f"{number}.csv")["report_key"].nunique() == 60
    pd.read_csv("labels.csv")[::-1].to_csv("sorted.csv", index=False)
    with pytest.raises(UserError, match="rows that differ"):
        run("next --for verify --model sorted.csv -o sorted-sheet.csv")


def test_a_finding_with_choices_is_verified_by_its_columns():
    def sign(row):
        return "+" if row["pneumothorax"] else "-" if row["fracture"] else "none"

    Path("findings.yaml").write_text("findings: {sign: {choices: [none, '-', '+']}}")
    labelled = [row | {"sign": sign(row)} for row in invented_rows(120)]
    write_csv("labelled.csv", labelled)
    train()
    run("label pool.csv --model data/final -o labels.csv")
    signs = TRUTH.apply(sign, axis=1)
    sheet = draw("verify --findings sign", "0.csv", 900)
    add(sheet.assign(sign=signs[sheet["report_id"]].to_numpy()))
    run("next --for verify --findings sign --model labels.csv -o 1.csv")  # nothing is left to read
    assert not Path("1.csv").exists()
    assert len(read_ledger()) == 1
    both = [estimates(), estimates("--findings sign --model labels.csv")]
    found = pd.concat(both).sort_index().loc["all"]
    for choice in ("none", "-", "+"):
        prevalence = found.loc[f"sign={choice}", "prevalence"]
        assert prevalence["estimate"].tolist() == pytest.approx([(signs == choice).mean()] * 2)
        assert prevalence["flagged_share"].nunique() == 1


def test_a_plan_prices_its_reads_and_says_what_it_assumes():
    plan = pd.DataFrame(json.loads(run("verify --plan --json --margin 0.04 --precision 0.9999")))
    margin = plan[plan["measure"] == "prevalence"]
    assert margin["hours"].tolist() == pytest.approx(margin["reads"] / 30, abs=0.05)
    assert margin["money"].tolist() == [-(-reads * 100 // 30) for reads in margin["reads"]]
    assert plan.loc[plan["measure"] == "precision", "reads"].isna().all()
    tp, fn = pd.read_csv("metrics/final.csv", index_col="label").loc["fracture", ["tp", "fn"]]
    assert f"({tp} of {tp + fn} in the test set)" in plan["assumes"].iloc[-1]
    assert "in the test set" in run("verify --plan --model rules --findings fracture")
    TRUTH[["fracture"]].to_csv("theirs.csv")
    with pytest.raises(UserError, match="--expect-sensitivity"):
        run("verify --plan --model theirs.csv")
    expecting = "--expect-sensitivity 0.8 --expect-precision 0.9"
    assert "out of reach" in run(f"verify --plan --model theirs.csv {expecting}")
    assert not read_ledger()


def test_a_planned_margin_is_for_the_whole_archive_with_its_answered_reports():
    draw("test", "first.csv", count=500)
    run("add first.csv")
    rules = "--model rules --findings fracture"
    expecting = "--expect-sensitivity 0.99 --expect-precision 0.99"
    (plan,) = json.loads(run(f"verify --plan --json --margin 0.01 {rules} {expecting}"))
    assert plan["expected"] == pytest.approx(TRUTH["fracture"].mean(), abs=0.01)
    draw(f"verify {rules}", count=plan["reads"])
    run("add sample.csv")
    found = next(row for row in json.loads(run("verify --json")) if row["measure"] == "prevalence")
    assert (found["high"] - found["low"]) / 2 == pytest.approx(0.01, rel=0.25)


def test_label_keeps_columns_as_text():
    Path("in.csv").write_text("id,text,Site code,note\n1,No fracture.,007,=1+1\n")
    command = "label in.csv --model rules -o out.csv --keep site_code,note"
    assert "not a prevalence" in CliRunner().invoke(app, command.split()).stderr
    assert pd.read_csv("out.csv", dtype=str).iloc[0, -2:].to_dict() == {
        "Site code": "007",
        "note": "'=1+1",
    }
    for name, message in [("id", "already has"), ("year", "no column")]:
        with pytest.raises(UserError, match=message):
            labelcurve.label_file("in.csv", "out.csv", keep=[name])
