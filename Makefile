PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# robosuite needs NumPy 1.26, so it has an environment of its own.
ROBOSUITE := .venv-robosuite

.PHONY: install extras demo test test-robosuite lint bench results lock

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@

# Without these, the tests that need them are skipped.
extras: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[bench,franka,ray,vision]" franky-sim

$(ROBOSUITE)/.installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(ROBOSUITE)
	$(ROBOSUITE)/bin/pip install --quiet --editable ".[robosuite]" pytest \
		$$(grep -E '^(torch|mujoco)==' requirements.lock)
	touch $@

demo: $(INSTALLED)
	$(BIN)/actionschema demo

test: $(INSTALLED)
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

test-robosuite: $(ROBOSUITE)/.installed
	$(ROBOSUITE)/bin/pytest --quiet tests/robosuite_backend

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: extras $(ROBOSUITE)/.installed
	$(ROBOSUITE)/bin/python benchmarks/simulation_speed.py
	for name in training_speed feature_speed scaling; do $(BIN)/python benchmarks/$$name.py || exit 1; done

results: extras $(ROBOSUITE)/.installed
	for name in schema_learning statistics_coverage occluded_grasping headline; \
		do $(BIN)/python benchmarks/$$name.py || exit 1; done
	$(BIN)/python benchmarks/backends.py --only icp
	$(ROBOSUITE)/bin/python benchmarks/backends.py --only lift stack meshed-panda meshes

# The lock names no build of PyTorch, so that pip takes the one that suits the machine.
lock: extras
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock
