"""Encoders are loaded as sentence-transformers loads them. No test downloads one."""

import json
import logging
import shutil

import huggingface_hub as hub
import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tiny_bert import make_tiny_bert
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from labelcurve.core.errors import UserError
from labelcurve.labelers.descriptions.encoder import DEFAULT_ENCODER, Encoder, open_encoder
from labelcurve.labelers.descriptions.plain_bert import is_plain_bert

LONG = "the lungs are clear " * 70 + "pneumothorax"
TEXTS = ["Small left pneumothorax.", "", "rib fracture", "Épanchement 胸水", "rib fracture", LONG]
TEXTS += [f"no {'new ' * count}effusion" for count in range(50)]
PROMPTS = {"query": "left: ", "document": "right lung: "}


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return make_tiny_bert(tmp_path_factory.mktemp("bert") / "model")


@pytest.fixture(scope="module")
def t5(bert, tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("t5"), AutoTokenizer.from_pretrained(bert)
    config = T5Config(vocab_size=len(tokenizer), d_model=8, d_kv=4, d_ff=8, num_layers=1)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def saved(source, folder, mode="mean", dense=False, prompts=None):
    torch.manual_seed(0)
    transformer = modules.Transformer(str(source), max_seq_length=24)
    size = transformer.get_embedding_dimension()
    parts = [transformer, modules.Pooling(size, mode)]
    if dense:
        parts += [modules.Dense(size, 5), modules.Normalize()]
    model = SentenceTransformer(modules=parts, prompts=prompts, device="cpu")
    model.save(str(folder), create_model_card=False)
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 24}')
    return folder


def assert_same_vectors(folder):
    peer, encoder = SentenceTransformer(str(folder), device="cpu"), Encoder(folder)
    for query, encode in ((True, peer.encode_query), (False, peer.encode_document)):
        expected = encode(TEXTS, normalize_embeddings=True)
        assert encoder.embed(TEXTS, query) == pytest.approx(expected, abs=5e-4)  # half precision


@pytest.mark.parametrize(
    "options", [{}, {"mode": "cls"}, {"mode": "max"}, {"dense": True}, {"prompts": PROMPTS}]
)
def test_a_folders_modules_prompts_and_length_count(bert, tmp_path, options):
    assert is_plain_bert(saved(bert, tmp_path, **options)) == (not options)
    assert_same_vectors(tmp_path)


def test_the_vectors_are_the_same_without_onednn(bert, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    assert_same_vectors(saved(bert, tmp_path))


def test_a_t5_is_read_by_its_encoder(t5, tmp_path):
    assert_same_vectors(t5)
    assert_same_vectors(saved(t5, tmp_path, dense=True))


@pytest.mark.parametrize("name", [DEFAULT_ENCODER, "intfloat/e5-small-v2"])
def test_published_encoders_give_the_same_vectors(name):
    if not isinstance(hub.try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"{name} is not in the Hugging Face cache")
    folder = open_encoder(name).folder
    assert is_plain_bert(folder)
    assert_same_vectors(folder)


def test_stored_vectors_follow_the_prompt_and_the_pooling(bert, tmp_path):
    folder, store = saved(bert, tmp_path / "encoder", prompts=PROMPTS), tmp_path / "store"
    first = Encoder(folder, store)
    document, revision = first.embed(TEXTS[:1]), first.revision
    assert not np.allclose(first.embed(TEXTS[:1], query=True), document)
    assert Encoder(shutil.copytree(folder, tmp_path / "copy")).revision == revision
    pooling = folder / "1_Pooling" / "config.json"
    pooling.write_text(pooling.read_text().replace("mean", "cls"))
    assert not np.allclose(Encoder(folder, store).embed(TEXTS[:1]), document)
    assert Encoder(folder).revision != revision


def test_an_encoders_own_code_is_refused(tmp_path):
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "own.Module", "path": ""}]))
    with pytest.raises(UserError, match="code of its own"):
        Encoder(tmp_path).embed(["text"])


@pytest.fixture
def downloads(bert, tmp_path, monkeypatch):
    """The names that were downloaded from a stand-in for the hub."""
    names, snapshot = [], tmp_path / "snapshots" / "abc123"
    published = saved(bert, tmp_path / "published")

    def download(name, **_):
        names.append(name)
        return shutil.copytree(published, snapshot, dirs_exist_ok=True)

    def cached(name, file):
        return str(snapshot / file) if name in names else None

    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(hub, "snapshot_download", download)
    monkeypatch.setattr(hub, "try_to_load_from_cache", cached)
    return names


def test_only_the_default_is_downloaded_and_only_until_it_is_whole(downloads, caplog):
    with caplog.at_level(logging.INFO, "labelcurve"):
        assert open_encoder(DEFAULT_ENCODER).revision == "abc123"
    assert DEFAULT_ENCODER in caplog.text
    open_encoder(DEFAULT_ENCODER)
    with pytest.raises(UserError, match="hf download"):
        open_encoder("some/other")
    assert downloads == [DEFAULT_ENCODER]


@pytest.mark.parametrize(
    "missing",
    ["model.safetensors", "1_Pooling/config.json", "modules.json", "sentence_bert_config.json"],
)
def test_a_partial_copy_of_the_default_is_completed(downloads, missing):
    whole = open_encoder(DEFAULT_ENCODER)
    vectors = whole.embed(TEXTS)
    (whole.folder / missing).unlink()
    assert (open_encoder(DEFAULT_ENCODER).embed(TEXTS) == vectors).all()
    assert len(downloads) == 2


def test_offline_it_says_how_to_get_the_default(downloads, monkeypatch):
    def offline(*_, **__):
        raise OSError

    monkeypatch.setattr(hub, "get_hf_file_metadata", offline)
    with pytest.raises(UserError, match=r"hf download.*--encoder words"):
        open_encoder(DEFAULT_ENCODER)
    assert not downloads
