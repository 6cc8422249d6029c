PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
BYTECODE := $(BIN)/python -m compileall -qq -j0 .venv/lib src
KERNEL := src/lengthgen/model/fused
BENCHMARKS := fused_speed training_speed scaling speed raspl_speed compiler_speed equivalence_speed \
	learning_speed positions_coverage examples_speed falsify_speed verdict_speed

# Tests start many processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: kernel setup demo test test-long test-slurm test-install test-sanitizers bench docs

# It is compiled only if its sources have changed. Without it, autograd trains.
kernel: .venv/installed-all
	-$(BIN)/python $(KERNEL)/build.py

setup: kernel
	-$(BYTECODE)

demo: .venv/installed-base
	-$(BIN)/python $(KERNEL)/build.py
	-$(BYTECODE)
	$(BIN)/lengthgen study

# Without `setup`, since the tests import only a small part of what is installed.
test: kernel
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(KERNEL)/native/*
	$(CXX) -std=c++17 -fsyntax-only -Wall -Wextra -Werror -DLANES=4 $(KERNEL)/native/library.cpp
	$(BIN)/lint-imports
	$(BIN)/mypy & types=$$!; \
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile -m 'not long'; \
	tests=$$?; wait $$types && exit $$tests

test-long: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile -m long

test-slurm: setup
	tests/slurm/with_cluster.sh $(BIN)/pytest tests/slurm

test-install:
	PYTHON=$(PYTHON) tests/install/check.sh

# With GCC on Linux. Python and torch do not free everything, so leaks are not looked for.
test-sanitizers: setup
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 CXX="$(CXX)" \
	KERNEL_TEST_FLAGS="-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -DPOISON_WORKSPACE" \
	$(BIN)/pytest --capture=sys tests/training/test_fused.py

# A missed target fails the whole, but only after the other benchmarks have run.
bench: setup
	@missed=0; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py || missed=1; \
	done; exit $$missed

docs: setup
	$(BIN)/python docs/catalogue.py > docs/catalogue.md
	$(BIN)/python docs/reproductions.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("lengthgen needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-all: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch .venv/installed-base $@
