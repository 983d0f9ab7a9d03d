"""A bidirectional LSTM with attention and dropout."""

import torch
from pydantic import Field
from torch import Tensor, nn

from labelcurve.core.corpus import Corpus
from labelcurve.labelers.models.classifier import Needs
from labelcurve.labelers.models.neural.dropout import Dropout
from labelcurve.labelers.models.neural.network import Network, padded
from labelcurve.labelers.models.neural.recurrent import BidirectionalLSTM
from labelcurve.labelers.models.neural.words import WordModel, WordSettings, word_embedding

SHARPNESS = 4  # LSTM states are small, and without this attention takes many epochs to focus
EMBEDDING_SPREAD = 0.5  # the gates shrink their input, so smaller vectors barely move the states


class Settings(WordSettings):
    needs = Needs(seconds=30, gpu=True)

    units: int = Field(128, ge=1)
    gradient_noise: float = Field(0.3, ge=0, le=1)  # see sampled_gradients.py; 0 is exact
    epochs: int = Field(15, ge=1)
    embedding_dropout: float = Field(0.5, ge=0, lt=1)


class Attentive(Network):
    """Each label has its own attention, since a report's findings lie in different sentences."""

    def __init__(self, tokens: int, labels: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = word_embedding(tokens, settings, EMBEDDING_SPREAD)
        self.lstm = BidirectionalLSTM(
            settings.embedding_size, settings.units, settings.gradient_noise
        )
        self.attention = nn.Linear(2 * settings.units, labels, bias=False)
        self.dropout = Dropout(settings.dropout)
        self.head = nn.Linear(2 * settings.units, labels)

    @property
    def skips_padding(self) -> bool:
        return self.lstm.skips_padding

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        states = padded(self.lstm(self.embedding(ids[present]), present), present)
        relevance = SHARPNESS * self.attention(states).float()
        relevance = relevance.masked_fill(~present[..., None], -torch.inf)
        summaries = relevance.transpose(1, 2).softmax(dim=2) @ states
        return (self.dropout(summaries) * self.head.weight).sum(dim=2) + self.head.bias


class Model(WordModel[Settings]):
    settings_class = Settings
    network_class = Attentive

    def start(self, training: Corpus) -> Network:
        """A label attends by its own output weights, so that one gradient teaches both.

        They are tied here and not in the network, because a stored model may have separate ones.
        """
        network = super().start(training)
        network.attention.weight = network.head.weight
        return network
