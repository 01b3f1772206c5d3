#!/usr/bin/env bash
# Usage: check_package.sh BUILD [CHECK...]. Uses the .deb, the tarball, a build from a git URL and a
# wheel as their users would, with the checkout out of reach. It installs the .deb for a while, and
# so needs root.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/install.sh
source "$root/tools/install.sh"
build=$(realpath "$1")
small_run=(run --chains 2000 --device cpu --quiet)

[[ $(dpkg-query -Wf '${db:Status-Status}' shoal 2>/dev/null) != installed ]] ||
  fail "this check would replace and remove the installed package shoal. Remove it first."
scratch=$(mktemp -d)
remove_deb() { as_root dpkg --purge shoal >/dev/null 2>&1; }
trap 'remove_deb; as_root rm -rf "$scratch"' EXIT
cd "$scratch"
# An empty file system covers the checkout and the build, for this one command.
away() {
  # shellcheck disable=SC2016
  as_root unshare --mount sh -ec \
    'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; test ! -e "$2/dev"; shift 2; exec "$@"' \
    sh "$build" "$root" "$@"
}
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
quietly() { "$@" >log 2>&1 || fail "$(cat log && echo "this failed: $*")"; }
same_curves() { cmp expected/curves.csv "$1/curves.csv"; }

# check_consumer FOLDER TABLE, for a build of examples/library
check_consumer() {
  quietly away "$1/best_time" "$2" "$1/results"
  same_curves "$1/results"
  local status=0
  away "$1/best_time" absent.csv nowhere 2>log || status=$?
  ((status == 2)) || fail "shoal::InputError was not caught: $(<log)"
  [[ $(away "$1/kl_decay" | head -n 1) == 1 ]] || fail "shoal::theory gave another KL at t = 0"
}

# check_installed NAME PREFIX
check_installed() {
  local examples=$2/share/doc/shoal/examples
  quietly away "$2/bin/shoal" "${small_run[@]}" --out "$1-demo"
  same_curves "$1-demo"
  quietly away "$2/bin/shoal" "${small_run[@]}" "$examples/wdbc.toml" --out "$1-example"
  same_curves "$1-example"
  [[ $(man --manpath "$2/share/man" --where shoal) == "$2"/* ]] || fail "man does not find shoal"
  test -s "$2/share/bash-completion/completions/shoal"
  if [[ $(cached SHOAL_MPI) == ON ]]; then
    quietly away mpirun --allow-run-as-root --oversubscribe -n 2 \
      "$2/bin/shoal" "${small_run[@]}" --out "$1-ranks"
    same_curves "$1-ranks"
    test -e "$2/lib/shoal/shoal_mpi.so"
  fi
  quietly away cmake -S "$examples/library" -B "$1-consumer" -G Ninja -DCMAKE_PREFIX_PATH="$2"
  grep -qF "shoal_DIR:PATH=$2/" "$1-consumer/CMakeCache.txt"
  quietly away cmake --build "$1-consumer"
  check_consumer "$1-consumer" "$examples/data/wdbc.csv"
}

check_deb() {
  local depends
  depends=$(dpkg-deb --field packages/*.deb Depends)
  [[ $depends == *libfmt* && $depends != *mpi* && $depends != *-dev* ]] ||
    fail "the .deb depends on $depends"
  # Some container images tell dpkg to leave out the documentation.
  quietly as_root apt-get -o DPkg::Lock::Timeout=200 -o 'DPkg::Options::=--path-include=*' \
    install --yes "$scratch"/packages/*.deb
  check_installed deb /usr
  remove_deb
  test ! -e /usr/bin/shoal
}

check_tarball() {
  mkdir "moved elsewhere"
  tar -xf packages/*.tar.gz -C "moved elsewhere" --strip-components 1
  check_installed tarball "$scratch/moved elsewhere"

  mkdir own
  echo 'cmake_minimum_required(VERSION 3.25)
    project(own CXX)
    find_package(shoal REQUIRED)
    shoal_add_program(own HEADER own.hpp MODEL Own)' >own/CMakeLists.txt
  cmake -S own -B own/build -DCMAKE_PREFIX_PATH="$scratch/moved elsewhere" >log 2>&1 || true
  grep -q FetchContent log || fail "an installed shoal_add_program does not point to FetchContent"
}

# The working tree, committed or not.
publish() {
  rm -rf origin.git
  git init --quiet --bare --initial-branch main origin.git
  local git=(git --git-dir "$scratch/origin.git" --work-tree "$root" -C "$root")
  "${git[@]}" add --all
  "${git[@]}" -c user.name=check -c user.email= commit --quiet --message "The working tree"
}

check_git_url() {
  publish
  quietly cmake -S "$root/tests/api/fetched" -B fetched -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DSHOAL_URL="file://$scratch/origin.git" -DSHOAL_CUDA="$(cached SHOAL_CUDA)" \
    -DSHOAL_MPI="$(cached SHOAL_MPI)" -DSHOAL_LAUNCHER="$(cached CMAKE_CXX_COMPILER_LAUNCHER)"
  quietly cmake --build fetched --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  quietly cmake --install fetched --prefix unasked
  [[ ! -e unasked && ! -e fetched/CPackConfig.cmake ]] || fail "shoal installs or packs unasked"

  cp -r fetched-shoal/examples .
  rm -rf origin.git
  find fetched-shoal -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
  quietly away fetched-shoal/build/shoal "${small_run[@]}" --out git-demo
  same_curves git-demo
  check_consumer fetched/library examples/data/wdbc.csv
  quietly away fetched/poisson/poisson check-gradient examples/poisson/visits.toml
  quietly away fetched/poisson/poisson "${small_run[@]}" examples/poisson/visits.toml --out git-own
  test -s git-own/curves.csv
  # That example's own way to shoal, which the fetched project passes over.
  quietly cmake -S "$root/examples/poisson" -B poisson -G Ninja -DSHOAL_CUDA=OFF
}

# check_python NAME, for a new environment that has the package
check_python() {
  rm -rf origin.git
  cp "$root/examples/data/wdbc.csv" .
  quietly "$build/shoal" certify --data wdbc.csv --device cpu --out "$1-expected"
  quietly away "$1/bin/shoal" "${small_run[@]}" --out "$1-command"
  same_curves "$1-command"
  quietly away "$1/bin/python" -c "import pandas, shoal
shoal.run(chains=2000, device='cpu').save('$1-demo')
shoal.certify(pandas.read_csv('wdbc.csv'), device='cpu').save('$1-certified')"
  same_curves "$1-demo"
  cmp "$1-expected/curves.csv" "$1-certified/curves.csv"
  # The same version line names the same back ends.
  [[ $("$1/bin/shoal" --version | grep -io 'cuda.*') == $("$build/shoal" --version | grep -io 'cuda.*') ]] ||
    fail "the package's CUDA is not the program's"
}

# with_pip COMMAND... In these folders, a compiler cache finds the objects of ./dev's build.
with_pip() {
  CXX=$(cached CMAKE_CXX_COMPILER) TMPDIR=$scratch CCACHE_BASEDIR=$scratch \
    quietly "$@" --config-settings build-dir=build
}

check_wheel() {
  publish
  with_pip "$root/tools/make_wheel.sh" "git+file://$scratch/origin.git" wheels
  python3 -m venv wheel
  quietly wheel/bin/pip install --no-compile wheels/*.whl
  check_python wheel
  # Those that the manylinux standard lets a wheel assume.
  local assumed='/lib(c|m|z|expat|gcc_s|stdc\+\+)\.so' outside
  outside=$(ldd wheel/lib/*/site-packages/shoal/_core*.so | grep -F '=>' | grep -vE "shoal\.libs|$assumed") || true
  [[ -z $outside ]] || fail "the wheel needs $outside"
}

# The wheel is built from the same URL, so this one runs only if it is named.
check_pip_git_url() {
  publish
  python3 -m venv from-git
  with_pip from-git/bin/pip install --no-compile "git+file://$scratch/origin.git"
  check_python from-git
}

shift
(($#)) || set -- deb tarball git_url wheel
quietly "$build/shoal" "${small_run[@]}" --out expected
[[ ! $* =~ deb|tarball ]] || quietly cpack --config "$build/CPackConfig.cmake" -B packages
for check; do
  "check_$check"
  echo "package check: $check passed, after $SECONDS s"
done
