#!/usr/bin/env bash
# Usage: gpu_check_test.sh BUILD
set -euxo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$(dirname "${BASH_SOURCE[0]}")/../tools/gpu_check/pack.sh" "$1" "$scratch/packed"
cd "$scratch"
mv packed "moved elsewhere"
folder="$scratch/moved elsewhere"

# With the folder's own loader, and no library from this machine.
"$folder/glibc/loader" --library-path "$folder/glibc:$folder/lib" --list "$folder/libexec/shoal" >libraries
grep -q libstdc++ libraries
test -z "$(grep ' => ' libraries | grep -vF "$folder")"
SHOAL_PROGRAM=$folder/bin/shoal SHOAL_REFERENCE=$folder/reference \
  "$folder/bin/program_tests" --gtest_filter='*SamplesMeetTheExactValues/0' | grep 'PASSED.* 1 test'

status=0
CUDA_VISIBLE_DEVICES='' "$folder/run.sh" results || status=$?
test $status = 1
grep -q 'Nothing was checked on a GPU' results/summary.txt
