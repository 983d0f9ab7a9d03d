"""Another labeler's answers, found by a hash of the text that they are about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.asides import main_text
from labelcurve.core.identity import words_mark
from labelcurve.core.storage import check_format, reading_stage_output, write_arrays
from labelcurve.labelers.models.terms.logistic import Floats
from labelcurve.labelers.models.terms.ruled_sentences import Sentence

FORMAT_VERSION = 1
Keys = NDArray[np.uint64]
# A file answers for whole reports. A language model is asked about chosen sentences and reports.
Kind = Literal["file", "asked"]


def text_keys(texts: Iterable[str]) -> Keys:
    """Spacing and asides do not count, as they change with the export."""
    digests = b"".join(words_mark(main_text(text)) for text in texts)
    return np.frombuffer(digests, dtype="<u8")


def sentence_keys(sentences: Iterable[Sentence]) -> Keys:
    """Sentences with the same terms are one to the model."""
    return text_keys("\0" + "\0".join(sentence.terms) for sentence in sentences)


@dataclass(frozen=True, eq=False)
class ByText:
    keys: Keys  # distinct and sorted
    values: Floats  # by key and label; NaN where there is none

    @classmethod
    def of(cls, keys: Keys, values: Floats) -> Self:
        """A text that stands several times gets the mean of its values."""
        distinct, rows = np.unique(keys, return_inverse=True)
        sums, counts = np.zeros((2, len(distinct), values.shape[1]), dtype=np.float32)
        np.add.at(sums, rows, np.nan_to_num(values))
        np.add.at(counts, rows, ~np.isnan(values))
        means, answered = sums / np.where(counts, counts, np.nan), counts.any(axis=1)
        return cls(distinct[answered], means[answered])

    def find(self, keys: Keys) -> Floats:
        found = np.full((len(keys), self.values.shape[1]), np.nan, dtype=np.float32)
        if len(self.keys):
            rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            known = self.keys[rows] == keys
            found[known] = self.values[rows[known]]
        return found


@dataclass(frozen=True, eq=False)
class OutsideAnswers:
    kind: Kind
    label_names: Sequence[str]
    log_odds: ByText

    def for_labels(self, names: Sequence[str]) -> "OutsideAnswers":
        values = np.full((len(self.log_odds.keys), len(names)), np.nan, dtype=np.float32)
        for own, name in enumerate(self.label_names):
            if name in names:
                values[:, names.index(name)] = self.log_odds.values[:, own]
        return replace(self, label_names=names, log_odds=ByText(self.log_odds.keys, values))


def save_answers(by_labeler: Mapping[str, OutsideAnswers], path: Path) -> None:
    arrays: dict[str, object] = {"format_version": FORMAT_VERSION}
    for name, answers in by_labeler.items():
        own = {"kind": answers.kind, "labels": answers.label_names, **vars(answers.log_odds)}
        arrays |= {f"{name}.{key}": value for key, value in own.items()}
    write_arrays(path, arrays, compressed=True)


def load_answers(path: Path, names: Iterable[str]) -> list[OutsideAnswers]:
    with reading_stage_output(path), np.load(path) as stored:
        check_format({"format_version": int(stored["format_version"])}, FORMAT_VERSION, path)
        return [
            OutsideAnswers(
                stored[f"{name}.kind"].item(),
                stored[f"{name}.labels"].tolist(),
                ByText(stored[f"{name}.keys"], stored[f"{name}.values"]),
            )
            for name in names
        ]
