"""Runs a stage with the code beside this file, so that an experiment uses its own workspace."""

import importlib.util
import runpy
import sys

if importlib.util.find_spec("dvc") is None:
    sys.exit(f"Error: {sys.executable} is not the study's Python. Activate .venv and run again.")
sys.argv.pop(0)
if sys.argv[0].endswith(".py"):  # a stage of this repository alone
    runpy.run_path(sys.argv[0], run_name="__main__")
else:
    runpy.run_module(f"labelcurve.stages.{sys.argv[0]}", run_name="__main__", alter_sys=True)
