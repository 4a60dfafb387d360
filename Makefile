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
	packages/surefind-dsh/bin tests/support/dsh_probe.mjs bench/fff.mjs
# These modules' code runs only where `system` says that it can.
PORTABLE := --follow-imports=silent --exclude='changes/inotify\.py'

# The tests start thousands of Pythons, which must not each compile the package.
unexport PYTHONDONTWRITEBYTECODE
# Under `make --jobs`, cargo would look for a job server that it has not been given.
unexport MAKEFLAGS

.PHONY: rust install check test test-release test-ripgrep test-peers test-windows wine \
	windows-wheel windows-bundle bundle rust-tests lint format bench soak fuzz

install: .venv/built

rust:
	$(if $(shell command -v cargo),,$(error surefind needs Rust 1.88 or later: get it from https://rustup.rs, and put cargo on PATH))

.venv/tools: pyproject.toml requirements-dev.txt | rust
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

.venv/built: .venv/tools $(KERNEL_SOURCES)
	MATURIN_PEP517_ARGS=--locked $(PIP) install $(BUILD) --editable .
	touch $@

# This platform's npm packages, from what `install` has built.
bundle: install
	rm -rf dist/npm
	$(BIN)/python packaging/freeze.py target/frozen
	$(BIN)/python packaging/pack.py target/frozen dist/npm

# These tests wait for much of their time, so even two cores can use four workers.
check: lint
	$(BIN)/pytest --quick --quiet --numprocesses=4 --dist=loadfile $(ARGS)

rust-tests: | rust
	cargo test --locked --quiet --no-default-features

test: install rust-tests
	$(BIN)/pytest --numprocesses=auto $(ARGS)

# The other programs that the release tests need.
test-peers: .venv/tools
	.ci/peers .venv/peers

test-release: bundle test-peers
	.venv/peers/conda/bin/actionlint .github/workflows/*.yml
	$(BIN)/pytest tests/release $(ARGS)

test-ripgrep: install test-peers
	$(BIN)/pytest -s tests/release/test_ripgrep_*.py

wine: .venv/tools
	.ci/wine/setup "$(WINE_DIR)"

# Not beside `install`, since both builds stage surefind-rg in the same folder.
windows-wheel: wine | install
	rm -rf target/windows-wheel
	. "$(WINE_DIR)/env" && MATURIN_PEP517_ARGS="--locked --target $(WINDOWS_TARGET)" \
		$(PIP) wheel $(BUILD) --wheel-dir target/windows-wheel .

# It also installs the wheel, for `test-windows`.
windows-bundle: windows-wheel
	rm -rf "$(WINE_DIR)"/python/Lib/site-packages/surefind*
	$(WINDOWS_PYTHON) -m pip install --quiet --no-index --no-deps --force-reinstall \
		--no-warn-script-location target/windows-wheel/*.whl
	$(WINDOWS_PYTHON) -m pip check
	rm -rf target/windows-npm
	$(WINDOWS_PYTHON) packaging/freeze.py target/windows-frozen
	$(BIN)/python packaging/pack.py target/windows-frozen target/windows-npm

test-windows: windows-bundle
	$(WINDOWS_PYTHON) -I tests/release/smoke.py
	$(WINDOWS_PYTHON) -m pytest --color=no -p no:cacheprovider tests/release/test_windows_bundle.py
	.ci/wine/pytest "$(WINE_DIR)" $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --cache-dir=.mypy_cache/darwin --platform=darwin $(PORTABLE)
	$(BIN)/mypy --cache-dir=.mypy_cache/win32 --platform=win32 $(PORTABLE) \
		--exclude='changes/kqueue\.py'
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
	for target in planner names requests symbols; do \
		PYTHONPATH=tests $(BIN)/python -m fuzz $$target --minutes $(MINUTES) || exit; \
	done
