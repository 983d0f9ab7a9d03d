"""Kim's (2014) convolutional network: filters over a few words, then max pooling."""

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from labelcurve.labelers.models.classifier import Needs
from labelcurve.labelers.models.neural.network import ROWS_ROUNDED_TO, Network, highest_tokens
from labelcurve.labelers.models.neural.words import PADDING, WordModel, WordSettings, word_embedding


class Settings(WordSettings):
    needs = Needs(seconds=15, gpu=True)

    filters: int = Field(128, ge=1)
    kernel_sizes: tuple[PositiveInt, ...] = Field((3, 4, 5), min_length=1)
    learning_rate: float = Field(2e-3, gt=0, le=1)
    epochs: int = Field(20, ge=1)
    min_updates: int = Field(200, ge=0)
    embedding_dropout: float = Field(0.1, ge=0, lt=1)


class Convolutional(Network):
    """The same sums as `nn.Conv1d`, in a cheaper order.

    Reports repeat their words, so each distinct word meets each column of the filters once, and a
    span's response is looked up and added. Only the span that wins the pooling needs a gradient.
    """

    gains_from_cpu_bfloat16 = True

    def __init__(self, tokens: int, labels: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = word_embedding(tokens, settings)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.embedding_size, settings.filters, size)
            for size in settings.kernel_sizes
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(len(settings.kernel_sizes) * settings.filters, labels)

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        pooled = [self._pool(convolution, ids, present) for convolution in self.convolutions]
        return self.head(self.dropout(torch.cat(pooled, dim=1).relu()))

    def _pool(self, convolution: nn.Conv1d, ids: Tensor, present: Tensor) -> Tensor:
        filters, _, size = convolution.weight.shape
        margins = (size // 2, (size - 1) // 2)
        words, places = nn.functional.pad(ids, margins, value=PADDING).unique(return_inverse=True)
        words = nn.functional.pad(words, (0, -len(words) % ROWS_ROUNDED_TO), value=PADDING)
        responses = torch.einsum("we,fec->wcf", self.embedding(words), convolution.weight)
        responses = responses.reshape(-1, filters).float()
        # For the span around each word, its rows of `responses`.
        spans = places.unfold(1, size, 1) * size + torch.arange(size, device=ids.device)
        sums = sum_rows(responses.detach(), spans.flatten(0, 1))
        best = highest_tokens(sums.unflatten(0, ids.shape), present)
        winners = spans.transpose(1, 2).gather(2, best.expand(-1, size, -1))
        chosen = responses.gather(0, winners.flatten(0, 1)).view_as(winners)
        return chosen.sum(dim=1) + convolution.bias


def sum_rows(table: Tensor, rows: Tensor) -> Tensor:
    """For each row of `rows`, the sum of the table's rows that it lists."""
    if table.is_mps:  # older releases of PyTorch have no `embedding_bag` there
        return table[rows].sum(dim=1)
    return nn.functional.embedding_bag(rows, table, mode="sum")


class Model(WordModel[Settings]):
    settings_class = Settings
    network_class = Convolutional
