import json
from pathlib import Path

import numpy as np
import pytest
from invented import invented_corpus
from scipy.special import logit
from sklearn.metrics import average_precision_score

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.dataset import TrainingData
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.labelers.loading import load_labeler
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.labelers.models import guided
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.training.thresholds import Threshold

# The names are not in the text, so only the descriptions tell what they mean.
NAMES = ("qa", "qb", "qc")
GOOD = dict(zip(NAMES, ["pleural effusion", "a pneumothorax", "a rib fracture"], strict=True))
CORPUS, HELD_OUT = invented_corpus(200), invented_corpus(150, seed=1)
CORPUS = Corpus(CORPUS.reports, NAMES, CORPUS.labels, CORPUS.mask)
POOL = Corpus.unlabelled(invented_corpus(100, seed=2).reports)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fitted(count, described, pool=POOL, **settings):
    Path("findings.yaml").write_text(json.dumps({"findings": described}))
    model = guided.Model(guided.Settings(**settings))
    nothing = CORPUS.take(np.arange(0))
    model.fit(TrainingData(CORPUS.take(np.arange(count)), nothing, pool), Context())
    return model


def macro(model):
    return average_precision_score(HELD_OUT.labels, model.predict(HELD_OUT.texts))


@pytest.mark.parametrize("count", [0, 1, 5])
def test_descriptions_stand_in_for_labels(count):
    assert macro(fitted(count, GOOD)) > 0.95
    assert macro(fitted(count, {})) < 0.6


def test_it_fits_with_no_report_at_all():
    assert np.isfinite(fitted(0, GOOD, Corpus.unlabelled([])).predict(["Fracture."])).all()


def test_discredited_descriptions_change_nothing():
    useless = dict(zip(NAMES, ["normal heart size", "central trachea", "low volumes"], strict=True))
    with_them, without = (fitted(200, each).predict(HELD_OUT.texts) for each in (useless, {}))
    assert (with_them == without).all()


def test_descriptions_outlive_discredited_rules():
    labels = {name: {"phrases": ["trachea"]} for name in NAMES}
    Path("own.yaml").write_text(json.dumps({"extends": "english", "labels": labels}))
    model = fitted(40, GOOD, rules="own.yaml")
    assert np.ptp(model.weights.answers, axis=0).max() == 0
    assert macro(model) > 0.95


def test_only_descriptions_need_the_encoder_and_retrain_the_model():
    settings = fitted(20, dict.fromkeys(NAMES), encoder="nobody/nothing").settings
    settings.check_ready()
    assert settings.files() == []
    fitted(20, GOOD)
    assert settings.files() == [Path("findings.yaml")]
    with pytest.raises(UserError, match=r"models\.guided\.encoder: words"):
        settings.check_ready()


def test_a_saved_model_explains_without_findings_or_encoder(monkeypatch):
    model, findings = fitted(20, GOOD), Findings.parse(GOOD, "test")
    lines, cuts = np.array([[1.0, 0.0]] * 3), [Threshold(0.5, "")] * 3
    DeployedModel("guided", model, SectionSettings(), findings, lines, cuts).save(Path("final"))
    Path("findings.yaml").unlink()
    monkeypatch.setenv("LABELCURVE_ENCODER", "nobody/nothing")
    labeler = load_labeler("final").labeler
    output = labeler.apply(HELD_OUT.reports, evidence=True)
    assert output.scores == pytest.approx(model.predict(HELD_OUT.texts), abs=1e-4)
    for found, present in zip(output["qc"].evidence, HELD_OUT.labels[:, 2], strict=True):
        assert not present or "rib fracture" in found.words


def test_a_no_quotes_no_unrelated_sentence():
    model = fitted(20, GOOD)
    texts = ["The trachea is central.", "Heart size is normal. Left rib fracture."]
    assert model.explain(texts, np.ones((2, 3), dtype=bool)) == [
        ["", "", ""],
        ["", "", "Left rib fracture"],
    ]
    assert all(model.explain(texts, np.zeros((2, 3), dtype=bool))[0])


def archive_of(*counted_texts):
    texts = [text for count, text in counted_texts for _ in range(count)]
    return Corpus.unlabelled([Report(str(n), str(n), "a", t, t) for n, t in enumerate(texts)])


def test_a_word_that_accompanies_a_finding_outranks_one_that_does_not():
    pool = archive_of(
        (80, "Lungs are clear."),
        (10, "Angle is blunted. Pleural effusion."),
        (10, "Aorta is unfolded."),
    )
    blunted, unfolded = fitted(0, GOOD, pool).predict(["Blunted.", "Unfolded."])[:, 0]
    assert blunted > 1.5 * unfolded


def test_an_affirming_word_counts_on_a_line_that_every_report_has():
    lines = ("Skin: embedded. Margin: involved.", "Skin: involved. Margin: embedded.")
    pool = archive_of(*((1, f"{lines[n % 2]} {text}") for n, text in enumerate(POOL.texts)))
    model = fitted(0, {"qa": "tumour at a margin"}, pool)
    involved, embedded = logit(model.predict(["Margin: involved.", "Margin: embedded."])[:, 0])
    assert involved > embedded + 0.5


def test_a_report_with_many_findings_is_less_likely_to_be_all_clear():
    findings = "Scoliosis and granulomas. Old sternotomy. No acute disease."
    pool = archive_of((90, "No acute disease."), (5, findings), (20, "Pneumonia."))
    clear, busy = fitted(0, {"qa": "no acute disease"}, pool).predict(
        ["No acute disease.", findings]
    )
    assert clear[0] > 0.9 > busy[0]


def test_an_exclusion_holds_in_a_sentence_that_the_archive_lacks():
    pool = archive_of(
        (60, "Lungs are clear."),
        (10, "Calcified granuloma."),
        (5, "A 5 mm pulmonary nodule."),
        (5, "Small nodule in the left lung."),
    )
    model = fitted(0, {"qa": "a nodule, not counting calcified granulomas"}, pool)
    calcified, other = logit(model.predict(["A calcified nodule.", "A nodule."])[:, 0])
    assert calcified < other - 4


def test_the_whole_report_joins_a_rough_description_as_labels_prove_it():
    rough = {"qa": "left effusion or heart size is normal"}
    areas = [
        average_precision_score(HELD_OUT.labels[:, 0], model.predict(HELD_OUT.texts)[:, 0])
        for model in (fitted(0, rough), fitted(100, rough))
    ]
    assert areas[0] < 0.7 and areas[1] > 0.9
