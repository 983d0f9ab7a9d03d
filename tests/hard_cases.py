"""The hard cases in rules/cases, for both variants of the rule labeler."""

import csv
from pathlib import Path

ALLOWED = {"present": (1,), "uncertain": (-1,), "absent": (0, None)}


def _read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


CASES = [
    case
    for path in sorted((Path(__file__).parent / "labelers" / "cases").glob("*.csv"))
    for case in _read(path)
]


def wrong_labels(labeler, case):
    answers = dict(zip(labeler.label_names, labeler.label(case["text"]), strict=True))
    return {
        label: answers[label]
        for column, allowed in ALLOWED.items()
        for label in filter(None, case[column].split("|"))
        if answers[label] not in allowed
    }
