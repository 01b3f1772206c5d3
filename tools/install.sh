# shellcheck shell=bash disable=SC2034
# The packages that ./dev needs, and how it installs them.

build_packages=(g++ cmake ninja-build python3 libboost-dev libcereal-dev libcli11-dev libeigen3-dev
  libfast-float-dev libfmt-dev libgmock-dev libgtest-dev libhwy-dev libtomlplusplus-dev
  libbenchmark-dev libnanoflann-dev libopenblas-serial-dev libtbb-dev libutf8proc-dev libxxhash-dev
  libexpat1-dev libzip-dev nlohmann-json3-dev pkgconf zlib1g-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
browser_packages=(chromium chromium-driver python3-selenium)
manual_packages=(man-db zsh fish)
python_packages=(python3-dev python3-venv)
package_packages=(dpkg-dev file)
lint_packages=(git clang-format-19 clang-tidy-22 eslint node-typescript shellcheck)
fuzz_packages=(clang-19 libclang-rt-19-dev)
venv=${root:?}/.venv

fail() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev: this job needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, and need not fail the install.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install the packages. As root, run: apt-get install ${missing[*]}"
}

install_browser() {
  if grep -qs '^ID.*ubuntu' /etc/os-release; then
    echo "dev: Ubuntu has Chromium only as a snap. The report's browser tests skip themselves" \
      "unless chromedriver is on the PATH." >&2
    install_packages python3-selenium
  else
    install_packages "${browser_packages[@]}"
  fi
}

# install_python REQUIREMENTS
install_python() {
  if [[ ! -x $venv/bin/pip ]]; then
    install_packages python3-venv
    python3 -m venv "$venv"
  fi
  # Most of PyTorch is never imported, so compiling it all would waste a minute.
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$root/$1" >&2
}

# install_oldest_cuda FOLDER. Points CUDACXX at the nvcc of CUDA 12.0, unless it names that already.
install_oldest_cuda() {
  [[ $("${CUDACXX:-nvcc}" --version 2>/dev/null) != *"release 12.0,"* ]] || return 0
  export CUDACXX=$1/bin/nvcc
  local headers=$1/targets/x86_64-linux/include
  [[ ! -e $headers/curand_kernel.h ]] || return 0
  command -v micromamba >/dev/null || fail "install micromamba, or set CUDACXX to CUDA 12.0's nvcc."
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge cuda-version=12.0 \
    cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl >&2
  # Of cuRAND the kernels need only the headers.
  install_python tools/kernels-requirements.txt
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --target "$1/wheel" \
    nvidia-curand-cu12==10.3.1.50 >&2
  cp "$1"/wheel/nvidia/curand/include/*.h "$headers"
  rm -r "$1/wheel"
}
