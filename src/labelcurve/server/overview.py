"""Where a study stands, for the owner's page, which asks every second or so."""

from collections import Counter
from dataclasses import asdict

from labelcurve.advice.step import NextStep
from labelcurve.core import layout
from labelcurve.ingest.update_record import recorded_updates
from labelcurve.server.blindness import begun_blind, open_verifications
from labelcurve.server.desk import QUEUE, Desk
from labelcurve.server.flags import read_flags
from labelcurve.server.links import Link
from labelcurve.server.progress import reader_rows, work_list
from labelcurve.server.request import Reply
from labelcurve.server.screen import described

EDITED = ("description", "choices", "ordered", "type", "unit", "range", "when")


def overview(desk: Desk, link: Link) -> Reply:
    """An owner who is reading blind gets nothing that another's or the model's answers shape."""
    # A summary after every answer would take the core that refills the training queue.
    queued = {batch.name for batch in desk.batches_of(QUEUE)}
    is_training = any(batch in queued for batch, _ in desk.reserved())
    desk.summaries.update(desk.contents, answers_can_wait=is_training)
    summary, blind = desk.summaries.latest, begun_blind(desk, link.name)
    shown = None if blind else summary
    return {
        "study": desk.study.root.name,
        "reader": link.name,
        "blind": blind and blind.name,
        "reports": summary and summary.n_reports,
        "dates": summary and summary.dates,
        "has_model": (desk.study / layout.FINAL).is_dir(),
        "work": work_list(desk, link.name),
        "read": _read_by_purpose(desk),
        "findings": _findings(desk),
        "undecided": _undecided(desk),
        "step": shown and _step(desk, shown.step),
        "readers": reader_rows(desk, desk.links.all()),
        "agreement": shown and shown.agreement,
        "verified": _finished(desk, shown.verified) if shown else [],
        "problem": desk.summaries.problem if desk.is_decided else "",
        "flags": [] if blind else _open_flags(desk),
        "updates": _updates(desk),
    }


def _open_flags(desk: Desk) -> list[dict[str, str]]:
    """A batch that no longer asks anything has no reports to open, so its flags go with it."""
    flags = (flag for flag in read_flags(desk.study.root) if not flag.get("closed"))
    return [flag for flag in flags if flag["batch"] in desk.tally.batches]


def _read_by_purpose(desk: Desk) -> Counter[str]:
    read: Counter[str] = Counter()
    for batch in desk.tally.batches.values():
        read[batch.purpose] += len(desk.tally.done[batch.name])
    return read


def _findings(desk: Desk) -> list[Reply]:
    findings = desk.findings
    return [
        each | {"settings": findings[each["name"]].model_dump(include=set(EDITED))}
        for each in described(findings)
    ]


def _undecided(desk: Desk) -> list[Reply]:
    """The findings that were edited outside the page, after they were answered."""
    if desk.is_decided:
        return []
    rows = []
    for name, earlier in desk.contents.undecided(desk.declared).items():
        before = desk.contents.definitions.wording(name, earlier[-1])
        rows.append({"name": name, "before": before and before.model_dump(include=set(EDITED))})
    return rows


def _step(desk: Desk, step: NextStep) -> Reply | None:
    """None while the summary lags behind the training or the batch that it names."""
    if step.kind == "run" and desk.summaries.busy:
        return None
    if step.batch and not (step.batch in desk.tally.batches and desk.unanswered("", step.batch)):
        return None
    # The explanation may count the model's mistakes, which a sample's reader must not see.
    explanation = "" if open_verifications(desk) and not step.batch else step.explanation
    named = {"kind": step.kind, "title": step.order, "reports": step.reports, "batch": step.batch}
    return named | {"explanation": explanation, "seconds": round(3600 * step.hours)}


def _finished(desk: Desk, samples: list[Reply]) -> list[Reply]:
    """Without any whose figures include a batch that is still being read."""
    batches = [batch for batch in desk.tally.batches.values() if batch.purpose == "verify"]
    sample_of = {batch.number: batch.sample for batch in batches}
    still_open = open_verifications(desk)
    draws = Counter(batch.sample for batch in batches if batch.draw and batch not in still_open)
    return [each for each in samples if each["draws"] <= draws[sample_of.get(each["number"])]]


def _updates(desk: Desk) -> list[Reply]:
    return [
        asdict(update)
        | {
            "drifted": update.has_drifted,
            "listed": (desk.study / layout.newly_positive(update.number)).exists(),
        }
        for update in reversed(recorded_updates(desk.study.root))
    ]
