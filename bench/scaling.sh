#!/usr/bin/env bash
# Prints batch's time and peak memory as the number of images, pages and sizes grows.
# Usage: bench/scaling.sh BACKEND [EXECUTABLE]
set -euo pipefail
backend=$1
fourcorner=${2:-$(dirname "$0")/../build/bin/fourcorner}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

noise_image() { { printf 'P5 %d %d 255\n' "$2" "$3"; head -c $(($2 * $3)) /dev/urandom; } >"$1"; }

gpu_mib() {
  [[ $backend == cuda ]] || { echo 0; return; }
  nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits | head -n 1
}

measure() {
  local start=${EPOCHREALTIME/./} host=0 gpu=0 now
  "$fourcorner" batch "$work/$1" -o "$work/out" --backend "$backend" --set filters=blur 2>/dev/null &
  while now=$(awk '/VmHWM/ { print $2 }' "/proc/$!/status" 2>/dev/null) && [[ -n $now ]]; do
    host=$now
    now=$(gpu_mib)
    ((now < gpu)) || gpu=$now
    sleep 0.02
  done
  wait $!
  printf '%-16s %6d ms %5d MiB host %5d MiB GPU\n' "$1" $(((${EPOCHREALTIME/./} - start) / 1000)) $((host / 1024)) "$gpu"
  rm -r "$work/out"
}

noise_image "$work/one.pgm" 320 240
for count in 1000 10000; do
  mkdir "$work/images-$count"
  seq "$count" | xargs -P 8 -I{} ln "$work/one.pgm" "$work/images-$count/{}.pgm"
  measure "images-$count"
done

for count in 100 1000; do
  "$fourcorner" batch demo -o "$work/pages-$count" --max-frames "$count" --set color=gray \
    --set 'output={save: filtered, depth: float}' --set features.detector=none 2>/dev/null
  measure "pages-$count"
  rm -r "$work/pages-$count"
done

for count in 50 500; do
  mkdir "$work/sizes-$count"
  for ((i = 0; i < count; i++)); do
    noise_image "$work/sizes-$count/$i.pgm" $((200 + i * 277 % 601)) $((200 + i * 131 % 401))
  done
  measure "sizes-$count"
done
