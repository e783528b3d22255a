#!/usr/bin/env bash
# Fails if a program loads any library whose name matches the pattern.
# Usage: tests/package/links_test.sh PROGRAM PATTERN
set -euo pipefail
libraries=$(ldd "$1")
grep -q libopencv_core <<<"$libraries"
! grep -E "$2" <<<"$libraries"
