"""Add, edit or remove one finding of findings.yaml, and keep the rest of the file as it is."""

import io
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from labelcurve.annotation.definitions import Status
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.redefining import redefine
from labelcurve.core import layout
from labelcurve.core.counts import listed
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.names import label_name
from labelcurve.core.storage import write_text
from labelcurve.core.study import Study

LONGEST_LINE = 100_000  # so that no description is folded anew
_OF_YES_OR_NO = ("phrases", "exclude")


def with_finding(today: Findings, name: str, changes: Mapping[str, Any]) -> Findings:
    """The findings as they would be. Settings that `changes` does not name are kept."""
    name = label_name(name)
    if name in ("", "micro", "macro"):
        raise UserError("Give the finding a name, such as pleural effusion.")
    settings = today.get(name, Finding()).model_dump() | dict(changes)
    if settings["choices"] or settings["type"]:
        settings |= dict.fromkeys(_OF_YES_OR_NO, ())
    try:
        finding = Finding(**settings)
    except ValidationError as error:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ").replace("`", "")
        raise UserError(f"This finding cannot be asked: {fault}.") from error
    if not finding.description.strip():
        raise UserError("Describe the finding, as you would to a colleague.")
    edited = {**today, name: finding}
    for child, each in edited.items():
        parent = edited.get(each.when)
        if each.when and (parent is None or parent.kind != "yes/no"):
            raise UserError(f"{child} is asked only when {each.when} is yes, so that is yes or no.")
    if name in Findings(edited).parents(name):
        raise UserError(f"{name} cannot depend on itself.")
    return Findings(edited)


def answers_in_question(study: Study, name: str, edited: Findings) -> int | None:
    """How many answers were given under another wording. None if nobody was asked one."""
    contents, today = Ledger(study.root).stored(), Ledger(study.root).declared()
    if name in today and today[name].definition == edited[name].definition:
        return None

    def is_undecided(definition: str) -> bool:
        return contents.definitions.status(name, definition, edited) == Status.UNDECIDED

    given = {a.key for a in contents.answers if a.finding == name and is_undecided(a.definition)}
    if given or (name in today and study.value("sources")):
        return len(given)
    return None


def save_finding(
    study: Study, name: str, changes: Mapping[str, Any], keep_answers: bool | None = None
) -> None:
    """`keep_answers` is needed wherever `answers_in_question` is not None."""
    name, ledger = label_name(name), Ledger(study.root)
    today = ledger.declared()
    edited = with_finding(today, name, changes)
    if keep_answers is None and answers_in_question(study, name, edited) is not None:
        raise UserError(f"Say whether the earlier answers to {name} still hold.")
    ledger.record_inferred()
    _write(study, _updated(_text(study), name, today.get(name, Finding()), edited[name]))
    if keep_answers is not None:
        redefine(study, name, keep_answers)


def remove_finding(study: Study, name: str) -> None:
    """Its answers stay in the ledger, and count again if it comes back."""
    ledger = Ledger(study.root)
    today = ledger.declared()
    if name not in today:
        raise UserError(f"{name} is a column of the study's labelled files, so it stays.")
    children = [child for child, each in today.items() if each.when == name]
    if children:
        raise UserError(f"First change or remove what depends on it: {listed(children)}.")
    if list(today) == [name]:
        raise UserError("A study needs at least one finding. Add another first.")
    ledger.record_inferred()
    _write(study, _without(_text(study), name))


def _text(study: Study) -> str:
    path = study / layout.FINDINGS
    return path.read_text(encoding="utf-8-sig") if path.exists() else "findings:\n"


def _write(study: Study, text: str) -> None:
    Findings.parse(YAML(typ="safe").load(text)["findings"], layout.FINDINGS.name)
    write_text(study / layout.FINDINGS, text)


class _Document:
    """findings.yaml with its comments, quotes and indentation."""

    def __init__(self, text: str) -> None:
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, LONGEST_LINE
        self._content = self._yaml.load(text)
        if self._content["findings"]:
            step = self._content["findings"].lc.col
            if not self._content["findings"].fa.flow_style():
                self._yaml.indent(mapping=step, sequence=step + 2, offset=step)
        else:
            self._content["findings"] = CommentedMap()
        self.findings: CommentedMap = self._content["findings"]

    def spelling(self, name: str) -> Any:
        return next((each for each in self.findings if label_name(str(each)) == name), name)

    def text(self) -> str:
        written = io.StringIO()
        self._yaml.dump(self._content, written)
        return written.getvalue()


def _updated(text: str, name: str, before: Finding, after: Finding) -> str:
    document, settings = _Document(text), after.model_dump(exclude_defaults=True)
    declared, written = document.findings, document.spelling(name)
    if not isinstance(declared.get(written), Mapping):
        if list(settings) == ["description"]:
            declared[written] = after.description
            return document.text()
        declared[written], before = CommentedMap(), Finding()
        if written in declared.ca.items:  # the comment on its line stays there
            declared[written].fa.set_flow_style()
    own = declared[written]
    changed = [key for key in Finding.model_fields if getattr(before, key) != getattr(after, key)]
    for key in (key for key in changed if key in settings):
        if key not in own and own and list(own)[-1] in own.ca.items:
            # The last key carries the comments above the next finding.
            own.insert(len(own) - 1, key, None)
        own[key] = _as_yaml(settings[key])
    text = document.text()
    for key in (key for key in changed if key in own and key not in settings):
        text = _without(text, name, key)
    return text


def _as_yaml(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    items = CommentedSeq(int(v) if isinstance(v, float) and v.is_integer() else v for v in value)
    items.fa.set_flow_style()
    return items


def _without(text: str, name: str, setting: str | None = None) -> str:
    """By lines, because the parser would delete the comments below an entry along with it."""
    document = _Document(text)
    mapping, key = document.findings, document.spelling(name)
    if setting:
        mapping, key = mapping[key], setting
    if mapping.fa.flow_style():
        del mapping[key]
        return document.text()
    first, column = mapping.lc.key(key)
    lines = text.split("\n")
    kept = lines[:first]
    for at, line in enumerate(lines[first + 1 :], first + 1):
        words = line.lstrip()
        if not words or words.startswith("#"):
            kept.append(line)
        elif len(line) - len(words) <= column and not words.startswith("- "):
            return "\n".join([*kept, *lines[at:]])
    return "\n".join(kept)
