"""A labeler's output for a pool, stored so that its sample can be verified after it has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pydantic import ValidationError

from labelcurve.core.answers import Answer, Question, resolve
from labelcurve.core.corpus import Flags
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.migrations.verification import upgraded_record
from labelcurve.core.settings import StrictSettings
from labelcurve.core.short_hash import short_hash
from labelcurve.core.storage import atomic_file, check_format, read_json, write_json
from labelcurve.evaluation.verification.declared import aliases
from labelcurve.evaluation.verification.output import Output
from labelcurve.evaluation.verification.population import Population
from labelcurve.evaluation.verification.sample import Sample, read_sample
from labelcurve.evaluation.verification.values import GIVEN, TRUE, expert_columns

FORMAT_VERSION = 2
# No label has these names, which `label_name` would change.
PATIENT, STRATUM, POOL_COLUMN = "#patient", "#stratum", "#column "
TRAINED, KNOWN = "#trained", "#answer "


class Subject(StrictSettings):
    """What a sample verifies."""

    labeler: str  # its kind, such as "guided model"; a file's name could be a person's
    labeler_id: str
    own_model: bool  # whether it was the study's data/final
    findings: dict[str, Finding]
    labels: tuple[str, ...]  # those of the findings' yes/no columns that the labeler gives
    pool_id: str
    update: int = 0  # its number, if the sample is of that update's reports alone
    relabelled: tuple[str, ...] = ()  # when any of the findings became a new question
    design: str = ""  # as in `verification_sample`

    @property
    def name(self) -> str:
        return sample_name(self.labeler_id, self.pool_id, [*self.labels, *self.relabelled])

    def aliases(self) -> dict[str, str]:
        return aliases(self.labels)

    def values(self, answers: Mapping[Question, list[Answer]]) -> dict[str, dict[str, str | None]]:
        """By report key and finding. A tie, or a choice that was added later, is unsure: None."""
        values: dict[str, dict[str, str | None]] = {}
        for (key, name), given in answers.items():
            if name in self.findings:
                values.setdefault(key, {})[name] = self.spelled(name, resolve(given))
        return values

    def spelled(self, name: str, value: str | None) -> str | None:
        finding = self.findings[name]
        value = value and (finding.choice(value) or value)
        return value if value and finding.accepts(value) else None

    def cells(self, answers: Mapping[Question, list[Answer]]) -> dict[str, dict[str, float]]:
        """By report key, its `expert_columns`."""
        findings = Findings(self.findings)
        return {key: expert_columns(findings, own) for key, own in self.values(answers).items()}


def sample_name(labeler_id: str, pool_id: str, asked: Sequence[str]) -> str:
    return short_hash([labeler_id, pool_id, *asked])


@dataclass(frozen=True, eq=False)
class StoredOutput:
    subject: Subject
    table: pd.DataFrame  # `id` holds report keys; then the labels, and the columns marked with #

    @property
    def output(self) -> pd.DataFrame:
        return self.table[[name for name in self.table if not name.startswith("#")]]

    @property
    def pool_columns(self) -> dict[str, pd.Series]:
        own = (name for name in self.table if name.startswith(POOL_COLUMN))
        return {name.removeprefix(POOL_COLUMN): self.table[name] for name in own}

    @property
    def population(self) -> Population:
        own = (name for name in self.table if name.startswith(KNOWN))
        known = {name.removeprefix(KNOWN): self.table[name].to_numpy(np.int8) for name in own}
        has_text = np.ones(len(self.table), dtype=bool)
        return Population(Output(self.output), has_text, known, self.table[TRAINED].to_numpy(bool))

    def knowing(self, known: Mapping[str, np.ndarray], trained: Flags) -> Self:
        """With the experts' columns, and the reports that the labeler trained on."""
        columns = {KNOWN + alias: known[label] for label, alias in self.subject.aliases().items()}
        columns |= {name: column for name, column in known.items() if name.startswith(TRUE)}
        return replace(self, table=self.table.assign(**columns, **{TRAINED: trained}))

    def answers_with(self, read: pd.DataFrame) -> pd.DataFrame:
        """The GIVEN and TRUE columns, with the TRUE ones of the reports just `read`, by key."""
        answers = self.table[[name for name in self.table if name.startswith((GIVEN, TRUE))]].copy()
        rows = pd.Index(self.table["id"]).get_indexer(read.index)
        for name in answers.columns.intersection(read.columns):
            answers.loc[rows, name] = read[name].to_numpy(float)
        return answers

    def with_design(self, sample: Sample) -> Self:
        """With its strata, by which `verify` checks that they are still formed in the same way."""
        subject = self.subject.model_copy(update={"design": sample.design})
        table = self.table.assign(**{STRATUM: sample.strata.of_report})
        return replace(self, subject=subject, table=table)

    def sample(self, draws: Sequence[Sequence[str]]) -> Sample:
        """From the keys of each draw, in their order."""
        rows = [(key, draw) for draw, keys in enumerate(draws, 1) for key in keys]
        if not rows:
            return Sample.empty(self.population, list(self.subject.aliases().values()))
        # Two clones can each draw one report.
        sample = pd.DataFrame(rows, columns=["id", "draw"]).drop_duplicates("id")
        strata = self.table.loc[self.table["id"].isin(sample["id"]), ["id", STRATUM]]
        sample = sample.merge(strata.rename(columns={STRATUM: "stratum"}), how="left")
        sample = sample.assign(order=range(1, len(sample) + 1), design=self.subject.design)
        return read_sample(self.population, sample)

    def save(self, folder: Path) -> None:
        table, record = _files(folder, self.subject.name)
        with atomic_file(table) as partial:
            self.table.to_parquet(partial, index=False)
        write_json(record, {"format_version": FORMAT_VERSION, **self.subject.model_dump()})

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        subject, (table, _) = load_subject(folder, name), _files(folder, name)
        try:
            return cls(subject, pd.read_parquet(table))
        except (OSError, ValueError) as error:
            raise _lost(table) from error


def reports_represented(folder: Path, name: str, keys: Sequence[str]) -> np.ndarray:
    """For each of these reads, the size of its stratum over the number of reads in it.

    It holds only a batch of the table's rows in memory.
    """
    table, _ = _files(folder, name)
    found, counts = [], []
    try:
        with pq.ParquetFile(table) as file:
            for batch in file.iter_batches(columns=["id", STRATUM]):
                strata = batch.to_pandas().set_index("id")[STRATUM]
                found.append(strata[strata.index.isin(keys)])
                counts.append(strata.value_counts())
    except (OSError, ValueError) as error:
        raise _lost(table) from error
    own, sizes = pd.concat(found).loc[list(keys)], pd.concat(counts).groupby(level=0).sum()
    return (own.map(sizes) / own.map(own.value_counts())).to_numpy(float)


def load_subject(folder: Path, name: str) -> Subject:
    _, path = _files(folder, name)
    if not path.is_file():
        raise _lost(path)
    record = read_json(path)
    check_format(record, FORMAT_VERSION, path)
    del record["format_version"]
    try:
        return Subject.model_validate(upgraded_record(record))
    except ValidationError as error:
        raise _lost(path) from error


def is_stored(folder: Path, name: str) -> bool:
    return all(path.is_file() for path in _files(folder, name))


def _files(folder: Path, name: str) -> tuple[Path, Path]:
    return folder / f"verification-{name}.parquet", folder / f"verification-{name}.json"


def _lost(path: Path) -> UserError:
    return UserError(
        f"{path} is missing or damaged. It records the labels that a verification sample was "
        "drawn from, and is not in git. It can be made again only from the same labeler and pool.",
        "Restore those, or copy it from where `labelcurve next --for verify` was run.",
    )
