#!/usr/bin/env bash
# Usage: store.sh SHOAL FOLDER. Saves what a released shoal writes, for resuming/stored_test.cpp.
# Each command is carried out twice: to its end in NAME, and interrupted in NAME_interrupted.
set -euo pipefail
program=$(realpath "$1")
target=$(realpath -m "$2")

# A checkpoint names the folder in which it was begun, and is resumed from there if that exists.
scratch=$(mktemp -d /tmp/shoal-stored-XXXXXX)
trap 'rm -rf "$scratch" "$scratch.log"' EXIT
cd "$scratch"
export OMP_WAIT_POLICY=passive
device=(--device cpu --simd portable --threads 1 --quiet)

# finished NAME ARGUMENTS...
finished() {
  "$program" "${@:2}" "${device[@]}" --out "$1" >/dev/null
}

# both NAME CUE ARGUMENTS... The interruption comes two checkpoints after the output shows the cue.
both() {
  local folder=$1_interrupted cue=$2 process last
  finished "$1" "${@:3}"
  : >"$scratch.log"
  "$program" "${@:3}" "${device[@]}" --checkpoint-every 0.05 --out "$folder" >"$scratch.log" &
  process=$!
  until [[ -e $folder/checkpoint.shoal && $(<"$scratch.log") == *$cue* ]]; do
    kill -0 "$process"
    sleep 0.01
  done
  for _ in 1 2; do
    last=$(cksum "$folder/checkpoint.shoal")
    while [[ $(cksum "$folder/checkpoint.shoal") == "$last" ]]; do sleep 0.01; done
  done
  kill -TERM "$process"
  wait "$process" || (($? == 130))
  [[ -e $folder/checkpoint.shoal ]]
}

predictions() {
  "$program" predict "$1" --data "$2" --seed 1 --out "$1_predictions.csv" >/dev/null
}

# Forty patients with six visits each.
awk 'BEGIN {
  split("ash birch cedar elm fir oak pine yew", tree); split("ant bee cat doe eel", animal)
  print "patient_id,date,age,dose,ward,outcome"
  for (visit = 0; visit < 6; visit++) for (p = 0; p < 40; p++) {
    age = 30 + p * 37 % 50; dose = (p * 13 + visit * 29) % 97 / 10
    printf "%s-%s,2024-%02d-%02d,%d,%.1f,%s,%s\n", tree[1 + p % 8], animal[1 + p % 5],
      1 + 2 * visit, 1 + p % 28, age, dose, p % 3 ? "north" : "south",
      (age + 3 * dose > 70 ? "ill" : "well")
  }
}' >visits.csv
{ head -n 21 visits.csv; echo 'larch-fox,2025-01-05,61,4.2,north,ill'; } >new_visits.csv

cat >run.toml <<'TEXT'
format_version = 1

synthetic = "halfspace"
features = 3
rows = 400
beta = 80
prior_std = 0.3
chains = 8000
keep = 16
times = [0, 20, 100]
marginals = ["pc1", 1]
TEXT
cat >sweep.toml <<'TEXT'
synthetic = "halfspace"
features = 3
rows = 400
chains = 8000
keep = 16
times = [0, 20, 100]
no-densities = true

[grid]
beta = [20, 80]
TEXT
printf '%s\n' 0.5,-1,0.25 -2,0.1,1 0.01,0.02,-0.03 1,1,1 -1,-1,-1 0,2,-2 >new_points.csv

both run Device run run.toml
both visits Device run --data visits.csv --target outcome --chains 3000 --keep 16 --points 3 \
  --no-densities
both certify '' certify --synthetic halfspace --features 3 --rows 200 --budget 0.1 --keep 8 \
  --no-densities
both sweep run-001 sweep sweep.toml
"$program" flow --synthetic linear --features 1 --no-bias --points 2 --time 5 --quiet --out flow \
  >/dev/null

predictions visits new_visits.csv
for folder in run certify sweep/run-002; do predictions "$folder" new_points.csv; done
mv sweep/run-002_predictions.csv sweep_predictions.csv

find . -name report.html -delete
cp -r . "$target"
