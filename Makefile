PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TRAINABLE := .venv/trainable
COMPILED := .venv/compiled
KERNEL := $(shell find engine/kernel kernel_build -name '*.py' -o -name '*.h')
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
# The tests start many processes, and without cached bytecode each would compile its imports.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile
BIOME := npx --yes @biomejs/biome@2.6.11

.PHONY: demo play test test-slow lint kernel train-extra sanitize config-reference soak week try-install try-image try-ports

demo: kernel
	@$(BIN)/zeitnot demo

play: kernel
	@$(BIN)/zeitnot play

test: kernel
	$(PYTEST) -m 'not slow'

test-slow: kernel
	$(PYTEST) -m slow

# mypy needs PyTorch for the trainer, and the pages' linter needs Node.
lint: kernel train-extra
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

# The engine's tests, on a kernel built with AddressSanitizer and UBSan. The review's tests are
# slow there, and reach no more of the kernel.
sanitize: $(INSTALLED)
	$(BIN)/python -m kernel_build.sanitize tests/engine --ignore tests/engine/test_review.py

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

# Compiles the engine with Clang, and for arm64 under qemu-user, and compares the benches.
PORTS ?= clang arm64
try-ports: kernel
	deploy/try-ports.sh $(PORTS)

# Builds the image with buildah, and plays a game from it. Needs root.
try-image: kernel
	deploy/try-image.sh

kernel: $(COMPILED)

train-extra: $(TRAINABLE)

$(COMPILED): $(KERNEL) | $(INSTALLED)
	@$(BIN)/python -m kernel_build
	@touch $@

# Only what the extra adds: to install the project again would compile the kernel again.
$(TRAINABLE): $(INSTALLED)
	@echo "Installing PyTorch into .venv"
	@$(PIP_INSTALL) torch
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing into .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(PIP_INSTALL) --editable '.[dev]'
	@$(BIN)/python -m compileall -q bot engine
	@touch $@
