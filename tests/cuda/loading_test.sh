#!/usr/bin/env bash
# Whatever part of CUDA a machine lacks, the program starts, says why in one line, and uses the CPU.
# Usage: tests/cuda/loading_test.sh PROGRAM PLUGIN DRIVER_STUB
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/libraries"
cp "$1" "$work/bin/fourcorner"

expect_reason() {
  LD_LIBRARY_PATH=$work/libraries:${LD_LIBRARY_PATH:-} "$work/bin/fourcorner" batch demo \
    -o "$work/out" --overwrite --max-frames 1 --set output.save=keypoints 2>"$work/said"
  cat "$work/said"
  sed -n 1p "$work/said" | grep -q "^Using the CPU: .*$1"
  sed -n 2p "$work/said" | grep -q '^1 done'
}

touch "$work/libraries/libcuda.so.1"
expect_reason 'no NVIDIA driver'
cp "$3" "$work/libraries/libcuda.so.1"
expect_reason "$(basename "$2")"
cp "$2" "$work/bin"
expect_reason 'driver is a stub'
touch "$work/libraries/$(ldd "$2" | grep -o 'libcufft.so.[0-9]*' | head -1)"
expect_reason libcufft
