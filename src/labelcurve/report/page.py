"""The HTML page: one file that opens offline and holds no report text, id or path."""

import base64
import hashlib
import math
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from labelcurve.report import outlook, study_tables
from labelcurve.report.canvas import series_style, size_colours
from labelcurve.report.formatting import count, label_title, size_title
from labelcurve.report.methods import Setup, methods
from labelcurve.report.results import AVERAGES, Results, positions_by

ASSETS = Path(__file__).with_name("assets")
# They run as one script, in this order.
SCRIPTS = ("charts.js", "study.js", "curves.js", "budget.js", "comparisons.js", "controls.js")


def render_page(results: Results, setup: Setup) -> str:
    style = _asset("page.css")
    script = "\n".join(map(_asset, SCRIPTS))
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(label_title=label_title, thousands=count)
    labels = [*AVERAGES, *results.labels]
    findings: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for curve in results.forecast["curves"]:
        row = outlook.finding_row(curve, results.forecast)
        findings.setdefault((curve["test_set"], curve["model"]), []).append(row)
    return environment.get_template("page.html.j2").render(
        results=results,
        forecast=results.forecast,
        labels=labels,
        caveats=outlook.caveats(results),
        warnings=outlook.audit_warnings(results),
        findings=findings,
        coverage=study_tables.coverage_note(results),
        tables=study_tables,
        methods=methods(results, setup),
        chart_data=_chart_data(results, labels),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _records(table: pd.DataFrame, *columns: str) -> list[dict[str, Any]]:
    """Only named columns reach the page, whatever else a table comes to hold."""
    return [
        {str(key): _plain(value) for key, value in row.items()}
        for row in table[list(columns)].to_dict("records")
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else value
    return value


def _chart_data(results: Results, labels: list[str]) -> dict[str, Any]:
    forecast, sizes = results.forecast, results.sizes
    place = ("test_set", "model", "label")
    scored = ("n_labelled", "auc_pr", "low", "high")
    thousandths = (results.pr[["recall", "precision"]].to_numpy() * 1000).round().astype(int)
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
        "cost": forecast["cost"],
        "budget": forecast["budget"],
        "target": forecast["target"],
        "forecasts": [
            {
                **{key: curve[key] for key in (*place, "score", "grid", "reliable", "reason")},
                "statements": outlook.statements(curve, forecast),
            }
            for curve in forecast["curves"]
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
            {**dict(zip((*place, "size"), key, strict=True)), "points": thousandths[rows].tolist()}
            for key, rows in positions_by(results.pr, *place, "size").items()
        ],
    }
