"""Linear layers in 8-bit integers, for prediction on a CPU.

Each token has its own scale, so no text affects its neighbours. PyTorch's dynamic quantisation has
one scale for the whole batch.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn


def _to_int8(rows: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    sizes = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    scales = sizes.clamp_(min=1e-12).div_(largest)
    return (rows / scales).round_().to(torch.int8), scales


class VnniLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scales = _to_int8(linear.weight.detach())
        self.weight, self.scales = weight.T.contiguous(), scales.flatten()
        self.bias = linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = _to_int8(inputs)
        outputs = torch._int_mm(rows, self.weight).float().mul_(scales).mul_(self.scales)
        return outputs.add_(self.bias)


class Avx2Linear(nn.Module):
    """AVX2 multiplies unsigned by signed bytes, and adds pairs of products in 16 bits.

    So the inputs are raised by 128, and the weights have 7 bits, with which no sum overflows.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scales = _to_int8(linear.weight.detach(), largest=63)
        self.weight, self.scales = torch.ops.onednn.qlinear_prepack(weight, None), scales.flatten()
        self.zero_points = torch.zeros(len(weight), dtype=torch.int64)
        self.offsets = -128 * weight.sum(dim=1) * self.scales
        self.bias = linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = _to_int8(inputs)
        raised = rows.view(torch.uint8).add_(128)
        outputs = torch.ops.onednn.qlinear_pointwise(
            *(raised, 1.0, 0),
            *(self.weight, self.scales, self.zero_points, self.offsets),
            *(1.0, 0, torch.float32),  # the output is not quantised
            *("none", [], ""),  # and no activation follows
        )
        return torch.addcmul(self.bias, outputs, scales, out=outputs)


def with_int8_encoder(network: Any, kind: type[VnniLinear | Avx2Linear]) -> Any:
    """A copy for prediction, which shares the weights that stay in float32."""
    replaced: dict[int, object] = {id(weight): weight for weight in network.parameters()}
    for module in network.encoder.encoder.modules():
        if isinstance(module, nn.Linear):
            replaced[id(module)] = kind(module)
    return copy.deepcopy(network, replaced)
