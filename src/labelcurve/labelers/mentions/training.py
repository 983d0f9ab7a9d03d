"""Fit the finder on a corpus, and get its options for reports that it has not seen."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from labelcurve.core.corpus import Corpus, Flags, Rows
from labelcurve.core.findings import Finding, Findings, Probabilities
from labelcurve.core.predictions import Prediction
from labelcurve.core.sample import machine_labelled
from labelcurve.core.sections import SectionSettings
from labelcurve.core.storage import read_json, write_text
from labelcurve.labelers.mentions.blend import Blend
from labelcurve.labelers.mentions.candidates import candidates
from labelcurve.labelers.mentions.context import Places
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.mentions.options import Option, options
from labelcurve.labelers.mentions.ranker import MIN_PATIENTS, Example, Ranker

MOST_CHARACTERS = 3_000_000  # of labelled reports for each finding, which bounds a fit's memory

Answers = dict[int, float | None]  # by row: a number or the position of a choice, or `not stated`


def answers_in(corpus: Corpus, name: str, finding: Finding) -> Answers:
    answers: Answers = {}
    if not set(finding.columns(name)) <= set(corpus.label_names):
        return answers
    for row, value in enumerate(corpus.answers(name, finding)):
        if value is None:
            continue
        if not finding.is_stated(value):
            answers[row] = None
        else:
            answers[row] = finding.choices.index(value) if finding.choices else float(value)
    return answers


def fit_finder(
    findings: Findings,
    labelled: Corpus,
    sections: SectionSettings,
    min_patients: int = MIN_PATIENTS,
) -> Finder:
    """Its probabilities are not yet calibrated: `HeldOutOptions.blended` does that."""
    no_folds = np.zeros(0, dtype=np.intp)
    return cross_fit_finder(findings, labelled, no_folds, sections, min_patients)[0]


def cross_fit_finder(
    findings: Findings,
    labelled: Corpus,
    folds: Rows,
    sections: SectionSettings,
    min_patients: int = MIN_PATIENTS,
) -> tuple[Finder, "HeldOutOptions"]:
    start = Finder.start(findings, sections)
    readings: dict[int, Places] = {}
    rankers, blends, held_out = {}, {}, {}
    for name, question in start.questions.items():
        answers, examples = answers_in(labelled, name, question.finding), {}
        for row in _within_budget(labelled, list(answers)):
            report, answer = labelled.reports[row], answers[row]
            if row not in readings:
                readings[row] = start.read(report.raw)
            found = candidates(readings[row], question)
            examples[row] = Example(found, math.nan if answer is None else answer, report.patient)
        rankers[name] = Ranker.fit(question, list(examples.values()), min_patients)
        blends[name] = Blend.start(question.finding, list(answers.values()))

        listed: dict[int, list[Option]] = {}
        for fold in np.unique(folds):
            others = [each for row, each in examples.items() if folds[row] != fold]
            ranker = Ranker.fit(question, others, min_patients)
            for row in (row for row in answers if folds[row] == fold):
                if row in examples:
                    found = examples[row].candidates
                else:
                    found = candidates(start.read(labelled.reports[row].raw), question)
                listed[row] = options(question, found, ranker.rank(question, found))
        held_out[name] = listed
    finder = replace(start, rankers=rankers, blends=blends)
    return finder, HeldOutOptions(held_out)


def _within_budget(labelled: Corpus, rows: Sequence[int]) -> list[int]:
    """People's answers first, and otherwise in the order of a hash."""
    reports = labelled.reports
    ordered = sorted(rows, key=lambda row: (reports[row].by_machine, reports[row].key))
    lengths = np.cumsum([len(reports[row].raw) for row in ordered])
    return ordered[: np.searchsorted(lengths, MOST_CHARACTERS) + 1]


@dataclass(frozen=True)
class HeldOutOptions:
    """By finding and row, for each answered report, from a ranker that never saw its patient."""

    listed: Mapping[str, Mapping[int, Sequence[Option]]]

    def save(self, path: Path) -> None:
        """Without their places in the text."""
        rows = {
            name: {row: [each[:3] for each in own] for row, own in listed.items()}
            for name, listed in self.listed.items()
        }
        write_text(path, json.dumps(rows))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(
            {
                name: {int(row): [Option(*each) for each in own] for row, own in listed.items()}
                for name, listed in read_json(path).items()
            }
        )

    def blended(
        self, finder: Finder, labelled: Corpus, others: Mapping[str, Probabilities]
    ) -> Finder:
        """`others` are held-out too. Only people's answers decide the blend."""
        everything = np.ones(len(labelled), dtype=bool)
        blends = {
            name: self._blend(name, finder.findings[name], labelled, others, everything)
            for name in self.listed
        }
        return replace(finder, blends=blends)

    def judged_apart(
        self, findings: Findings, labelled: Corpus, others: Mapping[str, Probabilities], folds: Rows
    ) -> dict[str, Prediction]:
        """Each fold is blended as the other folds suggest. An unlabelled report has no answer."""
        predictions = {}
        for name, listed in self.listed.items():
            finding = findings[name]
            answers = np.full(len(labelled), np.nan)
            probabilities = np.full((len(labelled), len(finding.choices) or 1), np.nan)
            for fold in np.unique(folds):
                rows = [row for row in listed if folds[row] == fold]
                blend = self._blend(name, finding, labelled, others, folds != fold)
                other = others[name][rows] if name in others else None
                own = blend.predict(finding, [listed[row] for row in rows], other)
                answers[rows], probabilities[rows] = own.answers, own.probabilities
            predictions[name] = Prediction(answers, probabilities)
        return predictions

    def _blend(
        self,
        name: str,
        finding: Finding,
        labelled: Corpus,
        others: Mapping[str, Probabilities],
        usable: Flags,
    ) -> Blend:
        answers = answers_in(labelled, name, finding)
        usable = usable & ~machine_labelled(labelled)
        rows = [row for row in answers if usable[row]]
        if not rows:
            return Blend.start(finding, list(answers.values()))
        other = others[name][rows] if name in others else None
        listed = [self.listed[name][row] for row in rows]
        return Blend.fit(finding, listed, other, [answers[row] for row in rows])
