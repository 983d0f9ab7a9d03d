"""Dropout that takes four decisions from each random number."""

import torch
from torch import Tensor, nn

LEVELS = 2**16


class Dropout(nn.Dropout):
    """On a CPU, `nn.Dropout` spends eight times as long on drawing its mask."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and values.is_cpu):
            return super().forward(values)
        count, dropped = values.numel(), int(self.p * LEVELS)
        bits = torch.empty(-(-count // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[:count].view(values.shape)
        kept = (draws >= dropped - LEVELS // 2).view(torch.int8).to(values.dtype)
        return values * kept.mul_(LEVELS / (LEVELS - dropped))
