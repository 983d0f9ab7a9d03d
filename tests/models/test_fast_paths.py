"""The CPU's shortcuts against the plain PyTorch that they stand for."""

import pytest
import torch

from labelcurve.labelers.models.neural.devices import cpu_has
from labelcurve.labelers.models.neural.dropout import Dropout
from labelcurve.labelers.models.neural.int8 import Avx2Linear, VnniLinear
from labelcurve.labelers.models.neural.recurrent import BidirectionalLSTM
from labelcurve.labelers.models.neural.sampled_gradients import sampled_linear, sampled_rows

AVX2 = pytest.param(Avx2Linear, marks=pytest.mark.skipif(not cpu_has("avx2"), reason="no AVX2"))


@pytest.fixture(autouse=True)
def seeded_float32(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr("labelcurve.labelers.models.neural.recurrent.cpu_has", lambda _: False)


def uneven(rows, columns):
    """Gradients of which a few rows hold nearly all, as a network's do."""
    return torch.randn(rows, columns) * torch.rand(rows, 1) ** 4


def gradients(module, outputs, inputs, upstream):
    found = torch.autograd.grad(outputs, [inputs, *module.parameters()], upstream)
    return torch.cat([each.flatten() for each in found])


def assert_unbiased(sampled, exact):
    """An unbiased mean of 200 has a fourteenth of one draw's error."""
    draws = torch.stack([sampled() for _ in range(200)])
    one_error = (draws - exact).square().sum(dim=1).mean().sqrt()
    assert one_error > 0.02 * exact.norm()
    assert (draws.mean(dim=0) - exact).norm() < one_error / 7


def lstm_inputs(lengths):
    present = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    return torch.randn(sum(lengths), 5, requires_grad=True), present


@pytest.mark.parametrize("lengths", [[1], [1, 1], [4, 4, 4], [2, 9, 1, 4, 9, 3]])
def test_the_packed_lstm_equals_pytorchs_in_states_and_gradients(monkeypatch, lengths):
    lstm, upstream = BidirectionalLSTM(5, 4, gradient_noise=0), torch.randn(sum(lengths), 8)
    words, present = lstm_inputs(lengths)
    results = []
    for packed in (True, False):
        monkeypatch.setattr(BidirectionalLSTM, "skips_padding", packed)
        states = lstm(words, present)
        results.append((states, gradients(lstm, states, words, upstream)))
    torch.testing.assert_close(*results)


def test_the_lstms_sampled_gradient_is_unbiased():
    lengths = torch.tensor([2, 6, 1, 4, 5, 3, 3, 2])
    lstm, (words, present) = BidirectionalLSTM(5, 4, 0), lstm_inputs(lengths.tolist())
    upstream = uneven(len(words), 8) * torch.rand(8).repeat_interleave(lengths)[:, None]
    exact = gradients(lstm, lstm(words, present), words, upstream)
    lstm.gradient_noise = 0.5
    assert_unbiased(lambda: gradients(lstm, lstm(words, present), words, upstream), exact)
    assert not gradients(lstm, lstm(words, present), words, 0 * upstream).any()


def test_a_linear_layers_sampled_gradient_is_unbiased():
    linear, upstream = torch.nn.Linear(6, 4), uneven(40, 4)
    inputs = torch.randn(40, 6, requires_grad=True)
    torch.testing.assert_close(sampled_linear(linear, inputs, 0.5), linear(inputs))
    assert_unbiased(
        lambda: gradients(linear, sampled_linear(linear, inputs, 0.5), inputs, upstream),
        gradients(linear, linear(inputs), inputs, upstream),
    )


@pytest.mark.parametrize("noise", [0.1, 0.3, 1])
def test_sampling_skips_most_rows_within_its_noise(noise):
    exact = uneven(5000, 4)
    rows, kept = sampled_rows(exact, noise)
    error = torch.zeros_like(exact).index_copy_(0, rows, kept) - exact
    assert len(rows) < 0.6 * len(exact)
    assert error.square().sum() < noise * exact.square().sum()


def test_sampling_does_not_hide_a_diverged_gradient():
    exact = uneven(20, 4)
    exact[3] = torch.nan
    assert sampled_rows(exact, 0.3)[1].isnan().any()


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    dropout, ones = Dropout(share), torch.ones(333, 301)
    dropped = dropout(ones)
    for place in range(4):  # each quarter of a random number
        assert (dropped.flatten()[place::4] == 0).float().mean() == pytest.approx(share, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)


@pytest.mark.parametrize("kind", [VnniLinear, AVX2])
def test_int8_is_near_float_whatever_the_neighbours(kind):
    linear, rows = torch.nn.Linear(64, 32), torch.randn(5, 64)
    rows[0] = 0
    quantised = kind(linear)
    torch.testing.assert_close(quantised(rows), linear(rows), atol=0.03, rtol=0)
    assert torch.equal(quantised(torch.cat([rows, 1000 * rows]))[:5], quantised(rows))


@pytest.mark.parametrize("kind", [AVX2])
def test_int8_does_not_overflow_on_the_largest_products(kind):
    linear, rows = torch.nn.Linear(1536, 16), torch.ones(16, 1536)
    linear.weight.detach().fill_(1)[::2] *= -1
    rows[::2] *= -1
    torch.testing.assert_close(kind(linear)(rows), linear(rows), atol=0.01, rtol=0)
