"""Run the commonest kind of sentence encoder, a BERT with mean pooling, with PyTorch alone.

Its vectors are those of sentence-transformers, which takes longer to import than most jobs take
to embed.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

BATCH_TOKENS = 1024  # a larger batch's states no longer fit in the CPU's cache
_WORDS = "embeddings.word_embeddings.weight"


def is_plain_bert(folder: Path) -> bool:
    """Whether sentence-transformers would do nothing with this folder that `PlainBert` omits."""
    modules = _read(folder / "modules.json") or []
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return False
    pooling = _read(folder / modules[1]["path"] / "config.json")
    modes = [value if key == "pooling_mode" else key for key, value in _modes(pooling).items()]
    config = _read(folder / "config.json")
    own = _read(folder / "sentence_bert_config.json")
    shared = _read(folder / "config_sentence_transformers.json")
    tokenizer = _read(folder / "tokenizer_config.json")
    normalizer = _read(folder / "tokenizer.json").get("normalizer") or {}
    return (
        modes in (["mean"], ["pooling_mode_mean_tokens"])
        and (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and {key for key, value in own.items() if value} == {"max_seq_length"}
        and not any((shared.get("prompts") or {}).values())
        and not shared.get("truncate_dim")
        and tokenizer.get("tokenizer_class") in ("BertTokenizer", "BertTokenizerFast")
        and tokenizer.get("truncation_side", "right") == "right"
        and normalizer.get("lowercase") == tokenizer.get("do_lower_case", True)
        and normalizer.get("strip_accents") == tokenizer.get("strip_accents")
        and _has_bare_weights(folder / "model.safetensors")
    )


class _Linear:
    """One or more linear layers on the same input, side by side.

    Where `functional.linear` would call MKL, which takes twice as long on AMD's processors, this
    calls oneDNN.
    """

    def __init__(self, weights: dict[str, Tensor], *names: str) -> None:
        self._weight = torch.cat([weights.pop(f"{name}.weight") for name in names])
        self._bias = torch.cat([weights.pop(f"{name}.bias") for name in names])
        if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, BATCH_TOKENS)

    def __call__(self, states: Tensor, then_gelu: bool = False) -> Tensor:
        if self._weight.is_mkldnn:
            activation, approximation = "gelu" if then_gelu else "none", "none"
            return torch.ops.mkldnn._linear_pointwise(
                states, self._weight, self._bias, activation, [], approximation
            )
        outputs = functional.linear(states, self._weight, self._bias)
        return functional.gelu(outputs) if then_gelu else outputs


class _Layer:
    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        self.name = name
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.projections = _Linear(weights, *parts)
        self.attention_output = _Linear(weights, f"{name}.attention.output.dense")
        self.intermediate = _Linear(weights, f"{name}.intermediate.dense")
        self.output = _Linear(weights, f"{name}.output.dense")


class PlainBert:
    def __init__(self, folder: Path) -> None:
        self._config = _read(folder / "config.json")
        weights = load_file(folder / "model.safetensors")
        self._weights = {name: tensor.float() for name, tensor in weights.items()}
        numbers = range(self._config["num_hidden_layers"])
        self._layers = [_Layer(self._weights, f"encoder.layer.{number}") for number in numbers]
        longest = _read(folder / "sentence_bert_config.json")["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(longest, self._config["max_position_embeddings"]))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        vectors = np.empty((len(texts), self._config["hidden_size"]), dtype=np.float32)
        with torch.inference_mode():
            for rows in _batches(ids):
                vectors[rows] = self._pooled([ids[row] for row in rows]).numpy()
        return vectors

    def _pooled(self, ids: Sequence[list[int]]) -> Tensor:
        """The texts are laid end to end, so nothing is padded. They come sorted by length."""
        shapes = [(len(list(same)), length) for length, same in groupby(map(len, ids))]
        tokens = torch.tensor([token for row in ids for token in row])
        places = torch.cat([torch.arange(length).repeat(count) for count, length in shapes])
        states = self._weights[_WORDS][tokens]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states += self._weights["embeddings.position_embeddings.weight"][places]
        states = self._normalised(states, "embeddings")
        for layer in self._layers:
            states += layer.attention_output(self._attended(layer.projections(states), shapes))
            states = self._normalised(states, f"{layer.name}.attention.output")
            states += layer.output(layer.intermediate(states, then_gelu=True))
            states = self._normalised(states, f"{layer.name}.output")
        means = [texts.mean(dim=1) for texts in _by_length(states, shapes)]
        return functional.normalize(torch.cat(means))

    def _attended(self, projections: Tensor, shapes: list[tuple[int, int]]) -> Tensor:
        by_head = projections.unflatten(1, (3, self._config["num_attention_heads"], -1))
        parts = []
        for texts in _by_length(by_head, shapes):
            queries, keys, values = texts.permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(queries, keys, values)
            parts.append(attended.transpose(1, 2).reshape(-1, self._config["hidden_size"]))
        return torch.cat(parts)

    def _normalised(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return functional.layer_norm(states, weight.shape, weight, bias, epsilon)


def _by_length(states: Tensor, shapes: list[tuple[int, int]]) -> list[Tensor]:
    """For each length, the states by text and token."""
    parts = states.split([count * length for count, length in shapes])
    return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]


def _batches(ids: Sequence[list[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    tokens = 0
    for row in sorted(range(len(ids)), key=lambda row: len(ids[row])):
        if batch and tokens + len(ids[row]) > BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(row)
        tokens += len(ids[row])
    if batch:
        yield batch


def _modes(pooling: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in pooling.items() if "pooling_mode" in key and value}


def _has_bare_weights(path: Path) -> bool:
    if not path.is_file():
        return False
    with safe_open(path, "pt") as weights:
        return {_WORDS, "embeddings.LayerNorm.weight"} <= set(weights.keys())


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
