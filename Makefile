PYTHON ?= python3
# The fixtures are few, so small batches and many epochs are needed to learn from them.
DEMO_OVERRIDES ?= {"trainer.num_epochs": 20, "data_loader.batch_sampler.max_pieces": 50}

BIN := .venv/bin
STAMP := .venv/.installed

.PHONY: install test demo bench

install: $(STAMP)

$(STAMP): setup.py pyproject.toml constraints.txt $(wildcard build_support/*.py)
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

# AllenNLP logs every parameter, which would bury the graph.
demo: export ALLENNLP_LOG_LEVEL ?= WARNING
demo: install
	@set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(BIN)/allennlp train training_config/eds_stack_lstm.jsonnet -s "$$work/model" \
		--overrides '$(DEMO_OVERRIDES)'; \
	echo '{"input": "Everybody wants to meet John."}' | $(BIN)/allennlp predict \
		"$$work/model/model.tar.gz" - --silent --output-file -
