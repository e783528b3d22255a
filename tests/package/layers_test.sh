#!/usr/bin/env bash
# Dependencies run one way: a folder includes headers only of itself and of those that it lists.
set -euo pipefail
cd "$(dirname "$0")/../.."

status=0
while read -r folder allowed; do
  own="fourcorner|$(basename "$folder")"
  if grep -rn '#include "' "$folder" | grep -vE "#include \"($own${allowed:+|${allowed// /|}})/"; then
    status=1
  fi
done <<'END'
include/fourcorner
modules/core
modules/algo      core
modules/filter    core algo
modules/motion    core algo filter
modules/graph     core algo filter motion
modules/cpu       core algo filter motion graph
cuda              core algo filter motion graph
modules/settings  core filter
modules/engine    core algo filter motion cpu settings
modules/python    core filter motion settings engine
modules/io        core algo
modules/pipeline  core engine io
modules/batch     core algo filter motion settings engine io pipeline
modules/for_app   core algo filter settings engine io pipeline batch
app               for_app cli common desktop viewer
END
exit "$status"
