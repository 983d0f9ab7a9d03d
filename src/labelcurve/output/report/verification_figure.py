"""A verification's estimates by group: a row of panels for each finding."""

import io
import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labelcurve.evaluation.verification.groups import WHOLE
from labelcurve.output.report.canvas import COLOURS, DPI, MOST_PIXELS, MUTED, drawable, house_style
from labelcurve.output.report.formatting import label_title
from labelcurve.output.report.verification import TITLES, Verified

SHOWN = ("prevalence", "sensitivity", "specificity", "precision")
USUAL, WORSE = {"color": COLOURS[0], "marker": "o"}, {"color": COLOURS[1], "marker": "s"}
# In inches
WIDTH, LEFT, RIGHT, GAP, TOP, LINE, ABOVE, BELOW = 10.0, 1.6, 0.25, 0.35, 0.75, 0.2, 0.45, 0.35


def group_figure(sample: Verified) -> bytes:
    """As a PNG file."""
    labels, groups = sample.of_labels["label"].unique(), sample.grouped["group"].unique()
    high = LINE * (len(groups) + 1)
    height = TOP + len(labels) * (ABOVE + high + BELOW)
    wide = (WIDTH - LEFT - RIGHT + GAP) / len(SHOWN) - GAP
    names = [_short(drawable(name, f"group {at}")) for at, name in enumerate(groups, 1)]
    with house_style():
        figure = Figure((WIDTH, height), min(DPI, int(math.sqrt(MOST_PIXELS / (WIDTH * height)))))
        figure.text(0.02, 1 - 0.3 / height, sample.title, size=11, weight="bold")
        for row, label in enumerate(labels):
            top = 1 - (TOP + row * (ABOVE + high + BELOW) + ABOVE) / height
            title = drawable(label_title(label), f"finding {row + 1}")
            figure.text(0.02, top + 0.27 / height, title, size=10, weight="bold")
            for column, measure in enumerate(SHOWN):
                left = (LEFT + column * (wide + GAP)) / WIDTH
                axes = figure.add_axes((left, top - high / height, wide / WIDTH, high / height))
                own = (sample.rows["label"] == label) & (sample.rows["measure"] == measure)
                _panel(axes, sample.rows[own], measure)
                axes.set_yticks(range(len(names)), [""] * len(names) if column else names)
        _legend(figure, 1 - 0.38 / height)
        stream = io.BytesIO()
        figure.savefig(stream, format="png", metadata={"Software": None})
    return stream.getvalue()


def _short(name: str) -> str:
    return name if len(name) <= 22 else f"{name[:12]}\N{HORIZONTAL ELLIPSIS}{name[-9:]}"


def _panel(axes: Axes, rows: pd.DataFrame, measure: str) -> None:
    whole, groups = rows[rows["group"] == WHOLE].iloc[0], rows[rows["group"] != WHOLE]
    axes.axvline(whole.estimate, color=MUTED, linestyle="--", linewidth=0.8)
    for place, (_, row) in enumerate(groups.iterrows()):
        style = WORSE if row.clearly_worse else USUAL
        axes.plot([row.low, row.high], [place, place], color=style["color"], linewidth=1.2)
        axes.plot([row.estimate], [place], style["marker"], color=style["color"])
    axes.set_ylim(len(groups) - 0.3, -0.7)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(False, axis="y")
    axes.set_title(TITLES[measure], size=9, loc="left", pad=3)


def _legend(figure: Figure, top: float) -> None:
    entries = {
        "Estimate and 95% interval": Line2D([], [], color=USUAL["color"], marker=USUAL["marker"]),
        "Clearly worse than the rest": Line2D([], [], color=WORSE["color"], marker=WORSE["marker"]),
        "Whole archive": Line2D([], [], color=MUTED, linestyle="--", linewidth=0.8),
    }
    figure.legend(entries.values(), entries, loc="upper left", bbox_to_anchor=(0.01, top), ncols=3)
