"""The recurrent convolutional network of Lai et al. (2015): words in context, then max pooling."""

import torch
from pydantic import Field
from torch import Tensor, nn

from labelcurve.labelers.models.classifier import Needs
from labelcurve.labelers.models.neural.network import Network, max_over_tokens, padded
from labelcurve.labelers.models.neural.recurrent import BidirectionalLSTM
from labelcurve.labelers.models.neural.sampled_gradients import sampled_linear
from labelcurve.labelers.models.neural.words import WordModel, WordSettings, word_embedding

# Memory starts short. Findings are local, and a long memory learns whole reports by heart.
FORGET_BIAS = -2.0


class Settings(WordSettings):
    needs = Needs(seconds=30, gpu=True)

    units: int = Field(128, ge=1)
    gradient_noise: float = Field(0.3, ge=0, le=1)  # see sampled_gradients.py; 0 is exact
    dropout: float = Field(0.3, ge=0, lt=1)
    embedding_dropout: float = Field(0.3, ge=0, lt=1)


class RecurrentConvolutional(Network):
    def __init__(self, tokens: int, labels: int, settings: Settings) -> None:
        super().__init__()
        features = 2 * settings.units
        self.embedding = word_embedding(tokens, settings)
        self.lstm = BidirectionalLSTM(
            settings.embedding_size, settings.units, settings.gradient_noise, FORGET_BIAS
        )
        self.meaning = nn.Linear(features + settings.embedding_size, features)
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(features, labels)

    @property
    def skips_padding(self) -> bool:
        return self.lstm.skips_padding

    @property
    def batches_sorted_together(self) -> int:
        """It learns worse from batches of one length."""
        return 1 if self.skips_padding else 4

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        words = self.embedding(ids[present])
        left, right = self.lstm(words, present).chunk(2, dim=1)
        in_context = torch.cat([left, words, right], dim=1)
        meanings = padded(
            sampled_linear(self.meaning, in_context, self.lstm.gradient_noise), present
        )
        # ReLU never falls, so applying it after the maximum gives the same for less.
        return self.head(self.dropout(max_over_tokens(meanings, present).relu()))


class Model(WordModel[Settings]):
    settings_class = Settings
    network_class = RecurrentConvolutional
