PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check $(PIP_FLAGS) -c constraints.txt -e

QUICK := tests/core tests/problems tests/files tests/api/test_batches.py tests/cli/test_bad_input.py \
	tests/analysis/test_shortcuts.py tests/automata/test_generation.py tests/test_structure.py

.PHONY: demo test test-quick test-slow test-lowest lint wheel bench gallery docs paper

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed
	$(BIN)/pytest -n auto --dist worksteal -q

test-quick: .venv/installed
	$(BIN)/pytest -n auto --dist worksteal -q $(QUICK)

test-slow: .venv/installed
	$(BIN)/pytest -n auto --dist worksteal -q -m slow

# The tests, with each dependency at the lowest version that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv .venv/lowest
	sed -n '/^lint/d; /^requires/d; s/.*"\([a-z][^"]*\)>=\([0-9.]*\)".*/\1==\2/p' pyproject.toml > .venv/lowest/floors.txt
	.venv/lowest/bin/pip install --quiet $(PIP_FLAGS) -r .venv/lowest/floors.txt -e '.[test]'
	.venv/lowest/bin/pytest -n auto --dist worksteal -q

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed  # mypy needs the folders as they are installed
	cp -Rp spacetime build/typed && cp -Rp tasks encodings learners build/typed/spacetime
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache
	$(BIN)/lint-imports

# On a GPU. For the tables in the manual: make paper PRESET=cpu DEVICE=cpu
PRESET ?= paper
DEVICE ?= cuda
paper: .venv/installed
	$(BIN)/python examples/paper --preset $(PRESET) --device $(DEVICE)

gallery: .venv/installed
	$(BIN)/python examples/gallery.py --out build/gallery

docs: .venv/installed
	$(INSTALL) '.[docs]'
	$(BIN)/mkdocs build --quiet
	$(BIN)/python examples/gallery.py --out build/site/gallery

wheel: .venv/installed
	.ci/wheel

# The other scripts there measure learning, and the results page gives their commands.
BENCHMARKS := training multiplication edit_distance shortest_paths claims rows soups parsing analysis
bench: .venv/installed
	$(INSTALL) '.[bench]'
	for name in $(BENCHMARKS); do $(BIN)/python examples/benchmarks/$$name.py || exit; done

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[test,lint]'
	touch $@
