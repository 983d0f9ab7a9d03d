"""prepare: read every source, clean the text, freeze the split and audit the result."""

from labelcurve import layout
from labelcurve.stages.runtime import stage
from labelcurve.storage import write_json
from labelcurve.study.preparation import prepare
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    dataset, added, audit = prepare(study)
    dataset.corpus.save(study / layout.CORPUS)
    dataset.pool.save(study / layout.POOL)
    dataset.split.save(study / layout.SPLIT)
    added.save(study / layout.ADDED)
    write_json(study / layout.AUDIT, audit)
