#!/usr/bin/env bash
# Opens the real window under Xvfb, and ends it in each of the ways that a user can.
set -euo pipefail
fourcorner=$1

for tool in xvfb-run xdotool openbox wmctrl; do
  command -v "$tool" >/dev/null || { echo "skipped: $tool is not installed"; exit 77; }
done
[[ -n ${INSIDE_XVFB:-} ]] || INSIDE_XVFB=1 exec xvfb-run -a -s '-screen 0 1366x768x24' "$0" "$@"

trap 'jobs -p | xargs -r kill' EXIT
openbox >/dev/null 2>&1 &

# The demo is made faster than it is shown, so the queues are full by the time it is ended.
expect_exit() {
  local expected=$1 how=$2 status=0 window
  timeout 60 "$fourcorner" view demo &
  local viewer=$!
  window=$(timeout 60 xdotool search --sync --onlyvisible --name '^fourcorner.*demo' | head -n 1)
  sleep 1
  case $how in
    close) wmctrl -i -c "$window" ;;
    interrupt) kill -INT "$viewer" ;;
    *) xdotool windowactivate --sync "$window" key "$how" ;;
  esac
  wait "$viewer" || status=$?
  [[ $status == "$expected" ]] || { echo "$how: exit status $status, expected $expected"; exit 1; }
}

expect_exit 0 q
expect_exit 0 Escape
expect_exit 0 close
expect_exit 130 interrupt
