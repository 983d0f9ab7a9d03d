"""`next` and `add` for a study."""

from dataclasses import dataclass, field
from pathlib import Path

from threadpoolctl import threadpool_limits

from labelcurve.annotation import recovery, take_back
from labelcurve.annotation.choosing import Picker, eligible_in, index_of, own_index
from labelcurve.annotation.hand_out import batch_called, check_output, hand_out, write_batch
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.picking import RANDOM_SHARE
from labelcurve.annotation.preparation import (
    Current,
    findings_of,
    read_study,
    record_prepared_split,
    restore_batches,
    sources_of,
)
from labelcurve.annotation.records import Purpose
from labelcurve.annotation.rereading import for_adjudication, for_second_read
from labelcurve.core import layout
from labelcurve.core.corpus import Report
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.identity import names_patient
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.names import label_name
from labelcurve.core.storage import read_json
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.batch import ToVerify, disputed_reads, hand_out_sample
from labelcurve.evaluation.verification.lost import restore_outputs
from labelcurve.ingest.openi_archive import fetch
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import opened, pool_of
from labelcurve.pipeline.review_batch import ToReview, hand_out_review

FROM_POOL = ("train", "test", "verify")  # others need no file: the study has their reports
NONE_LEFT = {
    "train": "{} has no report left for a batch: each is empty, labelled, already in a batch, "
    "or from a test patient.",
    "test": "{} has no report left for a batch: each is empty, labelled, already in a batch, "
    "or from a patient already seen.",
    "second-read": "Every report that a person labelled has been handed out for a second read.",
    "adjudication": "There is no disagreement between readers, except those already in a batch.",
}


@dataclass(frozen=True)
class Request:
    pool: ReportFile | None  # None for a batch of labelled reports
    count: int
    output: Path | None  # None for a batch that is read in the browser
    purpose: Purpose = "train"
    random_share: float = RANDOM_SHARE
    target: ToVerify = field(default_factory=ToVerify)  # of a verification
    review: ToReview = field(default_factory=ToReview)


def fetch_example(study: Study) -> None:
    """Before its first run, the example study lacks its source."""
    paths = [source.path for source in sources_of(study).values()]
    if (study / layout.OPENI) in paths and not (study / layout.OPENI).exists():
        fetch(study)


def next_batch(study: Study, request: Request) -> list[str]:
    """Choose reports, record them in the ledger, write any sheet, and say what was done."""
    ledger, pool = Ledger(study.root), request.pool
    check_output(request.output, ledger)
    refresh_gitignore(study)
    fetch_example(study)
    with ledger.locked():  # throughout, or two at once would choose the same reports
        record_prepared_split(study)
        current = read_study(study)  # not as prepared, so that the newest labels count
        labels, salt = current.labels, f"batch {len(current.labels.batches)}"
        if request.purpose == "review":
            return hand_out_review(study, current, request.review, request.count, request.output)
        if pool and request.purpose == "verify":
            restore_outputs(study)
            return hand_out_sample(
                study, current, pool, request.target, request.count, request.output
            )
        if pool:
            reports = _from_pool(study, request, pool, current, salt)
        else:
            choose = for_adjudication if request.purpose == "adjudication" else for_second_read
            reports = choose(labels, request.count, salt)
        sample, asked = None, None
        if not reports and request.purpose == "adjudication":
            sample, asked, reports = disputed_reads(ledger, request.count, salt)
        if not reports:
            other_file = "Name a file of other reports." if pool else ""
            raise UserError(NONE_LEFT[request.purpose].format(pool and pool.path), other_file)
        lines = hand_out(ledger, labels, reports, request.purpose, request.output, sample, asked)
    if len(reports) < request.count and request.purpose != "adjudication":
        lines.insert(1, f"That is fewer than {request.count}: no more reports are eligible.")
    known = labels.sources.reports or labels.sent
    if pool and known and any(map(names_patient, known)) != any(map(names_patient, reports)):
        lines.append(
            f"Warning: of the study and {pool.path}, only one names its patients, so training and "
            "test may come to share some. Name the column as `patient` for both in params.yaml: "
            "the batches from the study's pool are then matched again."
        )
    return lines


def rewrite_batch(study: Study, name: str, output: Path) -> list[str]:
    ledger, labels = Ledger(study.root), read_study(study).labels
    lost = ledger.lost_batches(list(labels.findings))
    numbers = {batch.number for batch in labels.batches}
    batches = [*labels.batches, *(each for each in lost if each.number not in numbers)]
    return write_batch(ledger, labels, batch_called(batches, name), output)


def add_labels(study: Study, path: Path, reader: str = "", replace: bool = False) -> list[str]:
    ledger = Ledger(study.root)
    refresh_gitignore(study)
    if path.resolve() == study / layout.LEDGER_COPY:
        return recovery.restore_answers(ledger)
    restore_batches(study)
    return take_back.add_labels(ledger, _known_findings(study), path, reader, replace)


def _known_findings(study: Study) -> Findings:
    """Without reading the sources, since a fault there must not hold back paid labels."""
    declared = findings_of(study)
    try:
        columns = read_json(study / layout.AUDIT)["labels"]
    except UserError:  # not prepared yet
        columns = []
    return declared.covering(column for column in columns if column == label_name(column))


def _from_pool(
    study: Study, request: Request, pool: ReportFile, current: Current, salt: str
) -> list[Report]:
    with opened(study, pool) as archive:
        index = index_of(study, archive)
        eligible = eligible_in(study, current, index, for_test=request.purpose == "test")
        if request.purpose == "test" or request.random_share == 1 or not len(eligible.rows):
            return eligible.drawn(request.count, salt)
        own = index if pool == pool_of(study) else own_index(study)
        # On vectors this short, threads only wait for each other.
        with threadpool_limits(1, "blas"):
            picker = Picker(study, current, own)
            return picker.pick(eligible, request.count, salt, request.random_share)
