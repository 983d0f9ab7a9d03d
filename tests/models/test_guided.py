import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import invented_corpus
from scipy.optimize import check_grad, minimize
from sklearn.metrics import average_precision_score

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.dataset import Dataset, TrainingData
from labelcurve.core.errors import UserError
from labelcurve.core.sample import SampleSettings, draw_sample
from labelcurve.core.split import SplitSettings, split_corpus
from labelcurve.labelers.models import guided, linear
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.models.terms import max_pooling
from labelcurve.labelers.models.terms.ruled_sentences import ANSWERS, quote_sentences
from labelcurve.labelers.models.terms.vocabulary import TermSettings
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.rules.ruleset import read_rule_set

CORPUS, HELD_OUT = invented_corpus(200), invented_corpus(150, seed=1)
UNLABELLED = Corpus.unlabelled(invented_corpus(100, seed=2).reports)
GOOD = {"pleural_effusion": "effusion", "pneumothorax": "pneumothorax", "fracture": "fracture"}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rule_file(phrases, name="own.yaml"):
    labels = {label: {"phrases": [phrase]} for label, phrase in phrases.items()}
    Path(name).write_text(json.dumps({"labels": labels, "negation": {"before": ["no"]}}))
    return name


def data_of(count, corpus=CORPUS, unlabelled=UNLABELLED):
    return TrainingData(corpus.take(np.arange(1, count)), corpus.take(np.arange(1)), unlabelled)


def fitted(data, phrases=GOOD, **settings):
    model = guided.Model(guided.Settings(rules=rule_file(phrases), **settings))
    model.fit(data, Context())
    return model


def linear_scores(data):
    model = linear.Model(linear.Settings())
    model.fit(data, Context())
    return model.predict(HELD_OUT.texts)


def micro(scores):
    return average_precision_score(HELD_OUT.labels, scores, average="micro")


def saved(model, name):
    Path(name).mkdir()
    model.save(Path(name))
    return {path.name: path.read_bytes() for path in Path(name).iterdir()}


def test_good_rules_need_almost_no_labels():
    assert micro(fitted(data_of(4)).predict(HELD_OUT.texts)) > 0.99
    assert micro(linear_scores(data_of(4))) < 0.6


def test_labels_correct_what_the_rules_miss_and_what_they_overcall():
    # The rule sees only left effusions, and the experts count no small one.
    def experts(corpus):
        small = ["effusion is seen" in text for text in corpus.texts]
        labels = corpus.labels.copy()
        labels[small, 0] = False
        return replace(corpus, labels=labels)

    phrases = {**GOOD, "pleural_effusion": "left pleural effusion"}
    texts = ["There is a right pleural effusion.", "Small left pleural effusion is seen."]
    missed, overcalled = fitted(data_of(2), phrases).predict(texts)[:, 0]
    assert missed < overcalled
    missed, overcalled = fitted(data_of(200, experts(CORPUS)), phrases).predict(texts)[:, 0]
    assert missed > 0.5 > overcalled


@pytest.mark.parametrize(
    "rule",
    [{}, {"fracture": "unheard"}, {"fracture": "trachea"}, {"fracture": "chest"}],
    ids=["uncovered", "never fires", "unrelated", "always fires"],
)
def test_a_label_without_useful_rules_is_learned_as_linear_learns_it(rule):
    phrases = {"pleural_effusion": "effusion", "not_in_the_study": "heart", **rule}
    scores = fitted(data_of(100), phrases).predict(HELD_OUT.texts)
    expected = linear_scores(data_of(100))
    np.testing.assert_allclose(scores[:, 1:], expected[:, 1:], atol=1e-6)
    assert np.abs(scores[:, 0] - expected[:, 0]).max() > 1e-4


def test_rules_for_the_wrong_labels_do_no_harm():
    swapped = dict(zip(GOOD, ["fracture", "effusion", "pneumothorax"], strict=True))
    scores = fitted(data_of(100), swapped).predict(HELD_OUT.texts)
    np.testing.assert_allclose(scores, linear_scores(data_of(100)), atol=1e-6)


def test_it_sees_no_label_outside_its_sample_and_no_test_patient():
    split = split_corpus(CORPUS, {"clinic": 0.5}, SplitSettings())
    draw = draw_sample(CORPUS, split.pool_rows(0), 20, 0, SampleSettings())

    def files(name, corpus, pool=UNLABELLED):
        return saved(fitted(Dataset(corpus, split, pool).training_data(0, draw)), name)

    inside = np.isin(np.arange(len(CORPUS)), draw.rows)[:, None]
    secret = [replace(report, text="Secret effusion.") for report in CORPUS.reports]
    tested = [secret[row] for row in split.test_rows(0)]
    reports = [secret[row] if split.tested[row] else r for row, r in enumerate(CORPUS.reports)]
    changed = replace(CORPUS, reports=tuple(reports), labels=CORPUS.labels ^ ~inside)
    plain = files("plain", CORPUS)
    assert files("outside", changed, UNLABELLED + Corpus.unlabelled(tested)) == plain
    assert files("inside", replace(CORPUS, labels=CORPUS.labels ^ inside)) != plain


def test_unlabelled_text_teaches_the_words_beside_a_phrase():
    reports = [Report(f"u{n}", f"u{n}", "pool", "", f"Layering effusion {n}.") for n in range(30)]
    model = fitted(data_of(4, unlabelled=UNLABELLED + Corpus.unlabelled(reports)))
    related, unrelated = model.predict(["Layering fluid.", "Swallowed fluid."])[:, 0]
    assert related > 1.1 * unrelated


def test_unlabelled_text_is_capped_by_words_whatever_its_order():
    words = [letter * 4 for letter in "bcdfghjk" for _ in range(3)]
    reports = [Report(f"u{n}", f"u{n}", "pool", "", f"{w} {w}") for n, w in enumerate(words)]

    def known(reports, most):
        data = data_of(2, unlabelled=Corpus.unlabelled(reports))
        return set(fitted(data, max_unlabelled_words=most).vocabulary.terms) & set(words)

    assert [len(known(reports, most)) for most in (0, 47, 48)] == [0, 7, 8]
    assert known(reports, 40) == known(reports[::-1], 40)


def test_an_answer_belongs_to_its_sentence():
    text = "No effusion. A 2.5 cm fracture;\n\nno pneumothorax here. No effusion."
    (quoted,) = quote_sentences([text], load_engine(rule_file(GOOD)), list(GOOD), TermSettings())
    sentences = list(quoted)
    answers = [[ANSWERS[place] for place in sentence.answers] for sentence in sentences]
    assert answers == [[0, None, None], [None, None, 1], [None, 0, None]]
    assert "frac" in sentences[1].terms


def test_the_gradient_is_that_of_the_loss(monkeypatch):
    errors = []

    def checked(function, start, **options):
        point = np.random.default_rng(0).normal(scale=0.1, size=len(start))
        errors.append(check_grad(lambda x: function(x)[0], lambda x: function(x)[1], point))
        return minimize(function, start, **options)

    monkeypatch.setattr(max_pooling, "minimize", checked)
    mask = np.random.default_rng(0).random(CORPUS.mask.shape) < 0.8
    fitted(data_of(10, replace(CORPUS, mask=mask)))
    assert max(errors) < 1e-3


def test_batches_do_not_change_predictions(monkeypatch):
    model = fitted(data_of(20))
    whole = model.predict(HELD_OUT.texts)
    monkeypatch.setattr(guided, "BATCH", 7)
    assert (model.predict(HELD_OUT.texts) == whole).all()


def test_a_saved_folder_carries_its_own_rules():
    model = fitted(data_of(20))
    assert not any(b"own.yaml" in content for content in saved(model, "model").values())
    Path("own.yaml").unlink()
    loaded = guided.Model.load(Path("model"))
    assert (loaded.predict(HELD_OUT.texts) == model.predict(HELD_OUT.texts)).all()


def test_every_rule_file_of_the_user_is_a_dependency():
    Path("top.yaml").write_text(f"extends: {rule_file(GOOD)}\n")
    assert guided.Settings(rules="top.yaml").files() == [Path("top.yaml"), Path("own.yaml")]
    assert guided.Settings().files() == []


def test_missing_rules_are_named_before_training():
    with pytest.raises(UserError, match=r"models\.guided\.rules: .*absent\.yaml"):
        guided.Settings(rules="absent.yaml").check_ready()


def test_the_padchest_lexicon_has_at_most_five_plain_phrases_a_label():
    rules = read_rule_set(Path(__file__).parents[2] / "studies/padchest/lexicon.yaml")
    for finding in rules.labels.values():
        phrases = [phrase for _, listed in finding for phrase in listed]
        assert len(phrases) <= 5
        assert "|" not in "".join(phrases)


@pytest.mark.parametrize(("parsed", "count"), [(True, 2), (False, 3)])
def test_only_a_model_of_format_1_cuts_sentences_at_every_stop(parsed, count):
    rules, text = load_engine("rules"), "Effusion vs. scar. No fracture."
    (sentences,) = quote_sentences([text], rules, list(GOOD), TermSettings(), parsed)
    assert len(sentences) == count


def test_repeats_read_a_test_set_once_and_a_loaded_model_keeps_no_report(tmp_path, monkeypatch):
    fitted(data_of(50)).predict(HELD_OUT.texts)
    again, read = fitted(data_of(80)), []

    def counted(texts, *arguments):
        read.extend(texts)
        return quote_sentences(texts, *arguments)

    again.save(tmp_path)
    loaded = guided.Model.load(tmp_path)
    monkeypatch.setattr(guided, "quote_sentences", counted)
    remembered = again.predict(HELD_OUT.texts)
    assert not read
    for _ in range(2):
        np.testing.assert_array_equal(loaded.predict(HELD_OUT.texts), remembered)
    assert read == 2 * HELD_OUT.texts
