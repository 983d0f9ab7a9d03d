"""Both directions of an LSTM on a CPU, with no work spent on padding.

PyTorch's fused kernel needs padded rows, and its packed sequences miss that kernel. Here the
backward pass can also sample the texts, and then their tokens, as sampled_gradients.py explains.

A tensor's first axis is the direction and its second the token. Tokens are in order of step, and
within a step in order of text, longest text first. `counts` has the number of texts at each step.
The loops over steps work on NumPy views, which cost much less to slice.
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from labelcurve.labelers.models.neural.sampled_gradients import sampled_rows, sampled_weights


class PackedLSTM(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        words: Tensor,
        from_words: Tensor,
        from_states: Tensor,
        bias: Tensor,
        counts: list[int],
        gradient_noise: float,
    ) -> Tensor:
        # The gates are input, forget, candidate and output. The candidate's tanh(x) is
        # 2 sigmoid(2x) - 1, so one fast sigmoid serves all four.
        doubling = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(from_states.shape[2])
        gates = torch.baddbmm(bias[:, None] * doubling, words, from_words.mT * doubling)
        cells, squashed, states = _run(gates, from_states.mT * doubling, counts)
        context.save_for_backward(words, from_words, from_states, gates, cells, squashed, states)
        context.counts, context.gradient_noise = counts, gradient_noise
        return states

    @staticmethod
    def backward(context: Any, of_states: Tensor) -> tuple[Tensor | None, ...]:
        words, from_words, from_states, gates, cells, squashed, states = context.saved_tensors
        noise = context.gradient_noise
        tokens, weights, counts = _sampled_texts(of_states, context.counts, noise)
        first = int(counts[0])
        # For each token after the first step, the same text's token one step earlier.
        places = torch.arange(first, len(tokens)) - counts[:-1].repeat_interleave(counts[1:])
        earlier = tokens[places]
        of_gates = _run_back(
            of_states.index_select(1, tokens).mul_(weights[:, None]),
            from_states,
            gates.index_select(1, tokens),
            cells.index_select(1, earlier),
            squashed.index_select(1, tokens),
            counts.tolist(),
        )

        of_words = torch.zeros_like(words)
        of_from_words, of_from_states = torch.empty_like(from_words), torch.empty_like(from_states)
        for way in range(2):
            rows, kept = sampled_rows(of_gates[way], noise)
            of_words[way].index_copy_(0, tokens[rows], kept @ from_words[way])
            torch.mm(kept.T, words[way].index_select(0, tokens[rows]), out=of_from_words[way])
            starts = int((rows < first).sum())  # no state came before these
            last_states = states[way].index_select(0, earlier[rows[starts:] - first])
            torch.mm(kept[starts:].T, last_states, out=of_from_states[way])
        return of_words, of_from_words, of_from_states, of_gates.sum(dim=1), None, None


def _steps(counts: list[int]) -> list[slice]:
    return [slice(start, end) for start, end in pairwise([0, *accumulate(counts)])]


def _run(gates: Tensor, from_states: Tensor, counts: list[int]) -> tuple[Tensor, ...]:
    """The cells, their tanh and the states. `gates` comes with the words' part, and is finished."""
    enter, forget, candidate, output = np.split(gates.numpy(), 4, axis=2)
    cells, squashed, states = (np.empty(enter.shape, np.float32) for _ in range(3))
    cell = state = np.zeros_like(cells[:, : counts[0]])
    for now, count in zip(_steps(counts), counts, strict=True):
        gates[:, now].add_(torch.bmm(torch.from_numpy(state[:, :count]), from_states)).sigmoid_()
        cell = np.multiply(forget[:, now], cell[:, :count], out=cells[:, now])
        cell += enter[:, now] * (2 * candidate[:, now] - 1)
        np.tanh(cell, out=squashed[:, now])
        state = np.multiply(output[:, now], squashed[:, now], out=states[:, now])
    return tuple(map(torch.from_numpy, (cells, squashed, states)))


def _sampled_texts(of_states: Tensor, counts: list[int], noise: float) -> tuple[Tensor, ...]:
    """The tokens of the texts that are kept, their weights, and their number at each step."""
    present = torch.arange(counts[0]) < torch.tensor(counts)[:, None]
    steps, texts = present.nonzero(as_tuple=True)
    squares = torch.linalg.vector_norm(of_states, dim=2).square().sum(dim=0)
    sizes = torch.zeros(counts[0]).index_add_(0, texts, squares).sqrt()
    weights = sampled_weights(sizes, noise)[texts]
    tokens = weights.nonzero().flatten()
    return tokens, weights[tokens], steps[tokens].bincount()


def _run_back(
    of_states: Tensor,
    from_states: Tensor,
    gates: Tensor,
    last_cells: Tensor,
    squashed: Tensor,
    counts: list[int],
) -> Tensor:
    """The gradient of each gate before its sigmoid or tanh. The arguments are overwritten."""
    # All that does not depend on later steps comes first, in a few large operations.
    enter, forget, candidate, output = gates.chunk(4, dim=2)
    of_cells = torch.addcmul(output, output * squashed, squashed, value=-1).numpy()
    kept_shares = forget.clone().numpy()
    entering = (2 * candidate).sub_(1).mul_(enter)
    candidate.addcmul_(candidate, candidate, value=-1).mul_(enter).mul_(4)
    torch.addcmul(entering, entering, enter, value=-1, out=enter)
    forget[:, : counts[0]] = 0
    forget.addcmul_(forget, forget, value=-1)[:, counts[0] :].mul_(last_cells)
    output.addcmul_(output, output, value=-1).mul_(squashed)

    by_gate, from_outside = gates.unflatten(2, (4, -1)).numpy(), of_states.numpy()
    to_state = to_cell = of_cells[:, :0]
    for now in reversed(_steps(counts)):
        of_state, of_cell, going_on = from_outside[:, now], of_cells[:, now], to_cell.shape[1]
        of_state[:, :going_on] += to_state
        of_cell *= of_state
        of_cell[:, :going_on] += to_cell
        by_gate[:, now, :3] *= of_cell[:, :, None]
        by_gate[:, now, 3] *= of_state
        to_cell = of_cell * kept_shares[:, now]
        to_state = torch.bmm(gates[:, now], from_states).numpy()
    return gates
