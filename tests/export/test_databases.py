"""OMOP's NOTE_NLP rows and REDCap's import file, with choices, numbers and conditions."""

import hashlib
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from batches import write_csv
from exported import export, exported_rows, read_rows
from nodules import FINDINGS, make_nodule_study, nodule_rows

from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.output.export.columns import Column
from labelcurve.output.export.redcap import _variable_names
from labelcurve.stages import crossfit, final

# Experts have answered the first 30. Patients have three reports each.
READ = nodule_rows(120)
POOL = [
    row | {"id": str(100 + at), "patient": f"p{at // 3}", "date": f"2021-03-{28 - at % 3}"}
    for at, row in enumerate([*READ[:30], *nodule_rows(30, seed=1)])
]
COLUMNS = ["id", "patient", "date", "text"]
# The SHA-256 of the DDL's words at OHDSI's commit f853f6e, so that any faithful copy will do.
OFFICIAL_DDL = "03f67fa18faba07dbb43bace68628366dd6faf6e9391e46a394747e45ac5b5e2"


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make_nodule_study(POOL, READ, FINDINGS.replace("a lung nodule", "a nodule <b>over 2 mm"))
        for stage in (crossfit, final):
            stage.main(Study.open())
        write_csv("pool.csv", POOL, COLUMNS)
    return folder


@pytest.fixture
def study(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(cohort, tmp_path / "study"))


def stated(row, name):
    return row[name].replace("not stated", "")


def test_choices_and_numbers_are_empty_unless_asked_and_stated(study):
    rows = exported_rows()
    for row, truth in zip(rows[:30], POOL, strict=False):
        assert [row["side"], row["size"]] == [stated(truth, "side"), stated(truth, "size")]
        assert row["side_source"] == row["size_source"] == "expert"
    absent = [row for row in rows[30:] if row["nodule"] == "0"]
    assert {row["side"] + row["size"] + row["size_probability"] for row in absent} == {""}


def test_a_patient_has_the_largest_size_and_the_latest_side(study):
    for at, row in enumerate(exported_rows(per="patient")[:10]):
        latest_first = POOL[3 * at : 3 * at + 3]
        sizes = filter(None, (stated(each, "size") for each in latest_first))
        sides = filter(None, (stated(each, "side") for each in latest_first))
        assert (row["size"], row["side"]) == (max(sizes, key=int, default=""), next(sides, ""))


def test_each_answer_is_a_note_nlp_row(study):
    table = {row["id"]: row for row in exported_rows()}
    rows = exported_rows(format="omop")
    assert [int(row["note_nlp_id"]) for row in rows] == list(range(1, len(rows) + 1))
    assert len(rows) == sum(bool(r[n]) for r in table.values() for n in ("nodule", "side", "size"))
    for row in rows:
        terms = dict(pair.split("=") for pair in row["term_modifiers"].split("; "))
        cell = table[row["note_id"]][terms["finding"]]
        assert cell == {"yes": "1", "no": "0"}.get(terms["value"], terms["value"])
        assert row["term_exists"] == ("N" if terms["value"] == "no" else "Y")


def test_ids_that_are_no_note_ids_cannot_be_taken_for_them(study):
    named = [row | {"id": f"0{row['id']}", "NOTE_ID": 7000 + at} for at, row in enumerate(POOL)]
    write_csv("pool.csv", named, COLUMNS)
    placeholders = {row["note_id"] for row in exported_rows(format="omop")}
    assert max(map(int, placeholders)) < 0
    reports = {row["note_id"]: row["id"] for row in read_rows("rows-notes.csv")}
    assert {reports[each] for each in placeholders} == {row["id"] for row in named}
    write_csv("pool.csv", named, [*COLUMNS, "NOTE_ID"])
    assert {int(row["note_id"]) for row in exported_rows(format="omop")} == set(range(7000, 7060))


@pytest.mark.skipif(not os.environ.keys() & {"OMOP_DDL", "CI"}, reason="OMOP_DDL names no file")
def test_the_rows_load_into_the_official_tables(trained, tmp_path, monkeypatch):
    """OMOP_DDL is the path of OMOPCDM_postgresql_5.4_ddl.sql, from OHDSI's CommonDataModel."""
    ddl = Path(os.environ["OMOP_DDL"]).read_text()
    assert hashlib.sha256(" ".join(ddl.split()).encode()).hexdigest() == OFFICIAL_DDL
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "study"))
    long = "There is a " + "very " * 90 + "small pneumothorax."
    write_csv("pool.csv", [{"id": 1, "text": long}, {"id": 2, "text": 'A "rib", fracture.'}])
    rows = exported_rows(format="omop", evidence=True)
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(ddl.replace("@cdmDatabaseSchema.", ""))
        columns = database.execute(
            "SELECT name, type FROM pragma_table_info('note_nlp')"
        ).fetchall()
        assert list(rows[0]) == [name for name, _ in columns]
        values = [[cell or None for cell in row.values()] for row in rows]
        database.executemany(
            f"INSERT INTO note_nlp VALUES ({','.join('?' * len(columns))})", values
        )
        for name, kind in columns:  # SQLite itself enforces only NOT NULL
            holds = f'date("{name}") IS NOT NULL'
            if kind.lower() == "integer":
                holds = f"typeof(\"{name}\") = 'integer'"
            elif kind.startswith("varchar"):
                holds = f'length("{name}") <= {kind.removeprefix("varchar")}'
            query = f'SELECT count(*) FROM note_nlp WHERE "{name}" IS NOT NULL AND NOT {holds}'
            assert database.execute(query).fetchone() == (0,)
    assert max(len(row["snippet"]) for row in rows) > 200


@pytest.mark.parametrize("per", ["report", "patient"])
def test_every_redcap_cell_fits_its_field(study, per):
    plain = exported_rows(per=per)
    records = exported_rows(per=per, format="redcap")
    fields = read_rows("rows-dictionary.csv")
    assert list(records[0]) == [field["Variable / Field Name"] for field in fields]
    patterns = {"number": r"[\d.]+", "integer": r"\d+", "date_ymd": r"\d{4}-\d\d-\d\d", "": ".*"}
    for field, column in zip(fields, plain[0], strict=True):
        name, listed = (
            field["Variable / Field Name"],
            field["Choices, Calculations, OR Slider Labels"],
        )
        assert len(field) == 18
        assert "<" not in field["Field Label"]
        labels = dict(pair.split(", ") for pair in listed.split(" | ") if pair)
        pattern = "|".join(labels) or patterns[field["Text Validation Type OR Show Slider Number"]]
        for record, row in zip(records, plain, strict=True):
            cell = record[name]
            assert re.fullmatch("[01]" if field["Field Type"] == "yesno" else f"|{pattern}", cell)
            assert labels.get(cell, cell) == row[column]
    assert next(iter(records[0])) == "record_id"


def test_redcap_records_may_not_overwrite_each_other(study):
    write_csv("pool.csv", [POOL[0], POOL[1] | {"id": POOL[0]["id"]}], COLUMNS)
    with pytest.raises(UserError, match="one row for each id"):
        export("out.csv", format="redcap")
    assert not list(Path().glob("out*"))


def test_any_finding_gets_a_name_that_redcap_takes():
    given = ["id", "ödem", "odem", "結節", "気胸", "結節_source", "2nd", "record_id", "x" * 200]
    names = list(_variable_names([Column(name, "text") for name in given]).values())
    assert len(set(names)) == len(given)
    assert all(re.fullmatch("[a-z](_?[a-z0-9]){0,99}", name) for name in names)


def test_the_models_numbers_point_at_their_words(study):
    rows = zip(exported_rows(evidence=True)[30:], POOL[30:], strict=True)
    sized = [(row, truth) for row, truth in rows if row["size"]]
    assert sum(row["size"] == truth["size"] for row, truth in sized) >= 0.8 * len(sized) > 5
    for row, truth in sized:
        assert row["size_source"] == "model"
        assert truth["text"][int(row["size_start"]) : int(row["size_end"])] == row["size_evidence"]
