"""What a reader has answered or skipped, from which they go back to correct it."""

from typing import Any

from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.server.desk import Desk
from labelcurve.server.screen import described
from labelcurve.server.tally import Item

START = 90  # characters of each report


def own_items(desk: Desk, reader: str, work: str) -> list[Item]:
    """The latest first. A skipped report is left out once it is no longer theirs to answer."""
    tally, skipped = desk.tally, desk.assignments.skipped_by(reader)
    times = {}
    for item in ((batch.name, key) for batch in desk.batches_of(work) for key in batch.reports):
        if tally.own_values(item, reader):
            times[item] = tally.revision(item, reader)
        elif item in skipped and _is_open_to(desk, reader, item):
            times[item] = skipped[item]
    return sorted(times, key=times.__getitem__, reverse=True)


def _is_open_to(desk: Desk, reader: str, item: Item) -> bool:
    is_answered = item[1] in desk.tally.done[item[0]]
    is_closed = item[0] in desk.contents.closed  # the model's answer may have been seen since
    return not (is_answered or is_closed) and desk.assignments.holder(item) in (None, reader)


def item_before(desk: Desk, reader: str, work: str, shown: Item) -> Item:
    items = own_items(desk, reader, work)
    earlier = items[items.index(shown) + 1 :] if shown in items else items
    if not earlier:
        raise UserError("You have no earlier report in this batch.")
    return earlier[0]


def own_list(desk: Desk, reader: str, work: str) -> dict[str, Any]:
    reports = []
    names = dict.fromkeys(desk.declared)
    for item in own_items(desk, reader, work):
        report, answers = desk.report(item), desk.tally.own_values(item, reader)
        names.update(dict.fromkeys(answers))
        reports.append(
            {
                "batch": item[0],
                "key": item[1],
                "id": report.id,
                "start": _start(report.text or report.raw),
                "answers": answers or None,
            }
        )
    findings = Findings({name: desk.declared.get(name, Finding()) for name in names})
    return {"findings": described(findings), "reports": reports}


def _start(raw: str) -> str:
    text = " ".join(raw[: 10 * START].split())
    return text if len(text) <= START else f"{text[:START]}…"
