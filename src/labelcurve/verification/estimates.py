"""The table of estimates for a labelled archive, from the answers to a sample."""

import numpy as np
import pandas as pd

from labelcurve.corpus.corpus import Flags
from labelcurve.corpus.names import label_name
from labelcurve.errors import UserError
from labelcurve.verification.answers import Reads, read_answers
from labelcurve.verification.groups import WHOLE, Groups, clearly_worse, group_by
from labelcurve.verification.measures import MEASURES, measures
from labelcurve.verification.output import Output
from labelcurve.verification.sample import Sample, read_sample
from labelcurve.verification.totals import Counts, Tally, divide


def verify(
    output: pd.DataFrame, sample: pd.DataFrame, answers: pd.DataFrame, *, by: str | None = None
) -> pd.DataFrame:
    """Each finding's six measures with 95% intervals, for the archive and for each group of `by`.

    docs/verification.md describes the columns. `attrs["notes"]` says what was left out.
    """
    archive = Output(output)
    drawn = read_sample(archive, sample)
    groups, column = None, None
    if by is not None:
        if (column := label_name(str(by))) not in archive.columns:
            raise UserError(f"The output has no column {by} to group by.")
        groups = group_by(archive.columns[column])
    reads, notes = read_answers(archive, drawn, answers, ignored=column)
    tables = [
        _finding_table(name, archive, drawn, each, groups, len(reads))
        for name, each in reads.items()
    ]
    columns = {name: np.stack([each[name] for each in tables], 1).ravel() for name in tables[0]}
    table = pd.DataFrame(columns)
    table.attrs["notes"] = notes
    return table


def _finding_table(
    label: str, archive: Output, sample: Sample, reads: Reads, groups: Groups | None, findings: int
) -> dict[str, np.ndarray]:
    """Prevalence is of all reports. The labeler is judged only on those that it answered."""
    flags, answered = archive.scored(label).flags, ~archive.unanswered(label)
    whole = _table_of(np.ones_like(flags), label, flags, sample, reads, groups, findings)
    if answered.all():
        return whole | {"n_unanswered": np.zeros_like(whole["n_reports"])}
    own = _table_of(answered, label, flags, sample, reads, groups, findings)
    is_prevalence = whole["measure"] == "prevalence"
    table = {name: np.where(is_prevalence, whole[name], own[name]) for name in whole}
    table |= {name: own[name] for name in ("read_fn", "read_tn")}
    table |= {name: whole[name] for name in ("n_reports", "flagged_share")}
    return table | {"n_unanswered": whole["n_reports"] - own["n_reports"]}


def _table_of(
    included: Flags,
    label: str,
    flags: Flags,
    sample: Sample,
    reads: Reads,
    groups: Groups | None,
    findings: int,
) -> dict[str, np.ndarray]:
    """Columns that have a row a group, the whole archive first, and a column a measure."""
    names, cells = [WHOLE], sample.strata.cells(flags)
    shape = (len(groups.names) if groups else 1, 2, len(sample.strata.sizes))
    if groups:
        names += groups.names
        cells = cells + groups.of_report * shape[1] * shape[2]

    def count(some: np.ndarray) -> Counts:
        counts = np.bincount(some, minlength=int(np.prod(shape))).reshape(shape)
        return np.concatenate([counts.sum(0, keepdims=True), counts]) if groups else counts

    size, drawn = count(cells[included]), cells[sample.rows]
    positive, negative, unsure, skipped = (
        count(drawn[each & included[sample.rows]]) for each in vars(reads).values()
    )
    read = positive + negative
    found = measures(Tally(size, read, positive))

    low, high = ({name: found[name][end] for name in MEASURES} for end in (1, 2))
    if (unknown := unsure + skipped).any():
        for fill in ((0, 0), (0, 1), (1, 0), (1, 1)):
            filled = Tally(size, read + unknown, positive + unknown * np.array(fill)[:, None])
            for name, interval in measures(filled).items():
                low[name] = np.minimum(low[name], interval.low)
                high[name] = np.maximum(high[name], interval.high)

    worse = np.zeros((len(names), len(MEASURES)), dtype=bool)
    if groups:
        for name, each in clearly_worse(Tally(size[1:], read[1:], positive[1:]), findings).items():
            worse[1:, MEASURES.index(name)] = each

    def per_group(values: np.ndarray) -> np.ndarray:
        return values[:, None]

    columns = {
        "group": per_group(np.array(names, dtype=object)),
        "label": np.array(label, dtype=object),
        "measure": np.array(MEASURES, dtype=object),
        **dict(zip(("estimate", "low", "high"), np.stack(list(found.values()), -1), strict=True)),
        "n_read": per_group(read.sum((1, 2))),
        "n_reports": per_group(size.sum((1, 2))),
        "flagged_share": per_group(divide(size[:, 1].sum(1), size.sum((1, 2)))),
        "read_tp": per_group(positive[:, 1].sum(1)),
        "read_fp": per_group(negative[:, 1].sum(1)),
        "read_fn": per_group(positive[:, 0].sum(1)),
        "read_tn": per_group(negative[:, 0].sum(1)),
        "n_unsure": per_group(unsure.sum((1, 2))),
        "n_skipped": per_group(skipped.sum((1, 2))),
        "worst_case_low": np.stack(list(low.values()), -1),
        "worst_case_high": np.stack(list(high.values()), -1),
        "clearly_worse": worse,
    }
    return {name: np.broadcast_to(values, worse.shape) for name, values in columns.items()}
