"""What the tests' fork server imports and works out once, for all the commands that it runs."""

from importlib import import_module

from labelcurve.core.fingerprint import code_hashes
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.pipeline.dvc_yaml import STAGES
from labelcurve.pipeline.runner.local_runner import LIBRARIES

DVC = ("cli.parser", "repo.reproduce", "stage.cache", "stage.run", "parsing", "fs.dvc")
DVC_NEEDS = ("networkx", "scmrepo.git", "dulwich.porcelain", "pygit2")
OURS = (
    "cli.main",
    "labelers.models.guided",
    "labelers.models.linear",
    "pipeline.batches",
    "pipeline.exporting",
    "pipeline.runner.dvc_adapter",
    "pipeline.runner.run",
    "pipeline.scaffold",
)

for name in (*LIBRARIES, *DVC_NEEDS):
    import_module(name)
for name in DVC:
    import_module(f"dvc.{name}")
for name in OURS:
    import_module(f"labelcurve.{name}")
for name in STAGES:
    import_module(f"labelcurve.stages.{name}")
    code_hashes([f"stages/{name}.py"])
load_engine("rules")
