"""Scores against the amount of labelling: learning curves, the paper's Figure 7, and picking."""

import math
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from labelcurve.output.report import canvas
from labelcurve.output.report.canvas import Entry, Sheet, Style
from labelcurve.output.report.formatting import AVERAGE_TITLES
from labelcurve.output.report.paper import PAPER_CAVEAT, paper_curves, paper_test_set
from labelcurve.output.report.results import Results, rows_of, where

PAPER_STYLE: Style = {"linestyle": (0, (2, 2)), "markerfacecolor": "white", "linewidth": 1.1}
ROUND_STYLE: Style = {"marker": "*", "markersize": 11, **canvas.LONE_POINT}
REPORTS_AXIS = "Labelled reports (log scale)"


def learning_curve(results: Results, beside_paper: bool) -> Sheet:
    rounds = where(results.later_rounds, label="micro")
    note = "Mean over repeats. Bands are 95% intervals from resampling the test patients."
    ranked = where(results.rules, label="micro").dropna(subset="auc_pr")
    levels = {name: _level_style(at) for at, name in enumerate(ranked["model"].unique())}
    if len(rounds):
        note += " Stars are labelling rounds, numbered in order."
    if beside_paper:
        note += f" {PAPER_CAVEAT}"
    titles = ["Our models", "Beside the paper, at equal counts"] if beside_paper else [""]
    captions = ("What each further label buys", note, REPORTS_AXIS, "Micro AUC-PR")
    sheet = Sheet(captions, results.test_sets, titles, (4.2 if beside_paper else 6.2, 3.6))
    models = list(results.models)
    for test_set, panels in sheet.blocks.items():
        scores = where(results.scores, test_set=test_set, label="micro")
        own_rounds = where(rounds, test_set=test_set)
        for index, model in enumerate(models):
            _line_with_band(panels[0], where(scores, model=model), index)
        _mark_rounds(panels[0], own_rounds, models)
        _log_axis(panels[0], pd.concat([scores["n_labelled"], own_rounds["n_labelled"]]))
        shown = [scores["low"], scores["auc_pr"], own_rounds["low"]]
        own_levels = where(ranked, test_set=test_set)
        for row in rows_of(own_levels):
            panels[0].axhline(row.auc_pr, **levels[row.model])
            panels[0].axhspan(row.low, row.high, color=canvas.MUTED, alpha=0.12, linewidth=0)
        shown.append(own_levels["low"])
        if beside_paper:
            shown.append(_beside_paper(panels[1], scores, test_set, models))
        for axes in panels:
            _score_axis(axes, pd.concat(shown))
    entries = _series_entries(enumerate(results.models))
    entries += [(f"{name} (labeler)", style) for name, style in levels.items()]
    if len(rounds):
        entries.append(("labelling round", {"color": "white", **ROUND_STYLE}))
    if beside_paper:
        entries.append(("the paper", {"color": canvas.INK, "marker": "o", **PAPER_STYLE}))
    sheet.legend(entries)
    return sheet


def _level_style(index: int) -> Style:
    """A labeler needs no labels, so its score is a level line."""
    return {"color": canvas.INK, "linewidth": 1, "linestyle": ("-.", ":", "-", "--")[index % 4]}


def _beside_paper(axes: Axes, scores: pd.DataFrame, test_set: str, models: list[str]) -> pd.Series:
    """Draw the models that both studies ran, or all where they share none."""
    paper = paper_curves(test_set)
    source = f"Dashed: the paper, on its {paper_test_set(test_set)} test set"
    axes.text(0.98, 0.02, source, transform=axes.transAxes, ha="right", size=8, color=canvas.MUTED)
    shared = [model for model in models if model in set(paper["model"])]
    if shared:
        paper = paper[paper["model"].isin(shared)]
    for model in shared or models:
        ours = where(scores, model=model)
        axes.plot(ours["n_labelled"], ours["auc_pr"], **canvas.series_style(models.index(model)))
    for model in paper["model"].unique():
        curve = where(paper, model=model)
        grey = {"color": canvas.MUTED, "marker": "o"}
        style = canvas.series_style(models.index(model)) if shared else grey
        axes.plot(curve["n"], curve["score"], **style, **PAPER_STYLE)
        if not shared:
            start = curve["n"].iloc[0], curve["score"].iloc[0]
            axes.annotate(model, start, (-5, -3), textcoords="offset points", size=8, ha="right")
    _log_axis(axes, pd.concat([scores["n_labelled"], paper["n"]]), most_ticks=7)
    return paper["score"]


def _line_with_band(axes: Axes, rows: pd.DataFrame, index: int) -> None:
    style = canvas.series_style(index)
    reports = rows["n_labelled"]
    axes.plot(reports, rows["auc_pr"], **style)
    if len(rows) > 1:
        axes.fill_between(reports, rows["low"], rows["high"], fc=style["color"], alpha=0.15)
    else:
        axes.vlines(reports, rows["low"], rows["high"], color=style["color"])


def _mark_rounds(axes: Axes, rounds: pd.DataFrame, models: list[str]) -> None:
    for row in rows_of(rounds.dropna(subset="auc_pr")):
        known = row.model in models
        colour = canvas.series_style(models.index(row.model))["color"] if known else "white"
        point = (row.n_labelled, row.auc_pr)
        axes.vlines(row.n_labelled, row.low, row.high, color=canvas.INK, linewidth=0.8)
        axes.plot(*point, color=colour, **ROUND_STYLE)
        axes.annotate(f"{row.round:.0f}", point, (3, -13), textcoords="offset points", size=8)


def positives(results: Results) -> Sheet:
    """Figure 7. A panel per label, because no set of colours tells forty labels apart."""
    titles = canvas.label_titles(results.labels)
    note = "Mean over repeats. Samples that average under one positive are left out."
    axis = "Positive examples among the labelled reports (log scale)"
    captions = ("How many positive examples each finding needs", note, axis, "AUC-PR")
    sheet = Sheet(
        captions, results.test_sets, titles, (1.8, 1.6) if len(titles) > 5 else (2.6, 2.4)
    )
    scores = results.scores[results.scores["label"].isin(results.labels)]
    scores = scores[scores["n_positive"] >= 1].dropna(subset="auc_pr")
    curves = dict(iter(scores.groupby(["test_set", "label", "model"])))
    for test_set, panels in sheet.blocks.items():
        for label, axes in zip(results.labels, panels, strict=True):
            _log_axis(axes, scores["n_positive"], most_ticks=4)
            axes.set_ylim(-0.02, 1.05)
            axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
            for index, model in enumerate(results.models):
                rows = curves.get((test_set, label, model))
                if rows is not None:
                    style = {**canvas.series_style(index), "linewidth": 1.2, "markersize": 3}
                    axes.add_line(Line2D(rows["n_positive"], rows["auc_pr"], **style))
            if not axes.lines:
                canvas.say_empty(axes, "too few\npositives")
    sheet.legend(_series_entries(enumerate(results.models)))
    return sheet


def picking(table: pd.DataFrame) -> Sheet:
    averages = {f"{name}_auc_pr": title for name, title in AVERAGE_TITLES.items()}
    strategies = [(1, "picked"), (0, "random")]  # each after the index of its style
    note = "Lines are means over repeats; bands run from the worst repeat to the best."
    captions = ("Picking reports against random order", note, REPORTS_AXIS, "AUC-PR")
    sheet = Sheet(captions, [*table["test_set"].unique()], [*averages.values()], (3.8, 3.2))
    for test_set, panels in sheet.blocks.items():
        runs = where(table, test_set=test_set)
        for column, axes in zip(averages, panels, strict=True):
            for index, strategy in strategies:
                by_count = where(runs, strategy=strategy).groupby("n_labelled")[column]
                spread = by_count.agg(auc_pr="mean", low="min", high="max").reset_index()
                _line_with_band(axes, spread, index)
            _log_axis(axes, runs["n_labelled"])
            _score_axis(axes, runs[list(averages)].min())
    sheet.legend(_series_entries(strategies))
    return sheet


def before_and_after(rev: str, before: pd.DataFrame, after: pd.DataFrame) -> Sheet:
    """A panel a model, with the micro learning curve of each revision."""
    both = pd.concat([after, before], keys=[0, 1], names=["side"]).reset_index()
    micro, models = where(both, label="micro"), [*both["model"].unique()]
    note = "Bands are each score's 95% interval. A paired change can be clear where they overlap."
    captions = ("Learning curves, before and after", note, REPORTS_AXIS, "Micro AUC-PR")
    sheet = Sheet(captions, [*both["test_set"].unique()], models, (2.5, 2.1))
    for test_set, panels in sheet.blocks.items():
        scores = where(micro, test_set=test_set).sort_values("n_labelled")
        for model, axes in zip(models, panels, strict=True):
            for side in (1, 0):
                _line_with_band(axes, where(scores, model=model, side=side), side)
            _log_axis(axes, micro["n_labelled"], most_ticks=5)
            _score_axis(axes, scores["low"])
    sheet.legend(_series_entries([(1, canvas.drawable(rev, "before")), (0, "this workspace")]))
    return sheet


def _series_entries(series: Iterable[tuple[int, str]]) -> list[Entry]:
    return [(name, canvas.series_style(index)) for index, name in series]


def _log_axis(axes: Axes, counts: pd.Series, most_ticks: int = 8) -> None:
    low, high = (counts.min() / 1.25, counts.max() * 1.25) if len(counts) else (1, 10)
    for steps in ((1, 2, 5), (1, 3), (1,)):
        rounded = (step * 10**power for power in range(9) for step in steps)
        ticks = [tick for tick in rounded if low <= tick <= high]
        if len(ticks) <= most_ticks:
            break
    if len(ticks) < 2:
        ticks = sorted({round(counts.min()), round(counts.max())})
    axes.set(xscale="log", xlim=(low, high))
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def _score_axis(axes: Axes, scores: pd.Series) -> None:
    lowest = scores.min()
    axes.set_ylim(0 if math.isnan(lowest) else max(0, math.floor(lowest * 10 - 0.1) / 10), 1.005)
