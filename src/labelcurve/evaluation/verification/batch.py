"""`next --for verify`: fix a labeler's output for the pool, and hand out a sample of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.hand_out import batch_called, hand_out
from labelcurve.annotation.ledger import Ledger, answers_for
from labelcurve.annotation.preparation import Current, read_study
from labelcurve.annotation.records import Batch
from labelcurve.annotation.rereading import disputed_among
from labelcurve.core import layout
from labelcurve.core.answers import standing
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Choice, Flags, Report, Rows
from labelcurve.core.counts import counted, listed
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.names import label_name
from labelcurve.core.sections import SectionSettings
from labelcurve.core.short_hash import short_hash
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.draws import whole_patients
from labelcurve.evaluation.verification.known import among, expert_answers, training_reports
from labelcurve.evaluation.verification.output_file import OutputFile
from labelcurve.evaluation.verification.pool_output import Candidate, label_pool, load_candidate
from labelcurve.evaluation.verification.results import relabelled_since, samples_in, stored_output
from labelcurve.evaluation.verification.sample import Sample, top_up
from labelcurve.evaluation.verification.stored import StoredOutput, sample_name
from labelcurve.ingest.labels.cells import Cell
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import archive_of, opened
from labelcurve.ingest.tables.files import existing
from labelcurve.labelers import outside_labelers as labelers
from labelcurve.labelers.columns import PROBABILITY, has_probabilities
from labelcurve.labelers.language_model.labeler import LanguageModelLabeler
from labelcurve.labelers.loading import Loaded, load_labeler
from labelcurve.labelers.model_choice import needs_update
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.labelers.rule_labeler import BUILT_IN
from labelcurve.labelers.rules.ruleset import rule_set_in


@dataclass(frozen=True)
class ToVerify:
    model: str | None = None  # the study's own
    findings: tuple[str, ...] = ()  # all
    top_up: str | None = None  # a batch whose sample to add to, whatever the model is now
    per_patient: bool = False  # hand out the drawn patients' other reports too
    only_patients: bool = False  # and, if the sample exists, draw no more


def hand_out_sample(
    study: Study,
    current: Current,
    pool: ReportFile,
    target: ToVerify,
    count: int,
    output: Path | None,
) -> list[str]:
    """Draw `count` reports, or `count` more if the labeler, findings and pool are as before."""
    labels, ledger = current.labels, Ledger(study.root)
    samples = samples_in(labels.batches)
    with opened(study, pool) as archive:
        stored = fixed_output(study, current, archive, target)
        subject, earlier = stored.subject, samples.get(stored.subject.name, [])
        before = stored.sample([batch.draw for batch in earlier])
        if not (earlier or before.left):
            return [
                f"An expert has answered every report of {pool.path}, so there is nothing to read. "
                "`labelcurve verify`, with the same --model, gives the figures from those answers."
            ]
        # The seed follows the labeler, so that one corrected on a sample gets a new one.
        size = len(before.rows) + (0 if earlier and target.only_patients else count)
        sample = top_up(before, size, int(subject.name, 16)) if size > len(before.rows) else before
        keys, new = stored.table["id"].tolist(), sample.rows[len(before.rows) :]
        unread = _unread(ledger, current, archive, stored, earlier)
        rows = whole_patients(archive, keys, sample, unread) if target.per_patient else new
        rows = rows[unread[rows]]
        found = archive.find([keys[row] for row in rows])
    if len(found) < len(rows):
        raise UserError(
            f"{pool.path} lacks {len(rows) - len(found):,} of the drawn reports, or their ids or "
            "text have changed. Name the pool that the sample was first drawn from."
        )
    if not len(rows):
        raise UserError(_nothing_to_read(pool, target, sample))
    chances = dict(zip(sample.rows.tolist(), sample.chances.tolist(), strict=True))
    reports = [
        replace(found[keys[row]], chance=chances.get(row), chosen=_chosen(row in chances))
        for row in rows.tolist()
    ]
    if not earlier:
        stored.with_design(sample).save(study / layout.BATCH_TEXTS)
    asked = list(subject.findings)
    drawn = None if np.array_equal(rows, new) else tuple(keys[row] for row in new)
    wrote, *rest = hand_out(
        ledger, labels, reports, "verify", output, subject.name, asked, drawn=drawn
    )

    lines = [
        wrote,
        f"It verifies the {subject.labeler} {subject.labeler_id} on "
        f"{counted(len(stored.table), 'report')}, for {listed(asked)}.",
        *_contents(sample, new, rows),
    ]
    if 0 < len(new) < count:
        lines.append(f"That is fewer than {count}: no other report is left to read.")
    lacking = [name for name in target.findings or labels.findings if label_name(name) not in asked]
    if lacking and not target.top_up:
        lines.append(f"The labeler does not give {listed(lacking)}.")
    if earlier and len(new):
        lines.append(
            f"It tops up the sample of batch {earlier[0].number} to {len(sample.rows):,} "
            "reports. If you top up because a result fell short, the risk of a wrong claim can "
            "rise from 2.5% to 5%, so report both looks."
        )
    elif samples and not earlier:
        last = [*samples.values()][-1][0].number
        lines.append(
            f"This is a new sample, because the labeler, the findings or the pool differ from "
            f"those of batch {last}. `--top-up {last}` adds to that sample instead."
        )
    return lines + rest


def _unread(
    ledger: Ledger,
    current: Current,
    archive: Archive,
    stored: StoredOutput,
    earlier: Sequence[Batch],
) -> Flags:
    """Of the sample's population: not answered before its first draw or since, nor on a sheet."""
    subject = stored.subject
    unread = stored.population.frame(list(subject.aliases().values()))
    if not earlier:
        return unread
    known = expert_answers(ledger, current, archive, subject)
    answered = np.logical_and.reduce([known[label] != Cell.BLANK for label in subject.labels])
    unread &= ~np.append(answered, False)[archive.rows_of(stored.table["id"].tolist())]
    handed_out = [key for batch in earlier for key in batch.reports]
    return unread & ~stored.table["id"].isin(handed_out).to_numpy(bool)


def _chosen(was_drawn: bool) -> Choice:
    return "random" if was_drawn else "picked"


def _nothing_to_read(pool: ReportFile, target: ToVerify, sample: Sample) -> str:
    if target.only_patients:
        return "Every drawn patient's reports are answered or in a batch. -n draws more."
    if sample.left:
        return "Every report of this draw has been answered already. Draw more, with a larger -n."
    return f"Every report of {pool.path} is in the sample or answered already."


def _contents(sample: Sample, new: Rows, handed_out: Rows) -> Iterator[str]:
    answered = int(sample.population.answered(sample.findings).sum())
    if answered:
        yield f"It leaves out {counted(answered, 'report')} that an expert has answered."
    carried = len(np.setdiff1d(new, handed_out))
    if carried:
        yield f"For {carried:,} of the drawn reports, an answer from another batch counts."
    others = len(np.setdiff1d(handed_out, new))
    if others:
        yield f"It includes the drawn patients' {counted(others, 'other report')}."


def fixed_output(
    study: Study, current: Current, archive: Archive, target: ToVerify
) -> StoredOutput:
    """That of an earlier sample if it is for the same; otherwise the archive is labelled now."""
    labels, ledger = current.labels, Ledger(study.root)
    if target.top_up:
        if target.model or target.findings:
            raise UserError("A top-up keeps its sample's labeler and findings, so leave them out.")
        name = batch_called(labels.batches, target.top_up).sample
        if not name:
            raise UserError(f"Batch {target.top_up} is not a verification sample.")
        stored = stored_output(study, labels.batches, name)
        new = relabelled_since(ledger, stored.subject)
        if new:
            raise UserError(
                f"Batch {target.top_up} asked an earlier question about {listed(new)}. Leave out "
                "--top-up to draw a new sample."
            )
        return stored
    if not len(archive):
        raise UserError("The pool has no reports.")
    findings, samples = named_findings(labels.findings, target.findings), samples_in(labels.batches)
    candidate = candidate_of(study, target, findings)
    relabelled = relabellings(ledger, findings)
    wanted = sample_name(candidate.id, archive.snapshot, [*findings.columns, *relabelled])
    if wanted in samples:
        return stored_output(study, labels.batches, wanted)
    asked = candidate.labeler if isinstance(candidate, Loaded) else None
    if isinstance(asked, LanguageModelLabeler):
        questions = (each for batch in archive.batches() for each in asked.questions(batch))
        estimate = asked.model.estimate(questions)
        labelers.announce(str(target.model), estimate)
    stored = label_pool(candidate, archive, labels.findings, findings, is_own_model(study, target))
    if isinstance(asked, LanguageModelLabeler):
        labelers.finished_record(study, asked.model, estimate.questions)
    subject = stored.subject.model_copy(update={"relabelled": tuple(relabelled)})
    stored = replace(stored, subject=subject)
    # A labeler that lacks some of the findings is known to be the same only now.
    if stored.subject.name in samples:
        return stored_output(study, labels.batches, stored.subject.name)
    trained = training_reports(current) if may_be_trained(candidate, stored) else ()
    known = expert_answers(ledger, current, archive, stored.subject)
    return stored.knowing(known, among(archive, trained))


def answered_output(study: Study, target: ToVerify) -> StoredOutput | None:
    """The labeler's output for the study's pool, if experts have answered all of that."""
    archive = archive_of(study)
    if not archive:
        return None
    current = read_study(study)
    if len(ExpertAnswers.read(Ledger(study.root), current.labels, archive).rows) < len(archive):
        return None
    stored = fixed_output(study, current, archive, target)
    return None if stored.sample([]).left else stored


def relabellings(ledger: Ledger, findings: Findings) -> list[str]:
    """The times at which any of the findings became a new question."""
    redefinitions = ledger.stored().definitions.redefinitions
    return [r.time for r in redefinitions if r.finding in findings and not r.keeps_answers]


def may_be_trained(candidate: Candidate, stored: StoredOutput) -> bool:
    """Any model may be a copy of the study's, and any file of probabilities its output."""
    if isinstance(candidate, OutputFile):
        scores = stored.output.filter(like=PROBABILITY).to_numpy(float)
        return bool(has_probabilities(scores).any())
    return isinstance(candidate.labeler, DeployedModel)


def is_own_model(study: Study, target: ToVerify) -> bool:
    return target.model is None or Path(target.model).resolve() == study / layout.FINAL


def candidate_of(study: Study, target: ToVerify, findings: Findings) -> Candidate:
    if is_own_model(study, target) and needs_update(study):
        raise UserError(
            "The study's model is missing or out of date.",
            "Run `labelcurve run`, or name another labeler with --model.",
        )
    name = target.model or str(study / layout.FINAL)
    if name in BUILT_IN or name not in (study.params.get("rules") or ()) or Path(name).exists():
        return load_candidate(name)
    settings = labelers.labeler_settings(study, name)
    if settings.llm:
        model = labelers.language_model(study, settings.llm, findings, layout.LOCAL)
        asked = [json.dumps(model.record()[key]) for key in ("model", "revision", "prompts")]
        labeler = LanguageModelLabeler(model, study.settings("sections", SectionSettings))
        return Loaded(labeler, "LLM", short_hash(asked))
    if settings.file:
        path = existing(layout.locate(study.root, settings.file))
        return OutputFile(path, settings.id, settings.blank or "negative")
    parser = settings.parser
    if parser and (study / parser).is_dir():
        parser = str(study / parser)
    return load_labeler(str(rule_set_in(study.root, str(settings.set))), parser)


def disputed_reads(
    ledger: Ledger, count: int, salt: str
) -> tuple[str | None, Sequence[str] | None, list[Report]]:
    """The latest sample on which readers disagree, its findings, and the reports to adjudicate."""
    batches, recorded = ledger.read()
    for name, draws in reversed(samples_in(batches).items()):
        reports = (report for batch in draws for report in ledger.reports_of(batch))
        answers = standing(answers_for(name, batches, recorded))
        own = [batch for batch in batches if batch.sample == name]
        disputed = disputed_among(reports, answers, own, salt)
        if disputed:
            return name, draws[0].findings, disputed[:count]
    return None, None, []


def named_findings(findings: Findings, names: Sequence[str]) -> Findings:
    wanted = set(map(label_name, names))
    unknown = sorted(wanted - set(findings))
    if unknown:
        raise UserError(
            f"The study has no finding {listed(unknown)}. Its findings are {listed(findings)}."
        )
    # A reader cannot answer a finding without saying whether its condition holds.
    wanted.update(parent for name in list(wanted) for parent in findings.parents(name))
    return Findings({name: each for name, each in findings.items() if name in wanted or not names})
