PYTHON ?= python3

BIN := .venv/bin
STAMP := .venv/.installed

.PHONY: install test demo bench

install: $(STAMP)

$(STAMP): setup.py pyproject.toml slim/pyproject.toml constraints.txt $(wildcard build_support/*.py)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# ARGS=--help lists the options, and docs/speed.md explains them.
bench: install
	$(BIN)/python -m benchmarks $(ARGS)

demo: install
	$(BIN)/mrp-parser parse --text "Everybody wants to meet John." --to penman
