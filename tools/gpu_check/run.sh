#!/bin/sh
# Usage: run.sh [RESULTS]. Tests and times this machine's GPU, and writes RESULTS/summary.txt.
set -u
folder=$(cd "$(dirname "$0")" && pwd)
results=${1:-gpu-check-results}
mkdir -p "$results" || exit 2
summary=$results/summary.txt
shoal=$folder/bin/shoal
export SHOAL_PROGRAM="$shoal" SHOAL_REFERENCE="$folder/reference" SHOAL_DEVICE=cuda
failures=0

say() { printf '%s\n' "$*" | tee -a "$summary"; }

# step NAME COMMAND...
step() {
  name=$1
  shift
  "$@" >"$results/step.log" 2>&1
  status=$?
  { echo "== $name" && cat "$results/step.log"; } >>"$results/log.txt"
  if [ $status -eq 0 ]; then
    say "passed   $name"
  else
    say "FAILED   $name"
    say "$(tail -n 15 "$results/step.log")"
    failures=$((failures + 1))
  fi
  return $status
}

finish() {
  rm -f "$results/step.log"
  say "$1"
  exit $((failures > 0))
}

: >"$summary"
: >"$results/log.txt"
say "$(date -u) $("$shoal" --version)"
say "$(nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader 2>/dev/null)"
step "a GPU answers" "$shoal" bench --device cuda --workload tiny --chains 1 --time 1 ||
  finish "Nothing was checked on a GPU."

step "selftest" "$shoal" selftest --device cuda
step "kernels against the CPU" "$folder/bin/gpu_tests"
step "exact values" "$folder/bin/program_tests" --gtest_filter='*Reference*'
step "a network" "$shoal" run --device cuda --quiet --out "$results/network" --keep 16 --hidden 64,64
step "demo" "$shoal" run --device cuda --quiet --out "$results/demo" --keep 16

sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer)
for tool in memcheck racecheck initcheck synccheck; do
  if [ -n "$sanitizer" ]; then
    step "compute-sanitizer $tool" "$sanitizer" --tool "$tool" --error-exitcode 1 \
      --target-processes all "$folder/bin/gpu_tests"
  else
    say "not run  compute-sanitizer $tool: it is not installed"
  fi
done

for device in cuda cpu; do
  step "bench on $device" "$shoal" bench --device "$device" && say "$(cat "$results/step.log")"
done
finish "$failures steps failed. The whole output is in $results/log.txt."
