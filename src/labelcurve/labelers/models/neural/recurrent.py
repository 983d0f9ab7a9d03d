"""A bidirectional LSTM that padding cannot reach."""

import torch
from torch import Tensor, nn

from labelcurve.labelers.models.neural.devices import cpu_has
from labelcurve.labelers.models.neural.network import padded, unpadded
from labelcurve.labelers.models.neural.packed_lstm import PackedLSTM


class BidirectionalLSTM(nn.Module):
    """Two one-way LSTMs, the second over each text reversed in place."""

    def __init__(
        self, inputs: int, units: int, gradient_noise: float, forget_bias: float = 0.0
    ) -> None:
        super().__init__()
        self.gradient_noise = gradient_noise
        self.rightward = nn.LSTM(inputs, units, batch_first=True)
        self.leftward = nn.LSTM(inputs, units, batch_first=True)
        for lstm in (self.rightward, self.leftward):
            lstm.bias_hh_l0.detach()[units : 2 * units] += forget_bias

    @property
    def skips_padding(self) -> bool:
        """A GPU's kernel, and a CPU's in bfloat16, are faster even with the padding."""
        return self.rightward.bias_hh_l0.is_cpu and not cpu_has("avx512_bf16")

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        """The state at each word after reading up to it from the left, then from the right.

        The words and the states have a row for each True of `present`.
        """
        lengths = present.sum(dim=1)
        texts, places = present.nonzero(as_tuple=True)
        own = torch.arange(len(words), device=words.device)
        mirrored = own + lengths[texts] - 1 - 2 * places
        if not self.skips_padding:
            left = self._by_pytorch(self.rightward, words, present)
            right = self._by_pytorch(self.leftward, words.index_select(0, mirrored), present)
            return torch.cat([left, right.index_select(0, mirrored)], dim=1)

        longest_first = lengths.argsort(descending=True, stable=True)
        rightward = padded(own, present)[longest_first].T[present[longest_first].T]
        reading = torch.stack([rightward, mirrored[rightward]])
        both = (self.rightward, self.leftward)
        states = PackedLSTM.apply(
            words.index_select(0, reading.flatten()).unflatten(0, (2, -1)),
            torch.stack([lstm.weight_ih_l0 for lstm in both]),
            torch.stack([lstm.weight_hh_l0 for lstm in both]),
            torch.stack([lstm.bias_ih_l0 + lstm.bias_hh_l0 for lstm in both]),
            present.sum(dim=0).tolist(),
            self.gradient_noise,
        )
        back = (2 * reading + torch.arange(2)[:, None]).flatten().argsort()
        return states.flatten(0, 1).index_select(0, back).view(len(words), -1)

    def _by_pytorch(self, lstm: nn.LSTM, words: Tensor, present: Tensor) -> Tensor:
        # cuDNN may answer autocast with unscaled float16, so a GPU keeps float32 here.
        bf16 = self.training and words.is_cpu and cpu_has("avx512_bf16")
        with torch.autocast("cuda" if words.is_cuda else "cpu", torch.bfloat16, enabled=bf16):
            return unpadded(lstm(padded(words, present))[0], present).float()
