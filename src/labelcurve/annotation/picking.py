"""Choose the reports that an expert should label next. docs/picking.md gives the method."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import Corpus, Flags, Report, Rows
from labelcurve.core.identity import text_mark
from labelcurve.core.names import label_name
from labelcurve.core.split import patient_positions
from labelcurve.labelers.models.classifier import Predict, Probabilities

RANDOM_SHARE = 0.1
SHORTLIST = 4000  # reports kept, beyond those asked for, while the pool streams by
SHORTLIST_A_LABEL = 200
FEWEST_POSITIVES = 3  # until a label has these, a batch holds its most probable reports
STEM = 6  # letters of each word of a label's name that a report must hold

Batches = Iterable[Sequence[Report]]
Utility = NDArray[np.float32]  # a row a report and a column a label


def shuffled(reports: Sequence[Report], salt: str) -> list[Report]:
    """An order by hash, so that a draw depends neither on the file's order nor on its batches."""
    positions = patient_positions([report.key for report in reports], salt)
    return [reports[row] for row in np.argsort(positions, kind="stable")]


def _lowest(kept: list[Report], batch: Sequence[Report], count: int, salt: str) -> list[Report]:
    return shuffled(list({report.key: report for report in [*batch, *kept]}.values()), salt)[:count]


def pick(
    batches: Batches,
    predict: Predict,
    labelled: Corpus,
    count: int,
    salt: str,
    random_share: float = RANDOM_SHARE,
) -> list[Report]:
    """Up to `count` of the reports, a share at random and the rest picked, in a shuffled order."""
    drawn: list[Report] = []
    shortlist: list[Report] = []
    utility = chance = np.zeros((0, len(labelled.label_names)), dtype=np.float32)
    wanted = np.maximum(FEWEST_POSITIVES - labelled.labels.sum(axis=0), 0)
    for batch in filter(None, batches):
        drawn = _lowest(drawn, batch, round(count * random_share), salt)
        shortlist += batch
        texts = [report.text for report in batch]
        own = predict(texts)
        utility, chance = (
            np.vstack([utility, _utility(texts, own, labelled)]),
            np.vstack([chance, own]),
        )
        rows = np.union1d(
            _best_rows(utility, count), np.flatnonzero(_likeliest(chance).any(axis=1))
        )
        shortlist, utility, chance = [shortlist[row] for row in rows], utility[rows], chance[rows]
    taken = set(drawn)
    free = [row for row, report in enumerate(shortlist) if report not in taken]
    texts = [shortlist[row].text for row in free]
    rows = _varied(texts, utility[free], count - len(drawn), _likeliest(chance)[free], wanted)
    picked = [replace(shortlist[free[row]], chosen="picked") for row in rows]
    return shuffled(drawn + picked, f"{salt} order")  # another salt, or the drawn would come first


def pick_unread(
    reports: Sequence[Report], predict: Predict, labelled: Corpus, count: int, salt: str
) -> list[Report]:
    """`pick` from the first report of each text that is neither empty nor labelled."""
    unread: dict[bytes, Report | None] = dict.fromkeys(map(text_mark, ["", *labelled.texts]))
    for report in reports:
        if report.has_text:
            unread.setdefault(text_mark(report.text), report)
    return pick([list(filter(None, unread.values()))], predict, labelled, count, salt)


def _utility(texts: Sequence[str], chance: Probabilities, labelled: Corpus) -> Utility:
    """The model's uncertainty, and a bonus for naming a label, which fades as it gains positives.

    A model is sure of a label that it has never seen present, and the name finds the first
    cases. Negated mentions count too: they are the negatives that a model most needs.
    """
    folded = [text.casefold() for text in texts]
    named = np.ones(chance.shape, dtype=bool)
    for column, name in enumerate(labelled.label_names):
        for word in label_name(name).split("_"):
            named[:, column] &= [word[:STEM] in text for text in folded]
    bonus = named / (1 + labelled.labels.sum(axis=0))
    return (2 * np.sqrt(chance * (1 - chance)) + bonus).astype(np.float32)


def _likeliest(chance: Probabilities) -> Flags:
    """Each label's few most probable reports, unless the model tells none of them apart."""
    likely = np.zeros(chance.shape, dtype=bool)
    rows = np.argsort(-chance, axis=0, kind="stable")[: 2 * FEWEST_POSITIVES]
    np.put_along_axis(likely, rows, True, axis=0)
    return likely & (chance > 2 * chance.min(axis=0, initial=1))


def _best_rows(utility: Utility, count: int) -> Rows:
    """The best overall, and each label's own best, so that no label crowds out another."""
    overall = np.argsort(-utility.sum(axis=1), kind="stable")[: count + SHORTLIST]
    each = np.argsort(-utility, axis=0, kind="stable")[:SHORTLIST_A_LABEL]
    return np.union1d(overall, each)


def _varied(
    texts: Sequence[str], utility: Utility, count: int, likely: Flags, wanted: Rows
) -> Rows:
    """Take the best report, mark down those like it and the labels that it serves, and repeat.

    Each label first gets the likely reports that are `wanted`. By uncertainty alone, one rare
    finding would always lose to a report with several common ones.
    """
    # Slow to import, and `add` does without.
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    count = min(count, len(texts))
    if not count:
        return np.arange(0)
    words = HashingVectorizer(binary=True, norm=None, alternate_sign=False).transform(texts)
    by_report = TfidfTransformer().fit_transform(words)
    by_word = by_report.T.tocsr()
    # Halfway to giving each label the same say, since rare labels have less uncertainty.
    utility = utility / np.sqrt(np.sort(utility, axis=0)[-count:].mean(axis=0) + 1e-9)
    served = np.zeros(utility.shape[1])
    likeness = np.zeros(len(texts))
    rows: list[int] = []
    for _ in range(count):
        gain = utility @ (1 / (1 + 2 * served / count)) * np.sqrt(np.maximum(1 - likeness, 1e-3))
        gain[rows] = -1
        lacking = np.minimum(wanted, likely.sum(axis=0)) - likely[rows].sum(axis=0)
        if lacking.max() > 0 and 2 * len(rows) < count:
            gain[~likely[:, lacking.argmax()]] = -1
        best = int(gain.argmax())
        rows.append(best)
        served += utility[best]
        likeness = np.maximum(likeness, (by_report[best] @ by_word).toarray().ravel())
    return np.array(rows)
