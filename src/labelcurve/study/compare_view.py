"""A comparison as Markdown for a pull request, and as one figure."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isnan
from pathlib import Path

from labelcurve.report.canvas import house_style, png
from labelcurve.report.curve_figures import before_and_after
from labelcurve.storage import atomic_file
from labelcurve.study.compare import UNSET, Change, Comparison


def markdown(comparison: Comparison, figure: Path) -> str:
    blocks = [f"## labelcurve: against {_code(comparison.rev)}", _headline(comparison)]
    if comparison.params:
        rows = ([_code(key), *map(_value, pair)] for key, pair in comparison.params.items())
        blocks += ["### Changed params", _table(["Param", "Before", "After"], rows)]
    else:
        blocks.append("No param changed.")
    runs: dict[str, dict[tuple[str, str], list[Change]]] = {}
    for change in comparison.changes:
        of_test_set = runs.setdefault(change.test_set, {})
        of_test_set.setdefault((change.model, change.size), []).append(change)
    header = ["Model", "Size", "Micro", "Change", "Macro", "Change"]
    for test_set, of_test_set in runs.items():
        changed = [
            [*map(_code, run), *(cell for change in changes for cell in _cells(change))]
            for run, changes in of_test_set.items()
            if any(change.changed for change in changes)
        ]
        if changed:
            blocks += [f"### AUC-PR on {_code(test_set)}", _table(header, changed)]
    blocks += [*_notes(comparison.changes), f"Both learning curves: {_code(figure.as_posix())}"]
    return "\n\n".join(blocks) + "\n"


def _headline(comparison: Comparison) -> str:
    changed = sum(change.changed for change in comparison.changes)
    if not changed:
        hint = " If the study has not run with the new params, run `labelcurve run`."
        return "No score changed." + (hint if comparison.params else "")
    gains = sum(change.beyond_noise and not change.regression for change in comparison.changes)
    return (
        f"Changed scores: {changed} of {len(comparison.changes)}. Clear gains: {gains}. "
        f"Regressions: {len(comparison.regressions)}."
    )


def _notes(changes: Sequence[Change]) -> Iterator[str]:
    if any(change.interval for change in changes):
        yield (
            "Brackets hold the 95% interval of a paired bootstrap over test patients. "
            "▲ and ▼ mark the changes that it separates from noise. It ignores randomness in "
            "training, and up to one score in twenty gets a mark by chance."
        )
    reasons = Counter(change.why_unpaired for change in changes if change.why_unpaired)
    for reason, count in reasons.items():
        yield f"Plain differences, not tested against noise ({count} scores): {reason}."
    if any(change.regression and not change.interval for change in changes):
        yield "▽ marks a plain difference that takes a score below its former 95% interval."


def _cells(change: Change) -> tuple[str, str]:
    if isnan(change.before):
        return ("", "") if isnan(change.after) else (f"{change.after:.3f}", "new")
    if isnan(change.after):
        return f"was {change.before:.3f}", "gone"
    text = _signed(change.after - change.before)
    if change.interval:
        bounds = ", ".join(map(_signed, change.interval))
        mark = "▼" if change.regression else "▲"
        text = f"**{text}** {mark} [{bounds}]" if change.beyond_noise else f"{text} [{bounds}]"
    elif change.regression:
        text += " ▽"
    return f"{change.before:.3f} → {change.after:.3f}", text


def _signed(number: float) -> str:
    return f"{number:+.4f}" if 0 < abs(number) < 0.0005 else f"{number:+.3f}"


def _value(value: object) -> str:
    shown = json.dumps(value, ensure_ascii=False, default=str)
    return "not set" if value is UNSET else _code(shown)


def _code(text: str) -> str:
    """A code span, in which links, HTML and @mentions are plain text."""
    text = " ".join(text.splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def save_overlay(comparison: Comparison, path: Path) -> None:
    with house_style(), atomic_file(path) as partial:
        sheet = before_and_after(comparison.rev, comparison.before, comparison.after)
        partial.write_bytes(png(sheet.picture()))
