"""A comparison as Markdown for a pull request, and as one figure."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isnan
from pathlib import Path

from labelcurve.core.overwriting import replace_output
from labelcurve.core.storage import atomic_file
from labelcurve.curves.forecast.in_words import keeping_sign
from labelcurve.output.report.canvas import house_style, png
from labelcurve.output.report.curve_figures import before_and_after
from labelcurve.pipeline.compare.changes import UNSET, Change, Comparison
from labelcurve.pipeline.compare.deployed import RateChange


def markdown(comparison: Comparison, figure: Path | None) -> str:
    blocks = [f"## labelcurve: against {_code(comparison.rev)}", _headline(comparison)]
    if comparison.params:
        rows = ([_code(key), *map(_value, pair)] for key, pair in comparison.params.items())
        blocks += ["### Changed params", _table(["Param", "Before", "After"], rows)]
    else:
        blocks.append("No param changed.")
    blocks += _deployed_blocks(comparison.deployed)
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
    blocks += _notes(comparison)
    if figure:
        blocks.append(f"Both learning curves: {_code(figure.as_posix())}")
    return "\n\n".join(blocks) + "\n"


def _headline(comparison: Comparison) -> str:
    if comparison.not_run:
        return (
            f"**The results are out of date:** {', '.join(map(_code, comparison.not_run))} changed "
            "after the study last ran. Run `labelcurve run`, and compare again."
        )
    scores: list[Change | RateChange] = [*comparison.deployed, *comparison.changes]
    changed = sum(score.changed for score in scores)
    if not changed:
        return "No score changed."
    gains = sum(change.beyond_noise and not change.regression for change in comparison.changes)
    regressions = sum(score.regression for score in scores)
    return (
        f"Changed scores: {changed} of {len(scores)}. Clear gains in AUC-PR: {gains}. "
        f"Regressions: {regressions}."
    )


def _deployed_blocks(changes: Sequence[RateChange]) -> Iterator[str]:
    """For each test set, the micro average and every label whose scores changed."""
    test_sets: dict[str, dict[str, list[RateChange]]] = {}
    for change in changes:
        test_sets.setdefault(change.test_set, {}).setdefault(change.label, []).append(change)
    for test_set, labels in test_sets.items():
        rows = [
            [_code(label), *map(_rate_cell, own)]
            for label, own in labels.items()
            if label == "micro" or any(change.changed for change in own)
        ]
        yield f"### The deployed model on {_code(test_set)}"
        yield _table(["Finding", "Precision", "Recall", "F1"], rows)


def _rate_cell(change: RateChange) -> str:
    before, after = ("none" if isnan(at) else f"{at:.3f}" for at in (change.before, change.after))
    if not change.changed:
        return after
    return f"**{before} → {after}** ▽" if change.regression else f"{before} → {after}"


def _notes(comparison: Comparison) -> Iterator[str]:
    changes = comparison.changes
    if any(change.interval for change in changes):
        yield (
            "Brackets hold the 95% interval of a paired bootstrap over test patients. "
            "▲ and ▼ mark the changes that it separates from noise. It ignores randomness in "
            "training, and up to one score in twenty gets a mark by chance."
        )
    reasons = Counter(change.why_unpaired for change in changes if change.why_unpaired)
    for reason, count in reasons.items():
        yield f"Plain differences, not tested against noise ({count} scores): {reason}."
    unpaired_fell = any(change.regression and not change.interval for change in changes)
    if unpaired_fell or any(change.regression for change in comparison.deployed):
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
    return keeping_sign(number, plus=True)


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
    with house_style(), atomic_file(path, replace_output) as partial:
        sheet = before_and_after(comparison.rev, comparison.before, comparison.after)
        partial.write_bytes(png(sheet.picture()))
