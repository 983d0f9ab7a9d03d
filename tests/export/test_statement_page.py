"""The statement of accuracy, as a browser prints it."""

from collections import defaultdict
from io import BytesIO
from itertools import product
from types import SimpleNamespace

import pandas as pd
from browsing import launched_chromium
from pypdf import PdfReader

from labelcurve.core.findings import Finding, Findings
from labelcurve.output.export.accuracy import Accuracy
from labelcurve.output.export.statement import statement, write_statement

MEASURES = ("prevalence", "sensitivity", "precision", "npv", "accuracy")


class Reports(list):
    n_without_text = 3


def sections(n_yes_or_no, n_numbers):
    """Verified by report and by patient, with three caveats."""
    wording = "an opacity of this kind, in either lung, whether new or old"
    named = {f"lung_finding_{at}": Finding(description=wording) for at in range(n_yes_or_no)}
    for at in range(n_numbers):
        named[f"size_{at}"] = Finding(description=wording, type="number", unit="mm")
    rows = pd.DataFrame(product(named, MEASURES), columns=["label", "measure"])
    for unit, part in product(("table", "patient"), ("estimate", "low", "high")):
        rows[f"{unit}_{part}"] = 0.875
    rows[["n_drawn", "n_read", "n_patients_read", "n_outside_sample", "n_draws"]] = 200
    rows = rows.assign(sample=1, model_changed=True, n_to_read_for_patients=0)
    findings, experts = Findings(named), SimpleNamespace(n_reports=500)
    result = SimpleNamespace(findings=findings, archive=Reports(range(9000)), experts=experts)
    facts = defaultdict(lambda: "guided model 09e16b5b")
    return statement(result, Accuracy(findings, rows, read_in_full=False), facts)


def test_it_is_one_page_for_up_to_ten_findings(tmp_path):
    path = tmp_path / "statement.html"
    with launched_chromium() as browser:
        page = browser.new_page()
        for counts in ((1, 0), (1, 2), (3, 2), (5, 0), (8, 0), (7, 3), (10, 0)):
            write_statement(path, sections(*counts))
            page.goto(path.as_uri())
            for paper in ("A4", "Letter"):
                assert len(PdfReader(BytesIO(page.pdf(format=paper))).pages) == 1, counts
