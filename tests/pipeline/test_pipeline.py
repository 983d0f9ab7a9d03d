"""dvc.yaml, and whether each stage's deps cover the code that it really imports."""

import json
import re
import shutil
from pathlib import Path

import pytest
from dvc.repo import Repo
from invented import invented_corpus

from labelcurve.annotation.ledger import Ledger
from labelcurve.core import fingerprint, layout
from labelcurve.core.git import git
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.settings import read_params
from labelcurve.core.study import Study
from labelcurve.labelers.models.classifier import model_names, model_settings
from labelcurve.pipeline import dvc_yaml as pipeline
from labelcurve.pipeline.checks import check_params
from labelcurve.pipeline.new_folder import COPIED
from labelcurve.pipeline.profiles import apply_profile
from labelcurve.pipeline.run_records import model_fingerprint
from labelcurve.pipeline.scaffold import init_example
from labelcurve.pipeline.template import TEMPLATES
from studies import REPOSITORY

# Stages may import more as they work, so each one is really run.
LIST_IMPORTS = """
import atexit, runpy, sys
ours = lambda: (m.__file__ for name, m in sys.modules.items() if name.startswith("labelcurve."))
atexit.register(lambda: print("", *ours(), sep="\\nimported "))
sys.argv.pop(0)
runpy.run_module(f"labelcurve.stages.{sys.argv[0]}", run_name="__main__")
"""


def test_the_committed_pipeline_is_what_the_templates_give():
    assert (REPOSITORY / "dvc.yaml").read_text() == pipeline.render_pipeline(Study.open(REPOSITORY))
    for target, template in COPIED.items():
        if target.startswith("plots/"):
            assert (REPOSITORY / target).read_bytes() == (TEMPLATES / template).read_bytes()


def test_each_stage_imports_only_what_it_depends_on(study):
    with Repo(str(study.folder)) as repo:
        stages = {stage.name.split("-")[0]: stage for stage in repo.index.stages}
    assert {"train@linear", "train@cnn", "report"} <= stages.keys()
    (study / "src/list_imports.py").write_text(LIST_IMPORTS)
    for name, stage in stages.items():
        deps = [Path(dep.fs_path) for dep in stage.deps]
        for planned in [dep for dep in deps if dep.parent.name == "plan"]:
            deps += [study / "src/labelcurve" / f for f in json.loads(planned.read_text())["code"]]
        printed = study("python", "src/list_imports.py", *stage.cmd.split()[2:])
        imported = [study / line for line in printed.strip().split("\nimported ")[1:]]
        assert len(imported) > 3
        missed = [f for f in imported if not any(map(f.is_relative_to, deps))]
        assert [file for file in missed if file.name != "__init__.py"] == [], name


def test_packages_hold_no_code_that_a_stage_could_miss():
    for file in fingerprint.PACKAGE.glob("*/**/__init__.py"):
        assert len(file.read_text().splitlines()) == 1, file


def test_an_upgrade_changes_the_fingerprints_of_only_the_models_whose_code_changed(
    tmp_path, monkeypatch
):
    package = shutil.copytree(fingerprint.PACKAGE, tmp_path / "labelcurve")
    monkeypatch.setattr(fingerprint, "PACKAGE", package)

    def prints():
        return {m: model_fingerprint(m, model_settings(m, {})) for m in model_names()}

    for file, models in {
        "labelers/models/cnn.py": {"cnn"},
        "labelers/models/neural/training.py": {"cnn", "rnn", "rcnn", "bert"},
        "labelers/rules/sets/rules.yaml": {"guided"},
        "evaluation/bootstrap.py": set(),
        "pipeline/templates/study-readme.md": set(),
        "pipeline/scaffold.py": set(),
    }.items():
        before = prints()
        (package / file).write_text((package / file).read_text() + "\n# upgraded\n")
        assert {model for model, now in prints().items() if now != before[model]} == models


@pytest.fixture
def example(tmp_path, monkeypatch):
    init_example(tmp_path / "example", "openi")
    monkeypatch.chdir(tmp_path / "example")
    return read_params(layout.PARAMS)


def test_the_written_model_settings_are_the_defaults(example):
    for model in model_names():
        written = model_settings(model, example["models"][model])
        repeats = written.model_dump(include={"repeats", "small_repeats", "small_size"})
        assert written == model_settings(model, repeats)
    assert example["models"] == read_params(REPOSITORY / "params.yaml")["models"]


def test_git_takes_every_output_that_dvc_does_not_cache_unless_it_holds_text(example):
    text = pipeline.render_pipeline(Study.open())
    outputs = re.findall(r"(\S+): \{cache: false", text)
    with_text = {path for path in outputs if path.startswith("data/")}
    assert len(outputs) > 10 and "data/prepared/corpus.jsonl" in with_text
    for root in (Path.cwd(), REPOSITORY):
        assert set(git(root, "check-ignore", "--no-index", *outputs).stdout.split()) == with_text


def test_a_deleted_gitignore_comes_back_before_git_can_take_report_text(example):
    Path(".gitignore").unlink()
    refresh_gitignore(Study.open())
    with_text = ["data/prepared/corpus.jsonl", ".labelcurve/training/sentences.json", "batch.xlsx"]
    assert git(Path.cwd(), "check-ignore", *with_text).stdout.split() == with_text


def test_git_takes_the_record_that_a_batch_was_closed(example):
    ledger = Ledger(Path.cwd())
    ledger.close_batch(ledger.open_batch(invented_corpus(2).reports, ["fracture"], "train"))
    names = [f"ledger/{path.name}" for path in Path("ledger").glob("*.json")]
    assert len(names) == 2
    for root in (Path.cwd(), REPOSITORY):
        assert not git(root, "check-ignore", "--no-index", *names).stdout


def test_an_edited_pipeline_is_left_alone(example):
    path = Path("dvc.yaml")
    assert pipeline.refresh_pipeline(Study(Path.cwd(), {**example, "share_text": True}))
    assert "corpus.jsonl: {cache: false}" not in path.read_text()
    path.write_text(edited := path.read_text() + "# mine\n")
    assert not pipeline.refresh_pipeline(Study.open())
    assert path.read_text() == edited


def test_the_paper_profile_is_valid_keeps_the_comments_and_applies_once(example):
    assert 'models.bert.head: "cls"' in apply_profile(Study.open(), "paper")
    assert apply_profile(Study.open(), "paper") == []
    assert "# p020 is 20 percent" in layout.PARAMS.read_text()
    params = read_params(layout.PARAMS)
    check_params(Study.open())
    assert "biobert" in params["models"]["bert"]["name"]
    assert {block["repeats"] for block in params["models"].values()} == {5}
    assert {name: source["test"] for name, source in params["sources"].items()} == {
        "mimic": "given",
        "openi": 0.5,
        "private": "none",
    }


def test_only_this_repository_has_the_curve_from_descriptions(example):
    assert "descriptions" not in read_params(Path("dvc.yaml"))["stages"]
    stage = read_params(REPOSITORY / "dvc.yaml")["stages"]["descriptions"]
    assert all((REPOSITORY / dep).exists() for dep in stage["deps"] if dep != pipeline.ARCHIVE)
    assert {"studies/descriptions/findings.csv", "src/labelcurve/labelers/models/guided.py"} < {
        *stage["deps"]
    }
