"""Read every source, clean the text, freeze the split and audit the result."""

from dataclasses import replace
from typing import Any

import numpy as np

from labelcurve import layout
from labelcurve.annotation.ledger import labelled_batches
from labelcurve.corpus.audit import audit, source_counts
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.corpus.split import SplitSettings, split_corpus
from labelcurve.errors import UserError
from labelcurve.readers.labelled import read_labelled
from labelcurve.readers.source_settings import ReportFile, Source
from labelcurve.readers.tables.files import MAX_STUDY_CHARACTERS
from labelcurve.readers.unlabelled import read_reports
from labelcurve.settings import StrictSettings, parse_settings, read_params
from labelcurve.stages.runtime import run_stage
from labelcurve.storage import write_json

AUDIT = layout.METRICS / "audit.json"


class PrepareSettings(StrictSettings):
    sources: dict[str, Source]
    pool: ReportFile | None
    sections: SectionSettings
    split: SplitSettings


def settings_in(params: dict[str, Any]) -> PrepareSettings:
    listed = params.get("sources")
    if not listed or not isinstance(listed, dict):
        raise UserError("sources: name at least one, such as `mine: {path: inputs/reports.csv}`.")
    faults = []

    def parsed(kind: Any, values: object, place: str) -> Any:
        try:
            return parse_settings(kind, values, place)
        except UserError as error:
            faults.append(str(error))

    sources = {str(name): parsed(Source, each, f"sources.{name}") for name, each in listed.items()}
    pool = parsed(ReportFile, params["pool"], "pool") if params.get("pool") else None
    sections = parsed(SectionSettings, params.get("sections"), "sections")
    split = parsed(SplitSettings, params.get("split"), "split")
    if not faults and all(source.test == "none" for source in sources.values()):
        faults.append("sources: each has `test: none`. Give one a share, such as `test: 0.5`.")
    if faults:
        raise UserError("\n".join(faults))
    return PrepareSettings(sources=sources, pool=pool, sections=sections, split=split)


def check_params(params: dict[str, Any]) -> None:
    settings_in(params)


def prepare(settings: PrepareSettings) -> None:
    sources, corpora, warnings = {}, [], []
    for name, source in settings.sources.items():
        reading = read_labelled(name, source).require_labels()
        sources[name] = reading.source
        corpora.append(reading.cleaned(settings.sections))
        for sentence in reading.notes + reading.warnings:
            print(f"{name}: {sentence}")
        warnings += [f"{name}: {sentence}" for sentence in reading.warnings]
    corpus = join_corpora(corpora)

    rounds = labelled_batches(corpus.label_names, settings.sections)
    for_test = np.array([report.given_split == "test" for report in rounds.reports], dtype=bool)
    added, tests = rounds.take(np.flatnonzero(~for_test)), rounds.take(np.flatnonzero(for_test))
    tested = next(name for name, source in sources.items() if source.test != "none")
    corpus += replace(tests, reports=tuple(replace(each, source=tested) for each in tests.reports))

    policies = {name: source.test for name, source in sources.items()}
    split = split_corpus(corpus, policies, settings.split)
    pool = read_pool(settings.pool, corpus, settings.sections)
    found = audit(corpus, split)
    print(*found, f"Prepared {len(corpus):,} labelled reports.", sep="\n")

    corpus.save(layout.CORPUS)
    pool.save(layout.POOL)
    added.save(layout.ADDED)
    split.save(layout.SPLIT)
    described = {
        name: {
            "format": source.format,
            "random_sample": source.random_sample,
            "label_origin": source.label_origin,
            **source_counts(corpus, split, name),
        }
        for name, source in sources.items()
    }
    write_json(
        AUDIT,
        {
            "labels": corpus.label_names,
            "folds": split.folds,
            "sources": described,
            "pool_reports": len(pool),
            "added_reports": len(added),
            "warnings": warnings + found,
        },
    )


def join_corpora(corpora: list[Corpus]) -> Corpus:
    """All labels of all sources. Those that a source lacks are masked in its reports."""
    names = list(dict.fromkeys(name for corpus in corpora for name in corpus.label_names))
    reports = tuple(report for corpus in corpora for report in corpus.reports)
    labels, mask = np.zeros((2, len(reports), len(names)), dtype=bool)
    start = 0
    for corpus in corpora:
        block = (
            slice(start, start := start + len(corpus)),
            list(map(names.index, corpus.label_names)),
        )
        labels[block], mask[block] = corpus.labels, corpus.mask
    return Corpus(reports, tuple(names), labels, mask)


def read_pool(file: ReportFile | None, corpus: Corpus, sections: SectionSettings) -> Corpus:
    """The unlabelled reports. Matching by text finds a labelled one under any id.

    Reports labelled in later rounds stay, so that a round does not retrain the curve.
    """
    labelled = {" ".join(each.text.split()) for each in corpus.reports if not each.batch}
    reports: dict[str, Report] = {}
    for batch in read_reports(file) if file else ():
        for report in batch:
            text = clean(report.raw, sections) if len(report.raw) <= MAX_STUDY_CHARACTERS else ""
            if text and " ".join(text.split()) not in labelled:
                reports.setdefault(report.key, replace(report, text=text))
    return Corpus.unlabelled(list(reports.values()))


def main() -> None:
    prepare(settings_in(read_params(layout.PARAMS)))


if __name__ == "__main__":
    run_stage(main)
