PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
COMPILED := .venv/compiled
KERNEL := $(wildcard engine/kernel/*.py engine/kernel/*.h kernel_build/*.py)

.PHONY: demo test lint kernel sanitize

demo: kernel
	@$(BIN)/zeitnot demo

test: kernel
	$(BIN)/pytest -q

lint: kernel
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The engine's tests, on a kernel built with AddressSanitizer and UBSan.
sanitize: $(INSTALLED)
	$(BIN)/python -m kernel_build.sanitize tests/engine

kernel: $(COMPILED)

$(COMPILED): $(KERNEL) | $(INSTALLED)
	@$(BIN)/python -m kernel_build
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing into .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
