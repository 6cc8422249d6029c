PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: setup demo test test-slurm bench docs

setup: .venv/installed-all

demo: .venv/installed-base
	$(BIN)/lengthgen study

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

test-slurm: setup
	tests/slurm/with_cluster.sh $(BIN)/pytest tests/slurm

bench: setup
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/raspl_speed.py
	$(BIN)/python benchmarks/compiler_speed.py
	$(BIN)/python benchmarks/equivalence_speed.py
	$(BIN)/python benchmarks/learning_speed.py
	$(BIN)/python benchmarks/positions_coverage.py

docs: setup
	$(BIN)/python docs/catalogue.py > docs/catalogue.md

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("lengthgen needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-all: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch .venv/installed-base $@
