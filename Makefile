PYTHON ?= python3
PORT ?= 9200
BIN := .venv/bin

.PHONY: demo test lint elasticsearch

demo: .venv/installed
	$(BIN)/python examples/demo.py build/demo

test: .venv/installed
	$(BIN)/pytest

# The checkout is the package, so mypy reaches it through a link of the package's name.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	ln -sfn .. .venv/pivots
	cd .venv && bin/mypy --config-file ../pyproject.toml -p pivots

elasticsearch: .venv/installed
	$(BIN)/python tests/support/elastic_server.py $(PORT)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@
