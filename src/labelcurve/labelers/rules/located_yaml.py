"""YAML read as plain text values, each with its line, so that a fault can be pointed at."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.parser import Parser

from labelcurve.core.errors import UserError

MOST_BYTES = 250_000
_DEEPEST = 8

Place = tuple[str | int, ...]
Lines = dict[Place, int]


def read_located(path: Path) -> tuple[Any, Lines]:
    """The file's content, and the line of each key and list item by its place."""
    lines: Lines = {(): 1}
    return _plain(_compose(path), (), lines, path), lines


def _compose(path: Path) -> Node | None:
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES:,} bytes, too large for a rule set.")
    source = path.read_bytes()
    try:
        return _composed(source)
    except _NotFlatError as error:
        raise UserError(
            f"{path}, line {error}: a rule set takes no aliases or nested lists. "
            "Put a phrase that starts with * or [ in quotes."
        ) from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        if mark:
            begun = getattr(error, "context_mark", None) or mark
            since = f" (in what begins on line {begun.line + 1})" if begun.line < mark.line else ""
            problem = getattr(error, "problem", "")
            raise UserError(
                f"{path}, line {mark.line + 1}: not valid YAML: {problem}{since}."
            ) from error
        line = source[: getattr(error, "position", 0)].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error


class _NotFlatError(Exception):
    """It holds the line of an alias, or of a list that is nested too deeply."""


class _FlatParser(Parser):
    depth = 0

    def get_event(self) -> Any:
        event = super().get_event()
        if isinstance(event, CollectionStartEvent):
            self.depth += 1
        elif isinstance(event, CollectionEndEvent):
            self.depth -= 1
        if isinstance(event, AliasEvent) or self.depth > _DEEPEST:
            raise _NotFlatError(event.start_mark.line + 1)
        return event


@lru_cache(maxsize=16)  # the built-in sets are slow to parse, and other sets extend them
def _composed(source: bytes) -> Node | None:
    yaml = YAML(typ="safe", pure=True)
    yaml.Parser = _FlatParser
    return yaml.compose(source)


def _plain(node: Node | None, place: Place, lines: Lines, path: Path) -> Any:
    """Every value as text, so that `no` and `null` stay words. Notes each value's line."""
    if isinstance(node, SequenceNode):
        for number, item in enumerate(node.value):
            lines[*place, number] = item.start_mark.line + 1
        return [_plain(item, (*place, n), lines, path) for n, item in enumerate(node.value)]
    if not isinstance(node, MappingNode):
        return {} if node is None else node.value
    content = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if (*place, name) in lines:
            raise UserError(f"{path}, line {line}: {name} is given twice. Join the two.")
        lines[*place, name] = line
        if value.value != "":
            content[name] = _plain(value, (*place, name), lines, path)
        elif place == ("labels",):
            content[name] = {}
    return content
