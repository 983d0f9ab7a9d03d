"""What the training loop asks of a network."""

import torch
from torch import Tensor, nn

# For bfloat16 and int8 the matrix library builds a kernel for each shape, so shapes are kept few.
ROWS_ROUNDED_TO = 16


class Network(nn.Module):
    """`forward(ids, present)` gives a row of logits for each row of token ids.

    `present` is False at the padding that ends a row. Padding must not change the result.
    """

    head: nn.Linear  # its bias has an entry a label
    gains_from_cpu_bfloat16 = False  # only large matrices do

    @property
    def device(self) -> torch.device:
        return self.head.bias.device

    @property
    def skips_padding(self) -> bool:
        """Whether padding costs next to nothing."""
        return False

    @property
    def batches_sorted_together(self) -> int:
        """By length: more means less padding, and less varied batches."""
        return 32


def padded(values: Tensor, present: Tensor) -> Tensor:
    """From a row a token to (rows, tokens, ...), with zeros at the padding."""
    zeros = values.new_zeros(present.numel(), *values.shape[1:])
    return zeros.index_copy_(0, _places(present), values).unflatten(0, present.shape)


def unpadded(values: Tensor, present: Tensor) -> Tensor:
    """`values[present]`, with a backward pass that is several times faster."""
    return values.flatten(0, 1).index_select(0, _places(present))


def _places(present: Tensor) -> Tensor:
    return present.flatten().nonzero().flatten()


def highest_tokens(values: Tensor, present: Tensor) -> Tensor:
    """From (rows, tokens, features), the place of each maximum as (rows, 1, features)."""
    masked = values.detach() + torch.where(present, 0.0, -torch.inf)[..., None]
    # Pooled as an image whose channels come last, which is vectorised where `argmax` is not.
    image = masked[:, :, None].permute(0, 3, 1, 2)
    _, places = nn.functional.max_pool2d(image, image.shape[2:], return_indices=True)
    return places.flatten(2).transpose(1, 2)


def max_over_tokens(values: Tensor, present: Tensor) -> Tensor:
    """Pool (rows, tokens, features) to (rows, features)."""
    return values.gather(1, highest_tokens(values, present)).squeeze(1)
