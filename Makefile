PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# pip builds .venv from the versions that constraints.txt pins.
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo quick repro install test lint bench gpu-check

demo: install  ## Label public reports in the browser, in demo/
	"$(BIN)/labelcurve" demo demo

quick: install  ## A small study on OpenI, in quick/
	test -d quick || "$(BIN)/labelcurve" init quick --example openi
	cd quick && "$(BIN)/labelcurve" run

repro: install  ## The whole study; JOBS=N sets how many stages run at once
	"$(BIN)/labelcurve" run $(if $(JOBS),--jobs $(JOBS))

install: .venv/installed

test: .venv/installed-dev
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: .venv/installed-dev  ## Speed against peers; run `make repro` first
	"$(BIN)/python" benchmarks/all.py

gpu-check: install
	"$(BIN)/python" benchmarks/gpu_check.py

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "labelcurve needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) ".[dev,parse,ray,s3]"
	touch $@
