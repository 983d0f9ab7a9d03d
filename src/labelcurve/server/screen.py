"""All that reaches a reader's browser about one report."""

import json
from typing import Any

from labelcurve.annotation.records import digest
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.storage import read_json
from labelcurve.server.desk import Desk
from labelcurve.server.display import Mark, page_runs
from labelcurve.server.folder import marks_path
from labelcurve.server.tally import Item


def screen(desk: Desk, reader: str, item: Item) -> dict[str, Any]:
    """A blind batch has no highlights, and only an adjudication has others' answers."""
    batch, report, asked = desk.check_exists(item), desk.report(item), desk.asked(item)
    path = marks_path(desk.study.root, batch.name)
    is_marked = batch.trains and path.exists() and item[1] not in desk.sampled()
    stored = read_json(path) if is_marked else {}
    marks = [Mark(start, end, tuple(names)) for start, end, *names in stored.get(item[1], [])]
    wording, disputes = wording_of(asked), desk.disputes(item)
    desk.assignments.remember(wording, asked)
    findings = described(asked)
    for finding in findings if disputes else ():
        finding["given"] = disputes[finding["name"]]
    return {
        "batch": batch.name,
        "key": item[1],
        "id": report.id,
        "blind": batch.blind,
        "runs": page_runs(report.raw, desk.sections, marks, asked),
        "findings": findings,
        # Keys go by all the findings, so that they stay put where reports are asked only some.
        "keyed": described(Findings({**desk.declared, **asked})),
        "wording": wording,
        "answers": desk.tally.own_values(item, reader),
        "revision": desk.tally.revision(item, reader),
    }


def described(findings: Findings) -> list[dict[str, Any]]:
    """Each child follows its parent."""
    places = {name: at for at, name in enumerate(findings)}

    def path(name: str) -> list[int]:
        return [places[each] for each in (*reversed(findings.parents(name)), name)]

    return [
        {
            "name": name,
            "description": findings[name].description,
            "kind": findings[name].kind,
            "options": findings[name].options,
            "unit": findings[name].unit,
            "range": findings[name].range_in_words if findings[name].range else "",
            "parents": findings.parents(name),
        }
        for name in sorted(findings, key=path)
    ]


def wording_of(findings: Findings) -> str:
    """A short name for the questions on a screen."""
    return digest(json.dumps({name: each.model_dump() for name, each in findings.items()}))


def findings_on_screen(desk: Desk, item: Item, wording: str) -> Findings:
    """As that screen had them, whatever was edited since. With no `wording`, today's."""
    today = desk.asked(item)
    if wording in ("", wording_of(today)):
        return today
    earlier = desk.assignments.worded(wording)
    if earlier is None:
        raise UserError("The findings have changed since this report was shown. Reload the page.")
    return earlier
