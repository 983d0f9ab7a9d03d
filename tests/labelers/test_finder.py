import random

import numpy as np
import pytest
from nodules import FINDINGS, NAMES, nodule_rows
from yaml import safe_load

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.findings import Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.core.storage import word_hash
from labelcurve.labelers.mentions.candidates import candidates
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.mentions.totals import TotalLikelihood, total_distribution
from labelcurve.labelers.mentions.training import cross_fit_finder, fit_finder

ASKED = Findings.parse(
    safe_load("""
nodule: a lung nodule or mass
side: {description: the side of the largest nodule, choices: [left, right, both], when: nodule}
size:
  description: the greatest dimension of the largest nodule
  type: number
  unit: mm
  when: nodule
ef: {description: the left ventricular ejection fraction, type: number, unit: "%"}
gradient: {description: the mean aortic valve gradient, type: number, unit: mmHg}
polyps: {description: the number of polyps removed, type: number}
cores: {description: "the number of cores examined, over all specimens", type: number}
involved: {description: "the number of cores with carcinoma, over all specimens", type: number}
stage: {description: the pathologic N stage (pN), choices: [N0, N1, N2], ordered: true}
grade: {description: the grade of the tumour, choices: ["1", "2", "3"], ordered: true}
depth: {description: the Clark level, choices: ["1", "2", "3", "4", "5"], ordered: true}
group: {description: the grade group, type: number}
potassium: {description: the serum potassium, type: number}
white: {description: the white cell count, type: number}
leak: {description: the severity of regurgitation, choices: [mild, moderate, severe]}
stents: {description: the number of stents placed, type: number}
cells: {description: the type of carcinoma, choices: [small cell, non-small cell]}
"""),
    "test",
)
DOCUMENTED = (
    "Left pleural effusion. The nodule in the right upper lobe now measures 1.2 x 0.8 cm, "
    "previously 14 mm"
)
SPECIMENS = """\
1. Left apex: Three cores, no tumour (0/3).
2. Left base: Carcinoma in two of four cores (2/4).
3. Right base: Carcinoma in one of five cores (1/5).
Page 1 of 2
"""


@pytest.mark.parametrize(
    ("name", "text", "answer"),
    [
        ("size", "A 1.8 cm nodule in the left lower lobe. The aorta measures 34 mm.", "18"),
        ("size", "Nodule measuring 7 x 12 mm. Slice thickness 3 mm.", "12"),
        ("size", "The nodule now measures 9 mm, previously 14 mm.", "9"),
        ("size", "The nodule has decreased from 14 mm to 9 mm.", "9"),
        ("size", "A 4 mm nodule on the left. An 11 mm nodule on the right. A 6 mm nodule.", "11"),
        ("size", "A 5 mm nodule lies 2 cm from the pleura.", "5"),
        ("size", "HISTORY: 12 mm nodule.\nFINDINGS: The nodule measures 8 mm.", "8"),
        ("size", "A 7 mm nodule. Nodules less than 6 mm need no follow-up.", "7"),
        ("size", "There is a nodule in the lingula. It measures 0,9 cm.", "9"),
        ("size", "A 6 mm nodule and a 25 mm cyst of the liver.", "6"),
        ("size", "A small nodule at the apex. The ascending aorta measures 41 mm.", "not stated"),
        ("size", "A tiny nodule. Follow-up in 6 months.", "not stated"),
        ("size", DOCUMENTED, "12"),
        ("side", DOCUMENTED, "right"),
        ("side", "Left pleural effusion. A nodule in the right upper lobe.", "right"),
        ("side", "A 4 mm right lung nodule. A 12 mm left lung nodule.", "left"),
        ("side", "No nodule on the right. A left apical nodule.", "left"),
        ("side", "Spiculated RUL mass. Left hip prosthesis.", "right"),
        ("side", "Bilateral pulmonary nodules.", "both"),
        ("side", "A small apical nodule. The left kidney is absent.", "not stated"),
        ("ef", "LVEF 55%. Stenosis of 70% in the carotid.", "55"),
        ("ef", "Fractional shortening 28%. Ejection fraction is estimated at 40 percent.", "40"),
        ("ef", "EF: 35 (previously 50%).", "35"),
        ("ef", "The ventricle is not seen well. Oxygen saturation 94%.", "not stated"),
        ("gradient", "Aortic valve: peak gradient 64 mmHg, mean gradient 38 mm Hg.", "38"),
        ("polyps", "Three polyps were removed from the sigmoid at 25 cm.", "3"),
        ("polyps", "Two polyps were removed from the caecum. One polyp in the rectum.", "3"),
        ("polyps", "Preparation 8/9. Caecum: 2 polyps.\nA 4 mm polyp in the rectum.", "3"),
        ("polyps", "Two 3 mm polyps above. Two polyps below. A total of 4 polyps.", "4"),
        ("polyps", "HISTORY: four polyps.\nFINDINGS: One flat polyp.", "1"),
        ("stents", "FINDINGS: A stent was placed.\nIMPRESSION: A stent in the artery.", "1"),
        ("polyps", "Two polyps above. One polyp below.\nImpression: Two polyps above.", "3"),
        ("polyps", "FINDINGS: A polyp above.\nCONCLUSION: A polyp above, two polyps below.", "3"),
        ("cores", "Carcinoma in 2 of 9 cores (1/4 left, 1/5 right).\nB. Benign cores (0/3).", "12"),
        ("cores", "A. Two cores, benign.\nB. Carcinoma in one of two cores (1/2).", "4"),
        ("cores", "A. Cores (0/2).\nB. Cores (0/3).\nC. Cores (0/5).\nD. Cores (0/1).", "11"),
        ("cores", "Level 2 cores: six cores, no tumour. Level 3 cores: one core, no tumour.", "7"),
        ("cores", "A. Benign cores (0/4).\nB. Grade 4+3 (7/10).\nC. Benign cores (0/2).", "6"),
        ("cores", "Number of cores examined: 14\nNumber involved: 3", "14"),
        ("involved", "Number of cores examined: 14\nNumber involved: 3", "3"),
        ("size", "The nodule was 14 mm in May and is 12 mm today.", "12"),
        ("size", "A 7 mm nodule. Nodules of 8 mm or more need sampling.", "7"),
        ("side", "A smaller 4 mm left nodule. A nodule on the right. It measures 9 mm.", "right"),
        ("grade", "Block 1: tumour.\nNuclear grade 11/IV.", "2"),
        ("cores", SPECIMENS, "12"),
        ("cores", SPECIMENS + "Summary: carcinoma in 3/12 cores.", "12"),
        ("cores", SPECIMENS.replace("0/3", "013").replace("1/5", "l/5"), "12"),
        ("involved", SPECIMENS, "3"),
        ("involved", SPECIMENS + "Summary: carcinoma in 3/12 cores.", "3"),
        ("involved", "Left: six cores, no carcinoma. Right: five cores, no carcinoma.", "0"),
        ("stage", "Cassette N2: margin.\nStage: pT2 pNO pMX", "N0"),
        ("stage", "NONE SEEN. NO TUMOUR. ypT1bN1M0", "N1"),
        ("grade", "Block 1: tumour, 2 cm.\nGrade III (of 3).", "3"),
        ("cells", "Carcinoma, srnall cell type.", "small cell"),
        ("cells", "Non-small cell carcinoma.", "non-small cell"),
        ("depth", "Melanoma, Clark level IV, 2 mitoses.", "4"),
        ("group", "Tumour: grade group 3, 2 foci.", "3"),
        ("potassium", "Potassium level 4.5, sodium 139.", "4.5"),
        ("white", "White cell count 7.4, platelet count 250.", "7.4"),
        ("white", "Platelet count 250. The white cell count was 11,200.", "11200"),
        ("leak", "The regurgitation was severe and there is mild calcification.", "severe"),
    ],
)
def test_answers_from_the_wording_alone(name, text, answer):
    prediction = Finder.start(ASKED).predict([text], evidence=True)[name]
    assert prediction.values(ASKED[name]) == [answer]
    (evidence,) = prediction.evidence
    if answer == "not stated":
        assert prediction.scores[0] > 0.3
        assert evidence is None
    elif answer != "0":
        assert evidence.words == text[evidence.start : evidence.end]


def test_evidence_is_the_sentence_of_the_answer_in_the_raw_text():
    text = "<p>The aorta measures 34 mm.</p><p>A <b>1.8 cm</b> nodule is new.</p><p>No fluid.</p>"
    (evidence,) = Finder.start(ASKED).predict([text], evidence=True)["size"].evidence
    assert evidence.quoted == "A 1.8 cm nodule is new"


def test_null_characters_between_the_letters_hide_nothing():
    text = "\0".join("The aorta measures 34 mm. A 1.8 cm nodule is new. No fluid.")
    prediction = Finder.start(ASKED).predict([text], evidence=True)["size"]
    (evidence,) = prediction.evidence
    assert prediction.answers[0] == 18
    assert text[evidence.start : evidence.end] == "\0".join("A 1.8 cm nodule is new")


def corpus_of(findings, rows):
    reports, cells = [], []
    for number, (text, answers) in enumerate(rows):
        values = findings.beyond_columns(answers)
        reports.append(Report(f"r{number}", f"p{number}", "own", text, text, values=values))
        cells.append(findings.to_columns(answers))
    labels = [[row.get(column, False) for column in findings.columns] for row in cells]
    mask = [[column in row for column in findings.columns] for row in cells]
    return Corpus(tuple(reports), findings.columns, np.array(labels), np.array(mask))


def accuracy(finder, name, rows):
    found = finder.predict([text for text, _ in rows])[name].values(finder.findings[name])
    return np.mean([own == answers[name] for own, (_, answers) in zip(found, rows, strict=True)])


def german(count, seed):
    """Nothing in the description is in the text, so only labels can tell the two sizes apart."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        size, other = rng.sample(range(3, 60), 2)
        sentences = [f"Rundherd von {size} mm im Oberlappen.", f"Zyste von {other} mm der Leber."]
        band = "low" if size < 15 else "middle" if size < 35 else "high"
        rows.append((" ".join(rng.sample(sentences, 2)), {"size": str(size), "risk": band}))
    return rows


def test_labels_teach_what_the_description_does_not_say():
    findings = Findings.parse({"size": {"type": "number", "unit": "mm"}}, "test")
    rows = [(text, {"size": answers["size"]}) for text, answers in german(70, 0)]
    finder = fit_finder(findings, corpus_of(findings, rows[:20]), SectionSettings())
    assert accuracy(Finder.start(findings), "size", rows[20:]) < 0.7
    assert accuracy(finder, "size", rows[20:]) == 1


def test_a_choice_is_inferred_from_a_measurement():
    risk = {"description": "Rundherd", "choices": ["low", "middle", "high"], "ordered": True}
    findings = Findings.parse({"risk": risk}, "test")
    rows = [(text, {"risk": answers["risk"]}) for text, answers in german(140, 1)]
    finder = fit_finder(findings, corpus_of(findings, rows[:60]), SectionSettings())
    assert accuracy(finder, "risk", rows[60:]) >= 0.9


def test_reports_that_name_a_choice_teach_how_to_infer_it():
    risk = {"description": "Rundherd", "choices": ["low", "middle", "high"], "ordered": True}
    findings = Findings.parse({"risk": risk}, "test")
    rows = [(text, {"risk": answers["risk"]}) for text, answers in german(140, 1)]
    named = [(f"{text} Risk: {answers['risk']}.", answers) for text, answers in rows[:60]]
    finder = fit_finder(findings, corpus_of(findings, named), SectionSettings())
    assert accuracy(finder, "risk", rows[60:]) >= 0.85


def nodules(count, seed):
    rows = nodule_rows(count, seed)
    return [(row["text"], {name: row[name] for name in NAMES if row[name]}) for row in rows]


def test_probabilities_allow_for_answers_that_are_not_in_the_text():
    findings, rng = Findings.parse(safe_load(FINDINGS)["findings"], "test"), random.Random(0)
    rows = [row for row in nodules(500, 0) if "size" in row[1]]
    for _, answers in rows:
        if rng.random() < 0.3:
            answers["size"] = str(rng.randint(50, 99))
    labelled, folds = corpus_of(findings, rows[:150]), np.arange(150) % 3
    finder, held_out = cross_fit_finder(findings, labelled, folds, SectionSettings())
    finder = held_out.blended(finder, labelled, {})
    scores = finder.predict([text for text, _ in rows[150:]])["size"].scores
    assert scores.mean() == pytest.approx(0.7, abs=0.08)


def test_a_saved_finder_answers_the_same_and_knows_no_name(tmp_path):
    findings = Findings.parse(safe_load(FINDINGS)["findings"], "test")
    rows = [(f"Told Dr. Quimby of it. {text}", answers) for text, answers in nodules(60, 0)]
    rows.append(("A zebrine 5 mm nodule.", {"nodule": "yes", "size": "5"}))
    finder = fit_finder(findings, corpus_of(findings, rows), SectionSettings())
    finder.save(tmp_path / "finder.npz")
    loaded = Finder.load(tmp_path / "finder.npz", findings, SectionSettings())
    texts = [text for text, _ in nodules(20, 1)]
    for before, after in zip(*(f.predict(texts).values() for f in (finder, loaded)), strict=True):
        np.testing.assert_array_equal(before.probabilities, after.probabilities)
    assert b"nodul" not in (tmp_path / "finder.npz").read_bytes()
    known = loaded.rankers["size"].rivals.hashes
    assert word_hash("~after nodul") in known
    assert word_hash("~before zebri") not in known
    assert not {word_hash(f"~{place} quimb") for place in ("before", "earlier")} & set(known)


def test_any_text_has_an_answer_and_a_probability():
    rng, finder = random.Random(2), Finder.start(ASKED)
    pieces = [*"0129.,-/+x()\n:# ", "cm", "cores ", "nodule ", "left", "pN", "<b>", "HISTORY:", "İ"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 25))) for _ in range(150)]
    for prediction in finder.predict(texts, evidence=True).values():
        assert ((prediction.probabilities >= 0) & (prediction.probabilities <= 1)).all()
        for text, found in zip(texts, prediction.evidence, strict=True):
            assert found is None or found.words == text[found.start : found.end] != ""


def test_the_description_of_a_mention_does_not_grow_with_the_report():
    finder = Finder.start(ASKED)

    def most_features(repeats):
        words = " ".join(
            f"{chr(97 + n % 26)}{chr(97 + n // 26)}q 2/4 cores" for n in range(repeats)
        )
        found = candidates(finder.read(words), finder.questions["cores"])
        return max(map(len, found.rivals))

    assert most_features(600) <= most_features(60) + 2


def test_the_transform_gives_the_chance_of_a_total_and_its_slope():
    rng = np.random.default_rng(0)
    for _ in range(20):
        counts, chances = rng.integers(1, 20, 8), rng.random(8)
        answer = counts[chances > 0.5].sum()
        likelihood = TotalLikelihood(counts, np.zeros(8, dtype=np.intp), np.array([answer]))
        (chance,), slopes = likelihood(chances)
        exact = total_distribution(counts, chances)[answer]
        assert 0.95 * exact - 1e-6 <= chance <= 0.95 * exact + 0.05
        (moved,), _ = likelihood(chances + 0.01 * np.eye(8)[3])
        assert (moved - chance) / 0.01 == pytest.approx(slopes[3], abs=1e-3)
