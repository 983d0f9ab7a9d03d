"""What release 0.1 stored, later releases must open. Never make these fixtures anew: add others.

The study is zipped, or git and DVC would take its ignore files and its dvc.yaml for our own.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from batches import answered, sheet_rows, write_sheet
from invented import FINDINGS, invented_rows
from sklearn.metrics import average_precision_score

import labelcurve
from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.split import Split
from labelcurve.evaluation.scored_runs import ScoredRuns, Truth
from studies import Terminal

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = FIXTURES / "models-1"


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(FIXTURES / "study-1.zip", tmp_path)
    return Terminal(tmp_path)


@pytest.mark.parametrize("model", ["linear", "guided", "cnn"])
def test_a_stored_model_gives_its_stored_answers(model, tmp_path):
    labelcurve.label_file(MODELS / "reports.csv", tmp_path / "labels.csv", model=MODELS / model)
    given, stored = pd.read_csv(tmp_path / "labels.csv"), pd.read_csv(MODELS / f"{model}.csv")
    has_text = pd.read_csv(MODELS / "reports.csv")["text"].notna()
    assert given[~has_text].drop(columns="id").isna().all(axis=None)
    pd.testing.assert_frame_equal(given[has_text], stored[has_text], atol=1e-3, check_dtype=False)


def test_a_stored_corpus_and_its_predictions_open_whole(study):
    corpus, split = Corpus.load(study / layout.CORPUS), Split.load(study / layout.SPLIT)
    rows = invented_rows(80)
    assert [(r.id, r.patient, r.text) for r in corpus.reports] == [
        (row["id"], row["patient"], row["text"]) for row in rows
    ]
    assert corpus.labels.tolist() == [[row[name] for name in FINDINGS] for row in rows]

    curve = pd.read_csv(study / "metrics/curve.csv").query("label == 'micro'")
    for size, stored in zip(("p050", "p100"), curve["auc_pr"], strict=True):
        predictions = ScoredRuns.load(study / layout.predictions("linear", size))
        truth, [scores] = predictions.truth, predictions.scores()
        assert list(truth.keys) == list(Truth.of(corpus, split).keys)
        score = average_precision_score(truth.labels, scores, average="micro")
        assert score == pytest.approx(stored, abs=1e-4)


def test_run_brings_a_stored_study_up_to_date_on_the_same_test_set(study):
    predictions = study / layout.predictions("linear", "p100")
    tested = list(ScoredRuns.load(predictions).truth.keys)
    for outdated in (study / layout.SPLIT, predictions):
        outdated.unlink()
    study("git", "init")
    study.commit()
    assert "was edited" not in study("labelcurve", "run", "--jobs", "1")
    assert list(ScoredRuns.load(predictions).truth.keys) == tested
    assert (study / "report/index.html").exists()
    assert "up to date" in study("dvc", "status")


@pytest.fixture
def with_batches(tmp_path):
    """One batch of ten is added, and second.xlsx is still out."""
    shutil.unpack_archive(FIXTURES / "study-1-batches.zip", tmp_path)
    study = Terminal(tmp_path)
    study("git", "init")
    study.commit()
    return study


def prepared(study):
    """All but the cleaned text, which each release makes from the raw text with its own parser."""
    contents = []
    for file in (layout.CORPUS, layout.POOL, layout.ADDED):
        corpus = Corpus.load(study / file)
        reports = [replace(report, text="") for report in corpus.reports]
        contents.append((reports, corpus.labels.tolist(), corpus.mask.tolist()))
    return contents, (study / layout.SPLIT).read_bytes()


def assert_scores_hold(study, stored):
    """The models are trained again on today's cleaned text, so a score may rise or dip."""
    now = pd.read_csv(study / "metrics/scores.csv")
    what_was_scored = stored.columns[: stored.columns.get_loc("auc_pr")]
    pd.testing.assert_frame_equal(now[what_was_scored], stored[what_was_scored])
    assert (now["auc_pr"] > stored["auc_pr"] - 0.05).all()


def test_a_stored_pipeline_trains_and_scores_under_plain_dvc(with_batches):
    study = with_batches
    before, scores = prepared(study), pd.read_csv(study / "metrics/scores.csv")
    # `forecast` needs stages that this dvc.yaml lacks until `labelcurve run` has rewritten it.
    study("dvc", "repro", "--force", "collect", "final", "rounds")
    assert prepared(study) == before
    assert_scores_hold(study, scores)


def test_a_stored_study_keeps_its_test_set_models_and_open_batch_and_can_be_verified(with_batches):
    study = with_batches

    def assert_probes_get_their_stored_labels():
        labelcurve.label_file(study / "probes.csv", study / "now.csv", model=study / "data/final")
        now, stored = (pd.read_csv(study / name) for name in ("now.csv", "probes-labelled.csv"))
        decisions = list(FINDINGS)
        pd.testing.assert_frame_equal(now[decisions], stored[decisions])
        # The parser of 0.1 missed these two headings, so their histories reached the model.
        texts = pd.read_csv(study / "probes.csv")["text"]
        parsed_alike = ~texts.str.startswith(("PMH:", "HISTORY -"))
        pd.testing.assert_frame_equal(now[parsed_alike], stored[parsed_alike], atol=1e-3)

    assert_probes_get_their_stored_labels()
    before, scores = prepared(study), pd.read_csv(study / "metrics/scores.csv")
    study("labelcurve", "run")
    assert prepared(study) == before
    assert study("git", "status", "--porcelain", "ledger") == ""
    assert_scores_hold(study, scores)
    assert "deploys guided, but this advice is for linear" in study("labelcurve", "forecast")

    sheet = answered(sheet_rows(study / "second.xlsx"), invented_rows(60, seed=1))
    write_sheet(study / "second.xlsx", sheet)
    assert "Batch 2 (train): 18 answers recorded" in study("labelcurve", "add", "second.xlsx")
    study("labelcurve", "next", "--for", "verify", "-n", 40, "-o", "sample.xlsx")
    sheet = answered(sheet_rows(study / "sample.xlsx"), invented_rows(60, seed=1))
    study("labelcurve", "add", write_sheet(study / "sample.xlsx", sheet))
    study("labelcurve", "run", "--jobs", "1")
    assert len(Corpus.load(study / layout.ADDED)) == 16
    assert pd.read_csv(study / "metrics/rounds.csv")["round"].max() == 2
    assert "up to date" in study("dvc", "status")
    assert set(pd.read_csv(study / "metrics/verification.csv")["n_read"]) == {40}
    page = (study / "report/index.html").read_text(encoding="utf-8")
    assert "Prevalence and accuracy" in page and "Verification covered the guided model" in page
    assert "verification.csv" in study("git", "status", "--porcelain", "metrics")
