# Every target makes .venv on first use. docs/install.md says what goes into it.

# PyPI has a pybullet wheel for Python 3.11 only. A sourced ROS 2 needs the Python it was built for.
ifdef ROS_DISTRO
PYTHON ?= python3
VENV_FLAGS := --system-site-packages
LOCKS := requirements/base.txt
else
# The system's own comes first: distributions optimise their builds, and pyenv by default does not.
PYTHON ?= $(shell for p in /usr/bin/python3.11 python3.11; do \
	$$p -c 'import ensurepip' 2>/dev/null && echo $$p && exit; done; echo python3)
LOCKS := requirements/base.txt requirements/ros.txt
endif

BIN := .venv/bin
INSTALLED := .venv/installed-$(or $(ROS_DISTRO),wheels)
WORKERS ?= 2

.PHONY: setup demo test test-long lint lock

setup: $(INSTALLED)
	@$(BIN)/python -m compileall -q rig_nodes
	@$(BIN)/python -m rig_nodes.graph.interfaces

demo: setup
	$(BIN)/rig demo

test: lint
	ROS_PYTHON_CHECK_FIELDS=1 $(BIN)/pytest -n $(WORKERS) --dist worksteal

test-long: setup
	$(BIN)/python -m pip install --quiet --no-deps --require-hashes -r requirements/fuzz.txt
	ROS_PYTHON_CHECK_FIELDS=1 $(BIN)/pytest -m long --timeout 0

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An environment that was made for another ROS is made afresh: the two must not mix.
$(INSTALLED): pyproject.toml setup.py $(LOCKS)
	@sh requirements/system.sh $(PYTHON)
	$(if $(filter-out $@,$(wildcard .venv/installed-*)),rm -r .venv)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV_FLAGS) .venv
	$(BIN)/python -m pip install --quiet --no-deps --require-hashes \
		$(addprefix -r ,$(LOCKS))
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

# After a change of dependencies in pyproject.toml. Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --generate-hashes --no-header --no-annotate \
	--python-version 3.11 --python-platform x86_64-manylinux_2_36
BESIDES_BASE := $$(sed -n 's/==.*//p' requirements/base.txt | sed 's/^/--no-emit-package /')
lock:
	$(LOCK) --extra dev --output-file requirements/base.txt
	$(LOCK) --extra ros --constraint requirements/base.txt --output-file requirements/ros.txt \
		$(BESIDES_BASE)
	$(LOCK) --extra fuzz --constraint requirements/base.txt --output-file requirements/fuzz.txt \
		$(BESIDES_BASE)
