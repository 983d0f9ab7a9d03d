"""A linear layer whose backward pass reads only the tokens that matter.

A label is decided by a few words, and a report that the model already gets right has hardly any
gradient. So a token is kept with a chance in proportion to its gradient, which is then divided by
that chance. The expected gradient is the exact one.
"""

from typing import Any

import torch
from torch import Tensor, nn


def sampled_weights(sizes: Tensor, noise: float) -> Tensor:
    """For gradients of these sizes, 0 for one that is left out, and else 1 over its chance.

    The expected squared error is at most `noise` times the sum of the squared sizes.
    """
    sizes = sizes.double()
    always_kept = float(noise * sizes.square().sum() / sizes.sum())
    if not always_kept > 0:  # also when training has diverged, which must stay visible
        return torch.ones(len(sizes))
    chances = (sizes / always_kept).clamp(max=1).float()
    return torch.where(torch.rand(len(sizes)) < chances, 1 / chances, 0)


def sampled_rows(gradients: Tensor, noise: float) -> tuple[Tensor, Tensor]:
    """The numbers of the rows that are kept, and their weighted gradients."""
    weights = sampled_weights(torch.linalg.vector_norm(gradients, dim=1), noise)
    rows = weights.nonzero().flatten()
    return rows, gradients.index_select(0, rows).mul_(weights[rows, None])


class _SampledLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor, noise: float) -> Tensor:
        context.save_for_backward(inputs, weight)
        context.noise = noise
        return nn.functional.linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        rows, kept = sampled_rows(gradients, context.noise)
        of_inputs = of_weight = of_bias = None
        if context.needs_input_grad[0]:
            of_inputs = torch.zeros_like(inputs).index_copy_(0, rows, kept @ weight)
        if context.needs_input_grad[1]:
            of_weight, of_bias = kept.T @ inputs.index_select(0, rows), gradients.sum(dim=0)
        return of_inputs, of_weight, of_bias, None


def sampled_linear(linear: nn.Module, inputs: Tensor, noise: float) -> Tensor:
    """`linear(inputs)`, for a row a token."""
    # In bfloat16 the matrix library would build a kernel for every number of rows.
    in_float32 = inputs.is_cpu and not torch.is_autocast_enabled("cpu")
    if noise and in_float32 and torch.is_grad_enabled():
        return _SampledLinear.apply(inputs, linear.weight, linear.bias, noise)
    return linear(inputs)
