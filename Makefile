# Each target sets up all that it needs. tox builds the wheel and installs it in .venv.
PYTHON ?= python3
TOX = .tox/runner/bin/tox

.PHONY: demo docs test

demo: $(TOX)
	$(TOX) run --notest
	.venv/bin/phonia demo

docs: $(TOX)
	$(TOX) run --notest
	.venv/bin/mkdocs build --strict

test: $(TOX)
	$(TOX) run

$(TOX):
	$(PYTHON) -m venv .tox/runner
	.tox/runner/bin/python -m pip install --quiet "tox>=4.21"
