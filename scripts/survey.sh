#!/usr/bin/env bash
# Makes the survey of cell ranges in results/.
#
#   scripts/survey.sh [TIME]
#
# It measures speed, so run it on an idle machine. TIME defaults to 90 seconds. MAGICOUNT names the
# binary; without it the release build is made and used.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -n ${MAGICOUNT:-} ]] || cargo build --release --locked
table=$("${MAGICOUNT:-target/release/magicount}" compare --time "${1:-90s}" --seed 1 --csv --plot results/survey.svg)
echo "$table" >results/survey.csv
