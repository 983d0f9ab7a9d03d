"""Ledgers of formats 1 and 2. Their files are never rewritten.

Format 1 kept a batch's answers in its own file, with no reader or time. Neither format recorded
how a finding was defined, so that is looked up in what else the study has kept.
"""

import json
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus

Declared = dict[str, Any]  # what findings.yaml holds under `findings`
UNREADABLE = (OSError, ValueError, LookupError, TypeError, YAMLError)


def split_format_1(stored: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Leave a batch of today's format in `stored`, and return its answers as an answers file's."""
    stored["findings"] = stored.pop("label_names")
    lines = []
    for key, entry in stored["reports"].items():
        labels = entry.pop("labels", {})
        answers = {finding: {1: "yes", 0: "no"}[label] for finding, label in labels.items()}
        lines.append({"key": key, "batch": name, "reader": "", "time": "", "answers": answers})
    return lines


def batch_from_text_alone(text: Path, findings: Sequence[str]) -> dict[str, Any]:
    """Format 1 kept the purpose in the ledger alone. A training batch cannot bias a score."""
    reports = Corpus.load(text).reports
    return {
        "name": text.stem,
        "number": int(text.stem.split("-")[1]),
        "purpose": "train",
        "findings": tuple(findings),
        "reports": {each.key: {"chosen": each.chosen, "chance": None} for each in reports},
    }


class EarlierFindings:
    """The traces that a study has of its findings.yaml. One that cannot be read is no trace."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_commit: dict[str, Declared] = {}

    def of_batch(self, name: str, number: int, sample: str | None) -> list[Declared]:
        """The versions under which this batch may have been read, the surest first."""
        if sample:
            subject = layout.BATCH_TEXTS / f"verification-{sample}.json"
            recorded = self._findings_in(subject)
            if recorded:
                return [recorded]
        versions = []
        commit = self._adding_commits.get(f"{name}.json")
        if commit:
            versions.append(self._committed(commit))
        # One commit can hold both a batch and a later edit.
        if number in self._trained_batches or self._edited_after(name):
            versions.append(self.of_model())
        if not commit and self._edited_after(name):
            versions.append(self._committed("HEAD"))
        return versions

    def of_model(self) -> Declared:
        """The version that the study last trained with."""
        return self._findings_in(layout.FINAL / "model.json")

    def _edited_after(self, name: str) -> bool:
        with suppress(OSError):
            batch = self._root / layout.LEDGER / f"{name}.json"
            return (self._root / layout.FINDINGS).stat().st_mtime_ns >= batch.stat().st_mtime_ns
        return True

    def _findings_in(self, path: Path) -> Declared:
        with suppress(*UNREADABLE):
            return dict(json.loads(layout.locate(self._root, path).read_bytes())["findings"])
        return {}

    @cached_property
    def _trained_batches(self) -> set[int]:
        """The numbers of those that the last run used."""
        numbers: set[int] = set()
        for path in (layout.ADDED, layout.CORPUS):
            with suppress(*UNREADABLE), (self._root / path).open("rb") as lines:
                numbers.update(json.loads(line).get("batch", 0) for line in lines)
        return numbers

    @cached_property
    def _adding_commits(self) -> dict[str, str]:
        """For each file of the ledger, the first commit that held it."""
        options = ["--reverse", "--no-renames", "--diff-filter=A", "--name-only", "--format=:%H"]
        commits: dict[str, str] = {}
        commit = ""
        for line in self._git("log", *options, "--", layout.LEDGER.name).decode().splitlines():
            if line.startswith(":"):
                commit = line[1:]
            else:
                commits.setdefault(Path(line).name, commit)
        return commits

    def _committed(self, commit: str) -> Declared:
        if commit not in self._by_commit:
            self._by_commit[commit] = {}
            with suppress(*UNREADABLE):
                content = YAML(typ="safe").load(self._git("show", f"{commit}:./{layout.FINDINGS}"))
                self._by_commit[commit] = dict(content["findings"])
        return self._by_commit[commit]

    def _git(self, *arguments: str) -> bytes:
        with suppress(OSError):
            return subprocess.run(["git", *arguments], cwd=self._root, capture_output=True).stdout
        return b""
