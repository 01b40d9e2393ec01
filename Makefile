# Each target sets up what it needs in .venv; PYTHON names the interpreter to start from.
PYTHON ?= python3
FREE_THREADED_PYTHON ?= python3.14t
BIN := .venv/bin
NATIVE := $(shell find pyresize include -name '*.pyx' -o -name '*.px[di]' -o -name '*.h') setup.py

.PHONY: demo test lint record bench sweep wheel sanitize sanitize-short aarch64 free-threaded

demo: .venv/built .venv/has-examples
	$(BIN)/python examples/resize_photo.py $(if $(PHOTO),"$(PHOTO)")

test: .venv/built .venv/has-test
	$(BIN)/python -m pytest -q $(ARGS)

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $$(find pyresize examples tests -name '*.pyx' -o -name '*.px[di]')
	$(BIN)/mypy

# The results in tests/recorded, from libraries that would replace or clash with those in .venv.
record: record-pillow-12.1 record-pillow-12.3 record-tensorflow-2.22

record-%: .venv/built .venv/has-test
	$(BIN)/python -m pip install -q --upgrade --target build/$* "$(subst -,==,$*).*"
	PYTHONPATH=build/$* $(BIN)/python -m tests.recorded.record $*

bench: .venv/built .venv/has-test .venv/has-benchmark build/pillow-simd
	$(BIN)/python -m benchmarks $(ARGS)

sweep: .venv/built .venv/has-test .venv/has-benchmark build/pillow-simd
	$(BIN)/python -m benchmarks.sweep $(ARGS)

wheel: .venv/has-wheels
	$(BIN)/python wheels/build.py $(ARGS)

sanitize: .venv/built .venv/has-test
	PYTHON=$(abspath $(BIN))/python tests/sanitize.sh $(ARGS)

sanitize-short: .venv/built .venv/has-examples
	PYTHON=$(abspath $(BIN))/python tests/sanitize.sh --short

aarch64: .venv/has-build
	PYTHON=$(abspath $(BIN))/python wheels/aarch64.sh $(ARGS)

free-threaded:
	PYTHON=$(FREE_THREADED_PYTHON) tests/free_threaded.sh $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q "pip>=25.1"

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --group $*
	@touch $@

.venv/built: $(NATIVE) .venv/has-build
	@echo "Compiling; this takes a minute or two."
	PYTHONWARNINGS=ignore $(BIN)/python -m pip install -q --no-build-isolation --editable .
	@touch $@

# It would replace Pillow, so it gets a folder of its own. Without it the benchmark runs, and says that it is missing.
build/pillow-simd: | $(BIN)/python
	-CC="cc -mavx2" $(BIN)/python -m pip install -q --no-deps --target $@ pillow-simd

.PRECIOUS: .venv/has-%
