"""The tables in the README and the docs say what the committed metrics say."""

import re

import pandas as pd
import pytest

from studies import REPOSITORY


def tables(page):
    text = (REPOSITORY / page).read_text(encoding="utf-8").replace("`", "")
    for block in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *rows = ([c.strip() for c in row[1:-1].split("|")] for row in block.splitlines())
        yield pd.DataFrame(rows, columns=header).set_index(header[0])


def scores(path):
    table = pd.read_csv(REPOSITORY / path)
    return table.set_index(["model", "label", "percent"]).sort_index()


def assert_shows(cell, values):
    """The metrics have four decimals and the docs three."""
    shown = [float(number) for number in re.findall(r"\d\.\d+", cell)]
    assert shown == pytest.approx(list(values), abs=0.00051)


CORPORA = {"OpenI": "openi", "CMC": "cmc", "Head": "head-neck", "Medical": "abstracts"}


def corpus_of(title):
    return CORPORA[re.findall(r"\w+", title)[0]]


@pytest.mark.parametrize("page", ["README.md", "docs/descriptions.md"])
def test_the_f1_of_every_corpus_is_the_mean_of_the_committed_replays(page):
    table = next(each for each in tables(page) if each.index.name == "Corpus")
    replays = pd.read_csv(REPOSITORY / "studies/descriptions/metrics/replays.csv")
    measured = replays.query("method == 'guided'").groupby(["corpus", "size"])
    means = measured[["f1", "best_f1"]].mean()
    assert len(table) == replays["corpus"].nunique()
    for (title, size), cell in table.filter(regex=r"^\d").stack().items():
        row = means.loc[corpus_of(title), int(size.split()[0])]
        assert_shows(cell, row[["f1", "best_f1"] if "(" in cell else ["f1"]])


@pytest.mark.parametrize(
    ("page", "table_name", "heading", "measure"),
    [
        ("README.md", "Corpus", "Bag of words, 200", "best_f1"),
        ("docs/descriptions.md", "Bag of words on", "Macro F1", "f1"),
        ("docs/descriptions.md", "Bag of words on", "At the best thresholds", "best_f1"),
        ("docs/descriptions.md", "Bag of words on", "Macro AUC-PR", "auc_pr"),
    ],
)
def test_the_bag_of_words_has_its_committed_scores(page, table_name, heading, measure):
    table = next(each for each in tables(page) if each.index.name == table_name)
    measured = pd.read_csv(REPOSITORY / "studies/descriptions/metrics/bag_of_words.csv")
    means = measured.groupby("corpus")[measure].mean()
    assert len(table) == len(means)
    for title, cell in table[heading].items():
        assert_shows(cell, [means[corpus_of(title)]])


def test_the_readme_gives_the_committed_accuracy_of_choices_and_numbers():
    table = list(tables("README.md"))[1]
    measured = pd.read_csv(REPOSITORY / "benchmarks/results/abstraction.csv")
    means = measured.groupby(["kind", "labels"])[["accuracy", "bag_of_words"]].mean()
    assert table.shape == (2, 4)
    for (title, heading), cell in table.stack().items():
        kind = "choice" if "choices" in title else "number"
        row = means.loc[kind, int(re.findall(r"\d+", heading)[0])]
        assert_shows(cell, [row["bag_of_words" if "Bag" in heading else "accuracy"]])


def test_the_descriptions_page_gives_the_committed_curve():
    table = next(
        each for each in tables("docs/descriptions.md") if each.index.name == "Macro AUC-PR"
    )
    measured = pd.read_csv(REPOSITORY / "metrics/descriptions.csv").query("label == 'macro'")
    measured = measured.set_index(["model", "strategy", "n_labelled"])["auc_pr"]
    assert table.shape == (3, 3)
    for (title, size), cell in table.stack().items():
        model, strategy, _ = re.findall(r"\w+", title)
        assert_shows(cell, [measured[model, strategy, int(size.split()[0])]])


def test_the_readme_gives_the_committed_scores():
    table, measured = list(tables("README.md"))[2], scores("metrics/scores.csv")
    # Here `guided` starts from rules that were tuned on the corpus, so it is no headline figure.
    assert set(table.index) == set(measured.index.get_level_values("model")) - {"guided"}
    for (model, size), cell in table.stack().items():
        by_count = measured.loc[model, "micro"].set_index("n_labelled")
        row = by_count.loc[int(size.split()[0].replace(",", ""))]
        assert_shows(cell, row[["auc_pr", "low", "high"] if "interval" in size else ["auc_pr"]])


@pytest.mark.parametrize(
    ("place", "path"), [(0, "metrics/scores.csv"), (1, "studies/padchest/metrics/scores.csv")]
)
def test_the_results_page_gives_the_committed_scores(place, path):
    table, measured = list(tables("docs/results.md"))[place], scores(path)
    assert len(table) == 10
    for (title, model), cell in table.stack().items():
        percent = int(re.findall(r"(\d+)%", title)[-1])
        row = measured.loc[model, "macro" if "Macro" in title else "micro", percent]
        assert_shows(cell, row[["low", "high"] if "interval" in title else ["auc_pr"]])
