# `make run` watches a scratch copy of the example vault, and `make run VAULT=dir` watches yours.
# `make test` runs the tests. Both set everything up first.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
DESKTOP := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname))

.PHONY: run test lint docs constraints

run: export VAULT := $(VAULT)
run: $(VENV)/.base $(if $(DESKTOP),$(VENV)/.tray)
	@if [ -z "$$VAULT" ]; then \
		VAULT="$$(mktemp -d)/example" && cp -R examples/vault "$$VAULT" && \
		echo "A scratch copy of the example vault is in $$VAULT. Edit a page there, and save it."; \
	fi; \
	exec $(BIN)/citewatch watch "$$VAULT" $(if $(DESKTOP),--tray)

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the generated references in docs/.
docs: $(VENV)/.dev
	$(BIN)/python docs/generate.py

# Pins the newest versions that pyproject.toml allows, for every platform. It needs uv.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("citewatch needs Python 3.11 or later. Name one with `make PYTHON=python3.12`.")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citewatch in $(VENV)."
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.tray: $(VENV)/.base
	@echo "Installing the tray."
	@$(INSTALL) --editable '.[tray]'
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citewatch and its test tools in $(VENV)."
	@$(INSTALL) --editable '.[dev,tray]'
	@touch $@ $(VENV)/.base $(VENV)/.tray
