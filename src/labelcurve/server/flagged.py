"""A flagged report as the owner opens it: with the readers' answers, and none of the model's."""

from collections.abc import Mapping

from labelcurve.core.answers import resolve
from labelcurve.core.errors import UserError
from labelcurve.server.blindness import batches_to_read_blind
from labelcurve.server.desk import Desk
from labelcurve.server.request import Reply
from labelcurve.server.saving import Seen, save
from labelcurve.server.screen import described
from labelcurve.server.tally import Item


def flagged_report(desk: Desk, reader: str, item: Item) -> Reply:
    is_unread, report = _is_unread(desk, item), desk.report(item)
    for batch in () if is_unread else batches_to_read_blind(desk, reader):
        if (batch.name, item[1]) in desk.unanswered(reader, batch.name):
            raise UserError(f"This report waits to be read blind, in batch {batch.number}.")
    findings = desk.asked(item) if is_unread else desk.findings
    given = [] if is_unread else desk.tally.on_report(item[1])
    answers = {name: resolve([a for a in given if a.finding == name]) for name in findings}
    return {
        "batch": item[0],
        "key": item[1],
        "id": report.id,
        "parts": [report.raw],
        "findings": described(findings),
        "unread": is_unread,
        "answers": {name: value for name, value in answers.items() if value},
        "experts": [name for name, value in answers.items() if value],
        "evidence": {},
    }


def settle_unread(desk: Desk, reader: str, item: Item, typed: Mapping[str, str]) -> bool:
    """Answer it in its own batch. False if it has its answer there, which needs a correction."""
    if not _is_unread(desk, item):
        return False
    if item not in desk.unanswered(reader, item[0], closed_too=True):
        raise UserError("This report is for another reader to answer.")
    asked, values = desk.asked(item), {}
    for name in (name for name in typed if name in asked):
        try:
            values[name] = asked[name].read(typed[name])
        except ValueError as error:
            raise UserError(f"Not saved, because of {name}: {error}.") from error
    if values.keys() != set(asked.asked(values)):
        raise UserError("Not saved: nobody has read this report, so it needs every answer.")
    return save(desk, Seen(reader, item), values, seconds=0)


def _is_unread(desk: Desk, item: Item) -> bool:
    return item[1] not in desk.tally.done[desk.check_exists(item).name]
