#!/usr/bin/env bash
# Usage: pack.sh BUILD FOLDER. Gathers a build's GPU checks, and every library that they load.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$1 folder=$2
limit_megabytes=60 # with code for every supported GPU

rm -rf "${folder:?}"/{benchmarks,bin,libexec,lib,glibc,reference}
mkdir -p "$folder"/{benchmarks,bin,libexec,lib,glibc}
for program in shoal tests/gpu_tests tests/program_tests; do
  name=${program##*/}
  strip -o "$folder/libexec/$name" "$build/$program"
  cp "$here/launch.sh" "$folder/bin/$name"
done
cp "$here/run.sh" "$here"/../../{LICENSE,examples/mnist.toml} "$folder"
cp "$here"/../../benchmarks/*.{py,txt} "$folder/benchmarks"
cp -r "$here/../../tests/reference" "$folder"

ldd "$folder"/libexec/* | grep -o '/[^ ]*\.so[^ ]* ' | sort -u | while read -r library; do
  case ${library##*/} in
    ld-linux*) cp "$library" "$folder/glibc/loader" ;;
    # The driver loads the other parts of glibc, and they must be of one version.
    libc.so.6) cp "${library%/*}"/lib{c.so.6,m.so.6,dl.so.2,pthread.so.0,rt.so.1} "$folder/glibc" ;;
    libm.so.* | libdl.so.* | libpthread.so.* | librt.so.*) ;;
    *) cp "$library" "$folder/lib" ;;
  esac
done

megabytes=$(($(du -sb "$folder" | cut -f1) / 1000000 + 1))
if ((megabytes >= limit_megabytes)); then
  echo "$folder takes $megabytes MB, and should stay under $limit_megabytes." >&2
  exit 1
fi
echo "Copy $folder ($megabytes MB) to a machine with an NVIDIA GPU, and run its run.sh."
