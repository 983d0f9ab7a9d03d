"""The HTML page: one file that opens offline and holds no report text, id or path."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from labelcurve.corpus.counts import counted
from labelcurve.corpus.findings import Findings
from labelcurve.report import outlook, overview, readers, study_tables
from labelcurve.report.canvas import series_style, size_colours
from labelcurve.report.formatting import count, label_title, number, size_title
from labelcurve.report.methods import Setup, methods
from labelcurve.report.results import ModelResults, Results
from labelcurve.report.verification_figure import group_figure
from labelcurve.scoring.estimate import AVERAGES

ASSETS = Path(__file__).with_name("assets")
# They run as one script, in this order.
SCRIPTS = ("charts.js", "study.js", "curves.js", "budget.js", "comparisons.js", "controls.js")


def render_page(results: Results, setup: Setup) -> str:
    labels = [*AVERAGES, *results.labels]
    return _render(
        "page.html.j2",
        SCRIPTS,
        results=results,
        forecast=results.forecast,
        forecasted=dict.fromkeys((each.test_set, each.model) for each in results.forecast.curves),
        labels=labels,
        methods=methods(results, setup),
        chart_data=_chart_data(results, labels),
    )


def render_overview(results: ModelResults, model: str, findings: Findings) -> str:
    """The page of a study that has no learning curve."""
    described = overview.methods(results, model, findings)
    return _render("overview.html.j2", (), results=results, methods=described)


def _render(template: str, scripts: Sequence[str], **values: Any) -> str:
    style, *sources = ((ASSETS / name).read_text("utf-8") for name in ("page.css", *scripts))
    script = "\n".join(sources)
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(label_title=label_title, thousands=count, number=number)
    environment.globals.update(
        outlook=outlook, overview=overview, readers=readers, tables=study_tables, counted=counted
    )
    return environment.get_template(template).render(
        **values,
        group_plot=lambda sample: base64.b64encode(group_figure(sample)).decode(),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _records(table: pd.DataFrame, *columns: str) -> list[Any]:
    """Only named columns reach the page, whatever else a table comes to hold."""
    return table[list(columns)].replace(float("nan"), None).to_dict("records")


def _chart_data(results: Results, labels: list[str]) -> dict[str, Any]:
    forecast, sizes = results.forecast, results.sizes
    place = ("test_set", "model", "label")
    scored = ("n_labelled", "auc_pr", "low", "high")
    return {
        "models": [
            {"name": model, "colour": series_style(index)["color"]}
            for index, model in enumerate(results.models)
        ],
        "labels": [{"name": label, "title": label_title(label)} for label in labels],
        "sizes": [
            {"name": size, "title": size_title(size, sizes[size]), "n": sizes[size], "colour": hue}
            for size, hue in zip(sizes, size_colours(len(sizes)), strict=True)
        ],
        "cost": asdict(forecast.cost),
        "budget": forecast.budget,
        "target": forecast.target,
        "forecasts": [
            {
                **{key: record[key] for key in (*place, "score", "grid", "reliable", "reason")},
                "statements": outlook.statements(curve, forecast, not results.machine_curve),
            }
            for curve, record in zip(forecast.curves, map(asdict, forecast.curves), strict=True)
        ],
        "scores": _records(results.scores, *place, *scored),
        "rounds": _records(
            results.later_rounds,
            *(*place, *scored, "round", "n_picked", "gain", "gain_low", "gain_high"),
        ),
        "differences": _records(
            results.differences,
            *(*place, "size", "other_model", "other_size", "difference", "low", "high"),
        ),
        "rules": _records(results.rules, *place, "precision", "recall"),
        "pr": [
            dict(zip((*place, "size"), key, strict=True))
            | {"points": (points * 1000).round().astype(int).tolist()}
            for key, points in results.pr_curves.items()
        ],
    }
