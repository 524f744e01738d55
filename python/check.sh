#!/usr/bin/env bash
# Builds a wheel, installs it in a virtual environment under target/, and checks and tests the package.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m venv target/venv
# shellcheck disable=SC1091
source target/venv/bin/activate
pip install --quiet --requirement python/requirements-dev.txt

ruff check
ruff format --check
mypy

# A debug build shares most of its compiled dependencies with the Rust tests.
rm -rf target/wheels
maturin build --out target/wheels
pip install --quiet --force-reinstall --no-deps target/wheels/*.whl
(cd target && python -m mypy.stubtest gigalife._native)
# Without this variable Mesa prints an error, and some tests expect silence.
XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$PWD/target}" pytest
