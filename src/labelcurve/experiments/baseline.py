"""A labeler's decisions on the test reports, which the models are compared with."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from labelcurve.corpus.corpus import Corpus, Flags
from labelcurve.labelers.from_file import read_file_labeler
from labelcurve.labelers.labeler import Labeler
from labelcurve.labelers.matching import matching_columns, strongest
from labelcurve.labelers.rule_labeler import RuleLabeler
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.rules.ruleset import rule_set_in
from labelcurve.layout import locate
from labelcurve.readers.tables.files import existing
from labelcurve.settings import StrictSettings
from labelcurve.storage import write_arrays

FORMAT_VERSION = 1


class BaselineSettings(StrictSettings):
    set: str | None = None
    parser: str | None = None
    file: Path | None = None
    id: str | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        mixed = (self.set or self.parser) and (self.file or self.id)
        if mixed or not (self.set or self.file):
            raise ValueError(
                "give either `set` (and perhaps `parser`) or `file` (and perhaps `id`)"
            )
        return self

    def check_ready(self, root: Path) -> object:
        return existing(locate(root, self.file)) if self.file else self._rules(root)

    def labeler(self, root: Path, tested: Corpus) -> Labeler:
        if not self.file:
            return self._rules(root)
        path = locate(root, self.file)
        return read_file_labeler(path, self.id, tested.reports, tested.label_names)

    def _rules(self, root: Path) -> Labeler:
        own_parser = self.parser and (root / self.parser).is_dir()
        parser = str(root / str(self.parser)) if own_parser else self.parser
        return RuleLabeler(load_engine(rule_set_in(root, str(self.set)), parser))


def decisions_of(labeler: Labeler, corpus: Corpus) -> tuple[Flags, NDArray[np.int8]]:
    """Which of the corpus's labels it covers, and its decision for each report and label."""
    labels = corpus.label_names
    columns = matching_columns(labeler.label_names, labels, "The rule set")
    own = labeler.apply(corpus.reports).decisions.tolist()
    merged = [[strongest(row, columns.get(label, ())) for label in labels] for row in own]
    return np.isin(labels, list(columns)), np.array(merged, dtype=np.int8)


def save_decisions(labeler: Labeler, tested: Corpus, path: Path) -> None:
    """Write the file that `scoring.baselines` reads."""
    covered, decisions = decisions_of(labeler, tested)
    keys, names = np.array([each.key for each in tested.reports]), np.array(tested.label_names)
    arrays = {"label_names": names, "covered": covered, "keys": keys, "answers": decisions}
    write_arrays(path, {"format_version": FORMAT_VERSION, **arrays}, compressed=True)
