"""One page of a study's result, filtered by an answer or a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelcurve.annotation.blind_reports import blind_keys, texts_to_read_blind
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.result import study_result
from labelcurve.annotation.study_result import ResultRows, Source, StudyResult
from labelcurve.core.corpus import Flags, Report, Rows
from labelcurve.core.errors import UserError
from labelcurve.core.evidence import Evidence
from labelcurve.core.findings import Finding
from labelcurve.core.predictions import Prediction
from labelcurve.core.study import Study

PAGE = 20


@dataclass(frozen=True)
class Query:
    finding: str = ""
    answer: str = ""  # to that finding; empty for any that is stated
    phrase: str = ""  # in the text, or a report's whole id
    start: int = 0  # among the matches


class Cell(NamedTuple):
    value: str
    by_expert: bool
    evidence: Evidence | None


class Listed(NamedTuple):
    report: Report
    cells: dict[str, Cell]  # of the findings that have an answer


class Page(NamedTuple):
    reports: list[Listed]
    n_matches: int
    n_hidden: int  # in the whole archive, because they wait to be read blind


def browse(study: Study, query: Query) -> Page:
    """With the model as it was last trained. The archive is read one part at a time."""
    ledger = Ledger(study.root)
    hidden, fields = texts_to_read_blind(ledger), ["text_mark"]
    if query.phrase.strip():
        fields += ["id", "text"]
    with study_result(study, in_run=True) as result:
        if query.finding and query.finding not in result.findings:
            raise UserError(f"The study no longer has the finding {query.finding}.")
        rows: list[int] = []
        n_matches = n_hidden = 0
        for some in result.batches(fields):
            is_hidden = np.isin(some.table["text_mark"].to_numpy(), hidden)
            matches = some.rows[_matches(result, some, query) & ~is_hidden]
            first = max(0, query.start - n_matches)
            rows += matches[first : first + PAGE - len(rows)].tolist()
            n_matches += len(matches)
            n_hidden += int(is_hidden.sum())
        listed = _listed(result, np.array(rows, dtype=np.intp), blind_keys(ledger))
        return Page(list(listed), n_matches, n_hidden)


def _matches(result: StudyResult, some: ResultRows, query: Query) -> Flags:
    matches = np.ones(len(some.rows), dtype=bool)
    if query.finding:
        at = list(result.findings).index(query.finding)
        answers = some.answers[:, at]
        if not query.answer:
            matches = ~np.isnan(answers)
        elif np.isnan(wanted := _as_number(result.findings[query.finding], query.answer)):
            matches = np.isnan(answers) & _has_answer(some)[:, at]
        else:
            matches = answers == wanted
    if query.phrase.strip():
        pattern = r"\s+".join(map(re.escape, query.phrase.split()))
        in_text = pc.match_substring_regex(some.table["text"], pattern, ignore_case=True)
        is_id = pc.equal(some.table["id"], query.phrase.strip())
        matches &= pc.or_(in_text, is_id).to_numpy()
    return matches


def _as_number(finding: Finding, answer: str) -> float:
    if not finding.accepts(answer):
        raise UserError("The finding has no such answer.")
    return finding.as_number(answer)


def _has_answer(some: ResultRows) -> Flags:
    return some.asked & (some.sources != Source.NONE)


def _listed(result: StudyResult, rows: Rows, blind: set[str]) -> Iterator[Listed]:
    if not len(rows):
        return
    reports, labeler = result.archive.reports(rows), result.loaded.labeler
    keys = np.array([int(report.key, 16) for report in reports], dtype=np.uint64)
    some = result.of(rows, pa.table({"key": keys}))
    if labeler.evidence_kind:  # for these few reports only
        some = replace(some, model=labeler.apply(reports, evidence=True))
    evidence = [some.evidence(name, at) for at, name in enumerate(result.findings)]
    values = [
        Prediction(some.answers[:, at], some.probabilities[:, [at]]).values(finding)
        for at, finding in enumerate(result.findings.values())
    ]
    for row, report in enumerate(reports):
        cells = {}
        for at, name in enumerate(result.findings):
            if value := values[at][row]:
                cells[name] = Cell(
                    value,
                    bool(some.sources[row, at] == Source.EXPERT),
                    None if report.key in blind else evidence[at][row],
                )
        yield Listed(report, cells)
