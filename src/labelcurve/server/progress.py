"""Counts for a reader's progress line and for the owner's overview."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from statistics import mean
from typing import Any

from labelcurve.advice.step import NEXT_STEP, Advice
from labelcurve.core.errors import UserError
from labelcurve.server.desk import QUEUE, Desk
from labelcurve.server.links import Link
from labelcurve.server.stability import is_settled, scarce_findings

FEWEST, RECENT = 3, 30  # the reports that give a reader's pace


def progress(desk: Desk, reader: str, work: str) -> dict[str, Any]:
    """In a blind batch, the positives are the reader's own, so others' answers cannot be told."""
    batches, tally = desk.batches_of(work), desk.tally
    training = all(batch.purpose == "train" for batch in batches)
    positives: Counter[str] = Counter()
    own: list[tuple[str, float]] = []
    for counts in (tally.counts(batch, reader) for batch in batches):
        own += counts.own
        positives.update(counts.positives if training else counts.own_positives)
    timed = sorted((time, seconds) for time, seconds in own if seconds)
    left = desk.unanswered(reader, work)
    return {
        "own": len(own),
        "done": sum(len(tally.done[batch.name]) for batch in batches),
        # The queue is refilled as it is read, so its length says nothing about the end.
        "size": None if work == QUEUE else len(batches[0].reports),
        "left": len(left),
        "closed": work in desk.contents.closed,
        "skipped": sum(desk.assignments.has_skipped(reader, item) for item in left),
        "pace": mean(each for _, each in timed[-RECENT:]) if len(timed) >= FEWEST else None,
        "positives": positives,
        "scarce": scarce_findings(desk.study.root, desk.declared) if work == QUEUE else [],
        "advised": _advised(desk) if work == QUEUE else None,
        "settled": work == QUEUE and is_settled(desk.study.root, desk.declared),
    }


@lru_cache(maxsize=1)
def _advice(path: Path, changed: int) -> Advice:
    return Advice.load(path)


def _advised(desk: Desk) -> dict[str, int] | None:
    """How far training has come towards the number that the last run advised."""
    path = desk.study / NEXT_STEP
    try:
        advice = _advice(path, path.stat().st_mtime_ns)
    except (UserError, OSError):
        return None
    if advice.step.kind != "train":
        return None
    return {"done": desk.read_since(advice.ledger.answers), "size": advice.step.reports}


def work_list(desk: Desk, reader: str) -> list[dict[str, Any]]:
    """The training queue as one row, and then every other batch but the owner's corrections."""
    closed = desk.contents.closed
    rows: list[tuple[str, int | None, str]] = []
    if desk.study.value("pool"):
        rows.append((QUEUE, None, "train"))
    for batch in desk.tally.batches.values():
        is_correction = batch.name in closed and len(batch.reports) == 1
        if not (desk.is_queued(batch) or is_correction):
            rows.append((batch.name, batch.number, batch.purpose))
    return [
        {"work": work, "number": number, "purpose": purpose, "closed": work in closed}
        | _counts(desk, reader, work)
        for work, number, purpose in rows
    ]


def _counts(desk: Desk, reader: str, work: str) -> dict[str, int]:
    batches, left = desk.batches_of(work), desk.unanswered(reader, work)
    return {
        "size": sum(len(batch.reports) for batch in batches),
        "done": sum(len(desk.tally.done[batch.name]) for batch in batches),
        "own": sum(len(desk.tally.counts(batch, reader).own) for batch in batches),
        "left": len(left),
        "skipped": sum(desk.assignments.has_skipped(reader, item) for item in left),
    }


def reader_rows(desk: Desk, links: list[Link]) -> list[dict[str, Any]]:
    """Those with a link, and then anyone else who has answered."""
    roles = {link.name: "owner" if link.owner else "reader" for link in links}
    held, rows = Counter(desk.reserved().values()), []
    for name in dict.fromkeys([*roles, *desk.tally.names]):
        counts = (desk.tally.counts(batch, name) for batch in desk.tally.batches.values())
        seconds = [spent for each in counts for _, spent in each.own]
        rows.append(
            {
                "name": name or "unnamed",
                "role": roles.get(name),
                "reports": len(seconds),
                "seconds": round(sum(seconds)),
                "held": held[name],
            }
        )
    return rows
