"""The forecast's backtest on medical text whose curves rise for longer than X-ray reports' do.

    python benchmarks/forecast_diagnoses.py ICD10CM_TABULAR.xml

`linear` learns the chapter of each diagnosis name in ICD-10-CM's tabular list, which the US
National Center for Health Statistics publishes. Codes of over four characters are left out, since
they repeat their parent's name.
"""

import sys
from xml.etree import ElementTree

import pandas as pd
from forecast import HEADER, backtest, markdown_row
from threadpoolctl import threadpool_limits

import labelcurve

SIZES = ["p001", "p002", "p005", "p010", "p020", "p050", "p100"]
MIN_NAMES = 150  # a fifth of them are the test set, which gives about 30 test positives


def diagnosis_names(path):
    for chapter in ElementTree.parse(path).iter("chapter"):
        for diagnosis in chapter.iter("diag"):
            if len(diagnosis.findtext("name").replace(".", "")) <= 4:
                for name in [diagnosis.find("desc"), *diagnosis.findall("inclusionTerm/note")]:
                    yield name.text, f"chapter_{chapter.findtext('name')}"


def main(path):
    names = pd.DataFrame(diagnosis_names(path), columns=["text", "chapter"]).drop_duplicates("text")
    labels = pd.get_dummies(names.pop("chapter"), dtype=int)
    reports = names.join(labels.loc[:, labels.sum() >= MIN_NAMES])
    curves = labelcurve.learning_curve(reports, sizes=SIZES, test=0.2)
    percent = (100 * curves.n / curves.n.max()).round()
    curves = curves.assign(percent=percent, corpus="ICD-10-CM", model="linear")
    results = pd.DataFrame(backtest(runs) for _, runs in curves.groupby("curve"))
    print(f"{len(reports):,} names\n\n{HEADER}\n{markdown_row('ICD-10-CM', 'linear', results)}")
    print(f"\nThe forecast less the truth, on average: {results.bias.mean():+.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
