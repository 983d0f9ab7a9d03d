"""A pool that is indexed once, and of which the model scores only a part."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from batches import POOL, hand_out, make_study, read_ledger, write_csv
from invented import invented_rows

from labelcurve.annotation import choosing, index_batch, pool_index
from labelcurve.annotation.candidates import by_imitation, ranked_sample
from labelcurve.annotation.index_batch import words_in
from labelcurve.annotation.picking import shuffled
from labelcurve.annotation.pool_index import PoolIndex
from labelcurve.annotation.preparation import read_study
from labelcurve.core.errors import UserError
from labelcurve.core.fingerprint import code_hashes
from labelcurve.core.sections import SectionSettings
from labelcurve.core.study import Study
from labelcurve.ingest.archiving import open_archive
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.labelers.descriptions.scorer import Scorer
from labelcurve.labelers.models import guided, linear
from labelcurve.pipeline.batches import Request, add_labels, next_batch

LARGE = invented_rows(2500, seed=3)
COLUMNS = ["id", "patient", "text"]


@pytest.fixture(autouse=True)
def few_candidates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(choosing, "FEWEST_CANDIDATES", 200)
    monkeypatch.setattr(choosing, "BACKGROUND_WORDS", 0)
    monkeypatch.setattr(choosing, "FEWEST_IN_BACKGROUND", 100)


def index_of(rows, code="", **sections):
    file = ReportFile(path=write_csv("pool.csv", rows, COLUMNS))
    return PoolIndex.open(
        open_archive(file, Path("index"), ""), SectionSettings(**sections), ("no",), code
    )


def test_words_after_a_negation_are_marked_up_to_the_sentences_end():
    text = "No edema or mass. Mass/nodule, 3 cm. Casino nose"
    stated = ["mass", "nodule", "cm", "casino", "nose"]
    words, by_text = words_in([text, "", "Not a mass, no mass; edema edema"], ("no", "not"))
    first, second, third = ({words[at] for at in row.nonzero()[0]} for row in by_text.toarray())
    assert first == {*stated, "!edema", "!or", "!mass"}
    assert (second, third) == (set(), {"!mass", "!no", "edema"})
    assert by_text.nnz == len(first) + len(third)
    assert words_in([text], ())[0][:2] == ["no", "edema"]


def test_the_index_follows_the_studys_negations():
    make_study([POOL[0] | {"text": "Kein Erguss."}])
    study = Study.open()
    assert choosing.own_index(study).vocabulary == ["kein", "erguss"]
    study.params["models"][study.value("final.model")]["negations"] = ["Kein"]
    assert choosing.own_index(study).vocabulary == ["!erguss"]


def test_several_processes_make_the_same_index(monkeypatch):
    monkeypatch.setattr("labelcurve.ingest.unlabelled.BATCH_REPORTS", 4)
    rows = [POOL[0] | {"text": "NAME: Fall."}, *POOL[1:30]]
    alone = index_of(rows)
    monkeypatch.setattr(pool_index, "REPORTS_A_PROCESS", 10)
    monkeypatch.setattr(pool_index, "cpu_count", lambda: 2)
    shared, every = index_of(rows, code="again"), np.arange(len(alone))
    assert list(shared.reports(every)) == list(alone.reports(every))
    assert shared.keys(every) == [report.key for report in shared.reports(every)]
    for row, report in zip(shared.words.toarray(), shared.reports(every), strict=True):
        found = {shared.vocabulary[place] for place in row.nonzero()[0]}
        assert found == set(words_in([report.text], ("no",))[0])


def test_the_index_gives_the_reports_back_and_follows_the_file_and_the_sections(monkeypatch):
    rows = [
        POOL[0] | {"text": "NAME: Fall.\nFINDINGS: Côte cassée \u2028 骨折."},
        *POOL[1:9],
    ]
    first = index_of(rows)
    (report,) = first.reports(np.arange(1))
    assert (report.id, report.raw, [report.key]) == (
        rows[0]["id"],
        rows[0]["text"],
        first.keys([0]),
    )
    assert "Fall" not in report.text
    assert "Fall" in next(index_of(rows, drop=()).reports(np.arange(1))).text
    assert len(index_of(rows[:5])) == 5
    assert sum(map(Path.is_dir, Path("index").iterdir())) == 1
    assert list(first.reports(np.arange(1))) == [report]  # a running server keeps its own
    monkeypatch.setattr(index_batch, "words_in", None)
    assert len(index_of(rows[:5])) == 5


def test_the_index_follows_the_code_of_the_parser(monkeypatch):
    assert "core/parser/document.py" in code_hashes(["annotation/pool_index.py"])
    assert "changed" not in index_of(POOL[:9], code="before").vocabulary
    monkeypatch.setattr(index_batch, "cleaner", lambda sections: lambda raw: "changed")
    assert index_of(POOL[:9], code="after").vocabulary == ["changed"]


@pytest.mark.parametrize("pattern", ["*.parquet", "*/*.npz", "*/by-key.npy", "*/archive.json"])
def test_a_file_of_the_archive_that_was_cut_off_is_made_again(pattern):
    index_of(POOL[:9])
    (file,) = Path("index").glob(pattern)
    file.write_bytes(file.read_bytes()[:-20])
    assert [each.id for each in index_of(POOL[:9]).reports(np.arange(8, 9))] == [POOL[8]["id"]]


def test_a_row_without_text_is_in_no_batch():
    empty = [
        row | {"text": text} for row, text in zip(POOL, ["", "NULL", "N/A", "-"], strict=False)
    ]
    make_study([*empty, POOL[5] | {"text": "Normal."}])
    assert [row["report_id"] for row in hand_out(5)] == [POOL[5]["id"]]


def test_another_file_than_the_pool_leaves_no_text_behind():
    make_study()
    rows = [row | {"text": f"Zebediah {n}"} for n, row in enumerate(POOL[:3])]
    other = ReportFile(path=write_csv("other.csv", rows, COLUMNS))
    next_batch(Study.open(), Request(other, 1, Path("batch.csv")))
    for part in Path(".labelcurve").rglob("*.parquet"):  # compressed
        assert "Zebediah" not in "".join(pd.read_parquet(part)["text"])
    files = filter(Path.is_file, Path(".labelcurve").rglob("*"))
    assert not any(b"Zebediah" in file.read_bytes() for file in files)
    write_csv("other.csv", [rows[0] | {"text": " "}], COLUMNS)
    with pytest.raises(UserError, match="no report left"):
        next_batch(Study.open(), Request(other, 1, Path("none.csv")))


def test_few_reports_are_scored_and_the_random_share_is_still_of_the_whole_pool(monkeypatch):
    make_study(LARGE)
    study, scored, predict = Study.open(), [], linear.Model.predict
    monkeypatch.setattr(linear.Model, "predict", lambda m, t: scored.extend(t) or predict(m, t))
    pool = choosing.own_index(study)
    rows = choosing.eligible_in(study, read_study(study), pool, for_test=False).rows
    hand_out(20, random_share=0.5)
    assert len(scored) <= 220 < len(rows) / 10
    drawn = {key: e.chance for key, e in read_ledger()[0].reports.items() if e.chosen == "random"}
    assert set(drawn) == {each.key for each in shuffled(list(pool.reports(rows)), "batch 0")[:10]}
    assert max(drawn.values()) == pytest.approx(10 / len(rows), rel=1e-3)


def test_the_imitation_finds_what_the_model_flags_under_any_wording():
    marked = [
        r | {"text": r["text"] + " Kerley lines." * (n % 100 == 0)} for n, r in enumerate(LARGE)
    ]
    pool, scored = index_of(marked), np.arange(300)
    weights = by_imitation(pool, scored, np.where(scored % 100, 0.01, 0.9)[:, None])
    found = ranked_sample(pool, np.arange(300, len(pool)), weights, 100, "")
    assert (found % 100 == 0).sum() >= 15  # of 22; a random sample would hold one


def test_a_rare_finding_is_found_and_later_batches_describe_no_new_sentence(monkeypatch):
    rare = {LARGE[n]["id"]: f" Marked dextroscoliosis of {n} degrees." for n in range(7, 2500, 400)}
    write_csv("pool.csv", [r | {"text": r["text"] + rare.get(r["id"], "")} for r in LARGE], COLUMNS)
    findings = {"crooked": "scoliosis of the spine", "fracture": "a fracture"}
    Path("findings.yaml").write_text(json.dumps({"findings": findings}))
    params = {"sources": {}, "pool": {"path": "pool.csv"}, "final": {"model": "guided"}}
    Path("params.yaml").write_text(
        json.dumps(params | {"models": {"guided": {"encoder": "words"}}})
    )
    sentences, log_odds = [], Scorer.log_odds_in

    def watched(scorer, aside, statements):
        sentences.append({each.sentence for each in statements})
        return log_odds(scorer, aside, statements)

    monkeypatch.setattr(Scorer, "log_odds_in", watched)
    rows = hand_out(10)
    at_first = list(sentences)
    assert at_first and sum(row["report_id"] in rare for row in rows) >= 2
    answers = [row | {"crooked": int(row["report_id"] in rare)} for row in rows]
    add_labels(Study.open(), write_csv("back.csv", answers))
    hand_out(10, "second.xlsx")
    assert sentences == at_first
    Path(".labelcurve/described.npz").write_bytes(b"cut off")
    monkeypatch.setattr(guided, "_last_start", {})  # as in a new process
    hand_out(10, "third.xlsx")
    assert sentences == 2 * at_first
