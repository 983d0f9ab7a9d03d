import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelcurve.core.errors import UserError
from labelcurve.core.names import label_name
from labelcurve.ingest.labels.cells import Cell, read_cell, read_names
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.unlabelled import read_reports


def table(header, *rows):
    """Row n gets the id n and a text of its own."""
    lines = (f"{n},Report number {n} is here.,{row}" for n, row in enumerate(rows, 1))
    return "\n".join([f"id,text,{header}", *lines])


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (Cell.POSITIVE, ["1", "1.0", "1,0", " Yes ", "TRUE", "x", "X", "✓", "WAHR", "1.0E+00"]),
        (Cell.NEGATIVE, ["0", "0,00", "no", "False", "nein"]),
        (Cell.UNCERTAIN, ["-1", "-1.0", "\u22121", "?", "Uncertain"]),
        (Cell.BLANK, ["", " ", "\xa0", "NA", "NaN", "#N/A", "-"]),
        (None, ["2", "0.5", "1,000", "10", "yes please"]),
    ],
)
def test_cells(expected, cells):
    assert [read_cell(cell) for cell in cells] == [expected] * len(cells)


def test_label_names_keep_their_script_and_lose_punctuation():
    names = ["Pleural  Effusion ", "Œdème (aigu)", "$(rm x) 'a'", "../up", "निमोनिया", "E\u0301tat"]
    expected = ["pleural_effusion", "œdème_aigu", "rm_x_a", "up", "निमोनिया", "état"]
    assert list(map(label_name, names)) == expected


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("[]'\",1a\\(){}"))
def test_any_text_is_a_safe_name_and_no_cell_crashes(text):
    name = label_name(text)
    assert label_name(name) == name and not set(name) & set(" /\\$'\"().:\n")
    assert read_cell(text) in (*Cell, None)
    assert all(name and name == name.strip() for name in read_names(text))


@pytest.mark.parametrize(
    ("header", "rows", "expected", "reading"),
    [
        ("a,b", ["1,0", "0,", ",", "0,1"], ["10", "0?", None, "01"], "unlabelled"),
        ("a,b", ["x,", ",", ",x"], ["10", "00", "01"], "negative"),
        ("a,b,c", ["x,,", ",,x"], ["100", "001"], "negative"),
        ("a,normal", ["x,", ",", ",x"], ["10", None, "01"], "by_row"),
        ("a,b", ["1,", "-1,0", ",", ",1"], ["10", "10", "00", "01"], "negative"),
        ("a,b", ["yes,x", "no,", ",x", ","], ["11", "00", "?1", None], "auto"),
        ("a", ["x", "", "x", "x"] + [""] * 20, ["1", "0", "1", "1"] + [None] * 20, "until_last"),
        ("labels", ["A; b", "", "B"], ["11", "00", "01"], "negative"),
        ("labels", ["A|b", "", "No Finding"], ["11", None, "00"], "by_row"),
        ("labels", ["\"['a', ' b']\"", "", "[]"], ["11", None, "00"], "by_row"),
        ("Label 1,Label 2", ["a,b", "b,", "none,"], ["11", "01", "00"], "auto"),
        ("findings", ['"a, b"', "none", "a"], ["11", "00", "10"], "auto"),
    ],
)
def test_each_convention_and_what_its_blanks_mean(header, rows, expected, reading, write, read):
    path = write("t.csv", table(header, *rows))
    result, resolved = read(path), read(path).source
    assert [result.cells.get(str(n + 1)) for n in range(len(rows))] == expected
    assert resolved.blank == reading
    assert ("blank label cell" in result.notes) == (None in expected or reading != "auto")
    assert read(**resolved.model_dump(mode="json")).cells == result.cells


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"uncertain": "negative", "blank": "negative"}, {"1": "00", "2": "10", "3": "00"}),
        ({"uncertain": "unlabelled", "blank": "by_row"}, {"1": "?0", "2": "10"}),
        ({"blank": "unlabelled"}, {"1": "10", "2": "1?"}),
    ],
)
def test_parameters_overrule_the_detected_reading(options, expected, write, read):
    assert read(write("t.csv", table("a,b", "-1,0", "1,", ",")), **options).cells == expected


def test_other_columns_are_left_out_and_named(write, read):
    header = (
        "Age,PatientSex,is_male,date,grade,remark,unused,Age-indeterminate fracture,Site infection"
    )
    rows = [f"{50 + n},{n % 2},1,2024-01-0{n + 1},{n % 4},see me,,{n % 2},0" for n in range(8)]
    path = write("t.csv", table(header, *rows))
    result = read(path)
    assert result.names == ("age_indeterminate_fracture", "site_infection")
    assert all(repr(name) in result.notes for name in header.split(",")[:7])
    assert read(path, labels=["is_male, site infection"]).names == ("is_male", "site_infection")


def test_slips_are_listed_together_by_row_and_column_without_their_content(write, read):
    rows = ["1,0", "SECRET,0", "0,1", "1,2", "0,0,stray", *["0,1"] * 5]
    with pytest.raises(UserError) as error:
        read(write("t.csv", table("mass,edema", *rows)))
    for place in ("row 3, column 'mass'", "row 5, column 'edema'", "row 6: more cells"):
        assert place in str(error.value)
    assert "SECRET" not in str(error.value)


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("Micro,b", "1,0", "names an average"),
        ("Rib fracture,rib_fracture", "1,0", "2 columns give the label"),
        ("age", "50", "no labelled report"),
        ("labels", "he told me " * 5, "no labelled report"),
    ],
)
def test_labels_that_cannot_serve(header, row, message, write, read):
    with pytest.raises(UserError, match=message):
        read(write("t.csv", table(header, row)))


def test_repeated_ids(write, read):
    rows = ["1,Same text.,1,1", "1,Same text.,1,0", "2,One text.,0,0", "2,Another text.,1,0"]
    result = read(write("t.csv", "\n".join(["id,text,a,b", *rows])))
    assert result.corpus.texts == ["Same text.", "One text.", "Another text."]
    assert result.cells["1"] == "1?"
    assert "same text in 1 row (row 3)" in result.notes
    assert "different text in 1 row (row 5)" in result.notes


REPORTS = "id,text\n01,First report.\n02,Second report.\n03,Third report.\n"


def test_labels_in_a_second_file(write, read):
    labels = write("l.csv", "ID;MRN;split;a\n03;p;test;1\n01;q;validate;0\n09;r;train;1\n")
    result = read(write("t.csv", REPORTS), labels_file=labels)
    assert result.cells == {"01": "0", "03": "1"}
    assert [(r.patient, r.given_split) for r in result.corpus.reports] == [
        ("q", "train"),
        ("p", "test"),
    ]
    assert "unlabelled: 1 report (row 3)" in result.notes and "id in 1 row (row 4)" in result.notes


def test_a_second_file_may_name_one_label_a_row(write, read):
    labels = write("l.csv", "id,label\n01,a\n01,b\n02,b\n")
    assert read(write("t.csv", REPORTS), labels_file=labels).cells == {"01": "11", "02": "01"}


def test_ids_join_after_a_spreadsheet_has_dropped_their_zeros(write, read):
    labels = write("l.csv", "id,a\n1,1\n2.0,0\n")
    assert read(write("t.csv", REPORTS), labels_file=labels).cells == {"01": "1", "02": "0"}


@pytest.mark.parametrize(("ids", "message"), [(("01", "1"), "leading zeros"), ("xy", "No id in")])
def test_ids_that_do_not_join(ids, message, write, read):
    with pytest.raises(UserError, match=message):
        read(write("t.csv", REPORTS), labels_file=write("l.csv", f"id,a\n{ids[0]},1\n{ids[1]},0\n"))


def test_a_split_column_gives_the_test_set_unless_the_user_chose(write, read):
    path = write("t.csv", table("a,Split", "1,Train", "0,TEST"))
    assert read(path).source.test == "given"
    assert read(path, test=0.3).source.test == 0.3
    with pytest.raises(UserError, match="row 3, column 'split'"):
        read(write("t.csv", table("a,split", "1,train", "0,tset")))
    with pytest.raises(UserError, match="no labelled report is marked test"):
        read(write("t.csv", table("a", "1")), test="given")


def test_without_ids_a_report_has_one_patient_in_source_and_pool(write, read):
    source = read(write("s.csv", "text,a\nClear lungs.,0\nA mass.,1\nClear lungs.,0\n")).corpus
    (pool,) = read_reports(ReportFile(path=write("p.csv", "text\nOther.\nA  mass.\n")))
    assert pool[1].patient == source.patients[1]
    assert len({*source.patients, pool[0].patient}) == 4


@pytest.mark.parametrize("header", ["nodule,rib", "Pneumothorax,Fracture,Edema,Atelectasis"])
@pytest.mark.parametrize("read_rows", [12, 30, 50])
def test_an_unsure_cell_does_not_turn_unread_cells_into_negatives(header, read_rows, write, read):
    columns = header.count(",") + 1
    rows = [["yes" if n % 4 == 0 else "no"] * columns for n in range(60)]
    for row in rows[read_rows:]:
        row[-1] = ""
    rows[1][0] = "?"
    result = read(write("t.csv", table(header, *map(",".join, rows))))
    assert result.corpus.mask.sum(axis=0).min() == read_rows


def test_scattered_marks_with_an_unsure_cell_stand_for_what_reports_mention(write, read):
    rows = ["1,", ",0", ",", "0,", ",1", "-1,"] * 10
    assert read(write("t.csv", table("nodule,rib", *rows))).corpus.mask.all()
