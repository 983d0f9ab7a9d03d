"""What every model promises. A new file in models/ is held to it without an edit here."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from invented import invented_corpus
from sklearn.metrics import average_precision_score
from tiny_bert import TINY_BERT_PARAMS, make_tiny_bert

from labelcurve.core.corpus import Corpus
from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.labelers.models.classifier import (
    Context,
    load_model,
    model_names,
    model_settings,
    new_model,
)

SMALL = {"embedding_size": 16, "learning_rate": 0.02, "epochs": 8, "min_updates": 0, "dropout": 0.1}
QUICK_PARAMS = {
    "cnn": {**SMALL, "filters": 16},
    "rnn": {**SMALL, "units": 16, "epochs": 12},
    "rcnn": {**SMALL, "units": 16, "epochs": 16},
    "bert": {**TINY_BERT_PARAMS, "epochs": 14},
}
# Just under the worst of three seeds. Chance is 0.22, and the tiny BERT was never pretrained.
LEAST_AUC_PR = {"bert": 0.84, "rnn": 0.93, "rcnn": 0.92}
TRAINING, VALIDATION, HELD_OUT = (invented_corpus(*draw) for draw in [(240, 0), (20, 1), (100, 2)])
FEW = invented_corpus(18)
ODD_TEXTS = [
    "",
    " \n\t",
    ".",
    "Derrame pleural izquierdo. ¿Neumotórax?",
    "Пневмоторакс слева.",
    "फेफड़े सामान्य हैं।",
    "[SEP] \x00 \ud800 🫁",
    "x" * 5000,
    "Heart size is normal. " * 1500,
]


@pytest.fixture(scope="module", params=model_names())
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fit(name, tmp_path_factory):
    params = QUICK_PARAMS.get(name, {})
    if name == "bert":
        params = {**params, "name": str(make_tiny_bert(tmp_path_factory.mktemp("bert")))}
    settings = model_settings(name, params)
    settings.check_ready()

    def fit(training, validation=VALIDATION):
        model = new_model(name, settings)
        model.fit(TrainingData(training, validation), Context(device="cpu"))
        return model

    return fit


@pytest.fixture(scope="module")
def model(fit):
    return fit(TRAINING)


def saved(model, folder):
    folder.mkdir()
    model.save(folder)
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def with_texts(corpus, texts):
    changed = [replace(r, raw=t, text=t) for r, t in zip(corpus.reports, texts, strict=False)]
    return replace(corpus, reports=(*changed, *corpus.reports[len(changed) :]))


def assert_probabilities(scores, rows):
    assert scores.shape == (rows, 3)
    assert scores.dtype == np.float32
    assert ((scores >= 0) & (scores <= 1)).all()


def test_it_learns(name, model):
    scores = model.predict(HELD_OUT.texts)
    auc_pr = average_precision_score(HELD_OUT.labels.ravel(), scores.ravel())
    assert auc_pr > LEAST_AUC_PR.get(name, 0.98)


@pytest.mark.parametrize("texts", [[], ODD_TEXTS], ids=["none", "odd"])
def test_any_text_gets_probabilities(model, texts):
    assert_probabilities(model.predict(texts), len(texts))


def test_a_prediction_ignores_its_neighbours(model):
    texts = [*HELD_OUT.texts[:25], *ODD_TEXTS, HELD_OUT.texts[0]]
    alone = np.vstack([model.predict([text]) for text in texts])
    np.testing.assert_allclose(model.predict(texts), alone, atol=1e-5)


def test_the_end_of_a_long_text_is_read(model):
    opening = "Heart size is normal. " * 400
    without, with_finding = model.predict([opening, opening + "There is a left pleural effusion."])
    assert with_finding[0] > without[0] + 0.05


def test_equal_inputs_give_equal_bytes(fit, tmp_path):
    assert saved(fit(FEW), tmp_path / "first") == saved(fit(FEW), tmp_path / "second")


def test_a_loaded_model_predicts_and_saves_the_same(name, model, tmp_path):
    files = saved(model, tmp_path / "first")
    loaded = load_model(name, (tmp_path / "first").rename(tmp_path / "moved"))
    np.testing.assert_allclose(
        loaded.predict(HELD_OUT.texts), model.predict(HELD_OUT.texts), atol=1e-6
    )
    assert saved(loaded, tmp_path / "second") == files


@pytest.mark.parametrize("damage", ["missing", "empty", "cut"])
def test_a_damaged_folder_is_a_user_error(name, model, tmp_path, damage):
    for file, content in saved(model, tmp_path / "whole").items():
        if file.endswith(".yaml") and damage == "cut":
            continue  # half a YAML file can be a whole one
        folder = shutil.copytree(tmp_path / "whole", tmp_path / f"without-{file}")
        (folder / file).unlink()
        if damage != "missing":
            (folder / file).write_bytes(content[: len(content) // 2] if damage == "cut" else b"")
        with pytest.raises(UserError):
            load_model(name, folder)


def test_one_patients_words_are_not_stored(fit, tmp_path):
    assert FEW.patients[0] == FEW.patients[1]
    files = saved(fit(with_texts(FEW, ["Zyxwarth has zyxwarth. Zyxwarth."] * 2)), tmp_path / "m")
    assert not any(b"zyxw" in content.lower() for content in files.values())


def test_unlabelled_cells_do_not_count_as_absent(fit):
    # Three reports in four have no answer for effusion.
    mask = np.ones_like(TRAINING.mask)
    mask[60:, 0] = False
    masked = fit(replace(TRAINING, mask=mask))
    negative = fit(replace(TRAINING, labels=TRAINING.labels & mask))
    effusions = HELD_OUT.take(np.flatnonzero(HELD_OUT.labels[:, 0])).texts
    assert masked.predict(effusions)[:, 0].mean() > negative.predict(effusions)[:, 0].mean() + 0.1


def test_labels_without_positives_or_without_answers_are_ordinary(fit):
    corpus = Corpus(FEW.reports, FEW.label_names, FEW.labels & [1, 0, 1], FEW.mask & [1, 1, 0])
    scores = fit(corpus, corpus.take(np.arange(1))).predict(HELD_OUT.texts)
    assert_probabilities(scores, len(HELD_OUT))
    assert scores[:, 1].mean() < 0.3


@pytest.mark.parametrize("texts", [[""], ODD_TEXTS], ids=["one empty", "odd"])
def test_any_text_trains(fit, texts):
    corpus = with_texts(FEW.take(np.arange(len(texts))), texts)
    assert_probabilities(fit(corpus, FEW.take(np.arange(0))).predict(ODD_TEXTS), len(ODD_TEXTS))


def test_a_mistyped_key_is_named(name):
    with pytest.raises(UserError, match=rf"models\.{name}\.repeets.*repeats"):
        model_settings(name, {"repeets": 2})
