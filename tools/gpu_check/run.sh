#!/bin/sh
# Usage: run.sh [RESULTS [SECONDS]]. Tests and times this machine's GPU, and writes
# RESULTS/summary.txt. The most useful steps come first, and all end within SECONDS (540).
set -u
folder=$(cd "$(dirname "$0")" && pwd)
results=${1:-gpu-check-results}
seconds=${2:-540}
case $seconds in *[!0-9]* | 0*) echo "Usage: run.sh [RESULTS [SECONDS]]" >&2 && exit 2 ;; esac
grace=3 # between SIGTERM and SIGKILL
deadline=$(($(date +%s) + seconds - grace - 1))
mkdir -p "$results" || exit 2
summary=$results/summary.txt
shoal=$folder/bin/shoal
export SHOAL_PROGRAM="$shoal" SHOAL_REFERENCE="$folder/reference" SHOAL_DEVICE=cuda SHOAL_MPI=off
failed=0
unfinished=0

say() { printf '%s\n' "$*" | tee -a "$summary"; }

# step NAME LIMIT LINES COMMAND... LIMIT is its share of 540 seconds, and its last LINES go into the
# summary.
step() {
  name=$1 limit=$((($2 * seconds + 539) / 540)) lines=$3
  shift 3
  began=$(date +%s)
  [ $limit -le $((deadline - began)) ] || limit=$((deadline - began))
  if [ $limit -le 0 ]; then
    say "not run  $name: the time is up"
    unfinished=$((unfinished + 1))
    return 1
  fi
  # In the background, since Ctrl-C does not reach what timeout runs.
  timeout -k $grace $limit "$@" >"$results/step.log" 2>&1 &
  wait $!
  status=$?
  took=$(($(date +%s) - began))
  { echo "== $name" && cat "$results/step.log"; } >>"$results/log.txt"
  if [ $status -eq 0 ]; then
    say "passed   $name ($took s)"
  elif [ $took -ge $limit ] && ! grep -Eq '^(FAILED|\[  FAILED|=+ (Invalid|Uninit|Error|Barrier))' \
    "$results/step.log"; then
    say "STOPPED  $name, at its limit of $limit s"
    unfinished=$((unfinished + 1)) lines=15
  else
    say "FAILED   $name ($took s)"
    failed=$((failed + 1)) lines=15
  fi
  tail -n "$lines" "$results/step.log" | sed 's/^/    /' | tee -a "$summary"
  rm "$results/step.log"
  return $status
}

# job NAME LIMIT COMMAND [OPTIONS]: one of shoal's, on the embedded table.
job() {
  label=$1 share=$2
  shift 2
  # An earlier check may have left a checkpoint, and resuming it would spoil the time.
  rm -f "$results/$label/checkpoint.shoal"
  step "$label" "$share" 0 "$shoal" "$@" --quiet --out "$results/$label"
}

trap 'kill $! 2>/dev/null; say "Interrupted."; exit 130' HUP INT TERM
: >"$summary"
: >"$results/log.txt"
say "$(date -u) $("$shoal" --version)"
if command -v nvidia-smi >/dev/null; then
  step "nvidia-smi" 10 16 nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader
fi
# The driver may first have to compile the kernels for a card that is newer than the build.
if ! step "a GPU answers" 120 0 "$shoal" bench --device cuda --workload tiny --chains 1 --time 1; then
  say "Nothing was checked on a GPU."
  exit 1
fi

step "selftest" 60 1 "$shoal" selftest --device cuda
step "bench on the GPU" 45 15 "$shoal" bench --device cuda
for device in cuda cpu; do
  step "few chains on $device" 20 15 "$shoal" bench --device $device --workload mlp --chains 1,16,256
done
job demo 30 run --device cuda --keep 16
job certify 60 certify --device cuda
step "kernels against the CPU" 90 1 "$folder/bin/gpu_tests"
step "exact values" 60 1 "$folder/bin/program_tests" --gtest_filter='*Reference*'
job network 30 run --device cuda --keep 16 --hidden 64,64
step "bench on the CPU" 45 15 "$shoal" bench --device cpu

sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer)
for tool in memcheck racecheck initcheck synccheck; do
  if [ -n "$sanitizer" ]; then
    step "compute-sanitizer $tool" 75 1 "$sanitizer" --tool "$tool" --error-exitcode 1 \
      --target-processes all "$folder/bin/gpu_tests"
  else
    say "not run  compute-sanitizer $tool: it is not installed"
  fi
done

say "$failed steps failed, and $unfinished ran out of time. The whole output is in $results/log.txt."
[ $failed -eq 0 ] || exit 1
[ $unfinished -eq 0 ] || exit 3
