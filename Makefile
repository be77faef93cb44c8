PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install --quiet
LOCKED := --constraint constraints.txt

.PHONY: run test lint docs bench lock

run: .venv/.app
	$(BIN)/ap-explorer app $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/.lint .venv/.docs  # mypy checks the site's hooks against MkDocs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

docs: .venv/.docs
	$(BIN)/mkdocs build --strict $(ARGS)

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

lock: .venv/.app
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-annotate --custom-compile-command "make lock" --output-file constraints.txt

.venv/.app: pyproject.toml requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) $(LOCKED) --editable .
	@touch $@

.venv/.test: .venv/.app
	$(INSTALL) $(LOCKED) --editable '.[test]'
	@touch $@

.venv/.docs: .venv/.app
	$(INSTALL) $(LOCKED) --editable '.[docs]'
	@touch $@

.venv/.lint .venv/.bench: .venv/.%: .venv/.test
	$(INSTALL) $(LOCKED) --editable '.[$*]'
	@touch $@
