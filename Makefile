# Every target sets up what it needs in .venv/. The README has the plain `uv run` forms.
export RASA_TELEMETRY_ENABLED := false
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: run test lint install

run: install
	@exec .venv/bin/medqa serve $(if $(HOST),--host $(HOST)) $(if $(PORT),--port $(PORT))

test: install
	.venv/bin/python -m pytest

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml uv.lock | $(UV)
	@"$(UV)" python find 3.10 >/dev/null 2>&1 || "$(UV)" python install 3.10 || { \
	    echo "Rasa needs Python 3.10, and uv could not download it. Install it (pyenv install 3.10, or python.org), then run make again."; exit 1; }
	"$(UV)" sync --frozen --inexact
	@touch $@

# From /, so that a pyenv without 3.10 does not trip over .python-version.
.tools/bin/uv:
	@(cd / && python3 -m venv "$(CURDIR)/.tools") && .tools/bin/pip install --quiet uv || { \
	    echo "Could not set up uv. Install it (https://docs.astral.sh/uv/getting-started/installation/), then run make again."; exit 1; }
