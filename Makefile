PYTHON ?= python3
BIN := .venv/bin
ifeq ($(OS),Windows_NT)
PYTHON := python
BIN := .venv/Scripts
endif
DATA ?=

.PHONY: run install test check bench lock

run: .venv/.run
	$(BIN)/python -m streamlit run app.py

install: .venv/.dev

test: .venv/.dev
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	@test -n "$(DATA)" || { echo "Name the data folder: make bench DATA=path (see docs/benchmarks.md)"; exit 2; }
	$(BIN)/python -m benchmarks.reading "$(DATA)"
	$(BIN)/python -m benchmarks.retrieval "$(DATA)"
	$(BIN)/python -m benchmarks.answers "$(DATA)"

# Needs uv. Keeps the present pins where it can; add ARGS=--upgrade to move them.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" $(ARGS)
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) pyproject.toml --all-extras --group dev -c requirements.txt -o requirements-dev.txt

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.dev: requirements-dev.txt requirements.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch .venv/.run $@
