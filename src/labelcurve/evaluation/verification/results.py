"""The estimates for each of a study's verification samples, from the ledger's answers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from labelcurve.annotation.definitions import Status
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.positives_only import positives_only_warnings
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.records import Batch
from labelcurve.core import layout
from labelcurve.core.answers import Answer, standing
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings, finding_of
from labelcurve.core.migrations.verification import lacks_training_reports, with_training_reports
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.answers import Reads, read_answers
from labelcurve.evaluation.verification.draws import answers_to_draw
from labelcurve.evaluation.verification.estimates import all_estimates, number_labels
from labelcurve.evaluation.verification.exported import Exported
from labelcurve.evaluation.verification.groups import group_by
from labelcurve.evaluation.verification.known import among, training_reports
from labelcurve.evaluation.verification.months import months_of
from labelcurve.evaluation.verification.pool_columns import find_column, group_names
from labelcurve.evaluation.verification.pool_output import describe
from labelcurve.evaluation.verification.sample import Sample
from labelcurve.evaluation.verification.stored import PATIENT, StoredOutput, Subject, load_subject
from labelcurve.ingest.study_archive import archive_of
from labelcurve.labelers.model_folder import MANIFEST, model_id

HEADER = str.split(
    "group label measure estimate low high n_read n_reports flagged_share read_tp read_fp read_fn "
    "read_tn n_unsure n_skipped worst_case_low worst_case_high clearly_worse "
    "sample labeler labeler_id model_changed n_drawn n_draws n_trained n_unanswered "
    "n_answered table_estimate table_low table_high n_table n_table_experts n_outside_sample "
    "patient_estimate patient_low patient_high n_patients n_patients_read n_to_read_for_patients"
)


def samples_in(batches: Sequence[Batch]) -> dict[str, list[Batch]]:
    """From the earliest sample, each with its first batch and then its top-ups."""
    samples: dict[str, list[Batch]] = {}
    for batch in batches:
        if batch.sample and batch.purpose == "verify":
            samples.setdefault(batch.sample, []).append(batch)
    return samples


def stored_output(study: Study, batches: Sequence[Batch], name: str) -> StoredOutput:
    stored = StoredOutput.load(layout.locate(study.root, layout.BATCH_TEXTS), name)
    if not lacks_training_reports(stored.table):
        return stored
    keys = []
    if stored.subject.labeler.endswith(" model"):
        keys = _trained_before(study, samples_in(batches)[name][0].number)
    return StoredOutput(stored.subject, with_training_reports(stored.table, keys))


def relabelled_since(ledger: Ledger, subject: Subject) -> list[str]:
    """The findings that have become new questions, so that the sample says nothing of them."""
    definitions, today = ledger.stored().definitions, ledger.declared()
    return [
        name
        for name, finding in subject.findings.items()
        if definitions.status(name, finding.definition, today) == Status.SET_ASIDE
    ]


def _trained_before(study: Study, batch: int) -> list[str]:
    """Their keys, and the pool's own for those that it spells in another way."""
    reports = [each for each in training_reports(read_study(study)) if each.batch < batch]
    keys, archive = [report.key for report in reports], archive_of(study)
    if archive is not None:
        keys += [each.key for each in archive.reports(np.flatnonzero(among(archive, reports)))]
    return keys


def verification_table(
    study: Study, by: str | None, in_run: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of metrics/verification.csv, the latest sample's first, and what they leave out."""
    ledger = Ledger(study.root)
    batches, recorded = ledger.read()
    tables: list[pd.DataFrame] = []
    notes: list[str] = []
    exported = cache(lambda: _exported(study, in_run, notes))
    for name, draws in reversed(samples_in(batches).items()):
        title = f"The sample of batch {draws[0].number}"
        given, reached = answers_to_draw(draws, batches, recorded)
        held_back = positives_only_warnings(draws, recorded)
        notes += held_back
        if not given:
            if not held_back:
                notes.append(f"{title} has no answers yet. Add them with `labelcurve add`.")
            continue
        try:  # neither a lost file nor a sheet that is barely begun may stop the pipeline
            stored = stored_output(study, batches, name)
            sample = stored.sample([batch.draw for batch in draws])
            cells = _cells(ledger, stored.subject, sample, given)
            reads, left_out = _reads(stored.subject, sample, cells)
        except UserError as error:
            notes.append(f"{title} gives no estimates. {error}")
            continue
        notes += [f"{title}: {note}" for note in left_out]
        table = _estimates(study, stored, sample, reads, cells, by)
        result = exported() if stored.subject.own_model else None
        if result:
            table = result.joined(table, stored, sample, draws, reached)
        n_draws = sum(bool(batch.draw) for batch in draws)
        tables.append(table.assign(sample=draws[0].number, n_draws=n_draws).reindex(columns=HEADER))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=HEADER), notes


def census_table(study: Study, stored: StoredOutput, by: str | None) -> pd.DataFrame:
    """The same for a pool that experts have answered in full. It needs no sample, and has none."""
    sample, cells = stored.sample([]), pd.DataFrame()
    reads, _ = _reads(stored.subject, sample, cells)
    table = _estimates(study, stored, sample, reads, cells, by)
    return table.assign(sample=0, n_draws=0).reindex(columns=HEADER)


def samples_the_model(study: Study) -> bool:
    """Whether a sample was drawn for the study's own model, and so describes its export."""
    folder = layout.locate(study.root, layout.BATCH_TEXTS)
    names = samples_in(Ledger(study.root).stored().batches)
    with suppress(UserError):  # the estimates say that it is lost
        subjects = (load_subject(folder, name) for name in reversed(names))
        return any(subject.own_model and not subject.update for subject in subjects)
    return False


def _exported(study: Study, in_run: bool, notes: list[str]) -> Exported | None:
    try:
        archive = archive_of(study)
        return Exported.of(study, archive, in_run) if archive else None
    except UserError as error:
        notes.append(f"There are no figures for the exported table. {error}")
        return None


def _estimates(
    study: Study,
    stored: StoredOutput,
    sample: Sample,
    reads: Mapping[str, Reads],
    cells: pd.DataFrame,
    by: str | None,
) -> pd.DataFrame:
    groups = None if by is None else group_by(_groups(study, stored, by))
    subject, values = stored.subject, stored.answers_with(cells)
    findings = Findings(subject.findings)
    table = all_estimates(sample, findings, subject.aliases(), reads, values, groups)
    relabelled = relabelled_since(Ledger(study.root), subject)
    return table[~table["label"].map(finding_of).isin(relabelled)].assign(
        labeler=_kind(subject),
        labeler_id=subject.labeler_id,
        model_changed=_has_changed(study, subject),
        n_drawn=len(sample.rows),
    )


def _cells(
    ledger: Ledger, subject: Subject, sample: Sample, given: Sequence[Answer]
) -> pd.DataFrame:
    """The `expert_columns` of the drawn reports, by key."""
    today = ledger.declared()

    def as_drawn(answer: Answer) -> Answer:
        """The ledger gives a number in today's unit."""
        then, now = subject.findings.get(answer.finding), today.get(answer.finding)
        if answer.value and then and now and then.unit and now.unit != then.unit:
            with suppress(ValueError):
                return answer._replace(value=then.read(f"{answer.value} {now.unit}"))
        return answer

    cells = pd.DataFrame.from_dict(subject.cells(standing(map(as_drawn, given))), orient="index")
    return cells[cells.index.isin(sample.population.output.ids[sample.rows])]


def _reads(
    subject: Subject, sample: Sample, cells: pd.DataFrame
) -> tuple[dict[str, Reads], list[str]]:
    aliases, output = subject.aliases(), sample.population.output
    if not len(sample.rows):  # every report had an answer already
        none = np.zeros(0, dtype=bool)
        return dict.fromkeys(aliases.values(), Reads(none, none, none, none)), []
    cells = cells[[label for label in subject.labels if label in cells]].astype("Int8")
    answers = cells.rename(columns=aliases).reset_index(names="id")
    numbers = number_labels(Findings(subject.findings), aliases)
    return read_answers(output, sample, answers, of_numbers=numbers)


def _kind(subject: Subject) -> str:
    """Only the study's own model, on its archive, ends in "model". Advice and exports use those."""
    if subject.update:
        return f"{subject.labeler} (update {subject.update})"
    another = subject.labeler.endswith(" model") and not subject.own_model
    return f"{subject.labeler} folder" if another else subject.labeler


def _has_changed(study: Study, subject: Subject) -> bool:
    manifest = study / layout.FINAL / MANIFEST
    if not (subject.own_model and manifest.is_file()):
        return False
    return model_id(manifest.parent) != subject.labeler_id


def _groups(study: Study, stored: StoredOutput, by: str) -> pd.Series:
    columns = stored.pool_columns
    column = find_column(columns, by)
    if column is None and by.casefold() == "month":
        column = months_of(study, stored.table["id"].tolist())
    if column is None:
        columns = {**columns, **_columns_now(study, stored)}
        column = find_column(columns, by)
    if column is None:
        raise UserError(
            f"The results cannot be grouped by {by}. The pool's columns to group by are: "
            f"{', '.join(columns) or 'none'}. Columns of ids, patients, names or report text "
            "cannot be used, because the groups' names are saved in git."
        )
    return group_names(column, stored.table[PATIENT], by)


def _columns_now(study: Study, stored: StoredOutput) -> Mapping[str, pd.Series]:
    """A column may have been added to the study's pool since the sample was drawn."""
    archive = archive_of(study)
    if not archive:
        return {}
    now = stored.table[["id"]].merge(describe(archive), how="left")
    return {} if now[PATIENT].isna().any() else StoredOutput(stored.subject, now).pool_columns
