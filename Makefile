PYTHON ?= python3
BIN := .venv/bin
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
test-oldest: | build/oldest/bin/python
	sed -n '/^dependencies/,/^dev /p' pyproject.toml | grep -oE '[a-z0-9_-]+>=[0-9.]+' | sed 's/>=/==/' > build/oldest/floors.txt
	build/oldest/bin/pip install --quiet -c build/oldest/floors.txt $(TO_TEST)
	OMP_NUM_THREADS=1 build/oldest/bin/pytest $(VERSION_TESTS)

# Nothing is pinned. Delete build/newest to take newer releases.
test-newest: | build/newest/bin/python
	build/newest/bin/pip install --quiet $(TO_TEST)
	OMP_NUM_THREADS=1 build/newest/bin/pytest $(VERSION_TESTS)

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

build/oldest/bin/python:
	$(OLDEST_PYTHON) -m venv build/oldest

build/newest/bin/python:
	$(NEWEST_PYTHON) -m venv build/newest

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@ .venv/installed
