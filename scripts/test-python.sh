#!/usr/bin/env bash
# Builds the Python package's source distribution and from that its wheel, installs the wheel in a
# fresh environment, and runs the tests and the type checker there.
#
#   scripts/test-python.sh BINARY
set -euo pipefail

[[ -x ${1:-} ]] || { echo "usage: scripts/test-python.sh BINARY" >&2; exit 2; }
MAGICOUNT=$(realpath "$1")
cd "$(dirname "$0")/.."
# Dependencies that were compiled once are kept.
export MAGICOUNT CARGO_TARGET_DIR=$PWD/target/python

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet build==1.6.1 mypy==2.5.0

# These tests are of the front end, and need too few trials to repay full optimisation.
CARGO_PROFILE_RELEASE_OPT_LEVEL=2 CARGO_PROFILE_RELEASE_LTO=off \
    python -m build --outdir "$scratch/dist" python >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
wheel=$(echo "$scratch"/dist/*-cp310-abi3-*.whl)
pip install --quiet "${wheel}[test]"

pytest --quiet -p no:cacheprovider python/tests
mypy --strict --cache-dir target/mypy python/magicount scripts/corner_sums.py
