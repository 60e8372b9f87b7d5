#!/usr/bin/env bash
# Runs every block of the manual that is marked `sh`, each page in an empty folder of its own.
#
#   scripts/check-manual.sh BINARY
set -euo pipefail

[[ -x ${1:-} ]] || { echo "usage: scripts/check-manual.sh BINARY" >&2; exit 2; }
binary=$(realpath "$1")
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin"
ln -s "$binary" "$scratch/bin/magicount"

for page in README.md docs/*.md; do
    commands=$(awk '/^```/ { is_shell = ($0 == "```sh"); next } is_shell' "$page")
    [[ -n $commands ]] || continue
    echo "$page"
    folder=$(mktemp -d "$scratch/page-XXXXXX")
    ln -s "$PWD/examples" "$PWD/results" "$folder"
    if ! (cd "$folder" && PATH=$scratch/bin:$PATH bash -euxo pipefail -c "$commands") \
        >"$scratch/log" 2>&1 </dev/null; then
        tail -n 20 "$scratch/log" >&2
        echo "a command of $page failed" >&2
        exit 1
    fi
done
