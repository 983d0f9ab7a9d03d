"""The training loop and the batches it is fed."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from invented import invented_corpus
from sklearn.metrics import average_precision_score
from tiny_bert import make_tiny_bert

import labelcurve
from labelcurve.core.dataset import Dataset, TrainingData
from labelcurve.core.design import default_split
from labelcurve.core.errors import UserError
from labelcurve.curves.in_memory import curve_scores
from labelcurve.labelers.models.bert import FineTuned
from labelcurve.labelers.models.classifier import Context, model_settings, new_model
from labelcurve.labelers.models.cnn import Convolutional
from labelcurve.labelers.models.neural import training
from labelcurve.labelers.models.neural.batches import (
    TokenBudget,
    cut_windows,
    pad,
    shuffled_batches,
)
from labelcurve.labelers.models.neural.devices import choose_device
from labelcurve.labelers.models.neural.inference import highest_per_report
from labelcurve.labelers.models.neural.words import split_words
from labelcurve.labelers.training.recipe import Recipe

DATA = TrainingData(invented_corpus(80), invented_corpus(30, seed=1))
TEXTS = invented_corpus(20, seed=2).texts
SMALL = {"embedding_size": 8, "batch_size": 8, "epochs": 4, "min_updates": 0}
NETWORKS = ["cnn", "rnn", "rcnn", "bert"]


@pytest.fixture(autouse=True)
def a_checkpoint_each_epoch(monkeypatch):
    monkeypatch.setattr(training, "UPDATES_A_CHECKPOINT", 10)


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    bert = {"name": str(make_tiny_bert(tmp_path_factory.mktemp("bert"))), "dropout": 0.1}
    bert |= {"frozen_layers": 0}

    def untrained(name="cnn", **changes):
        small = {**SMALL, "filters" if name == "cnn" else "units": 8}
        if name == "bert":
            small = {**bert, "batch_size": 8, "epochs": 4, "min_updates": 0}
        return new_model(name, model_settings(name, small | changes))

    return untrained


def fitted(model, **context):
    model.fit(DATA, Context(device="cpu", **context))
    return model


def count_calls(monkeypatch, function, fail_at=None):
    calls, original = [], getattr(training, function)

    def counted(*arguments):
        calls.append(arguments)
        if len(calls) == fail_at:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(training, function, counted)
    return calls


def script_validation(monkeypatch, scores):
    """Make validation give `scores`; returns the head's weights at each."""
    seen, scores = [], iter(scores)

    def scripted(network, *_):
        seen.append(network.head.weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(training, "validation_score", scripted)
    return seen


def test_training_stops_early_and_keeps_the_best_weights(untrained, monkeypatch):
    seen = script_validation(monkeypatch, [0.5, 0.9, 0.8, 0.7, 1.0])
    model = fitted(untrained(epochs=9, patience=2, min_validation_positives=1))
    assert len(seen) == 4
    assert torch.equal(model.network.head.weight, seen[1])
    assert not torch.equal(seen[1], seen[3])


@pytest.mark.parametrize(
    ("changes", "updates"), [({}, 40), ({"min_updates": 55}, 60), ({"max_updates": 15}, 20)]
)
def test_few_validation_positives_fix_the_updates(untrained, monkeypatch, changes, updates):
    script_validation(monkeypatch, [])
    calls = count_calls(monkeypatch, "set_gradients")
    enough = int(DATA.validation.labels.sum()) + 1
    fitted(untrained(min_validation_positives=enough, **changes))
    assert len(calls) == updates


def test_the_validation_score_is_average_precision(untrained):
    model, corpus = fitted(untrained()), DATA.validation + DATA.validation  # with ties
    model.network.gains_from_cpu_bfloat16 = False  # so that both sides rank the same scores
    examples = model._examples(corpus)
    examples.mask[::3, 0] = 0
    known = examples.mask.bool().numpy()
    expected = average_precision_score(corpus.labels[known], model.predict(corpus.texts)[known])
    score = training.validation_score(model.network, examples, TokenBudget(100))
    assert score == pytest.approx(expected)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_resumed_training_equals_an_unbroken_one(untrained, monkeypatch, tmp_path, name):
    params = {"min_validation_positives": 1, "epochs": 3}
    unbroken = fitted(untrained(name, **params)).predict(TEXTS)
    calls = count_calls(monkeypatch, "set_gradients", fail_at=25)
    with pytest.raises(KeyboardInterrupt):
        fitted(untrained(name, **params), checkpoints=tmp_path / "new")
    resumed = fitted(untrained(name, **params), checkpoints=tmp_path / "new").predict(TEXTS)
    assert len(calls) == 25 + 10
    np.testing.assert_array_equal(resumed, unbroken)


def test_the_best_weights_survive_a_resume(untrained, monkeypatch, tmp_path):
    seen = script_validation(monkeypatch, [0.9, 0.5, 0.5, 0.5])
    count_calls(monkeypatch, "set_gradients", fail_at=35)
    with pytest.raises(KeyboardInterrupt):
        fitted(untrained(min_validation_positives=1), checkpoints=tmp_path)
    model = fitted(untrained(min_validation_positives=1), checkpoints=tmp_path)
    assert torch.equal(model.network.head.weight, seen[0])


def test_a_damaged_checkpoint_starts_anew(untrained, tmp_path):
    expected = fitted(untrained(), checkpoints=tmp_path).predict(TEXTS)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    again = fitted(untrained(), checkpoints=tmp_path).predict(TEXTS)
    np.testing.assert_array_equal(again, expected)


def test_the_seed_matters_and_the_callers_generator_is_left_alone(untrained):
    before = torch.get_rng_state()
    first, second = (fitted(untrained(), seed=seed).predict(TEXTS) for seed in (0, 1))
    assert not np.array_equal(first, second)
    assert torch.equal(torch.get_rng_state(), before)


def limit_memory(monkeypatch, rows):
    forward, refused = Convolutional.forward, []

    def limited(network, ids, present):
        if len(ids) > rows:
            refused.append(len(ids))
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(network, ids, present)

    monkeypatch.setattr(Convolutional, "forward", limited)
    return refused


def test_lack_of_memory_lowers_the_micro_batch_and_keeps_the_batch(untrained, monkeypatch):
    params = {"dropout": 0, "embedding_dropout": 0, "epochs": 2, "min_validation_positives": 1}
    roomy = fitted(untrained(**params)).predict(TEXTS)
    refused = limit_memory(monkeypatch, rows=2)
    np.testing.assert_allclose(fitted(untrained(**params)).predict(TEXTS), roomy, atol=1e-4)
    assert refused


def test_no_memory_for_one_report_is_a_user_error(untrained, monkeypatch):
    limit_memory(monkeypatch, rows=0)
    with pytest.raises(UserError, match="too little free memory"):
        fitted(untrained())


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("mode", ["train", "eval"])
def test_padding_changes_nothing(untrained, monkeypatch, name, mode):
    monkeypatch.setattr("labelcurve.labelers.models.neural.recurrent.cpu_has", lambda _: False)
    no_dropout = {"dropout": 0} if name == "bert" else {"dropout": 0, "embedding_dropout": 0}
    model = fitted(untrained(name, epochs=1, **no_dropout))
    windows = [report[0] for report in model.encode(["", "No.", *TEXTS[:5]])]
    network, cpu = model.network.eval(), torch.device("cpu")
    alone = torch.cat([network(*pad([window], cpu)) for window in windows])
    torch.testing.assert_close(getattr(network, mode)()(*pad(windows, cpu)), alone)


def test_the_cnn_equals_plain_convolution_in_logits_and_gradients(untrained):
    model = fitted(untrained(epochs=1))
    network = model.network.eval()
    ids, present = pad(model.encode(TEXTS[:1])[0], torch.device("cpu"))
    words, pooled = network.embedding(ids).transpose(1, 2), []
    for convolution in network.convolutions:
        (size,) = convolution.kernel_size
        margins = (size // 2, (size - 1) // 2)
        pooled.append(convolution(torch.nn.functional.pad(words, margins)).relu().amax(dim=2))
    results = [network.head(torch.cat(pooled, dim=1)), network(ids, present)]
    torch.testing.assert_close(*results)
    weights = list(network.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(out.sum(), weights) for out in results))


def test_a_long_report_trains_on_the_windows_that_decide_its_labels(untrained):
    model = fitted(untrained(window=16))
    (report,) = model.encode([" ".join(TEXTS)])
    kept = training.deciding_windows(model.network, report, TokenBudget(100))
    assert len(kept) <= 3 < len(report)
    logits = [model.network(*pad(windows, torch.device("cpu"))) for windows in (report, kept)]
    torch.testing.assert_close(*map(highest_per_report, logits, ([report], [kept])))


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(0, 5), max_size=60), st.integers(1, 12))
def test_windows_cover_the_text_once(ids, size):
    windows = cut_windows(ids, size, {0})
    assert [token for window in windows for token in window] == ids
    assert max(map(len, windows)) <= size


def test_a_window_ends_with_a_sentence():
    assert cut_windows([1, 2, 3, 0, 4, 5, 6], 5, {0}) == ((1, 2, 3, 0), (4, 5, 6))


@settings(derandomize=True, max_examples=50, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.integers(1, 30), min_size=1, max_size=90), st.integers(1, 9), st.integers(1, 4))
def test_an_epoch_has_each_report_once(lengths, size, together):
    reports = [((1,) * length,) for length in lengths]
    batches = shuffled_batches(reports, size, together, np.random.default_rng(0))
    passes = list(TokenBudget(40).split(reports, padded=together > 1))
    for groups in (batches, passes):
        assert sorted(row for group in groups for row in group) == list(range(len(reports)))
    assert all(1 <= len(batch) <= size for batch in batches)
    assert all(sum(lengths[row] for row in group) <= 40 for group in passes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("No effusion.Heart OK", ["no", "effusion", ".", "heart", "ok"]),
        ("¿Neumoto\u0301rax?", ["¿", "neumotórax", "?"]),
        ("फेफड़े सामान्य हैं।", ["फेफड़े", "सामान्य", "हैं", "।"]),
    ],
)
def test_words_stay_whole_in_any_script(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize(
    ("gpus", "mps", "expected"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_prefers_cuda_then_mps(monkeypatch, gpus, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(gpus))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto").type == expected
    for absent in ("cuda:1", "gpu"):
        with pytest.raises(UserError, match="no device"):
            choose_device(absent)


def test_a_loaded_network_goes_to_the_device_that_the_user_names(monkeypatch):
    monkeypatch.setenv("LABELCURVE_DEVICE", "cuda:99")
    with pytest.raises(UserError, match="no device 'cuda:99'"):
        labelcurve.load_model(Path(__file__).parents[1] / "fixtures/models-1/cnn")


@pytest.mark.parametrize("name", ["cnn", "bert"])
def test_networks_avoid_the_operations_that_mps_lacks(untrained, name, monkeypatch):
    changes = {"frozen_layers": 1, "int8": False} if name == "bert" else {}
    attention = torch.nn.functional.scaled_dot_product_attention

    def attention_on_mps(query, *others, dropout_p=0.0, **options):
        assert query.requires_grad or not dropout_p
        return attention(query, *others, dropout_p=dropout_p, **options)

    on_cpu = fitted(untrained(name, **changes))
    expected = on_cpu.predict(TEXTS)
    monkeypatch.setattr(torch.Tensor, "is_mps", True)
    monkeypatch.delattr(torch.nn.functional, "embedding_bag")
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", attention_on_mps)
    monkeypatch.setattr(FineTuned, "skips_padding", False)
    np.testing.assert_allclose(on_cpu.predict(TEXTS), expected, atol=1e-5)
    assert np.isfinite(fitted(untrained(name, **changes)).predict(TEXTS)).all()


def test_small_samples_get_more_repeats(untrained):
    settings = untrained(small_size=40, small_repeats=3, epochs=1).settings
    corpus = invented_corpus(100)
    dataset = Dataset(corpus, default_split(corpus, 0.3)[1])
    scores = curve_scores(Recipe("cnn", settings, device="cpu"), dataset, ["n00040", "n00041"])
    assert scores.groupby("n")["repeat"].nunique().tolist() == [3, 1]
    assert untrained(repeats=5, small_repeats=3).settings.repeats_at(10) == 5


def test_the_rnn_attends_by_its_output_weights_and_loads_separate_ones(untrained, tmp_path):
    model = fitted(untrained("rnn"))
    network = model.network
    assert torch.equal(network.attention.weight, network.head.weight)
    network.attention.weight = torch.nn.Parameter(-network.head.weight.detach())
    model.save(tmp_path)
    np.testing.assert_allclose(type(model).load(tmp_path).predict(TEXTS), model.predict(TEXTS))
