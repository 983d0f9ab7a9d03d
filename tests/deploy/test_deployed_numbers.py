import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from batches import write_csv
from nodules import FINDINGS, NAMES, make_nodule_study, nodule_rows
from yaml import safe_load

import labelcurve
from labelcurve.annotation.choosing import Picker, eligible_in, own_index
from labelcurve.annotation.preparation import read_study
from labelcurve.core.study import Study
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.labelers.loading import load_descriptions, load_labeler
from labelcurve.labelers.mentions.ranker import Ranker
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.output.label_file import label_reports
from labelcurve.stages import crossfit, final

NEW = nodule_rows(60, 9)
SIZE_ALONE = "findings:\n  size: {description: the size of the nodule, type: number, unit: mm}\n"


def train(labelled, findings=FINDINGS, pool=()):
    make_nodule_study(pool or nodule_rows(5, 1), labelled, findings)
    crossfit.main(Study.open())
    final.main(Study.open())


def labelled_file(loaded, rows=NEW):
    write_csv("new.csv", rows, ["id", "text"])
    label_reports(ReportFile(path=Path("new.csv")), loaded, Path("out.csv"), True)
    return pd.read_csv("out.csv", dtype=str, keep_default_na=False)


def expected(name):
    return [row[name].replace("not stated", "") for row in NEW]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_trained_model_gives_sides_and_sizes_with_their_evidence(folder):
    rows = nodule_rows(120)
    mistyped = [row for row in rows if row["size"].isdigit()][-3:]
    for row in mistyped:
        row["size"] = "177"
    train(rows)
    output = labelled_file(load_labeler("data/final"))
    for name in ("side", "size"):
        assert list(output[name]) == expected(name)
    for row in output.to_dict("records"):
        if row["nodule"] == "0":
            assert not any(cell for column, cell in row.items() if column.startswith("si"))
        elif row["size"]:
            assert "nodule" in row["size_sentence"] and float(row["size_probability"]) > 0.7

    frame = DeployedModel.load("data/final").predict([row["text"] for row in NEW])
    assert [f"{size:g}".replace("nan", "") for size in frame["size"]] == expected("size")
    accuracy = pd.read_csv("metrics/final_accuracy.csv")
    assert set(accuracy["test_set"]) == {"cross_validation", "clinic"}
    assert (accuracy["accuracy"] > 0.85).all() and (accuracy["low"] < accuracy["accuracy"]).all()
    asked = sum(bool(row["size"]) for row in rows)
    assert accuracy.groupby("label")["n"].sum().to_dict() == {"side": asked, "size": asked}
    disputed = pd.read_csv("data/disputed.csv", dtype=str).query("label == 'size'")
    assert set(disputed["given"]) == {"177"}
    assert json.loads(Path("data/final/manifest.json").read_text())["format_version"] == 3


def test_a_stored_finder_still_answers(folder):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/model-3.zip", "model")
    output = labelled_file(load_labeler("model"))
    for name in ("side", "size"):
        assert list(output[name]) == expected(name)


def test_a_new_threshold_does_not_train_the_finder_again(folder, monkeypatch):
    train(nodule_rows(60))
    before = Path("data/final/finder.npz").read_bytes()
    monkeypatch.delattr(Ranker, "fit")
    params = Path("params.yaml")
    params.write_text(params.read_text().replace("{model: linear}", "{model: linear, recall: 0.9}"))
    final.main(Study.open())
    assert Path("data/final/finder.npz").read_bytes() == before


def test_a_learning_curve_scores_choices_and_numbers_by_accuracy():
    table, findings = pd.DataFrame(nodule_rows(100)), safe_load(FINDINGS)["findings"]
    mistyped = table.index[table["size"].str.isdigit()][::3]
    table.loc[mistyped, "size"] = "177"
    asked = {"sizes": ["p100"], "test": 0.5, "settings": {"repeats": 1}}
    scores = labelcurve.learning_curve(table, findings=findings, **asked).set_index("curve").score
    assert "size=stated" not in scores
    assert scores["side"] > 0.9
    assert 0.5 < scores["size"] < 0.85


def only_sizes(rows):
    kept = [{key: row[key] for key in row if key not in NAMES} for row in rows]
    return [
        own | {"size": row["size"] or "not stated"} for own, row in zip(kept, rows, strict=True)
    ]


def test_a_study_may_have_only_numbers(folder):
    train(only_sizes(nodule_rows(60)), SIZE_ALONE)
    assert list(labelled_file(load_labeler("data/final"))["size"]) == expected("size")


def test_descriptions_give_sides_and_sizes_without_labels(folder):
    Path("findings.yaml").write_text(FINDINGS)
    output = labelled_file(load_descriptions(Path("findings.yaml"), "words"))
    for name in ("side", "size"):
        assert list(output[name]) == expected(name)


def test_picking_prefers_reports_whose_number_is_in_doubt(folder):
    pool = nodule_rows(100, 2)
    for number, row in enumerate(pool[:8]):
        row["text"] += f" The nodule is {50 + number} mm, or {60 + number} mm, or 70 mm, or 4 mm."
    make_nodule_study(pool, only_sizes(nodule_rows(60)), SIZE_ALONE)
    study = Study.open()
    current, index = read_study(study), own_index(study)
    eligible = eligible_in(study, current, index, for_test=False)
    chosen = Picker(study, current, index).pick(eligible, 8, "salt", random_share=0)
    assert len({report.id for report in chosen} & {row["id"] for row in pool[:8]}) >= 4
