# `make report` and `make test` set up their own environment in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --only-binary :all:

.PHONY: report test clean coq

report: $(VENV)/.installed coq
	$(BIN)/verify check --out reports

test: $(VENV)/.installed-dev coq
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Coq is optional. It is installed only as root, with apt, and if VERIFY_COQC names no compiler.
coq:
	@found() { command -v "$${VERIFY_COQC:-coqc}" >/dev/null; }; \
	if ! found && [ -z "$$VERIFY_COQC" ] && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; \
	then \
		echo "Coq is missing, so it is being installed: apt-get install coq"; \
		apt-get update -qq; \
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends coq >/dev/null; \
	fi; \
	found || echo "Going on without Coq. To recheck the proofs: sudo apt-get install coq"

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.installed

clean:
	rm -rf $(VENV) .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
