"""scikit-learn's TF-IDF and logistic regression, at their defaults, on descriptions.py's corpora.

    python benchmarks/descriptions_bag_of_words.py NLMCXR_reports.tgz medical_tc_test.csv ...

It learns from random reports of each training half, and writes each seed's scores on the test half
to studies/descriptions/metrics/bag_of_words.csv, in place of that corpus's earlier rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from descriptions import METRICS, halves, name_of, replace_rows, scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

LABELS, SEEDS = 200, 5


def predict(labelled, texts):
    vectorizer = TfidfVectorizer().fit(labelled.texts)
    seen, unseen = vectorizer.transform(labelled.texts), vectorizer.transform(texts)
    columns = []
    for answers, known in zip(labelled.labels.T, labelled.mask.T, strict=True):
        if len(set(answers[known])) == 1:  # scikit-learn needs both classes
            columns.append(np.full(len(texts), float(answers[known][0])))
        else:
            model = LogisticRegression().fit(seen[known], answers[known])
            columns.append(model.predict_proba(unseen)[:, 1])
    return np.column_stack(columns)


def rows_of(path):
    pool, tested, _ = halves(path, tuning=False)
    for seed in range(SEEDS):
        drawn = np.random.default_rng(seed).choice(len(pool), LABELS, replace=False)
        probabilities = predict(pool.take(drawn), tested.texts)
        known = {"corpus": name_of(path), "seed": seed, "size": LABELS}
        yield known | scores(tested, probabilities, probabilities >= 0.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    table = pd.DataFrame(row for path in parser.parse_args().files for row in rows_of(path))
    replace_rows(METRICS / "bag_of_words.csv", table, ["corpus", "seed"])
    print(table.drop(columns="seed").groupby("corpus").mean().round(3).to_string())
