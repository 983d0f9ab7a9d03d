"""Reading pretrained encoders, and the faster ways to run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from invented import invented_corpus
from safetensors.torch import load_file
from tiny_bert import make_tiny_bert

from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.labelers.models.bert import Model, Settings
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.models.neural import fast_bert
from labelcurve.labelers.models.neural.batches import pad
from labelcurve.labelers.models.neural.devices import cpu_has
from labelcurve.labelers.models.neural.fast_bert import FrozenStates, packed_states

DATA = TrainingData(invented_corpus(16), invented_corpus(4, seed=1))
TEXTS = ["", "No rib fracture.", "Small left pneumothorax is seen. " * 40]
STORED_SCORES = [0.5261756, 0.5443826, 0.2015093]  # of the second text, by commit 1797b8d


@pytest.fixture
def folder(tmp_path):
    return make_tiny_bert(tmp_path / "tiny")


def fitted(folder, **changes):
    model = Model(Settings(**{"name": str(folder), "epochs": 1, "min_updates": 0, **changes}))
    model.fit(DATA, Context(device="cpu"))
    return model


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text()) | changes
    kept = {key: value for key, value in config.items() if value is not None}
    (folder / "config.json").write_text(json.dumps(kept))


def assert_survives_saving(model, original, tmp_path):
    (tmp_path / "saved").mkdir()
    model.save(tmp_path / "saved")
    shutil.rmtree(original)
    loaded = Model.load(tmp_path / "saved")
    np.testing.assert_allclose(loaded.predict(TEXTS), model.predict(TEXTS), atol=1e-6)


@pytest.mark.parametrize("head", ["tokens", "cls"])
def test_a_saved_model_needs_no_original_and_nothing_is_printed(folder, tmp_path, capfd, head):
    capfd.readouterr()
    assert_survives_saving(fitted(folder, head=head), folder, tmp_path)
    assert capfd.readouterr() == ("", "")


def test_a_folder_in_bioberts_layout_loads_and_its_vocabulary_decides_the_case(folder):
    """No model type, no tokenizer settings, a bare vocabulary and weights in PyTorch's format."""
    weights = load_file(folder / "model.safetensors")
    torch.save({f"bert.{key}": weights[key] for key in weights}, folder / "pytorch_model.bin")
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    (folder / "vocab.txt").write_text("\n".join([*list(vocabulary)[:-1], "Heart"]))
    for file in ("model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        (folder / file).unlink()
    edit_config(folder, model_type=None, architectures=None)
    capital, small = fitted(folder).encode(["Heart", "heart"])
    assert (capital, small) == (((2, len(vocabulary) - 1, 3),), ((2, vocabulary["heart"], 3),))
    assert fitted(folder, lowercase=True).encode(["Heart"]) == [small]
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    assert fitted(folder).encode(["Heart"]) == [small]


@pytest.mark.parametrize("kind", ["roberta", "distilbert"])
def test_other_encoders_train_and_cover_long_text(folder, tmp_path, kind):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=200, max_position_embeddings=22, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    model = fitted(folder)
    assert np.isfinite(model.predict(["a " * 100])).all()
    assert_survives_saving(model, folder, tmp_path)


@pytest.mark.parametrize(
    ("changes", "trained"),
    [
        ({"frozen_layers": 9}, {"encoder.layer.1"}),
        ({"frozen_layers": 0}, {"encoder.layer.0", "encoder.layer.1"}),
        ({"train_embeddings": True}, {"embeddings", "encoder.layer.1"}),
    ],
)
def test_frozen_parts_keep_their_weights(folder, changes, trained):
    before = load_file(folder / "model.safetensors")
    after = fitted(folder, **changes).network.encoder.state_dict()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert {re.match(r"encoder\.layer\.\d|\w+", name)[0] for name in changed} == trained


def test_only_a_local_folder_is_a_dependency(folder):
    assert Settings(name=str(folder)).files() == [folder]
    assert Settings().files() == []


@pytest.mark.parametrize(
    ("file", "part"),
    [("config.json", "config"), ("model.safetensors", "weights"), ("tokenizer.json", "vocabulary")],
)
def test_a_missing_or_cut_file_is_found_before_training(folder, file, part):
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(UserError, match="damaged"):
        Settings(name=str(folder)).check_ready()
    (folder / file).unlink()
    with pytest.raises(UserError, match=f"has no {part}"):
        Settings(name=str(folder)).check_ready()


def test_weights_of_another_model_are_refused(folder):
    edit_config(folder, num_hidden_layers=3)
    with pytest.raises(UserError, match="does not hold the weights"):
        fitted(folder)


def test_offline_a_cached_model_is_ready_and_another_gets_one_message(folder, tmp_path):
    repository = tmp_path / "hub" / "models--clinic--cached"
    shutil.copytree(folder, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    script = """
import sys
from labelcurve.core.errors import UserError
from labelcurve.labelers.models.bert import Settings
for name in ["clinic/cached", "clinic/absent", "./no/such/folder"]:
    try:
        Settings(name=name).check_ready()
    except UserError as error:
        print(error)
assert "transformers" not in sys.modules
"""
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    run = subprocess.run(
        [sys.executable, "-c", script], env=offline, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert [line.split()[1] for line in run.stdout.splitlines()] == [
        "clinic/absent",
        "./no/such/folder",
    ]


def test_packed_texts_get_the_states_that_transformers_gives(folder):
    model = fitted(folder, frozen_layers=1)
    ids, present = pad([report[0] for report in model.encode(TEXTS)], torch.device("cpu"))
    bert = model.network.encoder.eval()
    expected, frozen = bert(ids, present.long())[0][present], FrozenStates(1)
    for kept in (None, frozen, frozen):
        torch.testing.assert_close(packed_states(bert, ids, present, kept, 0), expected)


def test_keeping_the_frozen_layers_states_changes_nothing_and_ends_with_training(
    folder, monkeypatch
):
    model = fitted(folder, epochs=2)
    assert model.network.frozen_states is None
    monkeypatch.setattr(fast_bert, "FROZEN_BYTES", 0)
    np.testing.assert_array_equal(fitted(folder, epochs=2).predict(TEXTS), model.predict(TEXTS))


@pytest.mark.skipif(not cpu_has("avx2"), reason="no AVX2")
def test_without_vnni_a_new_model_takes_int8_and_an_earlier_one_keeps_its_scores(
    folder, monkeypatch
):
    monkeypatch.setattr("labelcurve.labelers.models.bert.cpu_has", lambda name: name == "avx2")
    in_float, in_int8 = (fitted(folder, int8=int8).predict(TEXTS) for int8 in (False, True))
    assert 0 < np.abs(in_float - in_int8).max() < 0.01
    earlier = Model.load(Path(__file__).parents[1] / "fixtures/models-2/bert")
    assert earlier.settings.int8
    np.testing.assert_allclose(earlier.predict(TEXTS[1:2]), [STORED_SCORES], atol=1e-6)
