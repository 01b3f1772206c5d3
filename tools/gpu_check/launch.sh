#!/bin/sh
# Starts the program of this script's name with the folder's own libraries.
folder=$(cd "$(dirname "$0")/.." && pwd)
program=$folder/libexec/${0##*/}
export LD_LIBRARY_PATH="$folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
# The machine's glibc suits its driver best, so ours serves only where that one is too old.
if "$folder/libexec/shoal" --version >/dev/null 2>&1; then
  exec "$program" "$@"
fi
exec "$folder/glibc/loader" --library-path "$folder/glibc:$LD_LIBRARY_PATH" "$program" "$@"
