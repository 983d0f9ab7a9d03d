"""Runs a BertModel on a CPU with its texts laid end to end, so that padding costs nothing."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from labelcurve.labelers.models.neural.batches import Window
from labelcurve.labelers.models.neural.network import ROWS_ROUNDED_TO
from labelcurve.labelers.models.neural.sampled_gradients import sampled_linear

FROZEN_BYTES = 400_000_000  # the most that one training keeps of its frozen layers' states


class FrozenStates:
    """What the embeddings and the first `layers` make of a window, which no epoch changes."""

    def __init__(self, layers: int) -> None:
        self.layers = layers
        self._kept: dict[Window, Tensor] = {}
        self._bytes = 0
        self._frozen: nn.Module | None = None

    def of(self, bert: Any, window: Window) -> Tensor:
        if window in self._kept:
            return self._kept[window]
        if self._frozen is None:
            self._frozen = _in_training_precision(bert.encoder.layer[: self.layers])
        # Alone, so that a resumed training rounds as an unbroken one does.
        with torch.no_grad():
            states = _through(self._frozen, _embedded(bert, [window]), [len(window)])
        if self._bytes + states.nbytes <= FROZEN_BYTES:
            self._kept[window] = states
            self._bytes += states.nbytes
        return states


def _in_training_precision(layers: nn.Module) -> nn.Module:
    """Autocast would convert a frozen weight again for every window."""
    if not torch.is_autocast_enabled("cpu"):
        return layers
    layers = copy.deepcopy(layers)
    for module in layers.modules():
        if isinstance(module, nn.Linear):
            module.bfloat16()
    return layers


def packed_states(
    bert: Any, ids: Tensor, present: Tensor, frozen: FrozenStates | None, gradient_noise: float
) -> Tensor:
    """The last states, with a row for each True of `present`."""
    lengths = present.sum(dim=1).tolist()
    windows = [tuple(row[:length]) for row, length in zip(ids.tolist(), lengths, strict=True)]
    if frozen:
        states = torch.cat([frozen.of(bert, window) for window in windows])
        layers = bert.encoder.layer[frozen.layers :]
    else:
        states, layers = _embedded(bert, windows), bert.encoder.layer
    return _through(layers, states, lengths, gradient_noise)


def _embedded(bert: Any, windows: Sequence[Window]) -> Tensor:
    tokens = torch.tensor([[token for window in windows for token in window]])
    places = torch.cat([torch.arange(len(window)) for window in windows])
    return bert.embeddings(
        input_ids=tokens, token_type_ids=torch.zeros_like(tokens), position_ids=places[None]
    )[0]


def _through(layers: Any, states: Tensor, lengths: list[int], gradient_noise: float = 0) -> Tensor:
    linear = partial(sampled_linear, noise=gradient_noise)

    def added(output: Any, inputs: Tensor, states: Tensor) -> Tensor:
        return output.LayerNorm(output.dropout(linear(output.dense, inputs)) + states)

    tokens = len(states)
    spare = -tokens % ROWS_ROUNDED_TO
    if spare:
        states, lengths = nn.functional.pad(states, (0, 0, 0, spare)), [*lengths, spare]
    for layer in layers:
        attention, intermediate = layer.attention.self, layer.intermediate
        parts = [linear(part, states) for part in (attention.query, attention.key, attention.value)]
        states = added(layer.attention.output, _attended(attention, parts, lengths), states)
        inner = intermediate.intermediate_act_fn(linear(intermediate.dense, states))
        states = added(layer.output, inner, states)
    return states[:tokens]


def _attended(attention: Any, parts: list[Tensor], lengths: list[int]) -> Tensor:
    """Each text attends to itself. `parts` are the queries, keys and values."""
    shape = (1, sum(lengths), attention.num_attention_heads, -1)
    queries, keys, values = (
        [text.transpose(1, 2) for text in part.float().view(shape).split(lengths, dim=1)]
        for part in parts
    )
    dropout = attention.dropout.p if attention.training else 0.0
    with torch.autocast("cpu", enabled=False):  # at this size bfloat16 is several times slower
        attended = [
            scaled_dot_product_attention(query, key, value, dropout_p=dropout).transpose(1, 2)
            for query, key, value in zip(queries, keys, values, strict=True)
        ]
    return torch.cat(attended, dim=1).view(shape[1], -1)
