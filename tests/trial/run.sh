#!/usr/bin/env bash
# Adds a filter to a copy of the project, as docs/architecture.md says, and tries it in each face.
# Usage: tests/trial/run.sh [CMAKE_ARGUMENT...]   (after scripts/test)
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
make_python_environment
python=$PWD/build/python/bin/python

# The copy lies at a fixed place, so that ccache and Ninja can reuse what they have built.
mkdir -p build-trial
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C build-trial
cd build-trial

cp -rp tests/trial/filter/deflicker modules/filter/
sed -i 's/^  descreen$/&\n  deflicker/' modules/filter/CMakeLists.txt

cmake --preset release "${with_python[@]}" "$@"
cmake --build --preset release --target fourcorner_cli fourcorner_python fourcorner_desktop_trial
PATH=$PWD/build/bin:$PATH PYTHONPATH=$PWD/build/python-path "$python" -B -m pytest \
  --quiet tests/trial/faces_test.py
build/bin/fourcorner_desktop_trial
