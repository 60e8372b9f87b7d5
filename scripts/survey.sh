#!/usr/bin/env bash
# Makes the survey of cell ranges in results/, and the README's plot of variances, whose table it prints.
#
#   scripts/survey.sh [TIME]
#
# It measures speed, so run it on an idle machine. TIME defaults to 90 seconds. MAGICOUNT names the
# binary; without it the release build is made and used.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -n ${MAGICOUNT:-} ]] || cargo build --release --locked
magicount=${MAGICOUNT:-target/release/magicount}
table=$("$magicount" compare --time "${1:-90s}" --seed 1 --csv --plot results/survey.svg)
echo "$table" >results/survey.csv
"$magicount" compare 2..14 2..15 2..16 tuned --seed 1 --plot results/variances.svg --plot-of variance \
    --markdown --columns range,variance,variance_low95,variance_high95,seconds_per_trial,cost
