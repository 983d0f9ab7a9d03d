"""Macro AUC-PR of `guided` when it starts from a language model, or from a file with errors.

    python benchmarks/language_model.py distil NLMCXR_reports.tgz --keep FOLDER
    python benchmarks/language_model.py files NLMCXR_reports.tgz
    python benchmarks/language_model.py files medical_tc_test.csv

The corpora and their halves are those of descriptions.py. FOLDER keeps the answers, so a second
run asks only the few questions that it times.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from descriptions import STAGE, abstracts
from guided_speed import reports_a_second
from sklearn.metrics import average_precision_score, f1_score

from labelcurve.annotation.picking import shuffled
from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.findings import Findings
from labelcurve.core.split import patient_positions
from labelcurve.labelers.descriptions.encoder import default_encoder
from labelcurve.labelers.language_model.asking import LanguageModel, open_backend
from labelcurve.labelers.language_model.cache import AnswerCache
from labelcurve.labelers.language_model.questions import Query
from labelcurve.labelers.language_model.secret import Keyring
from labelcurve.labelers.language_model.settings import LanguageModelSettings
from labelcurve.labelers.models.terms.outside_answers import (
    ByText,
    OutsideAnswers,
    save_answers,
    text_keys,
)
from labelcurve.labelers.training.distillation import distil
from labelcurve.pipeline.starting import as_log_odds


def changed(recipe, **settings):
    return replace(recipe, settings=recipe.settings.model_copy(update=settings))


def started(recipe, answers, **settings):
    save_answers({"other": answers}, recipe.settings.root / layout.start("guided"))
    return changed(recipe, start=("other",), **settings)


def from_language_model(options, recipe, pool, tested):
    folder, settings = recipe.settings.root, LanguageModelSettings(model=options.model)
    findings, backend = Findings.read(folder / layout.FINDINGS), open_backend(settings)

    def show(name, recipe):
        model = STAGE.fitted(recipe, pool, [])[0]
        scores = model.predict(tested.texts)
        area = average_precision_score(tested.labels, scores)
        f1 = f1_score(tested.labels, scores >= 0.5, average="macro")
        print(f"{name:32} AUC-PR {area:.3f}, F1 {f1:.3f}", flush=True)
        return model

    show("descriptions", recipe)
    for budget in options.questions:
        teacher = LanguageModel(settings, findings, cache_in(folder), backend=backend)
        asking = changed(recipe, questions=budget).settings
        answers, count = distil(teacher, asking, Corpus.unlabelled(pool.reports), print)
        show(f"{count:,} answers alone", started(recipe, answers, rules=None, descriptions=False))
        model = show(f"descriptions and {count:,} answers", started(recipe, answers))

    with tempfile.TemporaryDirectory() as empty:
        fresh = LanguageModel(settings, findings, cache_in(Path(empty)), backend=backend)
        fresh.ask([Query(next(iter(findings)), "This loads the model.")])
        texts = [report.text for report in shuffled(tested.reports, "timed")[: options.timed]]
        questions = [Query(name, text) for text in texts for name in findings]
        asked = len(texts) / cpu_seconds(fresh.ask, questions)
        (saved := Path(empty, "guided")).mkdir()
        model.save(saved)
        own = reports_a_second("guided", Path(empty), tested.texts)
    print(f"Reports a CPU second: asking {asked:.2f}, guided {own:,.0f} ({own / asked:,.0f} times)")


def cache_in(folder):
    return AnswerCache(folder / "answers.sqlite", Keyring(folder / "secrets"))


def cpu_seconds(work, argument):
    start = time.process_time()
    work(argument)
    return time.process_time() - start


def from_files(options, recipe, pool, tested):
    corpus, rows = pool + tested, {}
    for seed in range(options.seeds):
        bought = shuffled(pool.reports, str(seed))[:100]
        chances = np.random.default_rng(seed).random(corpus.labels.shape)
        without = STAGE.fitted(recipe, pool, bought)[0].predict(tested.texts)
        for wrong in (0.05, 0.2, 0.5):
            cells = (corpus.labels ^ (chances < wrong)).astype(float)
            by_text = ByText.of(text_keys(corpus.texts), as_log_odds(cells))
            file = OutsideAnswers("file", corpus.label_names, by_text)
            model = STAGE.fitted(started(recipe, file), pool, bought)[0]
            covered, model.evidence = model.predict(tested.texts), None
            each = (cells[len(pool) :], without, covered, model.predict(tested.texts))
            areas = [average_precision_score(tested.labels, scores) for scores in each]
            rows.setdefault(wrong, []).append([*areas, areas[2] - max(areas[:2])])
    print("wrong    file  no file    both  uncovered  worst lead")
    for wrong, runs in rows.items():
        means = "".join(f"{mean:9.3f}" for mean in np.mean(runs, axis=0)[:-1])
        print(f"{wrong:4.0%}{means}{np.min(runs, axis=0)[-1]:+12.3f}")


def main(options, folder):
    corpus, described = (abstracts if options.file.suffix == ".csv" else STAGE.openi)(options.file)
    trains = patient_positions(corpus.patients, "split 0") >= 0.5
    pool, tested = (corpus.take(np.flatnonzero(half)) for half in (trains, ~trains))
    measure = {"distil": from_language_model, "files": from_files}[options.start]
    measure(options, STAGE.described_recipe(described, options.encoder, folder), pool, tested)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", choices=["distil", "files"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("--questions", type=int, nargs="+", default=[3000])
    parser.add_argument("--timed", type=int, default=5, help="reports that are asked about whole")
    parser.add_argument("--encoder", default=default_encoder())
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder for the answers and the embeddings")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (home := arguments.keep or Path(temporary)).mkdir(parents=True, exist_ok=True)
        main(arguments, home.resolve())
