"""Recording a reader's answers on one report, and withdrawing them."""

from collections.abc import Mapping
from dataclasses import dataclass

from labelcurve.annotation.contents import is_undone
from labelcurve.core.answers import Answer
from labelcurve.core.errors import UserError
from labelcurve.core.findings import UNSURE, Findings
from labelcurve.server.desk import Desk
from labelcurve.server.screen import findings_on_screen
from labelcurve.server.tally import Item, Tally


@dataclass(frozen=True)
class Seen:
    """A report as a reader's screen had it."""

    reader: str
    item: Item
    wording: str = ""
    revision: str = ""


def save(desk: Desk, seen: Seen, values: Mapping[str, str], seconds: float) -> bool:
    """The same answers again change nothing, and other answers correct them.

    False, with nothing recorded, if they would replace an answer that the screen did not show.
    """
    reader, item = seen.reader, seen.item
    asked = findings_on_screen(desk, item, seen.wording)
    _check(asked, values)
    tally = _tally_for(desk, asked)
    own = [each for each in tally.own(item, reader) if each.finding in asked]
    standing = [each for each in own if not is_undone(each)]
    if {each.finding: each.value or UNSURE for each in standing} != values:
        if standing and desk.tally.revision(item, reader) != seen.revision:
            return False
        seconds = round(seconds + max((each.seconds or 0 for each in own), default=0), 1)
        base = Answer(item[1], "", None, reader, item[0], seconds=seconds, corrects=bool(own))
        answers = [
            base._replace(
                finding=name,
                value=None if values[name] == UNSURE else values[name],
                definition=asked[name].definition,
            )
            for name in asked.asked(values)
        ]
        desk.ledger.record_in_sitting(answers)
        no_longer_asked = [_withdrawn(each) for each in standing if each.finding not in values]
        if no_longer_asked:  # on a line of their own, since a line has one number of seconds
            desk.ledger.record_in_sitting(no_longer_asked)
        desk.refresh()
    desk.assignments.release(reader, item)
    desk.assignments.unskip(reader, [item])
    return True


def withdraw(desk: Desk, seen: Seen) -> None:
    """Take back the answer or the skip, so that the report is this reader's to answer."""
    reader, item = seen.reader, seen.item
    batch = desk.check_exists(item)
    standing = [each for each in desk.tally.own(item, reader) if not is_undone(each)]
    if standing and batch.purpose == "adjudication":  # it would stand as "unsure"
        raise UserError("An adjudication cannot be withdrawn. Go back and correct it.")
    if standing and desk.tally.revision(item, reader) != seen.revision:
        raise UserError("You changed that answer in another tab or window, so it was not undone.")
    if standing:
        desk.ledger.record_in_sitting([_withdrawn(each) for each in standing])
        desk.refresh()
    desk.take_again(reader, item)
    desk.assignments.unskip(reader, [item])


def _withdrawn(answer: Answer) -> Answer:
    return answer._replace(value=None, seconds=None, corrects=True)


def _check(asked: Findings, values: Mapping[str, str]) -> None:
    complete = values.keys() == set(asked.asked(values))
    if not (complete and all(v == UNSURE or asked[name].accepts(v) for name, v in values.items())):
        raise UserError("These answers do not fit the study's findings. Reload the page.")


def _tally_for(desk: Desk, asked: Findings) -> Tally:
    """Of the answers to the findings as they were asked."""
    today = desk.declared
    if all(name not in today or asked[name].definition == today[name].definition for name in asked):
        return desk.tally
    tally = Tally()
    tally.update(desk.contents.batches, desk.contents.answers_to(asked), asked)
    return tally
