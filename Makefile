PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: check demo test lint format neural

check: lint test

demo: $(VENV)/.installed
	$(BIN)/tieout underwrite examples/larkspur --out build/demo
	$(BIN)/tieout research "What was revenue in 2025?" examples/larkspur --out build/demo
	@# The note has mistakes on purpose, so the check must end with status 1.
	$(BIN)/tieout check examples/larkspur-note.md --against examples/larkspur --out build/demo; test $$? -eq 1

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Large, so `make test` leaves it out and skips its tests.
neural: $(VENV)/.installed-dev
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[neural]'

format: $(VENV)/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
