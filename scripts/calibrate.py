"""Measures whether magicount's intervals can be trusted, by running them many times over.

    python3 scripts/calibrate.py BINARY estimates   coverage of the intervals called reliable
    python3 scripts/calibrate.py BINARY order-6     the same for order 6, with 10,000 seeds a row
    python3 scripts/calibrate.py BINARY tuned       the same for `--mc-cells tuned`
    python3 scripts/calibrate.py BINARY others      the same for `search` and `series`
    python3 scripts/calibrate.py BINARY lifting     the same for `lifting`
    python3 scripts/calibrate.py BINARY skewed      the same for figures with skewed values
    python3 scripts/calibrate.py BINARY costs       coverage of the cost intervals of `compare`
    python3 scripts/calibrate.py BINARY variances   the same for its intervals of the variance
    python3 scripts/calibrate.py BINARY predictions predicted against measured schedules

Run it in the project's folder. Each study prints a Markdown table,
and takes some minutes, or for `order-6` over half a CPU hour. The seeds are fixed.
"""

import csv
import itertools
import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

RECORDS = Path(__file__).resolve().parent.parent / "results" / "runs"
EXACT_6 = Decimal(17753889197660635632)
ASSOCIATIVE_7 = "--order 7 --class associative"
EXACT_ASSOCIATIVE_7 = Decimal(1125154039419854784)

# These seeds are not those of the records, which stand in for the unknown counts.
FIRST_SEED = 1_000_000
# The study `order-6` checks two rows of `estimates` again, so it has seeds of its own.
FIRST_SEED_OF_ORDER_6 = 2_000_000


@dataclass
class Case:
    flags: str
    seeds: int
    lengths: list[int]
    precisions: list[str]
    # The count, or the record that stands in for it.
    truth: Decimal | str = EXACT_6


CASES = [
    Case("--order 6", 1000, [5, 200, 2000], ["50%", "0.3%"]),
    Case("--order 12", 400, [5, 200, 600], ["50%", "1%"], "magic-12"),
    Case("--order 20", 200, [5, 200, 400], ["50%", "1.5%"], "magic-20"),
    Case("--mc-cells 2..15", 400, [10_000, 100_000, 340_000, 1_000_000], ["50%", "5%"]),
]
ORDER_6 = Case("--order 6", 10_000, [200, 2000], [])
LIFTING = [
    Case("--order 7 --class ultramagic", 300, [20, 450], [], Decimal(20190684)),
    Case("--order 8 --class ultramagic", 300, [20, 450], [], "ultramagic-08"),
    Case("--order 7 --class pandiagonal", 300, [20, 450], [], "pandiagonal-07"),
    Case("--order 8 --class pandiagonal", 100, [100, 1500], [], "pandiagonal-08"),
    Case(ASSOCIATIVE_7, 400, [20, 450], [], EXACT_ASSOCIATIVE_7),
    Case("--order 11 --class associative", 200, [20, 450], [], "associative-11"),
]
TUNED = Case("--mc-cells tuned", 400, [5, 450], ["50%"])


def run(binary: str, arguments: str, *paths: str) -> str:
    command = [binary, *arguments.split(), *paths]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def record(binary: str, name: str) -> dict[str, str]:
    result: dict[str, str] = json.loads(run(binary, "report --json", str(RECORDS / name)))[
        "results"
    ][0]
    return result


def each_seed(binary: str, flags: str, first: int, seeds: int) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as directory:
        run(binary, f"estimate {flags} --seeds {first}..{first + seeds - 1} --run", directory)
        return list(csv.DictReader(run(binary, "report --csv", directory).splitlines()))


def coverage_row(name: str, runs: list[dict[str, str]], truth: Decimal) -> str:
    def z(result: dict[str, str]) -> float:
        error = Decimal(result["standard_error"] or 0)
        return float((Decimal(result["estimate"]) - truth) / error) if error else math.inf

    def covered(scores: list[float]) -> str:
        return f"{statistics.mean(abs(score) < 1.96 for score in scores):.1%}"

    reliable = [z(result) for result in runs if str(result["reliable"]).lower() == "true"]
    figures = [covered(reliable), f"{statistics.mean(reliable):+.2f}"] if reliable else ["", ""]
    cells = [name, str(len(runs)), str(len(reliable)), *figures, covered([z(r) for r in runs])]
    return f"| {' | '.join(cells)} |"


def coverage(binary: str, cases: list[Case], first: int = FIRST_SEED) -> None:
    print("| Run | Seeds | Called reliable | Their coverage | Their mean z | Coverage of all |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in cases:
        truth = case.truth
        if isinstance(truth, str):
            truth = Decimal(record(binary, truth)["estimate"])
        for length in case.lengths:
            flags = f"{case.flags} --trials {length}"
            runs = each_seed(binary, flags, first, case.seeds)
            print(coverage_row(f"`{flags}`", runs, truth), flush=True)
            first += case.seeds
        for precision in case.precisions:
            flags = f"{case.flags} --precision {precision}"
            stopped = range(first, first + min(case.seeds, 400))
            runs = [json.loads(run(binary, f"estimate {flags} --json --seed {s}")) for s in stopped]
            print(coverage_row(f"`{flags}`", runs, truth), flush=True)
            first += case.seeds


def others(binary: str) -> None:
    """A long run stands in for the limit of the series, so only its sampling error is tested."""
    order_30 = "--order 30 --method series"
    limit = json.loads(run(binary, f"estimate {order_30} --seed 1 --trials 3e5 --json"))["estimate"]
    few_hits = "--figure scripts/few-hits.toml"
    count = Decimal(json.loads(run(binary, f"count {few_hits} --json"))["count"])
    cases = [
        Case("--order 6 --method search", 1000, [5, 450], []),
        Case(f"{ASSOCIATIVE_7} --method search", 400, [5, 450], ["50%"], EXACT_ASSOCIATIVE_7),
        Case(few_hits, 400, [100, 2500], [], count),
        Case(order_30, 400, [200, 2000], [], Decimal(limit)),
    ]
    coverage(binary, cases)


def skewed_values() -> dict[str, set[int]]:
    odd, fibonacci = set(range(1, 70, 2)), [1, 2]
    while len(fibonacci) < 18:
        fibonacci.append(sum(fibonacci[-2:]))
    return {
        "evenly spaced": set(range(1, 45)),
        "outliers": {*range(1, 80, 2), 2, 400, 402, 802},
        "clusters": {*range(1, 21), *range(301, 321), 601, 602, 603, 1500},
        "Fibonacci numbers": odd | set(fibonacci),
        "powers of two": odd | {2**k for k in range(12)} | {3072},
        "squares": {k * k for k in range(1, 45)},
        "primes": {p for p in range(2, 194) if all(p % q for q in range(2, p))},
    }


def subsets_with_sum(values: set[int], size: int, total: int) -> int:
    """Each entry of `ways` is a polynomial in the sum, packed into one integer."""
    bits, ways = len(values), [1] + [0] * size
    up_to_total = (1 << bits * (total + 1)) - 1
    for value in values:
        for taken in range(size, 0, -1):
            ways[taken] += (ways[taken - 1] << bits * value) & up_to_total
    return ways[size] >> bits * total


def skewed(binary: str) -> None:
    """Each figure has a = b + c, and a line of 12 more cells with a given sum."""
    size, seeds = 12, range(FIRST_SEED, FIRST_SEED + 100)
    print("| Values | Called reliable | Their coverage | Their mean z | Cost |")
    print("|---|--:|--:|--:|--:|")
    for name, values in skewed_values().items():
        total = sum(sorted(values)[2::3][:size])
        triples = [{b, c, b + c} for b, c in itertools.combinations(values, 2) if b + c in values]
        sets = sum(subsets_with_sum(values - triple, size, total) for triple in triples)
        truth = sets * 2 * math.factorial(size)
        cells = " ".join(f"x{cell}" for cell in range(size))
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as figure:
            lines = (
                f"[[lines]]\ncells = ['a', 'b c']\n[[lines]]\nsum = {total}\ncells = ['{cells}']"
            )
            print(f"values = {sorted(values)}\n{lines}", file=figure, flush=True)
            flags = "estimate --precision 2% --json"
            runs = [
                json.loads(run(binary, f"{flags} --seed {s} --figure", figure.name)) for s in seeds
            ]
            scores = [
                (float(r["estimate"]) - truth) / float(r["standard_error"])
                for r in runs
                if r["reliable"]
            ]
            covered = statistics.mean(abs(score) < 1.96 for score in scores)
            cost = statistics.mean(result["cost"] for result in runs)
            row = f"{len(scores)} | {covered:.0%} | {statistics.mean(scores):+.2f} | {cost:.1e}"
            print(f"| {name} | {row} |", flush=True)


def costs(binary: str) -> None:
    """The truth is the mean variance of all the repeats, times a trial's time.

    That time is taken in two ways: as each repeat measured it, which tests the statistics alone,
    and as the mean of all, which adds the drift in the machine's speed.
    """
    ranges, repeats = ["2..14", "2..15", "2..17", "4..16"], 100
    tables = [
        json.loads(run(binary, f"compare {' '.join(ranges)} --time 0.8 --json --seed {seed}"))
        for seed in range(FIRST_SEED, FIRST_SEED + repeats)
    ]
    print("| Range | Median hits | Drift in speed | Coverage, own speed | Coverage, mean speed |")
    print("|---|--:|--:|--:|--:|")
    for name in ranges:
        rows = [row for table in tables for row in table["rows"] if row["mc_cells"] == name]
        rows = [row for row in rows if row["status"] == "measured"]
        variance = statistics.mean(float(row["variance"]) for row in rows) / float(EXACT_6) ** 2
        times = [row["seconds_per_trial"] for row in rows]
        intervals = [row["cost_interval95"] for row in rows]
        own, mean = (
            statistics.mean(low <= variance * t <= high for t, (low, high) in zip(each, intervals))
            for each in (times, [statistics.mean(times)] * len(rows))
        )
        hits = statistics.median(row["hits"] for row in rows)
        drift = statistics.stdev(times) / statistics.mean(times)
        print(f"| {name} | {hits:.0f} | {drift:.0%} | {own:.0%} | {mean:.0%} |")


def variances(binary: str) -> None:
    """The truth is the variance of one long run from another seed."""
    repeats = 300
    # About the trials that give one hit.
    trials_for_hit = {"2..14": 130, "2..15": 770, "2..16": 4200, "3..15": 23, "tuned": 1}

    def row(name: str, hits: int, seed: int) -> dict[str, str]:
        command = f"compare {name} --json --trials {hits * trials_for_hit[name]} --seed {seed}"
        result: dict[str, str] = json.loads(run(binary, command))["rows"][0]
        return result

    print("| Schedule | Hits | Measured | Reliable | Coverage |")
    print("|---|--:|--:|--:|--:|")
    for name, trials in trials_for_hit.items():
        truth = float(row(name, 40_000 if trials == 1 else 400_000, FIRST_SEED - 1)["variance"])
        for hits in (60, 600, 3000)[: 2 if trials == 1 else 3]:
            rows = [row(name, hits, FIRST_SEED + hits * repeats + each) for each in range(repeats)]
            rows = [each for each in rows if each["status"] == "measured"]
            ends = [[float(end) for end in each["variance_interval95"]] for each in rows]
            covered = statistics.mean(low <= truth <= high for low, high in ends)
            reliable = sum(bool(each["reliable"]) for each in rows)
            print(f"| {name} | {hits} | {len(rows)} | {reliable} | {covered:.1%} |", flush=True)


def predictions(binary: str) -> None:
    """No schedule can finish 1e18 trials, so the first comparison predicts them all."""
    schedules = [
        *("2..13", "3..14", "4..16", "2..17", "2..8,12..16", "2..11,14..17", "2..12,14..15"),
        *("2..12,13..16x3", "2..9,10x3,11,12x2,13x4,14x2,15x4,16x2", "2..14,16,17x4,19x6", "tuned"),
    ]
    command = f"compare {' '.join(schedules)} --json --seed {FIRST_SEED}"
    predicted = json.loads(run(binary, f"{command} --trials 1e18"))["rows"]
    measured = json.loads(run(binary, f"{command} --time {4 * len(schedules)}"))["rows"]
    print("| Schedule | Hits | Variance, predicted ÷ measured | Time, predicted ÷ measured |")
    print("|---|--:|--:|--:|")
    for row in sorted(measured, key=lambda row: str(row["mc_cells"])):
        guess = next(other for other in predicted if other["mc_cells"] == row["mc_cells"])
        if (guess["status"], row["status"]) == ("predicted", "measured"):
            keys = ("variance", "seconds_per_trial")
            variance, seconds = (float(guess[key]) / float(row[key]) for key in keys)
            print(f"| {row['mc_cells']} | {row['hits']} | {variance:.2f} | {seconds:.2f} |")


def main() -> None:
    studies: dict[str, Callable[[str], None]] = {
        "estimates": lambda binary: coverage(binary, CASES),
        "order-6": lambda binary: coverage(binary, [ORDER_6], FIRST_SEED_OF_ORDER_6),
        "tuned": lambda binary: coverage(binary, [TUNED]),
        "others": others,
        "lifting": lambda binary: coverage(binary, LIFTING),
        "skewed": skewed,
        "costs": costs,
        "variances": variances,
        "predictions": predictions,
    }
    if len(sys.argv) != 3 or sys.argv[2] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[2]](sys.argv[1])


if __name__ == "__main__":
    main()
