#!/usr/bin/env bash
# Tries other systems from x86 Linux. Run it before a release: it takes about half a CPU hour.
#
#   scripts/test-platforms.sh BINARY
#
# The code must compile for macOS and Windows without a warning. Builds for ARM Linux and for Windows
# must pass `selftest` under QEMU and Wine, and give the digits of BINARY. It needs a Debian-like
# system, and rustup or else micromamba.
set -euo pipefail

[[ -x ${1:-} ]] || { echo "usage: scripts/test-platforms.sh BINARY" >&2; exit 2; }
native=$(realpath "$1")
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=$PWD/target/platforms

scripts/apt-install.sh qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
    gcc-mingw-w64-x86-64-win32 wine wine64

arm=aarch64-unknown-linux-gnu
windows=x86_64-pc-windows-gnu
only_checked=(aarch64-apple-darwin x86_64-pc-windows-msvc)
for_windows=(cargo build)
if ! timeout 300 rustup target add "$arm" "$windows" "${only_checked[@]}"; then
    # This is the oldest compiler that we support. It comes with no standard library for MinGW.
    packages=(rust rust-src "rust-std-$arm" "${only_checked[@]/#/rust-std-}")
    toolchain=$CARGO_TARGET_DIR/rust
    [[ -d $toolchain ]] || micromamba create -qy -p "$toolchain" -c conda-forge "${packages[@]/%/=1.94.0}"
    PATH=$toolchain/bin:$PATH
    for_windows=(env RUSTC_BOOTSTRAP=1 cargo build -Zbuild-std)
fi

for target in "${only_checked[@]}"; do
    RUSTFLAGS='-D warnings' cargo check --locked --all-targets --target "$target"
done
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    cargo build --locked --release --no-default-features --target "$arm"
"${for_windows[@]}" --locked --release --no-default-features --target "$windows"

# Wine 8 lacks this library, from which Rust takes random bytes.
x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$CARGO_TARGET_DIR/$windows/release/bcryptprimitives.dll" <<'END'
unsigned char SystemFunction036(void *bytes, unsigned long length);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long length) {
    return SystemFunction036(bytes, length);
}
END

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp examples/figures/star.toml "$scratch"
cd "$scratch"
export WINEPREFIX=$CARGO_TARGET_DIR/wine WINEDEBUG=-all

on_arm() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/$arm/release/magicount" "$@"; }
on_windows() { wine "$CARGO_TARGET_DIR/$windows/release/magicount.exe" "$@"; }

digits() {
    python3 -c 'import json, sys
result = json.load(sys.stdin)
keys = {"estimate", "variance", "count", "squares", "shares"} & set(result)
assert keys
print([result[key] for key in sorted(keys)])'
}

jobs=(
    "estimate --order 8 --seed 1 --trials 200"
    "estimate --mc-cells tuned --seed 1 --trials 50"
    "estimate --mc-cells 2..15 --seed 1 --trials 1e6"
    "estimate --mc-cells 2..18 --seed 1 --trials 1e7"
    "estimate --mc-cells 2..8,12..16 --seed 1 --trials 200"
    "estimate --order 7 --class associative --method search --seed 1 --trials 50"
    "estimate --order 8 --class pandiagonal --seed 1 --trials 50"
    "estimate --order 11 --class ultramagic --seed 1 --trials 20"
    "estimate --order 40 --seed 1 --trials 100"
    "estimate --figure star.toml --seed 1 --trials 200"
    "count --order 4"
    "sample --order 7 --seed 1 --count 3"
    "shares --seed 1 --trials 200"
)
saved=(--order 7 --class ultramagic --seeds 1..2)
for system in on_arm on_windows; do
    "$system" selftest
    for job in "${jobs[@]}"; do
        echo "$system: $job"
        read -ra words <<<"$job --json --quiet"
        theirs=$("$system" "${words[@]}" | digits)
        [[ $theirs == "$("$native" "${words[@]}" | digits)" ]]
    done
    echo "$system: a saved run that passes from one system to the other"
    "$native" estimate "${saved[@]}" --trials 10 --run "$system" >/dev/null
    theirs=$("$system" resume "$system" --trials 30 --json | digits)
    [[ $theirs == "$("$native" estimate "${saved[@]}" --trials 30 --json | digits)" ]]
    "$system" status "$system"
    "$native" replay "$system"
done 2> >(grep -v '^warning: .*not reliable' >&2)
echo "ARM and Windows give the digits of $native."
