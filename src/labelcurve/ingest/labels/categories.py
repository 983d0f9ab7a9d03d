"""Recognise a column of categories, and write the lines of findings.yaml that declare it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from labelcurve.core.names import label_name
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import read_names
from labelcurve.ingest.labels.codes import code_of
from labelcurve.ingest.labels.columns import separator_in, tally_of, unreadable
from labelcurve.ingest.labels.marks import POOLED, is_list
from labelcurve.ingest.source_settings import Source
from labelcurve.ingest.tables.table import Row, Table, looks_like_name

MOST_CATEGORIES = 30
# Words for degrees, from the lowest.
_DEGREES = str.split(
    "none no absent normal negative trace minimal slight mild small low moderate medium "
    "intermediate marked severe large high massive critical i ii iii iv"
)
_CODE = re.compile(r"(?:(?:grade|stage|category|bi-?rads) ?)?(-?\d{1,2})([a-d]?)")
_SCALE = re.compile("severity|grade|stage|rads|degree|scale|score")
_PERSON = re.compile("name|physician|radiologist|doctor|author|signed|patient")
_PLAIN = re.compile(r"0|-?[1-9]\d*|(?!(?:true|false|null)$)[a-z]+(?:[ _-][a-z\d]+)*")


def declaring(entries: Iterable[str]) -> str:
    """`entries` are what `undeclared_categories` returns."""
    return "\n".join(["findings:", *entries])


def how_to_declare(entries: Sequence[str]) -> list[str]:
    advice = (
        "These columns hold categories. To learn one as a finding with choices, put its lines\n"
        "in the study's findings.yaml, or in a file that you pass with --findings.\n"
    )
    return [advice, declaring(entries)] if entries else []


def undeclared_categories(
    table: Table,
    rows: Sequence[Row],
    chosen: Iterable[int],
    left_out: Iterable[int],
    source: Source,
    faults: Faults,
) -> list[str]:
    """An entry of findings.yaml for each such column. Grades that were `chosen` are a fault."""
    entries = []
    for at in chosen:
        name, tally = label_name(table.columns[at]), tally_of(rows, at)
        odd = unreadable(tally, source.codes)
        if odd.total() < 2:
            continue
        values = _categories(tally)
        if not values:
            continue
        listed, pooled = is_list(tally, source.codes), POOLED.search(name)
        if listed and (pooled or not _is_scale(name, values)):
            if not pooled:
                faults.notes.append(
                    f"Each value of {table.shown(at)} became a yes/no label of its own. If they "
                    "are the choices of one finding, declare it in findings.yaml."
                )
            entries.append(_entry(name, values))
        elif listed or _is_scale(name, values) or len(_categories(odd)) > 1:
            faults.add(
                f"{table.path}, {table.shown(at)}: it holds categories, which are ambiguous as "
                "yes and no. Map them with --codes or, for one finding with choices, save these "
                "lines as findings.yaml and pass it with --findings.\n"
                + declaring([_entry(name, values)])
            )
    for at in left_out:
        name = label_name(table.columns[at])
        if not looks_like_name(table.columns[at]) or _PERSON.search(name):
            continue
        values = _categories(tally_of(rows, at))
        if values:
            entries.append(_entry(name, values))
    return entries


def _categories(tally: Counter[str]) -> Counter[str]:
    """The counts of its values, if each cell holds one of a few short ones."""
    if len(tally) > 4 * MOST_CATEGORIES:
        return Counter()
    values: Counter[str] = Counter()
    separator = separator_in(tally)
    for cell, count in tally.items():
        names = read_names(code_of(cell), separator)
        if len(names) > 1 or any(len(name) > 50 or len(name.split()) > 5 for name in names):
            return Counter()
        values.update(
            {name.replace("_", " "): count for name in names if name not in ("?", "unsure")}
        )
    shown = _shown(values)
    numbers = any(re.fullmatch(r"[-+\d.,/: ]+", v) and not _CODE.fullmatch(v) for v in shown)
    few = 2 <= len(shown) <= len(values) <= MOST_CATEGORIES and len(values) < values.total()
    mostly = sum(values[value] for value in shown) >= 0.8 * values.total()
    return values if few and mostly and not numbers else Counter()


def _shown(values: Counter[str]) -> list[str]:
    """A value that is seen once may be a remark about a patient."""
    return sorted((v for v, count in values.items() if count > 1 or _rank(v)), key=_order)


def _rank(value: str) -> tuple[int, int, str] | None:
    code = _CODE.fullmatch(value)
    if code:
        return 1, int(code[1]), code[2]
    word = value.removeprefix("stage ").removeprefix("grade ")
    return (0, _DEGREES.index(word), "") if word in _DEGREES else None


def _order(value: str) -> tuple[int, int, str]:
    return _rank(value) or (2, 0, value)


def _is_scale(name: str, values: Counter[str]) -> bool:
    return bool(_SCALE.search(name)) or 3 * sum(map(bool, map(_rank, values))) >= 2 * len(values)


def _entry(name: str, values: Counter[str]) -> str:
    shown = _shown(values)
    choices = (v if _PLAIN.fullmatch(v) else json.dumps(v, ensure_ascii=False) for v in shown)
    rare = len(values) - len(shown)
    # Whole numbers may be mere codes, so only the column's name says that they have an order.
    ordered = all(map(_rank, shown)) and (_SCALE.search(name) or not all(map(str.isdigit, shown)))
    return (
        f"  {name}:\n    choices: [{', '.join(choices)}]"
        + (f"  # and {rare} seen only once, to add or to correct" if rare else "")
        + f"\n    ordered: {'true' if ordered else 'false'}  # whether they run from low to high"
    )
