#!/usr/bin/env bash
# Makes results/order-6.md: Trump's method, its schedules, the shares, the sums of the corners, and
# the magic tori.
#
#   scripts/records-order-6.sh
#
# The seeds and the budgets are fixed here, before any result is seen. It takes about 25 CPU minutes,
# and reads the runs that `scripts/records.sh 1 cells` and scripts/corner_sums.py saved. The
# comparison measures speed, so keep the machine idle for the first three minutes.
set -euo pipefail
# The run directories are published.
export MAGICOUNT_HOST=records
cd "$(dirname "$0")/.."

cargo build --release --locked --bin magicount --example tori
release=${CARGO_TARGET_DIR:-target}/release
magicount=$release/magicount

schedules=(2..13 2..15 2..16 6..16 10..16 9..23 14..23 "2..8,12..16" "2..12,18..23" "2..8,17..23" tuned lines)
rm -rf results/schedules

as_text() {
    printf '```text\n'
    "$@"
    printf '```\n'
}

{
    cat <<'END'
# Records at order 6

`scripts/records-order-6.sh` makes this page, from seeds and budgets that are fixed in the script.

## Trump's method

This is the [cell method](../docs/cells.md) with the schedule `tuned`.

END
    as_text "$magicount" report results/runs/magic-06 --sampler tuned
    cat <<'END'

## Schedules

The manual says [what this comparison shows](../docs/cells.md#comparing-schedules). Its run is in `schedules/`.

END
    "$magicount" compare "${schedules[@]}" --seed 1 --time 3m --run results/schedules --markdown --quiet
    cat <<'END'

## Shares

The manual explains [how these are estimated](../docs/means.md).

![The share of the squares that have 1 in each cell](shares.svg)

END
    as_text "$magicount" shares --seed 1 --trials 5e6 --plot results/shares.svg --quiet
    cat <<'END'

## The sum of the corners

This program, `scripts/corner_sums.py`, made the run in `corner-sums/`. Its bins are one unit wide.

```python
END
    cat scripts/corner_sums.py
    cat <<'END'
```

![The share of the squares with each sum of the corners](corner-sums.svg)

The magic sums make the corners and the eight inner cells off the diagonals add up to three times the
sum of the corners. So that sum is at least 26, and by complements at most 122.

END
    "$magicount" report results/corner-sums --markdown --plot results/corner-sums.svg
    cat <<'END'

## Magic tori

A magic torus is a magic square up to cyclic shifts of its rows and columns, rotation and reflection.
OEIS A270876 has their numbers up to order 5. Here k is the number of shifts of a square that are
magic. The mean is that of 1/k, and the total is the number of tori. At order 6 the mean times the
[exact count](../docs/published.md) is more precise still.
END
    for budget in 6:6000000 7:3000000 8:2000000; do
        echo
        as_text "$release/examples/tori" "${budget%:*}" "${budget#*:}" 2
    done
} >results/order-6.md.new
mv results/order-6.md.new results/order-6.md
