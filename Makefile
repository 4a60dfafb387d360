PYTHON ?= python3
BIN := .venv/bin
KERNEL_SOURCES := Cargo.toml Cargo.lock packaging/backend.py $(shell find kernel launcher -name '*.rs')
MINUTES ?= 10
# The build back end runs maturin, which it looks for on PATH.
PIP := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pip
BUILD := --quiet --no-build-isolation --no-deps
WINE_DIR ?= $(HOME)/.cache/surefind-wine
WINDOWS_PYTHON := .ci/wine/run "$(WINE_DIR)" "$(WINE_DIR)/python/python.exe"
WINDOWS_TARGET := x86_64-pc-windows-msvc
BIOME := npx --yes @biomejs/biome@2.6.11 check --error-on-warnings --indent-style=space \
	--line-width=100 src/surefind/dsh/plugin/*.js src/surefind/hosts/plugins \
	tests/support/dsh_probe.mjs bench/fff.mjs
# These modules' code runs only where `system` says that it can.
PORTABLE := --follow-imports=silent --exclude='(findfile/linux|changes/(inotify|mounts))\.py'

# The tests start thousands of Pythons, which must not each compile the package.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install ripgreps test test-release test-ripgrep wine test-windows lint format bench soak fuzz

install: .venv/built

.venv/tools: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

.venv/built: .venv/tools $(KERNEL_SOURCES)
	MATURIN_PEP517_ARGS=--locked $(PIP) install $(BUILD) --editable .
	touch $@

test: install
	cargo test --locked --quiet --no-default-features
	$(BIN)/pytest --numprocesses=auto $(ARGS)

ripgreps: .venv/tools
	.ci/ripgreps .venv/ripgreps

test-release: install ripgreps
	$(BIN)/pytest tests/release

test-ripgrep: install
	$(BIN)/pytest -s tests/release/test_ripgrep_suite.py

wine: .venv/tools
	.ci/wine/setup "$(WINE_DIR)"

test-windows: wine
	rm -rf target/windows-wheel
	. "$(WINE_DIR)/env" && MATURIN_PEP517_ARGS="--locked --target $(WINDOWS_TARGET)" \
		$(PIP) wheel $(BUILD) --wheel-dir target/windows-wheel .
	$(WINDOWS_PYTHON) -m pip install --quiet --no-index --no-deps --force-reinstall \
		--no-warn-script-location target/windows-wheel/*.whl
	$(WINDOWS_PYTHON) -m pip check
	$(WINDOWS_PYTHON) -I tests/release/smoke.py
	.ci/wine/pytest "$(WINE_DIR)" $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform=darwin $(PORTABLE)
	$(BIN)/mypy --platform=win32 $(PORTABLE) --exclude='changes/kqueue\.py'
	cargo fmt --check
	cargo clippy --all-targets --locked -- --deny warnings
	$(BIOME)

format: install
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	cargo fmt
	$(BIOME) --write

bench: install
	$(BIN)/python -m bench $(ARGS)

soak: install
	$(BIN)/python -m bench.soak --minutes $(MINUTES)

fuzz: install
	for target in planner names requests; do \
		PYTHONPATH=tests $(BIN)/python -m fuzz $$target --minutes $(MINUTES) || exit; \
	done
