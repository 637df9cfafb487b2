ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
# A torch that is already in .venv stays. Otherwise this is the version that the tests ran with,
# or the last before it that the machine can have.
TESTED_TORCH := "torch<=2.13.0"
INSTALL = $(BIN)/pip install --quiet -c constraints.txt \
	$(if $(shell $(BIN)/pip list --format=freeze | grep "^torch=="),,$(TESTED_TORCH))
# Tests run side by side, so each keeps to one thread.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.14
# These tests reach every library that the package calls, and compile few games.
VERSION_TESTS ?= tests/test_settings.py tests/test_storage.py tests/envs/test_core.py \
	tests/envs/test_map_files.py tests/envs/test_textfiles.py \
	tests/envs/test_col.py tests/docs/test_your_own_game.py tests/models \
	tests/training/test_runs.py tests/training/test_stored_samples.py \
	tests/arena/test_tournament.py tests/play/test_server.py tests/play/test_rl.py \
	tests/play/test_sgf.py tests/export -m "not slow" -k "nim or not (accepts_every or every_default or a_preview)"
TO_TEST := -e ".[rl]" httpx hypothesis pytest

.PHONY: train test test-full test-versions test-oldest test-newest lint format

train: .venv/installed
	$(BIN)/python train.py env=connect4 budget.minutes=2

test: lint
	$(PYTEST) -m "not slow"

test-full: lint
	$(PYTEST) $(PYTEST_ARGS)

test-versions: test-oldest test-newest

# Each lower bound in pyproject.toml is installed exactly.
test-oldest: | build/oldest/pyvenv.cfg
	sed -n '/^dependencies/,/^dev /p' pyproject.toml | grep -oE '[a-z0-9_-]+>=[0-9.]+' | sed 's/>=/==/' > build/oldest/floors.txt
	build/oldest/$(SCRIPTS)/pip install --quiet -c build/oldest/floors.txt $(TO_TEST)
	OMP_NUM_THREADS=1 build/oldest/$(SCRIPTS)/pytest $(VERSION_TESTS)

# Nothing is pinned. Delete build/newest to take newer releases.
test-newest: | build/newest/pyvenv.cfg
	build/newest/$(SCRIPTS)/pip install --quiet $(TO_TEST)
	OMP_NUM_THREADS=1 build/newest/$(SCRIPTS)/pytest $(VERSION_TESTS)

# mypy and import-linter need the packages where they are installed: inside pencilzero/.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/tree/pencilzero && mkdir -p build/tree/pencilzero
	cd build/tree/pencilzero && ln -s ../../../pencilzero/* $(addprefix ../../../,envs models mcts configs) .
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p pencilzero
	cd build/tree && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

format: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

build/oldest/pyvenv.cfg:
	$(OLDEST_PYTHON) -m venv build/oldest

build/newest/pyvenv.cfg:
	$(NEWEST_PYTHON) -m venv build/newest

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e ".[dev]"
	touch $@ .venv/installed
