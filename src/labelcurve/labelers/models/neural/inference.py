"""Logits without gradients. A report's logit is the highest among its windows."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from labelcurve.labelers.models.neural.batches import TokenBudget, Window, Windows, pad
from labelcurve.labelers.models.neural.network import Network

PACKED_TOKENS = 1024  # a larger batch's states no longer fit in the CPU's cache


def window_logits(network: Network, windows: Sequence[Window], budget: TokenBudget) -> Tensor:
    """Each distinct window runs once."""
    network.eval()
    distinct = sorted(dict.fromkeys(windows), key=len)
    logits = [torch.empty(0, network.head.out_features)]
    for batch in _batches(distinct, budget.tokens, network.skips_padding):
        with torch.no_grad():
            logits.append(network(*pad(batch, network.device)).float().cpu())
    place = {window: row for row, window in enumerate(distinct)}
    return torch.cat(logits)[[place[window] for window in windows]]


def _batches(windows: list[Window], tokens: int, skips_padding: bool) -> Iterator[list[Window]]:
    """In order. Unless padding is free, the windows of a batch have one length."""
    if skips_padding:
        tokens = min(tokens, PACKED_TOKENS)
    batch: list[Window] = []
    used = 0
    for window in windows:
        if batch:
            needs_padding = not skips_padding and len(window) != len(batch[0])
            if needs_padding or used + len(window) > tokens:
                yield batch
                batch, used = [], 0
        batch.append(window)
        used += len(window)
    if batch:
        yield batch


def highest_per_report(logits: Tensor, reports: Sequence[Windows]) -> Tensor:
    """Reduce a row a window to a row a report."""
    if len(logits) == len(reports):
        return logits
    return torch.stack([part.amax(dim=0) for part in logits.split([*map(len, reports)])])


def report_logits(network: Network, reports: Sequence[Windows], budget: TokenBudget) -> Tensor:
    windows = [window for report in reports for window in report]
    return highest_per_report(budget.run(lambda: window_logits(network, windows, budget)), reports)
