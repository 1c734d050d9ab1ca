#!/usr/bin/env bash
# install_wheel.sh WHEEL: installs it in a fresh virtual environment outside the checkout, and there compiles a
# BERT layer with weights from a .safetensors file. The environment takes NumPy from $PYTHON, by default Debian's.
set -euo pipefail

wheel=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-/usr/bin/python3}" -m venv --system-site-packages "an environment"
"an environment/bin/python" -m pip install --quiet --no-index "$wheel"
python3 -B "$here/../../benchmarks/networks.py" bert | sed '/^{-#/,$d' >bert.mlir
cp "$here/Inputs/bert.py" .
PATH=/usr/bin:/bin TENON_CACHE_DIR=$work/cache "an environment/bin/python" -I bert.py
