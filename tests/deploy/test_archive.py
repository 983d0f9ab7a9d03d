import csv
import subprocess
import sys

import pytest
from invented import invented_rows

import labelcurve
from labelcurve.labelers import labelling
from labelcurve.output import label_file as archive
from labelcurve.output.resumable import resumable_csv
from studies import Terminal


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    return path


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def label(*arguments):
    command = [sys.executable, "-m", "labelcurve", "label", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def many(tmp_path):
    return write(tmp_path / "many.csv", [(r["id"], r["text"]) for r in invented_rows(7500)])


def test_every_row_gives_one_row_in_order_with_its_reasons(tmp_path):
    texts = ["No pneumothorax.", "", ".", "None", "NA", "Possible pneumothorax", "PNEUMOTHORAX"]
    ids = ["007", "-2", "3", "3", "=1+1", "6", "7"]
    reports = write(tmp_path / "in.csv", zip(ids, texts, strict=True))
    done = label(reports, "--model", "rules", "--explain", "-o", tmp_path / "o.csv")
    assert done.returncode == 0
    assert "4 rows had no text" in done.stderr
    rows = read(tmp_path / "o.csv")
    assert [row["id"] for row in rows] == ["007", "-2", "3", "3", "'=1+1", "6", "7"]
    assert [row["pneumothorax"] for row in rows] == ["0", "", "", "", "", "-1", "1"]
    assert (rows[5]["pneumothorax_phrase"], rows[5]["pneumothorax_cue"]) == (
        "pneumothorax",
        "Possible",
    )
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.csv", "o.csv"]


def test_worker_processes_keep_the_order(many, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "cpu_count", lambda: 2)
    assert labelcurve.label_file(many, tmp_path / "out.csv") == 7500
    found = [(row["id"], row["fracture"] == "1") for row in read(tmp_path / "out.csv")]
    assert found == [(row["id"], bool(row["fracture"])) for row in invented_rows(7500)]


def interrupt(many, output, monkeypatch):
    batches = archive.read_reports

    def two_batches(file, _keep):
        stream = batches(file)
        yield from (next(stream), next(stream))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(archive, "read_reports", two_batches)
        labelcurve.label_file(many, output)
    assert not output.exists()


def test_an_interrupted_run_leaves_no_output_and_resumes(many, tmp_path, monkeypatch):
    interrupt(many, tmp_path / "out.csv", monkeypatch)
    with (tmp_path / ".out.csv.partial").open("a") as partial:
        partial.write("half a ro")
    said = Terminal(tmp_path)("labelcurve", "label", many, "-o", "out.csv")
    assert "Resuming after 2,000 reports" in said
    labelcurve.label_file(many, tmp_path / "whole.csv")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_changed_input_starts_anew(many, tmp_path, monkeypatch):
    interrupt(many, tmp_path / "out.csv", monkeypatch)
    write(many, [("only", "Rib fracture.")])
    labelcurve.label_file(many, tmp_path / "out.csv")
    assert [(row["id"], row["fracture"]) for row in read(tmp_path / "out.csv")] == [("only", "1")]


def test_a_second_writer_the_input_itself_and_an_unknown_model_are_refused(many, tmp_path):
    with resumable_csv(tmp_path / "out.csv", "another job"):
        said = Terminal(tmp_path)("labelcurve", "label", many, "-o", "out.csv", status=1)
    assert "Another run is writing" in said
    with pytest.raises(labelcurve.UserError, match="the file of reports itself"):
        labelcurve.label_file(many, many)
    with pytest.raises(labelcurve.UserError, match="There is no model rulez"):
        labelcurve.label_file(many, tmp_path / "out.csv", model="rulez")


@pytest.mark.parametrize(
    "negation", ["Kein", "Ohne Nachweis eines", "Pas de", "Aucun", "Geen", "Ingen", "Sin", "Senza"]
)
def test_a_finding_that_another_language_rules_out_is_absent(negation, tmp_path):
    reports = write(tmp_path / "reports.csv", [(1, f"{negation} pneumothorax.")])
    labelcurve.label_file(reports, tmp_path / "out.csv", model="rules")
    assert read(tmp_path / "out.csv")[0]["pneumothorax"] == "0"


def test_english_rules_warn_on_another_language_until_they_have_its_cues(tmp_path, capsys):
    reports = write(tmp_path / "de.csv", [(n, "Ausschluss Pneumothorax.") for n in range(30)])
    output, rules = tmp_path / "out.csv", tmp_path / "de.yaml"
    for cues, answer in (("", "1"), ("negation: {before: [ausschluss]}", "0")):
        rules.write_text(f"extends: rules\n{cues}")
        assert labelcurve.label_file(reports, output, model=rules) == 30
        assert read(output)[0]["pneumothorax"] == answer
        assert ("look like English" in capsys.readouterr().err) == (not cues)
