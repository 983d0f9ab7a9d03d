"""The one training loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from labelcurve.core.errors import UserError
from labelcurve.core.sample import DRAWS
from labelcurve.labelers.models.classifier import Context, ModelSettings
from labelcurve.labelers.models.neural.batches import (
    TokenBudget,
    Windows,
    distinct_of,
    pad,
    shuffled_batches,
)
from labelcurve.labelers.models.neural.checkpoint import resume, save_checkpoint
from labelcurve.labelers.models.neural.devices import training_precision
from labelcurve.labelers.models.neural.inference import (
    highest_per_report,
    report_logits,
    window_logits,
)
from labelcurve.labelers.models.neural.network import Network

WARM_UP_SHARE = 0.1
UPDATES_A_CHECKPOINT = 100  # epochs shorter than this share one


class TrainingSettings(ModelSettings):
    learning_rate: float = Field(1e-3, gt=0, le=1)
    schedule: Literal["linear", "constant"] = "linear"
    batch_size: int = Field(32, ge=1)
    epochs: int = Field(20, ge=1)
    min_updates: int = Field(0, ge=0)  # a small sample gets further epochs to reach this
    max_updates: int | None = Field(None, ge=1)  # a large one ends with the epoch that reaches this
    patience: int = Field(5, ge=1)
    min_validation_positives: int = Field(100, ge=1)  # with fewer, no early stopping
    window: int = Field(512, ge=8)
    # Scores vary most between small samples, where a repeat also costs least.
    small_size: int = Field(200, ge=1)
    small_repeats: int = Field(1, ge=1, le=DRAWS)

    def repeats_at(self, reports: int) -> int:
        return max(self.repeats, self.small_repeats if reports <= self.small_size else 1)


@dataclass(frozen=True)
class Examples:
    reports: Sequence[Windows]
    labels: Tensor
    mask: Tensor

    def take(self, rows: list[int]) -> "Examples":
        return Examples([self.reports[row] for row in rows], self.labels[rows], self.mask[rows])


def train(
    network: Network,
    training: Examples,
    validation: Examples,
    settings: TrainingSettings,
    context: Context,
) -> None:
    """Leave `network` with its best weights, or its last where validation is too small to tell."""
    prevalence = (training.labels.sum(dim=0) + 0.5) / (training.mask.sum(dim=0) + 1)
    network.head.bias.detach().copy_(prevalence.logit())
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.Adam(weights.values(), settings.learning_rate, fused=True)
    budget = TokenBudget.of(network.device)

    updates_an_epoch = math.ceil(len(training.reports) / settings.batch_size)
    min_epochs = math.ceil(settings.min_updates / updates_an_epoch)
    max_epochs = (settings.max_updates or math.inf) / updates_an_epoch
    epochs = max(min_epochs, math.ceil(min(settings.epochs, max_epochs)))
    stops_early = validation.labels.sum() >= settings.min_validation_positives
    epochs_a_checkpoint = math.ceil(UPDATES_A_CHECKPOINT / updates_an_epoch)
    together = network.batches_sorted_together

    progress = resume(context.checkpoints, weights, optimizer)
    for epoch in range(progress.epochs + 1, epochs + 1):
        chance = np.random.default_rng([context.seed % 2**64, epoch])
        torch.manual_seed(int(chance.integers(2**63)))
        batches = shuffled_batches(training.reports, settings.batch_size, together, chance)
        for update, rows in enumerate(batches, start=(epoch - 1) * updates_an_epoch):
            budget.run(partial(set_gradients, network, training.take(rows), budget))
            optimizer.param_groups[0]["lr"] = rate_at(update, epochs * updates_an_epoch, settings)
            optimizer.step()
        network.zero_grad()
        if not network.head.bias.isfinite().all():
            raise UserError("Training diverged. Lower the model's `learning_rate` in params.yaml.")

        progress.epochs = epoch
        if stops_early and epoch >= min_epochs:
            score = validation_score(network, validation, budget)
            if score >= progress.best_score:
                progress.best_epoch, progress.best_score = epoch, score
                progress.best_weights = {
                    name: weight.detach().to("cpu", copy=True) for name, weight in weights.items()
                }
            if epoch - progress.best_epoch >= settings.patience:
                break
        if context.checkpoints and epoch < epochs and epoch % epochs_a_checkpoint == 0:
            save_checkpoint(context.checkpoints, weights, optimizer, progress)

    network.load_state_dict(progress.best_weights, strict=False)


def rate_at(update: int, updates: int, settings: TrainingSettings) -> float:
    """`linear` climbs to the learning rate and then falls towards zero."""
    if settings.schedule == "constant":
        return settings.learning_rate
    done = (update + 0.5) / updates
    return settings.learning_rate * min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE))


def set_gradients(network: Network, batch: Examples, budget: TokenBudget) -> None:
    """The gradient of the mean loss over labelled cells, summed over micro-batches."""
    reports = [deciding_windows(network, report, budget) for report in batch.reports]
    cells = max(1, int(batch.mask.sum()))
    device = network.device
    network.train()
    network.zero_grad()
    for rows in budget.split(reports, padded=not network.skips_padding):
        part = [reports[row] for row in rows]
        distinct, places = distinct_of([window for report in part for window in report])
        with training_precision(network):
            logits = network(*pad(distinct, device))[places]
        loss = binary_cross_entropy_with_logits(
            highest_per_report(logits.float(), part),
            batch.labels[rows].to(device),
            weight=batch.mask[rows].to(device),
            reduction="sum",
        )
        (loss / cells).backward()


def deciding_windows(network: Network, report: Windows, budget: TokenBudget) -> Windows:
    """Only a label's highest window gets a gradient, so a long report need not keep the rest."""
    if len(report) <= 2:
        return report
    with training_precision(network):
        highest = window_logits(network, report, budget).argmax(dim=0).unique()
    return tuple(report[place] for place in highest.tolist())


def validation_score(network: Network, validation: Examples, budget: TokenBudget) -> float:
    """Micro average precision. The loss would stop too soon: it rises with mere confidence."""
    with training_precision(network):
        logits = report_logits(network, validation.reports, budget)
    labelled = validation.mask.bool()
    scores, positive = logits[labelled].numpy(), validation.labels[labelled].bool().numpy()
    ranked, hits = np.sort(-scores), np.sort(-scores[positive])
    precision = np.searchsorted(hits, hits, "right") / np.searchsorted(ranked, hits, "right")
    return float(precision.mean())
