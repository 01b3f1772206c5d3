#!/bin/sh
# Usage: run.sh [RESULTS [SECONDS]]. Tests and times this machine's GPU, and writes
# RESULTS/summary.txt. The most useful steps come first, and all end within SECONDS (540).
# It exits with 1 on a failure, and with 3 if steps only ran out of time. MNIST may name a folder
# with its four files, to time examples/mnist.toml. PYTHON may name an interpreter with
# benchmarks/requirements-gpu.txt, to compare with JAX and PyTorch. Any time left is spent under
# compute-sanitizer.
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

# bench NAME LIMIT [OPTIONS]
bench() {
  label=$1 share=$2
  shift 2
  step "$label" "$share" 25 "$shoal" bench --device cuda "$@"
}

# both_engines NAME [OPTIONS]
both_engines() {
  constant=$1
  shift
  for engine in fused lock-step; do bench "$constant; $engine" 15 --engine $engine "$@"; done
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
step "kernels against the CPU" 90 1 "$folder/bin/gpu_tests"
step "exact values" 45 1 "$folder/bin/program_tests" --gtest_filter='*Reference*'

bench "every workload" 45 --repeat 3
bench "64 chains of network" 15 --workload network --chains 64 --time 300
bench "without tensor cores" 15 --workload network,wide --no-tensor-cores
step "without cuBLAS" 20 25 env SHOAL_CUBLAS=none "$shoal" bench --device cuda \
  --workload network,wide --time 200

say "Each constant of the rule belongs where the two engines' kernel speeds cross."
both_engines "phase_work: a thread's work is 35 batch + 302 in mlp, and 48 batch + 512 in logistic" \
  --workload mlp,logistic --chains 1 --batch 64,128,256,512,1024 --time 1000
both_engines "chain_phase_work: it is (12800 - phase_work) / chains" \
  --workload logistic --batch 256 --chains 512,2048,4096,16384 --time 200
both_engines "fewest_fused_threads: a chain of mlp has 128" \
  --workload mlp --batch full --chains 64,128,256,512,1024 --time 100
both_engines "fewest_fused_threads: a chain of logistic has 1" \
  --workload logistic --batch full --chains 8192,16384,32768,65536 --time 20
both_engines "most_fused_weights" --workload wide --hidden 16,64,128,256 --chains 512 --time 10
both_engines "most_thread_work: this step has 2.1e6, and must take well under a second" \
  --workload network --chains 1 --time 5

job certify 45 certify --device cuda
if [ -d "${MNIST:-}" ]; then
  job mnist 45 run "$folder/mnist.toml" --device cuda \
    --data "$MNIST/train-images-idx3-ubyte.gz" --labels "$MNIST/train-labels-idx1-ubyte.gz" \
    --test-data "$MNIST/t10k-images-idx3-ubyte.gz" --test-labels "$MNIST/t10k-labels-idx1-ubyte.gz"
else
  say "not run  mnist: set MNIST to the folder with its four files"
fi
job demo 20 run --device cuda --keep 16
job both-clocks 20 run --device cuda --keep 16 --clock both --chains 64000
if [ -n "${PYTHON:-}" ]; then
  step "JAX and PyTorch" 110 12 "$PYTHON" "$folder/benchmarks/compare.py" "$shoal" --device cuda \
    --quick --time-limit 90 --workload network --workload wide --workload network-64
else
  say "not run  JAX and PyTorch: set PYTHON to an interpreter that has them"
fi
step "bench on the CPU" 30 25 "$shoal" bench --device cpu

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
