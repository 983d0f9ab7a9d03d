"""findings.yaml after an edit from the page."""

import re

import pytest

from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.study import Study
from labelcurve.pipeline.editing_findings import remove_finding, save_finding

WRITTEN = """\
# Agreed with radiology.
findings:
  Lung Nodule:
    description: "a nodule"   # not a granuloma
    phrases: [nodule, mass]
  # Only for the largest.
  side: the side  # of the patient
  size:
    description: its size
    type: number
    per_patient: last
    unit: mm
  # The last one.
  effusion: fluid
# End.
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "findings.yaml").write_text(WRITTEN)
    return Study(tmp_path, {})


def comments(text):
    return re.findall("#.*", text)


def test_only_the_edited_line_changes(study):
    save_finding(study, "lung_nodule", {"description": "no: 1.5"})
    assert (study / "findings.yaml").read_text().split() == WRITTEN.replace(
        "a nodule", "no: 1.5"
    ).split()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("side", {"choices": ("left", "no", "1", "a, b"), "when": "lung_nodule"}),
        ("size", {"unit": "", "range": (0.5, 200)}),
        ("size", {"unit": ""}),
        ("effusion", {"type": "number", "unit": "ml"}),
        ("effusion", {"description": "two\nlines: ü # 3"}),
        ("123", {"description": "null"}),
    ],
)
def test_comments_and_other_settings_stay(study, name, changes):
    before = Findings.read(study / "findings.yaml")
    save_finding(study, name, changes)
    after = Findings.read(study / "findings.yaml")
    assert {key: getattr(after[name], key) for key in changes} == changes
    assert after["size"].per_patient == "last"
    assert all(after[other] == before[other] for other in before if other != name)
    assert set(comments(WRITTEN)) <= set(comments((study / "findings.yaml").read_text()))


@pytest.mark.parametrize("name", ["lung_nodule", "side", "size", "effusion"])
def test_removing_a_finding_keeps_the_comments_on_their_own_lines(study, name):
    remove_finding(study, name)
    assert len(findings := Findings.read(study / "findings.yaml")) == 3 and name not in findings
    own_lines = re.findall("(?m)^ *(#.*)", WRITTEN)
    assert set(own_lines) <= set(comments((study / "findings.yaml").read_text()))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("?", {"description": "a finding"}),
        ("side", {"description": " "}),
        ("side", {"choices": ["left", "Left"]}),
        ("side", {"when": "size"}),
        ("side", {"when": "side"}),
        ("size", {"range": [5, 1]}),
    ],
)
def test_a_faulty_finding_leaves_the_file_alone(study, name, changes):
    with pytest.raises(UserError):
        save_finding(study, name, changes)
    assert (study / "findings.yaml").read_text() == WRITTEN
