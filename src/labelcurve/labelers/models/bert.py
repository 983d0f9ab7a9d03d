"""A pretrained Hugging Face encoder, fine-tuned."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from labelcurve.core.corpus import Corpus
from labelcurve.core.dataset import TrainingData
from labelcurve.labelers.models.classifier import Context, Needs
from labelcurve.labelers.models.neural.batches import SENTENCE_ENDS, Windows, cut_windows
from labelcurve.labelers.models.neural.devices import cpu_has
from labelcurve.labelers.models.neural.fast_bert import FrozenStates, packed_states
from labelcurve.labelers.models.neural.int8 import Avx2Linear, VnniLinear, with_int8_encoder
from labelcurve.labelers.models.neural.model import NeuralModel
from labelcurve.labelers.models.neural.network import Network, max_over_tokens, padded
from labelcurve.labelers.models.neural.pretrained import (
    encoder_config,
    find_encoder,
    quiet_libraries,
    read_encoder,
)
from labelcurve.labelers.models.neural.training import TrainingSettings

# The per-token head starts from nothing, so its input is scaled to learn this many times faster.
HEAD_GAIN = 8


class Settings(TrainingSettings):
    needs = Needs(seconds=120, gpu=True)

    name: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    head: Literal["tokens", "cls"] = "tokens"
    lowercase: bool | None = None  # None leaves it to the model's tokenizer
    train_embeddings: bool = False
    frozen_layers: int = Field(2, ge=0)  # counted from the input; the last layer always trains
    dropout: float = Field(0.0, ge=0, lt=1)
    gradient_noise: float = Field(0.1, ge=0, le=1)  # see sampled_gradients.py; 0 is exact
    int8: bool = True
    learning_rate: float = Field(2.5e-4, gt=0, le=1)
    batch_size: int = Field(8, ge=1)
    epochs: int = Field(4, ge=1)
    min_updates: int = Field(60, ge=0)

    def files(self) -> list[Path]:
        folder = self.root / Path(self.name).expanduser()
        return [folder] if folder.is_dir() else []

    def check_ready(self) -> None:
        find_encoder(self.name, self.root)


class FineTuned(Network):
    gains_from_cpu_bfloat16 = True
    frozen_states: FrozenStates | None = None  # only during training

    def __init__(self, encoder: Any, labels: int, settings: Settings) -> None:
        super().__init__()
        self.encoder = encoder
        self.reads_every_token = settings.head == "tokens"
        self.gradient_noise = settings.gradient_noise
        self.dropout = nn.Dropout()
        self.head = nn.Linear(encoder.config.hidden_size, labels)
        if self.reads_every_token:
            self.head.weight.detach().div_(HEAD_GAIN)
        embeddings = getattr(encoder, "embeddings", encoder.get_input_embeddings())
        embeddings.requires_grad_(settings.train_embeddings)
        stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
        next(stacks, nn.ModuleList())[:-1][: settings.frozen_layers].requires_grad_(False)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout

    @property
    def skips_padding(self) -> bool:
        """Only a plain BERT on a CPU, which is what fast_bert.py can run."""
        config = self.encoder.config
        plain = config.model_type == "bert" and not getattr(config, "is_decoder", False)
        return plain and self.device.type == "cpu"

    @property
    def batches_sorted_together(self) -> int:
        return 1 if self.skips_padding else super().batches_sorted_together

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        if ids.is_mps and self.training and self.dropout.p:
            # There, PyTorch's fused attention refuses dropout in a frozen layer.
            self.encoder.set_attn_implementation("eager")
        if self.skips_padding:
            frozen, noise = self.frozen_states, self.gradient_noise
            states = padded(packed_states(self.encoder, ids, present, frozen, noise), present)
        else:
            states = self.encoder(input_ids=ids, attention_mask=present.long())[0]
        if self.reads_every_token:
            return max_over_tokens(self.head(HEAD_GAIN * self.dropout(states)), present)
        return self.head(self.dropout(states[:, 0]))


class Model(NeuralModel[Settings]):
    settings_class = Settings
    tokenizer: Any
    _int8_network: Network | None = None
    _int8_on_avx2 = True

    def fit(self, data: TrainingData, context: Context) -> None:
        super().fit(data, context)
        self.network.frozen_states = None

    def start(self, training: Corpus) -> Network:
        settings = self.settings
        encoder, self.tokenizer = read_encoder(settings.name, settings.lowercase, settings.root)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._int8_network, self._int8_on_avx2 = None, True
        network = FineTuned(encoder, len(training.label_names), settings)
        if network.skips_padding and not settings.train_embeddings and not settings.dropout:
            layers = min(settings.frozen_layers, len(encoder.encoder.layer) - 1)
            network.frozen_states = FrozenStates(layers) if layers else None
        return network

    def encode(self, texts: Sequence[str]) -> list[Windows]:
        tokenizer, encoder = self.tokenizer, self.network.encoder
        tokenizer.encode_special_tokens = True  # "[SEP]" in a report is text
        sample = tokenizer.encode("a")
        inside = [place for place, source in enumerate(sample.sequence_ids) if source is not None]
        opening, closing = sample.ids[: inside[0]], sample.ids[inside[-1] + 1 :]
        # RoBERTa and its kin number positions from after their padding id.
        skipped = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(encoder.config, "max_position_embeddings", self.settings.window)
        size = min(self.settings.window, positions - skipped) - len(opening) - len(closing)
        ends = {tokenizer.token_to_id(mark) for mark in SENTENCE_ENDS}
        reports = []
        for text in texts:
            whole = text.encode(errors="replace").decode()  # half a surrogate pair is refused
            ids = tokenizer.encode(whole, add_special_tokens=False).ids
            windows = cut_windows(ids, size, ends)
            reports.append(tuple((*opening, *window, *closing) or (0,) for window in windows))
        return reports

    def predicting_network(self) -> Network:
        if self._int8_network is None and self.settings.int8 and self.network.skips_padding:
            if cpu_has("avx512_vnni"):
                self._int8_network = with_int8_encoder(self.network, VnniLinear)
            elif cpu_has("avx2") and self._int8_on_avx2:
                self._int8_network = with_int8_encoder(self.network, Avx2Linear)
        return self._int8_network or self.network

    def describe(self) -> dict[str, Any]:
        config = json.loads(self.network.encoder.config.to_json_string(use_diff=False))
        for key in ("_name_or_path", "transformers_version"):  # they differ between machines
            config.pop(key, None)
        tokenizer = self.tokenizer.to_str()
        return {"config": config, "tokenizer": tokenizer, "int8_on_avx2": self._int8_on_avx2}

    def rebuild(self, description: dict[str, Any], labels: int) -> Network:
        from tokenizers import Tokenizer
        from transformers import AutoModel

        self.tokenizer = Tokenizer.from_str(description["tokenizer"])
        self._int8_on_avx2 = description["int8_on_avx2"]
        with quiet_libraries():
            config = encoder_config(description["config"])
            encoder = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        return FineTuned(encoder, labels, self.settings)
