#!/usr/bin/env bash
# Usage: make_wheel.sh SOURCE FOLDER [PIP OPTIONS]. Leaves in FOLDER a wheel that holds the shared
# libraries it needs, and their notices. SOURCE is a checkout or a git URL.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/install.sh
source "$root/tools/install.sh"
install_packages "${build_packages[@]}" "${python_packages[@]}"
install_python tools/wheel-requirements.txt
PATH=$venv/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip wheel --no-deps --disable-pip-version-check --wheel-dir "$scratch" \
  --config-settings cmake.define.SHOAL_EVERY_GPU=ON "${@:3}" "$1"
auditwheel repair --wheel-dir "$2" "$scratch"/*.whl
