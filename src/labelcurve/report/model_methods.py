"""The methods text on the models and the labelers that they are compared with."""

from collections.abc import Mapping
from typing import Any

from labelcurve.corpus.counts import listed
from labelcurve.report import outside_labelers
from labelcurve.report.results import ModelResults, Results, where
from labelcurve.report.study_setup import LOCAL_FILE, Setup
from labelcurve.report.table import TextTable

MODELS = {
    "linear": "a logistic regression for each finding, on word stems and word pairs that were "
    "marked for negation and scaled by naive Bayes log ratios (Wang and Manning, 2012)",
    "guided": "a logistic model that scores each sentence by its words and by the answer of a "
    "rule-based labeler, and a report by its highest-scoring sentence. It learned the rules' "
    "answers from unlabelled reports first, and the labels then corrected it",
    "cnn": "a convolutional network over word embeddings learned from scratch (Kim, 2014)",
    "rnn": "a bidirectional LSTM with attention, over word embeddings learned from scratch",
    "rcnn": "a recurrent convolutional network over word embeddings learned from scratch (Lai et "
    "al., 2015)",
    "bert": "a pretrained transformer encoder, fine-tuned on the labelled reports",
}
RULE_SETS = {
    "rules": "labelcurve's built-in rule set for chest radiograph reports",
    "chexpert": "labelcurve's stand-in for the CheXpert labeler (Irvin et al., 2019), which "
    "follows that labeler's observations and conventions with phrases of its own and is not the "
    "original program",
}
TUNED = (
    "The built-in rules, from which a study's own rule file can inherit cues and phrases, "
    "were tuned on the training half of OpenI, so results on OpenI are likely to overstate their "
    "accuracy on other reports."
)

DESCRIBED = ("repeats", "small_repeats", "small_size", "rules")  # other sentences give these


def models(results: ModelResults, setup: Setup) -> str:
    sentences = [_model(name, settings, setup) for name, settings in setup.models.items()]
    if any(map(setup.rules_of, setup.models)):
        sentences.append(TUNED)
    if isinstance(results, Results):
        sentences.append(_repeats(results))
    return " ".join(sentences)


def _model(name: str, settings: Mapping[str, Any], setup: Setup) -> str:
    text = f"The {name} model was {MODELS.get(name, 'added by the authors')}."
    if encoder := settings.get("name"):
        shown = setup.shown(encoder)
        text += f" The encoder was {'read from ' * (shown == LOCAL_FILE)}{shown}."
    if rules := setup.rules_of(name):
        text += f" Its rules were {RULE_SETS.get(rules, 'those of a rule file of the study')}."
    if name != "guided":
        return text
    if not rules:
        text += " Here it was given no rules."
    if settings.get("descriptions", True) and any(f.description for f in setup.findings.values()):
        text += " It also drew on each sentence's similarity to the findings' descriptions."
    return " ".join([text, *outside_labelers.starts(setup.started)])


def _repeats(results: Results) -> str:
    groups: dict[str, list[str]] = {}
    for model in results.models:
        repeats = where(results.scores, model=model)["repeats"]
        fewest, most = int(repeats.min()), int(repeats.max())
        times = f"{fewest} to {most}" if fewest < most else most
        groups.setdefault("once" if most == 1 else f"{times} times", []).append(model)
    said = "; ".join(
        f"the {listed(names)} {'model was' if len(names) == 1 else 'models were'} trained {times}"
        for times, names in groups.items()
    )
    if list(groups) == ["once"]:
        return f"At each sample size, {said}."
    return (
        f"At each sample size, {said}. Each repeat drew its own sample and initialisation, and "
        "scores were averaged over repeats."
    )


def comparators(results: Results, setup: Setup) -> str:
    if not results.labelers:
        return ""
    settings = {name: setup.labelers.get(name, {}) for name in results.labelers}
    reading = "present" if setup.evaluate.uncertain_is_present else "absent"
    sentences = [
        "Labelers that need no training were scored on the same test reports, with an uncertain "
        f"mention counted as {reading}.",
        *(f"The labeler \u201c{name}\u201d was {_labeler(name, setup)}." for name in settings),
    ]
    if results.rules["unanswered"].any():
        sentences.append("Cells that a labeler left unanswered were left out of its comparisons.")
    said_already = any(map(setup.rules_of, setup.models))
    if not said_already and any("set" in own for own in settings.values()):
        sentences.append(TUNED)
    return " ".join(sentences)


def _labeler(name: str, setup: Setup) -> str:
    if (settings := setup.labelers.get(name, {})).get("llm"):
        return outside_labelers.language_model(setup.compared[name])
    if "set" in settings:
        return RULE_SETS.get(settings["set"], "the study's own rule set")
    return "another program, whose output was read from a file"


def final_model(results: ModelResults, setup: Setup) -> str:
    if not setup.deployed:
        return ""
    if not (
        results.audit["added_reports"]
        or any(s["training"] for s in results.audit["sources"].values())
    ):
        return f"The {setup.deployed} model had no labels to learn from, and was not calibrated."
    goal = "for the highest F1"
    if setup.goal.recall or setup.goal.precision:
        wanted = {"recall": setup.goal.recall, "precision": setup.goal.precision}
        goal = "for " + listed(f"a {rate} of {at:g}" for rate, at in wanted.items() if at)
    text = (
        f"For use, the {setup.deployed} model was trained on all labelled reports that "
        "were not reserved for testing. It was calibrated by Platt's method, and each finding's "
        f"threshold was chosen {goal}, on five-fold cross-validated predictions for those training "
        "reports that were drawn at random and labelled by people. Where they held too few "
        "positives to choose one, the threshold was 0.5."
    )
    if results.audit["folds"] > 1:
        text += (
            " Its accuracy was estimated from those predictions, with each fold's calibration and "
            "thresholds taken from the other folds."
        )
    return text


def settings_table(setup: Setup) -> TextTable:
    rows = []
    for model, settings in setup.models.items():
        # The methods text gives these two.
        if others := {key: at for key, at in settings.items() if key not in DESCRIBED}:
            rows.append([model, setup.shown(others)])
    note = "Other settings were this release's defaults. Names of local files are withheld."
    return TextTable("Settings of the models", note, ["Model", "Settings"], rows, 2)
