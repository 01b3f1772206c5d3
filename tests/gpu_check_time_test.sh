#!/usr/bin/env bash
# The GPU check's order and limits, with a clock and programs of the test's own.
set -euxo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "${BASH_SOURCE[0]}")/../tools/gpu_check/run.sh" "$scratch"
cd "$scratch"
mkdir bin
cat >bin/date <<'TEXT'
#!/bin/sh
cat clock
TEXT
# A command that matches $HANGS prints $LAST_WORDS, and has to be killed.
cat >bin/timeout <<'TEXT'
#!/bin/bash
cp results/summary.txt summary_before_last_step
[[ $* =~ $HANGS && $* != *"--chains 1 --time 1" ]] || exec "${@:4}"
echo "$LAST_WORDS"
echo $(($(cat clock) + $2 + $3)) >clock
exit 137
TEXT
for program in shoal gpu_tests program_tests compute-sanitizer nvidia-smi; do
  printf '#!/bin/sh\necho "ran with $*"\n' >bin/$program
done
chmod +x bin/*

# check HANGS LAST_WORDS STATUS [SECONDS]
check() {
  echo 0 >clock
  local status=0
  HANGS=$1 LAST_WORDS=$2 PATH=$scratch/bin:$PATH ./run.sh results "${@:4}" || status=$?
  test $status = "$3"
}

check nothing '' 0
grep -q '^passed   certify' results/summary.txt
grep -q '^    ran with bench --device cuda --engine lock-step .*--chains 64,128' results/summary.txt
grep -q '^not run  mnist' results/summary.txt
grep -q '^passed   compute-sanitizer initcheck' summary_before_last_step

MNIST=$scratch PYTHON=$scratch/bin/shoal check nothing '' 0
grep -q '^passed   mnist' results/summary.txt
grep -q '^passed   JAX and PyTorch' results/summary.txt

check selftest 'half done' 3
grep -A1 '^STOPPED  selftest, at its limit of 60 s' results/summary.txt | grep -q 'half done'
grep -q '^passed   compute-sanitizer synccheck' results/summary.txt

check memcheck '========= Invalid __global__ read' 1
grep -q '^FAILED   compute-sanitizer memcheck' results/summary.txt

check . '' 3
test "$(cat clock)" -le 540
grep -q '^STOPPED  every workload' results/summary.txt
grep -q '^not run  compute-sanitizer synccheck: the time is up' results/summary.txt

check . '' 3 100
test "$(cat clock)" -le 100
check nothing '' 2 soon
