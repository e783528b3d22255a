#!/usr/bin/env bash
# What users have from earlier releases still works: programs that follow the manual, and folders
# that were begun. They are not part of this repository; without them, this skips.
# Usage: tests/package/released_test.sh program|python|folders BUILD_FOLDER [PYTHON]
set -euo pipefail
source=$(dirname "$(realpath "$0")")/../..
released=$(realpath -m "${FOURCORNER_TEST_RELEASED:-$source/../shared/released}")
if [[ ! -d $released ]]; then
  echo "Skipped: no files of earlier releases at $released; set FOURCORNER_TEST_RELEASED"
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

if [[ $1 == python ]]; then
  test "$(PYTHONPATH=$build/python-path "$3" -B "$released/program/released_api.py")" = ok
  exit
fi

# The inode shows a file that was replaced by an equal one.
first_results() { find "$1" -name '[012].*' -printf '%p %i %T@ ' -exec cksum {} \; | sort; }
one_value_a_line() { grep -v '^version\|^ *#' | sed 's/[{},]/\n/g'; }
# Keys that came later may be added, but each old one keeps its value.
keeps_its_values() {
  fourcorner config -c "$1" | one_value_a_line >printed
  one_value_a_line <"$1" >stored
  test -z "$(diff stored printed | grep '^<' | tee /dev/stderr)"
}

PATH=$build/bin:$PATH
for archive in results results-0.2; do
  mkdir "$work/$archive"
  cd "$work/$archive"
  tar -xf "$released/$archive.tar.gz"
  cp later/* in/
  for recipe in recipe*.yaml; do keeps_its_values "$recipe"; done
  for folder in out-*; do
    keeps_its_values "$folder/config.yaml"
    before=$(first_results "$folder")
    test -n "$before"
    fourcorner batch in -o "$folder" -c "$folder/config.yaml" --backend cpu --resume
    test "$(first_results "$folder")" = "$before"
    for added in 3 4; do test -n "$(find "$folder" -name "$added.*" -size +0)"; done
    fourcorner report "$folder" | grep "^$(find in -type f | wc -l) done, 0 failed, 0 missing"
  done
done

# Its first three parts are finished, so only the later ones are made.
fourcorner batch long.mp4 -o half -c half/config.yaml --backend cpu --resume 2>&1 | tee printed
# A build without FFmpeg's libraries cannot join parts, and makes the whole video again.
if [[ -z ${FOURCORNER_TEST_WITHOUT_FFMPEG:-} ]]; then
  test "$(sed -n 's/ frames and .*//p' printed)" -lt 1000
fi
test "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 half/filtered/long.*)" = 1500
