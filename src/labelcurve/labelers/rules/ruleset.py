"""Read a rule set from its YAML file, with the sets that it extends."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.migrations.starter_rules import upgraded_starter
from labelcurve.core.parser.settings import ENGLISH
from labelcurve.core.settings import parse_settings
from labelcurve.labelers.rules.located_yaml import Lines, read_located
from labelcurve.labelers.rules.schema import CUE_KINDS, Finding, RuleSet

BUILT_IN = Path(__file__).with_name("sets")
_NAMES = sorted(path.stem for path in BUILT_IN.glob("*.yaml"))
_NAME_ONE = f"Name a YAML file or one of: {', '.join(_NAMES)}."


class _FindingEntry(Finding):
    extends: str | None = None


class _RuleFile(RuleSet):
    extends: str | None = None
    findings: str | None = None  # a findings file, which adds labels and phrases
    labels: dict[str, _FindingEntry] = Field(default_factory=dict)  # type: ignore[assignment]


def read_rule_set(name_or_path: str | Path, needs_labels: bool = True) -> RuleSet:
    """Read a built-in set by its name, or a file, with all that it extends."""
    path = _existing(name_or_path)
    rules = _read(path, (), {})
    if needs_labels and not rules.labels:
        raise UserError(f"{path}, line 1: there are no labels. List them under `labels:`.")
    if not (rules.negation.before or rules.negation.after):
        raise UserError(
            f"{path}, line 1: there are no negation cues, so every mention would be present. "
            "Add the line `extends: english`, or list cues under `negation:`."
        )
    return rules


def rule_files(name_or_path: str | Path) -> list[Path]:
    """The user's own files that a set is read from: itself and all that it extends."""
    path = _existing(name_or_path)
    extended: dict[Path, RuleSet] = {}
    _read(path, (), extended)
    return [file for file in (path, *extended) if file.parent != BUILT_IN]


def _existing(name_or_path: str | Path) -> Path:
    path = rule_set_in(Path(), str(name_or_path))
    if not path.is_file():
        raise UserError(f"There is no rule set {name_or_path}. {_NAME_ONE}")
    return path


def rule_set_in(folder: Path, name: str) -> Path:
    """The file of a built-in set, or else the one of that name in `folder`."""
    return BUILT_IN / f"{name}.yaml" if name in _NAMES else folder / name


def _read(path: Path, chain: tuple[Path, ...], known: dict[Path, RuleSet]) -> RuleSet:
    content, lines = read_located(path)
    if path == BUILT_IN / "english.yaml" and isinstance(content, dict):
        content |= {"keywords": ENGLISH["sections"], "lines": ENGLISH["lines"]}
    if isinstance(content, dict):
        content = upgraded_starter(path, content)
    own = _validated(content, lines, path)
    declared = Path(os.path.normpath(path.parent / own.findings)) if own.findings else None
    if declared and declared.is_file():
        own = _with_findings(own, declared)
        known[declared] = RuleSet()
    chain = (*chain, path.resolve())

    def parent(name: str, *place: str) -> RuleSet:
        other = rule_set_in(path.parent, name)
        where = f"{path}, line {lines.get((*place, 'extends'), 1)}"
        if not other.is_file():
            raise UserError(f"{where}: there is no rule set {name}. {_NAME_ONE}")
        if other.resolve() in chain:
            raise UserError(f"{where}: {name} leads back to this file. Extend another set.")
        if other not in known:
            known[other] = _read(other, chain, known)
        return known[other]

    content = own.model_dump(
        exclude={"extends": True, "findings": True, "labels": {"__all__": {"extends"}}}
    )
    for label, entry in own.labels.items():
        if entry.extends:
            source = parent(entry.extends, "labels", label)
            inherited = source.labels.get(label, Finding())
            if inherited.organs or inherited.not_in:
                content["organs"] = _merged(source.organs, content["organs"])
            content["labels"][label] = _merged(inherited.model_dump(), content["labels"][label])
    if own.extends:
        content = _merged(_without_cues_of(own, parent(own.extends)), content)
    for label, finding in content["labels"].items():
        if not finding["phrases"]:
            raise UserError(
                f"{path}, line {lines['labels', label]}: {label} has no phrases. "
                "List some under `phrases:`."
            )
        for organ in finding["organs"] + finding["not_in"]:
            if organ not in content["organs"]:
                raise UserError(
                    f"{path}, line {lines['labels', label]}: {label} names the organ {organ}. "
                    f"List it under `organs:`, which has: {', '.join(content['organs']) or 'none'}."
                )
    return RuleSet.model_validate(content)


def _with_findings(own: _RuleFile, path: Path) -> _RuleFile:
    from labelcurve.labelers.rules.starter import starter_labels  # which reads the built-in sets

    listed = {label: entry.model_dump(exclude_defaults=True) for label, entry in own.labels.items()}
    labels = _merged(listed, starter_labels(Findings.read(path), listed))
    entries = {
        label: parse_settings(_FindingEntry, entry, f"{path}: findings.{label}")
        for label, entry in labels.items()
    }
    return own.model_copy(update={"labels": entries})


def _without_cues_of(own: RuleSet, parent: RuleSet) -> dict[str, Any]:
    """A cue that a file lists under another kind loses the kind it inherited."""
    content = parent.model_dump()
    for kind in CUE_KINDS:
        others = [getattr(own, other) for other in CUE_KINDS if other != kind]
        moved = set(own.neutral).union(*(cues.before + cues.after for cues in others))
        for side, phrases in content[kind].items():
            content[kind][side] = tuple(phrase for phrase in phrases if phrase not in moved)
    return content


def _merged(inherited: Any, own: Any) -> Any:
    if isinstance(inherited, dict):
        return inherited | {key: _merged(inherited.get(key), value) for key, value in own.items()}
    return tuple(dict.fromkeys(inherited + own)) if isinstance(inherited, tuple) else own


def _validated(content: object, lines: Lines, path: Path) -> _RuleFile:
    try:
        return _RuleFile.model_validate(content)
    except ValidationError as error:
        faults = [
            f"{path}, line {lines.get(fault['loc'], 1)}: "
            + _problem(fault["type"], fault["loc"], fault["msg"])
            for fault in error.errors()[:20]
        ]
        raise UserError("\n".join(faults)) from error


def _problem(kind: str, place: Sequence[str | int], message: str) -> str:
    name = ".".join(key for key in place if isinstance(key, str)) or "the file"
    if kind == "extra_forbidden":
        holder = _RuleFile if len(place) == 1 else _RuleFile.model_fields[str(place[0])].annotation
        keys = list(getattr(holder, "model_fields", _FindingEntry.model_fields))
        near = difflib.get_close_matches(str(place[-1]), keys, n=1) or keys
        return f"{name} is an unknown key. Use {' or '.join(near)}."
    plainly = {
        "tuple_type": "must be a list, such as [one phrase, another]",
        "model_type": "must hold `key: value` lines",
        "dict_type": "must hold `key: value` lines",
        "string_type": "must be text; put a phrase with a colon or brackets in quotes",
        "less_than_equal": "is from a later release. Upgrade labelcurve",
    }
    if kind in plainly:
        return f"{name} {plainly[kind]}."
    return f"{name}: {message.removeprefix('Value error, ')}."
