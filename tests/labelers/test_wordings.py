"""Descriptions as clinicians write them, through every labeler that reads them."""

import json
import random
import zlib
from pathlib import Path

import numpy as np
import pytest

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.dataset import TrainingData
from labelcurve.core.findings import Findings
from labelcurve.core.sections import SectionSettings, clean
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.models import guided
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.rules.ruleset import rule_files
from labelcurve.labelers.rules.starter import starter_rules

NODULES = (
    [
        "A 6 mm nodule in the left lung.",
        "A noncalcified nodule.",
        "Non-calcified nodule in the lingula.",
        "A nodule without calcification.",
        "A spiculated nodule and calcified granulomas.",
        "Calcified granuloma. New nodule.",
    ],
    [
        "Calcified granuloma.",
        "A densely calcified 4 mm nodule.",
        "The nodule is calcified.",
        "A nodule, likely a calcified granuloma.",
        "Small nodule compatible with a granuloma.",
        "No nodule.",
    ],
)
ALL_CLEAR = (
    ["No acute disease.", "No acute cardiopulmonary abnormality.", "Normal chest."],
    ["Right lower lobe pneumonia.", "Normal heart. Acute fracture.", "No acute fracture. Edema."],
)
CASES = [
    ("nodule", "a nodule, not counting calcified granulomas", *NODULES),
    ("q", "a nodule (calcified granulomas do not count)", *NODULES),
    ("pulmonary_nodule", "a nodule, not counting calcified granulomas", *NODULES),
    ("nodule", {"description": "a nodule", "exclude": ["calcified granuloma*"]}, *NODULES),
    ("normal", "no acute disease", *ALL_CLEAR),
    ("no_acute_disease", "a normal exam", *ALL_CLEAR),
    (
        "effusion",
        "an effusion other than a pericardial effusion",
        ["Small pleural effusion.", "Pleural effusion and pericardial thickening."],
        ["Pericardial effusion.", "No effusion."],
    ),
    ("q", "no pleural effusion", ["There is no pleural effusion."], ["Small pleural effusion."]),
    (
        "q",
        "the exam was done without contrast",
        ["TECHNIQUE: CT without contrast.\nFINDINGS: Clear."],
        ["TECHNIQUE: CT with and without contrast.\nFINDINGS: Clear.", "CT with contrast."],
    ),
    (
        "perineural",
        "perineural invasion by tumour",
        ["Perineural invasion: present", "| Perineural invasion | Yes |"],
        ["Perineural invasion: not identified", "| Perineural invasion | No |"],
    ),
    (
        "q",
        "a chest CT is recommended",
        ["Recommend chest CT."],
        ["Chest MRI is recommended.", "A mass, as on the prior chest CT."],
    ),
    ("effusion", "a left pleural effusion", ["Left effusion."], ["Right pleural effusion."]),
    ("q", "the patient is a smoker", ["HISTORY: Heavy smoking.\nFINDINGS: Clear."], ["Clear."]),
    ("q", "scoliosis", ["Mild dextroscoliosis."], ["Mild kyphosis."]),
    ("q", "胸腔积液", ["右侧胸腔积液。", "双肺纹理增多，胸腔积液"], ["心影增大。"]),  # noqa: RUF001
    ("q", "肺結節", ["右上葉に肺結節を認める。"], ["心拡大を認める。"]),
]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reports(texts):
    return [
        Report(str(at), str(at), "", text, clean(text, SectionSettings()))
        for at, text in enumerate(texts)
    ]


def declare(findings, folder=Path()):
    (folder / "findings.yaml").write_text(json.dumps({"findings": findings}))


@pytest.mark.parametrize(("name", "declared", "present", "absent"), CASES)
def test_a_description_is_understood(name, declared, present, absent):
    labeler = DescriptionLabeler(Findings.parse({name: declared}, "test"), None)
    found = labeler.apply(reports(present + absent)).decisions[:, 0]
    assert [text for text, yes in zip(present + absent, found, strict=True) if yes] == present


@pytest.mark.parametrize(("name", "declared", "present", "absent"), CASES)
def test_guided_understands_it_with_no_label(name, declared, present, absent):
    declare({name: declared})
    Path("starter.yaml").write_text(starter_rules("findings.yaml"))
    model, nothing = (
        guided.Model(guided.Settings(rules="starter.yaml")),
        Corpus.unlabelled([], [name]),
    )
    pool = Corpus.unlabelled(reports((present + absent + ["The bones are intact."]) * 4))
    model.fit(TrainingData(nothing, nothing, pool), Context())
    found = model.predict(pool.texts[: len(present + absent)])[:, 0] > 0.4
    assert [text for text, yes in zip(present + absent, found, strict=True) if yes] == present


@pytest.mark.parametrize("own_labels", ["", "labels: {cyst: {phrases: [bleb]}}"])
def test_rules_follow_later_edits_of_the_findings(own_labels):
    """Earlier releases listed the labels in the rule file, and did not name the findings."""
    Path("rules").mkdir()
    Path("params.yaml").touch()
    path = Path("rules/starter.yaml")
    path.write_text(
        f"extends: english\n{own_labels}" if own_labels else starter_rules("../findings.yaml")
    )
    declare({"cyst": {"phrases": ["bulla"], "exclude": ["giant bulla"]}})
    texts = ["A bulla.", "A giant bulla.", "A bleb.", "A cyst."]
    found = [load_engine(path).label(text) == (1,) for text in texts]
    assert found == [True, False, bool(own_labels), not own_labels]
    assert Path("findings.yaml") in rule_files(path)


class Subjects:
    """A stand-in encoder. Words of a subject are related, and all share a part of size `common`."""

    identity, revision = "subjects", ""

    def __init__(self, common):
        self._common = common

    def embed(self, texts, query=False):
        return np.array([self._vector(text) for text in texts], dtype=np.float32)

    def _vector(self, text):
        own = np.random.default_rng(zlib.crc32(text.encode())).normal(size=200) / 200**0.5
        subject = [0.8 * any(word in text for word in words) for words in WORDS.values()]
        vector = np.concatenate([[self._common], subject, own])
        return vector / np.linalg.norm(vector)


WORDS = {
    "heart": ["heart", "valve", "aorta", "infarct", "rhythm", "stent", "artery", "systole"],
    "bowel": ["bowel", "colon", "ulcer", "liver", "gastric", "bile", "ileum", "stool"],
    "other": ["skin", "rash", "joint", "tendon", "retina", "cornea", "tooth", "nail"],
}


def abstracts(count):
    chance = random.Random(0)
    subjects = chance.choices(list(WORDS), k=count)
    texts = [
        " ".join(f"We studied {chance.choice(WORDS[each])}." for _ in range(8)) for each in subjects
    ]
    return reports(texts), np.array(subjects)


@pytest.mark.parametrize("common", [0.3, 3.0])
def test_a_topic_is_found_without_its_words_whatever_the_encoders_scale(common):
    archive, subjects = abstracts(200)
    findings = Findings.parse({"q": "a disease of the heart", "absent": "a hernia"}, "test")
    found = DescriptionLabeler(findings, Subjects(common), archive).apply(archive).decisions
    unnamed = np.array(["heart" not in each.raw for each in archive]) & (subjects == "heart")
    assert found[unnamed, 0].mean() > 0.8
    assert found[subjects != "heart", 0].mean() < 0.05
    assert not found[:, 1].any()


def test_a_saved_model_finds_a_topic_without_the_encoder(monkeypatch):
    archive, subjects = abstracts(200)
    declare({"q": "a disease of the heart"})
    monkeypatch.setattr(guided.Settings, "open_encoder", lambda _: Subjects(0.3))
    model, nothing = guided.Model(guided.Settings()), Corpus.unlabelled([], ["q"])
    model.fit(TrainingData(nothing, nothing, Corpus.unlabelled(archive)), Context())
    model.save(Path())
    monkeypatch.delattr(guided.Settings, "open_encoder")
    found = guided.Model.load(Path()).predict([each.text for each in archive])[:, 0] > 0.35
    assert (found == (subjects == "heart")).mean() > 0.95


def test_an_archive_shows_which_section_answers_a_finding():
    places = [f"HISTORY: Sickle cell anaemia, {n} years.\nFINDINGS: Clear." for n in range(9)]
    archive = reports([*places, "HISTORY: Well.\nFINDINGS: Clear."])
    labeler = DescriptionLabeler(
        Findings.parse({"q": "sickle cell anaemia"}, "test"), None, archive
    )
    assert labeler.apply(archive).decisions[:, 0].tolist() == [1] * 9 + [0]
