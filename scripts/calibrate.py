"""Measures whether magicount's intervals can be trusted, by running them many times over.

    python3 scripts/calibrate.py BINARY estimates   coverage of the intervals called reliable
    python3 scripts/calibrate.py BINARY costs       coverage of the cost intervals of `compare`
    python3 scripts/calibrate.py BINARY predictions predicted against measured ranges

Each prints a Markdown table, and takes some minutes. The seeds are fixed.
"""

import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

RECORDS = Path(__file__).resolve().parent.parent / "results" / "runs"
EXACT_6 = Decimal(17753889197660635632)

# These seeds are not those of the records, which stand in for the unknown counts.
FIRST_SEED = 1_000_000


@dataclass
class Case:
    flags: str
    seeds: int
    lengths: list[int]
    precisions: list[str]
    record: str | None = None


CASES = [
    Case("--order 6", 1000, [5, 200, 2000], ["50%", "0.3%"]),
    Case("--order 12", 400, [5, 200, 600], ["50%", "1%"], "magic-12"),
    Case("--order 20", 200, [5, 200, 400], ["50%", "1.5%"], "magic-20"),
    Case("--mc-cells 2..15", 400, [10_000, 100_000, 340_000, 1_000_000], ["50%", "5%"]),
]


def run(binary: str, arguments: str, *paths: str) -> str:
    command = [binary, *arguments.split(), *paths]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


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


def estimates(binary: str) -> None:
    print("| Run | Seeds | Called reliable | Their coverage | Their mean z | Coverage of all |")
    print("|---|--:|--:|--:|--:|--:|")
    first = FIRST_SEED
    for case in CASES:
        truth = EXACT_6
        if case.record:
            record = json.loads(run(binary, "report --json", str(RECORDS / case.record)))
            truth = Decimal(record["results"][0]["estimate"])
        for length in case.lengths:
            flags = f"{case.flags} --trials {length}"
            with tempfile.TemporaryDirectory() as directory:
                seeds = f"{first}..{first + case.seeds - 1}"
                run(binary, f"estimate {flags} --seeds {seeds} --run", directory)
                runs = list(csv.DictReader(run(binary, "report --csv", directory).splitlines()))
            print(coverage_row(f"`{flags}`", runs, truth), flush=True)
            first += case.seeds
        for precision in case.precisions:
            flags = f"{case.flags} --precision {precision}"
            stopped = range(first, first + min(case.seeds, 400))
            runs = [json.loads(run(binary, f"estimate {flags} --json --seed {s}")) for s in stopped]
            print(coverage_row(f"`{flags}`", runs, truth), flush=True)
            first += case.seeds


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


def predictions(binary: str) -> None:
    """A survey predicts all but its finalists, so these ranges are ones that it leaves out."""
    ranges = ["2..13", "3..14", "5..17", "2..17", "2..18", "6..16", "6..18"]
    survey = json.loads(run(binary, f"compare --time 20 --json --seed {FIRST_SEED}"))["rows"]
    flags = f"--time {6 * len(ranges)} --json --seed {FIRST_SEED}"
    measured = json.loads(run(binary, f"compare {' '.join(ranges)} {flags}"))["rows"]
    print("| Range | Hits | Variance, predicted ÷ measured | Time, predicted ÷ measured |")
    print("|---|--:|--:|--:|")
    for row in sorted(measured, key=lambda row: str(row["mc_cells"])):
        guess = next(other for other in survey if other["mc_cells"] == row["mc_cells"])
        if (guess["status"], row["status"]) == ("predicted", "measured"):
            keys = ("variance", "seconds_per_trial")
            variance, seconds = (float(guess[key]) / float(row[key]) for key in keys)
            print(f"| {row['mc_cells']} | {row['hits']} | {variance:.2f} | {seconds:.2f} |")


def main() -> None:
    studies = {"estimates": estimates, "costs": costs, "predictions": predictions}
    if len(sys.argv) != 3 or sys.argv[2] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[2]](sys.argv[1])


if __name__ == "__main__":
    main()
