PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: help demo test lint format schema postgres clean

help:
	@echo 'make demo    a private PostgreSQL, a live stream of reviews, the daemon and its page'
	@echo 'make test    the tests, on a private PostgreSQL (options in ARGS)'
	@echo 'make lint    ruff, mypy and import-linter'
	@echo 'make format  reformat the code'
	@echo 'make schema  regenerate the JSON Schema of the config'
	@echo 'make clean   remove .venv'

demo: postgres
	@exec $(BIN)/transformd demo $(ARGS)

test: .venv/has-test postgres
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

format: .venv/has-lint
	$(BIN)/ruff check --fix --exit-zero .
	$(BIN)/ruff format .

schema: .venv/ready
	$(BIN)/transformd schema > docs/transform.schema.json

# The machine's own PostgreSQL if it is new enough, else conda-forge's, in the user's cache.
postgres: .venv/ready
	@test -n "$$TRANSFORMD_POSTGRES_BIN" || \
	$(BIN)/python -c 'from transformd.demo.postgres import installed; raise SystemExit(not installed())' || { \
		echo 'This machine has no PostgreSQL 15 or later. Fetching one from conda-forge.'; \
		$(INSTALL) '.[postgres]' && \
		$(BIN)/python -c 'from transformd.demo.postgres import fetch_or_exit; fetch_or_exit()'; }

clean:
	rm -rf .venv

.venv/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("transformd needs Python 3.11 or later; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/has-%: .venv/ready
	$(INSTALL) '.[$*]'
	@touch $@
