PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
COMPILED := .venv/compiled
KERNEL := $(wildcard engine/kernel/*.py engine/kernel/*.h kernel_build/*.py)

.PHONY: demo test lint kernel sanitize config-reference soak week try-install try-image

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

config-reference: $(INSTALLED)
	$(BIN)/python -m bot.config.reference docs/config.md

soak: kernel
	$(BIN)/python -m lab.soak

week: kernel
	$(BIN)/python -m lab.week

# Installs the last commit outside the checkout in each way, and runs the demo there.
WAYS ?= wheel sdist git
try-install: $(INSTALLED)
	deploy/try-install.sh $(WAYS)

# Builds the image with buildah, and plays a game from it. Needs root.
try-image: kernel
	deploy/try-image.sh

kernel: $(COMPILED)

$(COMPILED): $(KERNEL) | $(INSTALLED)
	@$(BIN)/python -m kernel_build
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing into .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@$(BIN)/python -m compileall -q bot engine
	@touch $@
