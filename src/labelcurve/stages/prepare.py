"""prepare: read every source, clean the text, freeze the split and audit the result."""

import logging

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import Current, audit_of, read_study
from labelcurve.annotation.recovery import missing_answers
from labelcurve.annotation.unlabelled_sample import unlabelled_in
from labelcurve.annotation.unsure import unsure_tests
from labelcurve.core import layout
from labelcurve.core.counts import counted
from labelcurve.core.storage import write_json
from labelcurve.core.study import Study
from labelcurve.ingest.frozen_split import save_split
from labelcurve.ingest.study_archive import archive_of
from labelcurve.stages.runtime import stage

logger = logging.getLogger("labelcurve.stages")  # run as a program, its own name is __main__


def _labelled_so_far(current: Current) -> str:
    split = current.dataset.split
    for_training, _ = current.dataset.outside_every_test(current.labels.of_batches("train"))
    training = f"The study has {counted(len(for_training), 'labelled report')} for training"
    tested = int(split.tested.sum())
    if not tested:
        return f"{training}."
    if (split.tested & split.trainable).any():
        return f"{training}. It tests on {tested:,}, by cross-validation."
    return f"{training}, and {tested:,} for testing."


@stage
def main(study: Study) -> None:
    current = read_study(study)
    corpus, archive = current.dataset.corpus, archive_of(study)
    unlabelled = unlabelled_in(study, archive, corpus)
    audit = audit_of(current, archive, unlabelled)
    notes = [f"{name}: {note}" for name, read in current.sources.items() for note in read.notes]
    notes += [*audit["warnings"], missing_answers(Ledger(study.root))]
    for note in filter(None, notes):
        logger.info(note)
    logger.info(_labelled_so_far(current))
    corpus.save(study / layout.CORPUS)
    unlabelled.sample.save(study / layout.POOL)
    current.dataset.split.save(study / layout.SPLIT)
    current.labels.of_batches("train").save(study / layout.ADDED)
    unsure_tests(current.labels, current.dataset.tested).save(study / layout.UNSURE)
    write_json(study / layout.AUDIT, audit)
    # No output of the stage, or DVC would delete it before the stage could check against it.
    save_split(study.root, current.split_record)
