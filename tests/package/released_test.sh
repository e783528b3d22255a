#!/usr/bin/env bash
# What users have from release 0.1 still works: a program against its headers, and folders that it
# had begun. They are not part of this repository; without them, this skips.
# Usage: tests/package/released_test.sh program|folders BUILD_FOLDER
set -euo pipefail
source=$(dirname "$(realpath "$0")")/../..
released=$(realpath -m "${FOURCORNER_TEST_RELEASED:-$source/../shared/released}")
if [[ ! -d $released ]]; then
  echo "Skipped: no files of release 0.1 at $released; set FOURCORNER_TEST_RELEASED"
  exit 77
fi
build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [[ $1 == program ]]; then
  cmake --install "$build" --prefix "$work/usr" >/dev/null
  cmake -S "$released/program" -B build -G Ninja -DCMAKE_PREFIX_PATH="$work/usr"
  cmake --build build
  test "$(build/released_api)" = ok
  exit
fi

# The inode shows a file that was replaced by an equal one.
first_results() { find "$1" -name '[012].*' -printf '%p %i %T@ ' -exec cksum {} \; | sort; }

PATH=$build/bin:$PATH
tar -xf "$released/results.tar.gz"
cp later/* in/
fourcorner config -c recipe.yaml >/dev/null
for folder in out-*; do
  before=$(first_results "$folder")
  test -n "$before"
  fourcorner batch in -o "$folder" -c "${folder#out-}" --backend cpu --resume
  test "$(first_results "$folder")" = "$before"
  test -s "$folder/keypoints/3.csv" && test -s "$folder/keypoints/4.csv" || exit 1
  fourcorner report "$folder" | grep '^7 done, 0 failed, 0 missing'
done
