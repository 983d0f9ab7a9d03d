"""`labelcurve export`, as CSV, Excel and Parquet."""

import gc
import shutil
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from batches import LABELLED, LABELS, add_labels, answered, sheet_rows, write_csv, write_sheet
from exported import POOL, export, exported_rows, overrule, write_pool
from invented import invented_rows
from typer.testing import CliRunner

from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.study_result import laid_over
from labelcurve.cli.main import app
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.predictions import Prediction, Predictions
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.batch import ToVerify
from labelcurve.evaluation.verification.results import verification_table
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.output.export import workbook
from labelcurve.output.export.accuracy import UNVERIFIED, Figure
from labelcurve.pipeline.batches import Request, next_batch

POSITIVE, NEGATIVE = "There is a left pneumothorax.", "No pneumothorax. Heart size is normal."


def pool_of(*rows):
    write_pool(
        [dict(zip(("id", "patient", "exam_date", "text"), row, strict=True)) for row in rows]
    )


def test_the_command_writes_the_experts_answers_and_the_models(study):
    overruled = overrule(5)
    said = CliRunner().invoke(app, ["export", "-o", "out.csv"], catch_exceptions=False)
    assert said.exit_code == 0
    table = pd.read_csv("out.csv", index_col="id")
    parts = ("", "_probability", "_source")
    assert list(table) == ["patient", "date", *(name + part for name in LABELS for part in parts)]
    assert list(table.index) == [row["id"] for row in POOL]
    assert table["date"].iloc[1] == "2021-12-28"
    for row in POOL:
        own, by_expert = table.loc[row["id"]], row["id"] in overruled
        assert own["pneumothorax"] == (row["pneumothorax"] != by_expert)
        assert own["pneumothorax_source"] == ("expert" if by_expert else "model")
        assert round(own["pneumothorax_probability"]) == own["pneumothorax"]


@pytest.mark.parametrize("per", ["report", "patient"])
def test_the_three_formats_hold_the_same(study, per):
    write_pool([*POOL, POOL[0] | {"id": "0042", "patient": "0007", "text": ""}])
    for ending in ("csv", "parquet", "xlsx"):
        export(f"out.{ending}", per=per)
    parquet = pd.read_parquet("out.parquet")
    ids = {name: str for name in parquet if name.endswith(("id", "patient"))}
    assert parquet["patient"].iloc[-1] == "0007"
    for other in (
        pd.read_csv("out.csv", dtype=ids),
        pd.read_excel("out.xlsx", dtype=ids, engine="calamine"),
    ):
        assert list(other) == list(parquet)
        for name in parquet:
            as_days = lambda cells: pd.to_datetime(cells).dt.date  # noqa: E731
            read = as_days if name.endswith("date") else lambda cells: cells
            assert read(other[name]).dropna().to_dict() == read(parquet[name]).dropna().to_dict()


def test_rows_without_text_have_no_answer_and_repeated_rows_are_counted(study):
    pool_of(("a", "p", "", POSITIVE), ("b", "q", "", "NULL"), ("a", "p", "", POSITIVE))
    assert "1 row with an earlier" in " ".join(export("out.csv").lines)
    cells = [[row[f"pneumothorax{x}"] for x in ("", "_source")] for row in exported_rows()]
    assert cells == [["1", "model"], ["", "none"]]
    rows = exported_rows(per="patient")
    assert [(row["n_reports"], row["pneumothorax_source"]) for row in rows] == [
        ("1", "model"),
        ("0", "none"),
    ]


def test_a_patients_first_positive_is_by_date_and_not_by_row_or_spelling(study):
    pool_of(
        ("a", "007", "02/01/2022", POSITIVE),
        ("b", "8", "01/01/2020", NEGATIVE),
        ("c", "7", "", POSITIVE),
        ("d", "007", "13/12/2021 15:00", POSITIVE),
        ("e", "007", "13/12/2021 09:00", POSITIVE),
        ("f", "007", "05/01/2019", NEGATIVE),
        ("8", "", "06/01/2019", POSITIVE),
        ("9", "9", "07/01/2019", POSITIVE),
        ("g", "9", "08/01/2019", POSITIVE),
    )
    names = [
        "patient",
        "n_reports",
        *(f"pneumothorax{x}" for x in ("", "_first_date", "_first_id")),
    ]
    assert [[row[name] for name in names] for row in exported_rows(per="patient")] == [
        ["007", "5", "1", "2021-12-13", "e"],
        ["8", "1", "0", "", ""],
        ["", "1", "1", "2019-01-06", "8"],
        ["9", "2", "1", "2019-01-07", "9"],
    ]


def test_ambiguous_dates_are_never_guessed(study, capsys):
    pool_of(("a", "p", "03/04/2021", POSITIVE), ("b", "p", "04/03/2021", POSITIVE))
    assert [row["date"] for row in exported_rows()] == ["03/04/2021", "04/03/2021"]
    assert "ambiguous" in capsys.readouterr().err
    with pytest.raises(UserError, match="date_order"):
        export("patients.csv", per="patient")
    params = Path("params.yaml").read_text()
    for order, first in (("day-first", "b"), ("month-first", "a")):
        Path("params.yaml").write_text(params.replace("pool.csv", f"pool.csv, date_order: {order}"))
        assert exported_rows(per="patient")[0]["pneumothorax_first_id"] == first


def test_a_pool_without_patients_has_no_patient_table(study):
    write_csv("pool.csv", POOL, ["id", "text"])
    assert {row["patient"] for row in exported_rows()} == {""}
    with pytest.raises(UserError, match="patient"):
        export("out.csv", per="patient")


def test_evidence_points_into_the_report_and_backs_only_a_yes_that_stands(study):
    overruled = overrule(10)
    for row, report in zip(exported_rows(evidence=True), POOL, strict=True):
        words, start, end = (row[f"pneumothorax_{x}"] for x in ("evidence", "start", "end"))
        if row["id"] in overruled or not report["pneumothorax"]:
            assert (words, start, end) == ("", "", "")
        else:
            assert "pneumothorax" in words
            assert report["text"][int(start) : int(end)] == words


def test_text_stays_text(study):
    names = ["=1+1", "000123", "#N/A", "1E5", "a\x07b"]
    pool_of(*((name, "@SUM(A1)", "2021-03-04", "=new left pneumothorax.") for name in names))
    first = exported_rows(evidence=True)[0]
    assert {first[name][0] for name in ("id", "patient", "pneumothorax_evidence")} == {"'"}
    export("out.xlsx", evidence=True)
    book = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in book["reports"]["A"][1:]] == [*names[:-1], "a b"]
    assert book["reports"]["C2"].value == datetime(2021, 3, 4)
    assert not {c.data_type for sheet in book for row in sheet for c in row} & {"f", "e"}
    export("out.parquet")
    assert pd.read_parquet("out.parquet")["id"].tolist() == names


def test_the_workbook_says_what_it_holds(study):
    export("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert (book["reports"].freeze_panes, book["reports"].auto_filter.ref) == ("B2", "A1:L61")
    about = " ".join(str(cell) for row in book["about"].values for cell in row if cell)
    for expected in ("rib fracture", "not been verified", "guided model", str(date.today())):
        assert expected in about


def test_an_edited_output_is_kept_and_an_input_is_refused(study):
    export("out.csv")
    export("out.csv", per="patient")
    assert not list(Path().glob("out.backup*"))
    Path("out.csv").write_text("a week of corrections")
    export("out.csv")
    assert Path("out.backup-1.csv").read_text() == "a week of corrections"
    for name in ("pool.csv", "labelled.csv"):
        with pytest.raises(UserError, match="input"):
            export(name)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("out.xls", {}),
        ("out.xlsx", {}),
        ("out.csv", {"per": "month"}),
        ("out.csv", {"per": "patient", "evidence": True}),
        ("out.csv", {"per": "patient", "format": "omop"}),
        ("out.csv", {"format": "fhir"}),
        ("out.parquet", {"format": "redcap"}),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_labelling(study, monkeypatch, name, options):
    monkeypatch.setattr(workbook, "MOST_ROWS", 59)
    with pytest.raises(UserError):
        export(name, **options)
    assert not Path(".labelcurve/predictions").exists()


def verify(count, **options):
    pool, target = ReportFile(path="pool.csv"), ToVerify(**options)
    next_batch(Study.open(), Request(pool, count, Path("v.xlsx"), "verify", target=target))
    add_labels(write_sheet("back.xlsx", answered(sheet_rows("v.xlsx"), POOL)))


def test_the_statement_gives_the_verified_figures_and_no_patient_data(study):
    with pytest.raises(UserError, match="--for verify"):
        export("accuracy.html", format="statement")
    assert any(UNVERIFIED in line for line in export("out.csv").lines)
    verify(30)
    assert not any(UNVERIFIED in line for line in export("out.csv").lines)
    figures = verification_table(Study.open(), None)[0].set_index(["label", "measure"])
    row = figures.loc["pneumothorax", "sensitivity"]
    expected = Figure(row["table_estimate"], row["table_low"], row["table_high"]).as_percentages
    export("out.xlsx")
    texts = [str(list(openpyxl.load_workbook("out.xlsx")["about"].values))]
    for name in ("accuracy.md", "accuracy.html"):
        export(name, format="statement")
        texts.append(Path(name).read_text())
        assert "<of any age>" not in texts[-1]
    for text in texts:
        assert expected in text
        assert not any(row[field] in text for row in POOL for field in ("id", "patient", "text"))


def test_answers_that_arrive_during_an_export_do_not_stop_it(study, monkeypatch):
    verify(20)
    monkeypatch.setattr("labelcurve.annotation.result.needs_update", lambda study: True)
    assert "Verified accuracy" in statement()


def statement():
    export("accuracy.md", format="statement")
    return Path("accuracy.md").read_text()


def test_the_statement_says_what_the_sample_does_not_cover(study):
    verify(20)
    write_pool([*POOL, *invented_rows(7, seed=5)])
    text = statement()
    assert "by patient" not in text
    assert "its accuracy has not been measured" in text
    assert "nothing of 7 reports" in text


def test_a_sample_of_patients_gives_their_figures(study):
    verify(20, per_patient=True)
    assert "| pneumothorax | patients |" in statement()


def test_a_pool_that_experts_read_in_full_needs_no_sample(study):
    write_pool(LABELLED[:20])
    assert "Experts gave every answer" in statement()


def test_rounding_never_flatters():
    assert Figure(0.99996, 0.97999, 0.99999).as_percentages == "99.9% (97.9 to 100.0)"


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("ending", "labelled"), [("csv", False), ("csv", True), ("xlsx", True), ("parquet", True)]
)
def test_a_full_disk_leaves_the_earlier_output_and_the_next_export_is_whole(
    study, ending, labelled
):
    resource, name = pytest.importorskip("resource"), f"out.{ending}"
    expected = exported_rows()
    export(name)
    if not labelled:
        shutil.rmtree(".labelcurve/predictions")
    before, limits = Path(name).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    study_files = set(Path().iterdir())
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="could not be written"):
            export(name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    gc.collect()
    assert (Path(name).read_bytes(), set(Path().iterdir())) == (before, study_files)
    assert exported_rows() == expected


@pytest.mark.parametrize(
    "before", ["", "  \r\n", "Lungs clear.\r\n\r\nHeart normal.\r\n", "Cafe\u0301\xa0seen.\rOld. "]
)
def test_offsets_count_the_characters_of_the_users_own_cell(study, before):
    cell = f"{before}There is a left\xa0pneumothorax.\r\nNo fracture. "
    pool_of(("a", "p", "", cell))
    (row,) = exported_rows(evidence=True)
    words = cell[int(row["pneumothorax_start"]) : int(row["pneumothorax_end"])]
    assert words == row["pneumothorax_evidence"] == "There is a left\xa0pneumothorax"


def test_not_stated_has_the_probability_that_the_choices_leave():
    findings = Findings.parse({"side": {"choices": ["left", "right"]}}, "test")
    side = Prediction(np.array([np.nan, 1]), np.array([[0.1, 0.2], [0.3, 0.6]]))
    nobody = ExpertAnswers(np.arange(2), np.zeros((2, 1)), *np.zeros((2, 2, 1), dtype=bool))
    rows = laid_over(findings, Predictions(findings, [side]), nobody, pa.table({}))
    assert rows.probabilities[:, 0] == pytest.approx([0.7, 0.6])
