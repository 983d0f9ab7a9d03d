"""The Classifier that every network is: how it is fitted, asked, saved and loaded."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import torch
from safetensors.torch import load_file, save

from labelcurve.core.asides import main_text
from labelcurve.core.corpus import Corpus
from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.core.migrations.networks import upgraded_description
from labelcurve.core.settings import DEVICE_VARIABLE, parse_settings
from labelcurve.core.storage import check_format, read_json, write_json
from labelcurve.labelers.models.classifier import Context, Probabilities
from labelcurve.labelers.models.neural.batches import (
    TOO_LITTLE_MEMORY,
    TokenBudget,
    Windows,
    distinct_of,
)
from labelcurve.labelers.models.neural.devices import choose_device
from labelcurve.labelers.models.neural.inference import report_logits
from labelcurve.labelers.models.neural.network import Network
from labelcurve.labelers.models.neural.training import Examples, TrainingSettings, train

FORMAT_VERSION = 3
HEADER = "network.json"
WEIGHTS = "weights.safetensors"
OF_THE_STUDY = {"repeats", "small_repeats", "small_size"}  # settings that say nothing of one model

S = TypeVar("S", bound=TrainingSettings)


class NeuralModel(ABC, Generic[S]):
    settings_class: type[S]
    network: Network

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @abstractmethod
    def start(self, training: Corpus) -> Network:
        """Settle how text becomes tokens, and make the network that training starts from."""

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> list[Windows]:
        """At least one window a text, and at least one token a window."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What `rebuild` needs, as JSON values."""

    @abstractmethod
    def rebuild(self, description: dict[str, Any], labels: int) -> Network:
        """As `start`, from a saved description. The weights are loaded afterwards."""

    def predicting_network(self) -> Network:
        return self.network

    def fit(self, data: TrainingData, context: Context) -> None:
        if not len(data.training):
            raise UserError("There is no labelled report to train on.")
        device = choose_device(context.device)
        try:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(context.seed % 2**64)
                self.network = self.start(data.training).to(device)
                training, validation = map(self._examples, (data.training, data.validation))
                train(self.network, training, validation, self.settings, context)
        except torch.OutOfMemoryError as error:  # for the weights, which no micro-batch shrinks
            raise UserError(TOO_LITTLE_MEMORY) from error

    def _examples(self, corpus: Corpus) -> Examples:
        labels, mask = (torch.tensor(flags).float() for flags in (corpus.labels, corpus.mask))
        return Examples(self.encode(list(map(main_text, corpus.texts))), labels, mask)

    def predict(self, texts: Sequence[str]) -> Probabilities:
        distinct, places = distinct_of(list(map(main_text, texts)))
        network = self.predicting_network()
        logits = report_logits(network, self.encode(distinct), TokenBudget.of(network.device))
        # In float64, because float32's sigmoid rounds by an entry's place in the array.
        return logits.double().sigmoid().float().numpy()[places]

    def save(self, folder: Path) -> None:
        state = self.network.state_dict()
        tensors = {name: value.to("cpu", copy=True).contiguous() for name, value in state.items()}
        (folder / WEIGHTS).write_bytes(save(tensors))  # `save_file` lets only its owner read
        content = {
            "labels": self.network.head.out_features,
            "settings": self.settings.model_dump(mode="json", exclude=OF_THE_STUDY),
            "description": self.describe(),
        }
        checksum = _checksum(content, folder / WEIGHTS)
        write_json(
            folder / HEADER, {"format_version": FORMAT_VERSION, "sha256": checksum, **content}
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = read_json(folder / HEADER)
        check_format(content, FORMAT_VERSION, folder / HEADER)
        del content["format_version"]
        checksum = content.pop("sha256", None)
        if not (folder / WEIGHTS).is_file() or checksum != _checksum(content, folder / WEIGHTS):
            raise UserError(
                f"{folder} is damaged: {HEADER} and {WEIGHTS} are not as they were saved. "
                "Restore the folder or train the model again."
            )
        model = cls(parse_settings(cls.settings_class, content["settings"], str(folder / HEADER)))
        with torch.random.fork_rng(devices=[]):
            network = model.rebuild(upgraded_description(content["description"]), content["labels"])
        network.load_state_dict(load_file(folder / WEIGHTS))
        model.network = network.to(choose_device(os.environ.get(DEVICE_VARIABLE) or "auto"))
        return model


def _checksum(content: dict[str, Any], weights: Path) -> str:
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(content, sort_keys=True).encode())
    return digest.hexdigest()
