"""The Labeler to deploy: a classifier with its cleaning, calibration and thresholds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import Flags, Report
from labelcurve.core.counts import counted, listed
from labelcurve.core.errors import UserError
from labelcurve.core.evidence import Evidence, locate
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.predictions import Predictions
from labelcurve.core.sections import SectionSettings, clean, parse
from labelcurve.core.short_hash import short_hash
from labelcurve.core.storage import atomic_folder, check_format, file_digest, read_json, write_json
from labelcurve.labelers.labeler import Labeler
from labelcurve.labelers.mentions.combining import choice_chances, with_found
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.models.classifier import Classifier, load_model
from labelcurve.labelers.training.calibration import Lines, calibrated
from labelcurve.labelers.training.thresholds import Threshold

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 3  # before, a model had no finder
MANIFEST, FINDER = "manifest.json", "finder.npz"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True, eq=False)
class DeployedModel(Labeler):
    name: str
    classifier: Classifier
    sections: SectionSettings
    findings: Findings
    calibration: Lines  # this and the next are by column of the findings
    thresholds: Sequence[Threshold]  # a column of a finding with choices has only the warning
    finder: Finder | None = None  # it answers the choices and the numbers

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
    def evidence_kind(self) -> str | None:
        return "sentence" if self.finder or hasattr(self.classifier, "explain") else None

    def _predict(self, reports: Sequence[Report], evidence: bool) -> Predictions:
        return self.decide([report.raw for report in reports], evidence)

    def _explained(self, raws: Sequence[str], predictions: Predictions) -> Predictions:
        is_no = np.zeros((len(raws), len(self.findings.columns)), dtype=bool)
        for name, finding in self.findings.items():
            if finding.kind == "yes/no":
                is_no[:, self.findings.columns.index(name)] = predictions[name].decisions == 0
        by_column, explained = self._sentences(raws, is_no), []
        for (name, finding), own in zip(self.findings.items(), predictions.values(), strict=True):
            places = [self.findings.columns.index(column) for column in finding.columns(name)]
            # The lowest of ordered choices has no column of its own.
            chosen = (own.decisions - finding.ordered).clip(0, len(places) - 1)
            sentences = [row[places[at]] for row, at in zip(by_column, chosen, strict=True)]
            explained.append(own if finding.kind == "number" else replace(own, evidence=sentences))
        return Predictions(self.findings, explained)

    def _sentences(self, raws: Sequence[str], is_no: Flags) -> list[list[Evidence | None]]:
        """By report and column, the sentence that speaks most for it."""
        documents = [parse(raw, self.sections) for raw in raws]
        quoted = self.classifier.explain([each.text for each in documents], is_no)  # type: ignore[attr-defined]
        return list(map(locate, quoted, documents))

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        covered = getattr(self.classifier, "covered", lambda _: None)
        count = covered(clean(report.raw, self.sections) for report in reports)
        if count is None:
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

    def decide(self, raw_texts: Sequence[str], evidence: bool = False) -> Predictions:
        cuts = [each.value for each in self.thresholds]
        probabilities = self.probabilities(raw_texts) if raw_texts else np.zeros((0, len(cuts)))
        predictions = Predictions.decide(self.findings, probabilities, cuts)
        if evidence and hasattr(self.classifier, "explain"):
            predictions = self._explained(raw_texts, predictions)
        if not self.finder:
            return predictions
        others = choice_chances(self.findings, probabilities)
        return with_found(predictions, self.finder.predict(raw_texts, others, evidence))

    def predict(self, texts: Iterable[str]) -> "pd.DataFrame":
        """A row a report: 1 or 0, the choice or the number for each finding, then probabilities.

        `not stated` is a missing value. A row without text has only those, and so has a finding
        whose `when` is not met.
        """
        import pandas as pd

        series = pd.Series(texts if isinstance(texts, str | pd.Series) else list(texts))
        raws = series.astype("string").fillna("")
        predictions = self.apply([Report("", "", "", raw, "") for raw in raws]).where_asked()
        columns = {}
        for name, finding in self.findings.items():
            answers = pd.Series(predictions[name].answers, index=series.index)
            if finding.choices:
                columns[name] = answers.map(dict(enumerate(finding.choices)))
            elif finding.kind == "number":
                columns[name] = answers
            else:
                columns[name] = answers.astype("Int64" if answers.hasnans else "int64")
        probabilities = np.hstack([each.probabilities for each in predictions.values()])
        named = dict(zip(self.findings.probability_names, probabilities.T, strict=True))
        return pd.DataFrame(columns | named, index=series.index)

    def save(self, path: Path) -> None:
        rows = zip(self.findings.columns, self.calibration.tolist(), self.thresholds, strict=True)
        labels = [
            {"name": name, "calibration": line, "threshold": cut, "warning": warning}
            for name, line, (cut, warning) in rows
        ]
        described: dict[str, object] = {
            "model": self.name,
            "labels": labels,
            "sections": self.sections.model_dump(),
        }
        described["has_finder"] = self.finder is not None
        described["findings"] = {
            name: each.model_dump(exclude_defaults=True) for name, each in self.findings.items()
        }
        with atomic_folder(path) as folder:
            (folder / "classifier").mkdir()
            self.classifier.save(folder / "classifier")
            if self.finder:
                self.finder.save(folder / FINDER)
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
        findings = findings.covering(label["name"] for label in labels)
        sections, finder = SectionSettings(**described["sections"]), None
        if described.get("has_finder"):
            finder = Finder.load(folder / FINDER, findings, sections)
        return cls(
            described["model"],
            load_model(described["model"], folder / "classifier"),
            sections,
            findings,
            np.array([label["calibration"] for label in labels]),
            [Threshold(label["threshold"], label["warning"]) for label in labels],
            finder,
        )


def model_id(folder: Path) -> str:
    return short_hash([(folder / MANIFEST).read_text(encoding="utf-8")])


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
