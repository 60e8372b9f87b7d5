#!/usr/bin/env bash
# Makes or extends the records in results/: all five classes, at every order up to 30 that has
# squares, and at orders 40, 50, 64, 100, 256 and 1,000.
#
#   scripts/records.sh [FACTOR [PART...]]
#
# The seeds and the trials are fixed here, before any result is seen. FACTOR (default 1) multiplies
# the trials: 1 is about three CPU hours. The parts are exact, series, search, lifting, lines
# and cells, and by default all are run. Work that is already saved is not done again.
# MAGICOUNT names the binary; without it the release build is made and used.
set -euo pipefail
# The run directories are published.
export MAGICOUNT_HOST=records
cd "$(dirname "$0")/.."

factor=${1:-1}
[[ $factor =~ ^[1-9][0-9]{0,8}$ ]] || { echo "FACTOR must be a whole number from 1 up" >&2; exit 2; }
[[ -n ${MAGICOUNT:-} ]] || cargo build --release --locked
magicount=${MAGICOUNT:-target/release/magicount}

parts=("${@:2}")
((${#parts[@]})) || parts=(exact series search lifting lines cells)

directory() { printf 'results/runs/%s-%02d' "$1" "$2"; }

# estimate CLASS ORDER TRIALS [FLAG...], where TRIALS are those of each seed.
estimate() {
    echo "$1 $2: ${*:4}" >&2
    "$magicount" estimate --class "$1" --order "$2" --trials $(($3 * factor)) "${@:4}" \
        --run "$(directory "$1" "$2")" --quiet >/dev/null
}

# Runs `estimate` on each ORDER:TRIALS of a list.
budget() {
    for entry in $2; do estimate "$1" "${entry%:*}" "${entry#*:}" "${@:3}"; done
}

exact() {
    for entry in {magic,semi-magic}:{3,4,5} {associative,pandiagonal,ultramagic}:{3,4,5,6,10}; do
        "$magicount" count --class "${entry%:*}" --order "${entry#*:}" \
            --run "$(directory "${entry%:*}" "${entry#*:}")" --quiet >/dev/null
    done
}

series() {
    for class in magic semi-magic associative pandiagonal ultramagic; do
        for order in {7..30} 40 50 64 100 256 1000; do
            # These classes have no squares of orders 10, 14, 18 and so on.
            [[ $class != magic && $class != semi-magic ]] && ((order % 4 == 2)) && continue
            estimate "$class" "$order" $((order < 256 ? 8192 : 2048)) --method series --seed 1
        done
    done
}

search() {
    budget associative "7:1200000 8:1200000 9:800000 11:400000 12:40000 13:160000 15:40000
        16:40000" --method search --seed 1
    budget ultramagic "7:60000 8:100000 9:64000" --method search --seed 1
    budget pandiagonal 7:24000 --method search --seed 1
}

lifting() {
    budget pandiagonal "7:25000 8:40000 9:40000" --method lifting --seeds 1..4
    budget ultramagic "8:65000 9:20000 11:12500" --method lifting --seeds 1..4
    budget associative "7:40000 8:20000 9:10000 11:20000" --method lifting --seeds 1..4
}

lines() {
    budget magic "3:800000 4:500000 5:400000 6:2500000 7:12500000 8:1000000 9:300000 10:270000
        11:170000 12:150000 13:130000 14:70000 15:60000 16:65000 17:45000 18:40000 19:25000
        20:23000 21:20000 22:18000 23:16000 24:14000 25:7500 26:7500 27:7000 28:6500 29:6500
        30:25000" --method lines --seeds 1..4
    budget semi-magic "3:800000 4:500000 5:400000 6:1600000 7:1800000 8:600000 9:170000 10:160000
        11:150000 12:150000 13:130000 14:70000 15:60000 16:50000 17:45000 18:40000 19:25000
        20:23000 21:20000 22:18000 23:16000 24:14000 25:7500 26:7500 27:7000 28:6500 29:6500
        30:10000" --method lines --seeds 1..4
}

cells() {
    budget magic 6:3000000 --mc-cells tuned --seeds 1..4
}

for part in "${parts[@]}"; do
    case $part in
    exact) exact ;;
    series) series ;;
    search) search ;;
    lifting) lifting ;;
    lines) lines ;;
    cells) cells ;;
    *) echo "there is no part $part: choose exact, series, search, lifting, lines or cells" >&2; exit 2 ;;
    esac
done

{
    cat <<'END'
# Records

These are our estimates for all five classes, at every order up to 30 that has squares, and at six
larger ones. "Estimate" is exact or unbiased, and "Series" is [an approximation](../docs/series.md).
The relative error is that of the estimate, or of the series where it stands alone.

`scripts/records.sh` makes this page, the plot and the run directories in `runs/`, from seeds and
trial counts that are fixed in the script. The manual [cites the sources](../docs/published.md).
Order 6 has [further records](order-6.md).

![The count and its relative error at each order](records.svg)

END
    "$magicount" report results/runs --table --markdown --plot results/records.svg
} >results/records.md
