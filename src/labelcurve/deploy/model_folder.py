"""The Labeler to deploy: a classifier with its cleaning, calibration and thresholds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.counts import counted, listed
from labelcurve.corpus.findings import Decided, Finding, Findings
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import LabelerOutput
from labelcurve.labelers.probabilities import as_cells
from labelcurve.models.classifier import Classifier, load_model
from labelcurve.scoring.calibration import Lines, calibrated
from labelcurve.scoring.thresholds import Threshold
from labelcurve.storage import atomic_folder, check_format, file_digest, read_json, write_json

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True, eq=False)
class DeployedModel:
    name: str
    classifier: Classifier
    sections: SectionSettings
    findings: Findings
    calibration: Lines  # this and the next are by column of the findings
    thresholds: Sequence[Threshold]  # a column of a finding with choices has only the warning

    @property
    def label_names(self) -> list[str]:
        return list(self.findings)

    @property
    def warnings(self) -> list[str]:
        """One for each label whose threshold is not well supported."""
        return [
            _unsupported({column: reason}, column in self.findings)
            for column, (_, reason) in zip(self.findings.columns, self.thresholds, strict=True)
            if reason
        ]

    @property
    def joined_warnings(self) -> list[str]:
        """One for all the labels whose reasons differ only in their numbers."""
        groups: dict[tuple[bool, str], dict[str, str]] = {}
        for column, (_, reason) in zip(self.findings.columns, self.thresholds, strict=True):
            if reason:
                wording = re.sub(rf"{_NUMBER.pattern}|s\b", "", reason)  # singular or plural
                groups.setdefault((column in self.findings, wording), {})[column] = reason
        return [_unsupported(reasons, yes_no) for (yes_no, _), reasons in groups.items()]

    @property
    def detail_names(self) -> list[str]:
        return self.findings.probability_names

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        values, distributions, *_ = self.decide(report.raw for report in reports)
        scores = np.column_stack([each.max(axis=1) for each in distributions])
        shown = as_cells(distributions)
        return LabelerOutput(scores, values, shown, [f.choices for f in self.findings.values()])

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        covered = getattr(self.classifier, "covered", lambda _: None)
        if (count := covered(clean(report.raw, self.sections) for report in reports)) is None:
            return self.joined_warnings
        return [
            *self.joined_warnings,
            f"This model adds a file's answers to its own, and has them for {count:,} of the first "
            f"{counted(len(reports), 'report')}. "
            "It labels any other report from its text alone, and may do worse there than the "
            "study's scores say. Verify its output for such reports.",
        ]

    def probabilities(self, raw_texts: Iterable[str]) -> NDArray[np.float64]:
        texts = [clean(raw, self.sections) for raw in raw_texts]
        return calibrated(self.classifier.predict(texts), self.calibration)

    def decide(self, raw_texts: Iterable[str]) -> Decided:
        cuts = [each.value for each in self.thresholds]
        return self.findings.decide(self.probabilities(raw_texts), cuts)

    def predict(self, texts: Iterable[str]) -> "pd.DataFrame":
        """A row a report: 1 or 0, or the choice, for each finding, and then the probabilities."""
        import pandas as pd

        series = pd.Series(texts if isinstance(texts, str | pd.Series) else list(texts))
        decided = self.decide(series.astype("string").fillna(""))
        columns = [
            np.array(finding.choices)[values] if finding.choices else values.astype(np.int64)
            for finding, values in zip(self.findings.values(), decided.values.T, strict=True)
        ]
        columns += list(np.hstack(decided.distributions).T)
        names = [*self.label_names, *self.detail_names]
        return pd.DataFrame(dict(zip(names, columns, strict=True)), index=series.index)

    def save(self, path: Path) -> None:
        rows = zip(self.findings.columns, self.calibration.tolist(), self.thresholds, strict=True)
        labels = [
            {"name": name, "calibration": line, "threshold": cut, "warning": warning}
            for name, line, (cut, warning) in rows
        ]
        described = {"model": self.name, "labels": labels, "sections": self.sections.model_dump()}
        described["findings"] = {
            name: each.model_dump(exclude_defaults=True) for name, each in self.findings.items()
        }
        with atomic_folder(path) as folder:
            (folder / "classifier").mkdir()
            self.classifier.save(folder / "classifier")
            write_json(folder / "model.json", described)
            files = sorted(file for file in folder.rglob("*") if file.is_file())
            hashes = {file.relative_to(folder).as_posix(): file_digest(file) for file in files}
            write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, "sha256": hashes})

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        _verify(folder)
        described = read_json(folder / "model.json")
        labels, stored = described["labels"], described.get("findings", {})  # format 1 has none
        findings = Findings({name: Finding(**each) for name, each in stored.items()})
        return cls(
            described["model"],
            load_model(described["model"], folder / "classifier"),
            SectionSettings(**described["sections"]),
            findings.covering(label["name"] for label in labels),
            np.array([label["calibration"] for label in labels]),
            [Threshold(label["threshold"], label["warning"]) for label in labels],
        )


def _unsupported(reasons: dict[str, str], yes_no: bool) -> str:
    """`reasons` is by label. Where their numbers differ, the range is given."""
    noun, link = ("threshold", "of") if yes_no else ("decision", "on")
    plural, names = max(reasons.values(), key=len), listed(reasons)
    if len(reasons) == 1:
        return f"The {noun} {link} {names} is not well supported: {plural}."
    places = zip(*map(_NUMBER.findall, reasons.values()), strict=True)
    ordered = (sorted(place, key=lambda number: (len(number), number)) for place in places)
    ranges = (" to ".join(dict.fromkeys([place[0], place[-1]])) for place in ordered)
    reason = _NUMBER.sub(lambda _: next(ranges), plural)
    return f"The {noun}s {link} {names} are not well supported. In each case, {reason}."


def _verify(folder: Path) -> None:
    if not (folder / MANIFEST).is_file():
        raise UserError(
            f"{folder} is not a model folder, or is damaged: it has no {MANIFEST}. "
            "A study writes its model to data/final; copy the whole folder."
        )
    manifest = read_json(folder / MANIFEST)
    check_format(manifest, FORMAT_VERSION, folder / MANIFEST)
    hashes = manifest.get("sha256")
    hashes = hashes if isinstance(hashes, dict) else {}
    for name in {"model.json", *hashes}:
        if not (folder / name).is_file() or file_digest(folder / name) != hashes.get(name):
            raise UserError(f"{folder} is damaged: {name} is missing or changed. Copy it again.")
