"""Networks that learn their own word embeddings."""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import Field
from torch import nn

from labelcurve.core.asides import main_text
from labelcurve.core.corpus import Corpus
from labelcurve.core.identifiers import without_identifiers
from labelcurve.core.storage import word_hash
from labelcurve.labelers.models.neural.batches import SENTENCE_ENDS, Windows, cut_windows
from labelcurve.labelers.models.neural.dropout import Dropout
from labelcurve.labelers.models.neural.model import NeuralModel
from labelcurve.labelers.models.neural.network import Network
from labelcurve.labelers.models.neural.training import TrainingSettings

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2

# A word is whatever lies between spaces and marks: `\w` would break at Hindi's or Thai's vowels.
MARKS = re.escape(string.punctuation + SENTENCE_ENDS) + "¡¿«»\u060c\u061b\u061f\u2010-\u2027\u3001"


class WordSettings(TrainingSettings):
    learning_rate: float = Field(6e-3, gt=0, le=1)
    epochs: int = Field(12, ge=1)
    min_updates: int = Field(150, ge=0)
    max_updates: int | None = Field(2000, ge=1)
    embedding_size: int = Field(128, ge=1)
    dropout: float = Field(0.5, ge=0, lt=1)
    embedding_dropout: float = Field(0.0, ge=0, lt=1)
    min_patients: int = Field(3, ge=2)  # a rarer word may be a name, and is not stored


S = TypeVar("S", bound=WordSettings)


@cache
def _tokenizer() -> Any:
    from nltk.tokenize import RegexpTokenizer  # slow to import, and settings do not need it

    return RegexpTokenizer(rf"[^\s{MARKS}]+|[{MARKS}]")


def split_words(text: str) -> list[str]:
    text = text.encode(errors="replace").decode()  # half a surrogate pair could not be saved
    return _tokenizer().tokenize(unicodedata.normalize("NFKC", text).casefold())


def shared_words(corpus: Corpus, min_patients: int) -> list[str]:
    words_of: dict[str, set[str]] = defaultdict(set)
    for report in corpus.reports:
        words_of[report.patient].update(split_words(without_identifiers(main_text(report.text))))
    patients = Counter(word for words in words_of.values() for word in words)
    return sorted(word for word, count in patients.items() if count >= min_patients)


def word_embedding(tokens: int, settings: WordSettings, spread: float = 0.1) -> nn.Module:
    """Small to start with: PyTorch's unit variance takes many epochs to unlearn."""
    embedding = nn.Embedding(tokens, settings.embedding_size, padding_idx=PADDING)
    embedding.weight.detach()[UNKNOWN:].uniform_(-spread, spread)
    return nn.Sequential(embedding, Dropout(settings.embedding_dropout))


class WordModel(NeuralModel[S]):
    ids: dict[str, int]  # by a word's hash
    network_class: type[Network]  # made from the counts of tokens and labels, and the settings

    def start(self, training: Corpus) -> Network:
        words = shared_words(training, self.settings.min_patients)
        return self.rebuild({"word_hashes": list(map(word_hash, words))}, len(training.label_names))

    def encode(self, texts: Sequence[str]) -> list[Windows]:
        @cache
        def id_of(word: str) -> int:
            return self.ids.get(word_hash(word), UNKNOWN)

        ends = set(map(id_of, SENTENCE_ENDS)) - {UNKNOWN}
        rows = (list(map(id_of, split_words(text))) for text in texts)
        return [cut_windows(ids or [PADDING], self.settings.window, ends) for ids in rows]

    def describe(self) -> dict[str, Any]:
        return {"word_hashes": list(self.ids)}

    def rebuild(self, description: dict[str, Any], labels: int) -> Network:
        hashes = description["word_hashes"]
        self.ids = {each: number for number, each in enumerate(hashes, FIRST_WORD)}
        return self.network_class(FIRST_WORD + len(self.ids), labels, self.settings)
