import gc
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from labelcurve.cli import options
from labelcurve.core.errors import UserError

USUAL_BATCH, LARGEST_BATCH = 200, 5000


class Unit(StrEnum):
    report = "report"
    patient = "patient"


class Purpose(StrEnum):
    train = "train"
    test = "test"
    review = "review"
    verify = "verify"
    second_read = "second-read"
    adjudication = "adjudication"


def next_batch(
    pool: Annotated[
        Path | None, typer.Argument(help="Unlabelled reports. Default: the study's pool.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            "-n",
            min=1,
            max=LARGEST_BATCH,
            help=f"How many reports. Default: {USUAL_BATCH}, or what --target or --confirm needs.",
            metavar="N",
        ),
    ] = None,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="An .xlsx or .csv worksheet, or .json for Label Studio."
        ),
    ] = Path("batch.xlsx"),
    purpose: Annotated[
        Purpose,
        typer.Option(
            "--for",
            help="review: the likeliest wrong answers. verify: a blind sample of the result. "
            "test: random new patients. "
            "second-read: labelled reports, blind. adjudication: those on which readers disagree.",
        ),
    ] = Purpose.train,
    random_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of a training batch drawn at random.")
    ] = 0.1,
    batch: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Write an earlier batch's sheet again.")
    ] = None,
    model: options.Verified = None,
    findings: options.FindingNames = None,
    top_up: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="Add to the verification sample of that batch."),
    ] = None,
    target: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Review enough to expect this F1 or accuracy."),
    ] = None,
    confirm: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Review every flag of these findings."),
    ] = None,
    per: Annotated[
        Unit, typer.Option(help="Review or verify the table by report, or by patient.")
    ] = Unit.report,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what a review takes and should bring.")
    ] = False,
    text: options.Text = None,
    id: options.Id = None,
    patient: options.Patient = None,
    line: options.Line = None,
    format: options.Format = None,
) -> None:
    """Pick the next reports to label, and write their worksheet."""
    gc.set_threshold(20_000)  # reading a pool makes many small objects and few cycles
    from labelcurve.core.study import Study
    from labelcurve.evaluation.verification.batch import ToVerify
    from labelcurve.ingest.study_archive import pool_file
    from labelcurve.pipeline import batches as labelling
    from labelcurve.pipeline.review_batch import ToReview
    from labelcurve.pipeline.runner.current_model import update_verified

    names, by_patient = options.names_in(findings), per == Unit.patient
    if (model or top_up) and purpose != Purpose.verify:
        raise UserError("--model and --top-up go with --for verify.")
    if (target is not None or confirm or dry_run) and (purpose != Purpose.review or batch):
        raise UserError("--target, --confirm and --dry-run go with a new batch --for review.")
    if (names or by_patient) and purpose not in (Purpose.verify, Purpose.review):
        raise UserError("--findings and --per go with --for verify or --for review.")
    if names and confirm:
        raise UserError("--confirm names the findings, so leave out --findings.")
    verify = ToVerify(model, names, top_up, by_patient, only_patients=by_patient and not count)
    review = ToReview(
        options.names_in(confirm) or names, target, bool(confirm), by_patient, dry_run
    )
    if count is None:
        count = LARGEST_BATCH if confirm or target is not None else USUAL_BATCH
    study, file = Study.open(), None
    from_pool = not batch and purpose in labelling.FROM_POOL
    if pool and not from_pool:
        raise UserError(f"These reports come from the study itself, so leave out {pool}.")
    if batch:
        typer.echo("\n".join(labelling.rewrite_batch(study, batch, output)))
        return
    if from_pool:
        own = pool_file(study, pool)
        named = {"text": text, "id": id, "patient": patient, "line": line, "format": format}
        given = own.model_dump(exclude={"path"}) | {k: v for k, v in named.items() if v is not None}
        file = options.from_options(type(own), own.path, **given)
    if purpose in (Purpose.verify, Purpose.review) and not top_up:
        update_verified(study, model)
    request = labelling.Request(
        file, count, None if dry_run else output, purpose.value, random_share, verify, review
    )
    typer.echo("\n".join(labelling.next_batch(study, request)))
