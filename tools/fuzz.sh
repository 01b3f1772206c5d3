#!/usr/bin/env bash
# Usage: fuzz.sh FOLDER [SECONDS [READER...]]. ./dev installs the tools and calls this.
# The corpus stays in FOLDER, and so does any input that makes a reader fail.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
folder=$1 seconds=${2:-120} readers=("${@:3}")
((${#readers[@]})) || readers=(table libsvm numpy idx workbook arff)
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "fuzz: give the seconds for each reader, then any of: table libsvm numpy idx workbook arff" >&2
  exit 2
fi

cmake -S "$root/tests/fuzz" -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 >/dev/null
cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target "${readers[@]/#/fuzz_}" >&2
python3 "$root/tests/fuzz/write_seeds.py" "$folder/corpus"
for reader in "${readers[@]}"; do
  log=$folder/$reader.log
  if ! "$folder/fuzz_$reader" -max_total_time="$seconds" -max_len=2048 -timeout=20 \
    -artifact_prefix="$folder/$reader-" "$folder/corpus/$reader" >"$log" 2>&1; then
    tail -n 60 "$log" >&2
    exit 1
  fi
  echo "$reader: clean. $(tail -n 1 "$log")"
done
