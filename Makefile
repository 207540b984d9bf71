PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test quick lint bench integration

run: .venv/.run
	$(BIN)/camebench

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist worksteal

quick: .venv/.dev
	$(BIN)/pytest -n 2 -m "not browser"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

# Real packages and models, in an environment of their own. Needs CAMEBENCH_SAMPLES.
integration:
	$(PYTHON) -m venv .venv/integration
	.venv/integration/bin/pip install --quiet -r requirements.txt -r integration/requirements.txt
	.venv/integration/bin/python -m pytest integration

.venv/.run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.run requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
