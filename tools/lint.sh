#!/usr/bin/env bash
# Usage: lint.sh lint|format BUILD. ./dev installs the tools and calls this.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$2

files() { git ls-files --cached --others --exclude-standard "$@"; }
mapfile -t cpp < <(files '*.hpp' '*.cpp' '*.cu')

if [[ $1 == format ]]; then
  clang-format-19 -i "${cpp[@]}"
  exec ruff format
fi

clang-format-19 --dry-run --Werror "${cpp[@]}"
ruff format --check
ruff check
mypy
mypy packaging
# A Node.js that is not Debian's does not look where Debian keeps eslint's modules.
NODE_PATH=/usr/share/nodejs eslint --format unix host/io/report/page
tsc --project host/io/report/page
files dev .ci/run '*.sh' | xargs shellcheck --external-sources
python3 tools/tidy.py "$build"
