"""Read every source, clean the text, freeze the split and audit the result."""

from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from labelcurve.annotation.ledger import Ledger
from labelcurve.corpus.audit import audit, source_counts
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.sections import SectionSettings
from labelcurve.corpus.split import SplitSettings, split_corpus
from labelcurve.errors import UserError
from labelcurve.experiments.dataset import Dataset
from labelcurve.readers.labelled import read_labelled
from labelcurve.readers.source_settings import ReportFile, Source
from labelcurve.readers.tables.files import MAX_STUDY_CHARACTERS
from labelcurve.readers.unlabelled import read_cleaned
from labelcurve.settings import gathered, parse_settings
from labelcurve.study.study import Study


def sources_of(study: Study) -> dict[str, Source]:
    listed = study.value("sources")
    if not listed or not isinstance(listed, dict):
        raise UserError("sources: name at least one, such as `mine: {path: inputs/reports.csv}`.")
    sources = gathered(partial(parse_settings, Source, listed[n], f"sources.{n}") for n in listed)
    if all(source.test == "none" for source in sources):
        raise UserError("sources: each has `test: none`. Give one a share, such as `test: 0.5`.")
    return {str(n): each.in_study(study.root) for n, each in zip(listed, sources, strict=True)}


def pool_of(study: Study) -> ReportFile | None:
    return study.settings("pool", ReportFile).in_study(study.root) if study.value("pool") else None


def prepare(study: Study) -> tuple[Dataset, Corpus, dict[str, Any]]:
    """The data of the curve, the reports of the training batches, and the audit."""
    sections = study.settings("sections", SectionSettings)
    sources, corpora, warnings = sources_of(study), [], []
    for name, source in sources.items():
        read = read_labelled(name, source).require_labels()
        sources[name] = read.source
        corpora.append(read.cleaned(sections))
        for sentence in read.notes + read.warnings:
            print(f"{name}: {sentence}")
        warnings += [f"{name}: {sentence}" for sentence in read.warnings]
    corpus = _joined(corpora)

    added, tests = Ledger(study.root).labelled(corpus.label_names, sections)
    tested = next(name for name, source in sources.items() if source.test != "none")
    corpus += replace(tests, reports=tuple(replace(each, source=tested) for each in tests.reports))

    policies = {name: source.test for name, source in sources.items()}
    split = split_corpus(corpus, policies, study.settings("split", SplitSettings))
    pool = _read_pool(pool_of(study), corpus, sections)
    found = audit(corpus, split)
    print(*found, f"Prepared {len(corpus):,} labelled reports.", sep="\n")
    described = {
        name: {key: getattr(source, key) for key in ("format", "random_sample", "label_origin")}
        | source_counts(corpus, split, name)
        for name, source in sources.items()
    }
    summary = {
        "labels": corpus.label_names,
        "folds": split.folds,
        "sources": described,
        "pool_reports": len(pool),
        "added_reports": len(added),
        "warnings": warnings + found,
    }
    return Dataset(corpus, split, pool), added, summary


def _joined(corpora: list[Corpus]) -> Corpus:
    """All labels of all sources. Those that a source lacks are masked in its reports."""
    names = list(dict.fromkeys(name for corpus in corpora for name in corpus.label_names))
    reports = tuple(report for corpus in corpora for report in corpus.reports)
    labels, mask = np.zeros((2, len(reports), len(names)), dtype=bool)
    for corpus, end in zip(corpora, accumulate(map(len, corpora)), strict=True):
        block = slice(end - len(corpus), end), list(map(names.index, corpus.label_names))
        labels[block], mask[block] = corpus.labels, corpus.mask
    return Corpus(reports, tuple(names), labels, mask)


def _read_pool(file: ReportFile | None, corpus: Corpus, sections: SectionSettings) -> Corpus:
    """The unlabelled reports. Matching by text finds a labelled one under any id.

    Reports labelled in later rounds stay, so that a round does not retrain the curve.
    """
    labelled = {" ".join(each.text.split()) for each in corpus.reports if not each.batch}
    reports: dict[str, Report] = {}
    for batch in read_cleaned(file, sections) if file else ():
        for report in batch:
            usable = report.text and len(report.raw) <= MAX_STUDY_CHARACTERS
            if usable and " ".join(report.text.split()) not in labelled:
                reports.setdefault(report.key, report)
    return Corpus.unlabelled(list(reports.values()))
