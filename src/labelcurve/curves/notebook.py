"""The public function that draws a learning curve without a study."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from labelcurve.core.dataset import Dataset
from labelcurve.core.design import default_split, doubling_sizes
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.core.settings import parse_settings
from labelcurve.curves.in_memory import curve_scores
from labelcurve.ingest.labelled import LabelledSource, read_labelled
from labelcurve.ingest.source_settings import Source
from labelcurve.labelers.models.classifier import model_settings
from labelcurve.labelers.outline import Size
from labelcurve.labelers.training.recipe import Recipe


def learning_curve(
    reports: pd.DataFrame,
    *,
    model: str = "linear",
    settings: Mapping[str, object] | None = None,
    sizes: Sequence[str] | None = None,
    test: float | None = None,
    findings: str | Path | Mapping[str, object] | None = None,
    **columns: object,
) -> pd.DataFrame:
    """Train `model` on growing samples of `reports`, split and sized as `labelcurve init` would.

    `settings` is the model's block of params. Further keywords say how to read the table, as a
    source's params do: `text`, `id`, `patient`, `labels`, `uncertain` and `blank`. `findings` is a
    findings.yaml, or a mapping like the one under its `findings:`.

    The result suits `forecast_curves`: `curve` (a label, `micro` or `macro`), `n`, `repeat` and
    `score` (AUC-PR). A choice or a number has a curve under its own name, whose score is its
    accuracy. The result's `attrs["notes"]` says how the table was read.
    """
    checked = model_settings(model, {"repeats": 3, **(settings or {})})
    if isinstance(findings, str | Path):
        declared = Findings.read(Path(findings))
    else:
        declared = Findings.parse(findings or {}, "learning_curve")
    reading = _read(reports, columns, declared)
    corpus = reading.cleaned(SectionSettings())
    _, split = default_split(corpus, test or ("given" if reading.source.test == "given" else None))
    sizes = parse_settings(list[Size], sizes or doubling_sizes(split), "sizes")
    curve = curve_scores(Recipe(model, checked), Dataset(corpus, split), sizes, declared)
    curve.attrs["notes"] = reading.notes + reading.warnings
    return curve


def _read(
    reports: pd.DataFrame, columns: Mapping[str, object], findings: Findings
) -> LabelledSource:
    """Through a private file, so that a DataFrame is read exactly as a spreadsheet is."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reports.csv")
        reports.to_csv(path, index=reports.index.name is not None)
        source = parse_settings(Source, {**columns, "path": path}, "learning_curve")
        try:
            return read_labelled("reports", source, findings).require_labels()
        except UserError as error:
            raise UserError(str(error).replace(str(path), "The DataFrame")) from error
