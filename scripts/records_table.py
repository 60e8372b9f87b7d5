"""Turns `magicount report --json` on standard input into the Markdown table of records."""

import json
import sys
from decimal import Decimal
from typing import Any

HEADING = """\
# Records

Counts up to rotation and reflection. `scripts/records.sh` makes this page, the plot and the run
directories in `runs/`, from seeds and trial counts that are fixed in the script.

![The relative error at each order](records.svg)

"Error ratio" is our standard error over the published uncertainty, which its authors do not always
call one standard error. z is the difference over both errors together.

| Order | Class | Estimate | Standard error | Relative | CPU s | Published | Source | Error ratio | z |
|--:|---|--:|--:|--:|--:|--:|---|--:|--:|"""


def scientific(value: Decimal, decimals: int) -> str:
    return f"{value:.{decimals}e}".replace("e+", "e")


def published_cells(reference: dict[str, Any] | None, error: Decimal) -> list[str]:
    if reference is None:
        return [""] * 4
    value, uncertainty, z = reference["value"], reference["uncertainty"], reference["z"]
    if uncertainty is None:
        ratio = "exact" if reference["exact"] else "unknown"
    else:
        value, ratio = f"{value} ± {uncertainty}", f"{error / Decimal(uncertainty):.3f}"
    return [value, reference["source"], ratio, "" if z is None else f"{z:+.2f}"]


def row(result: dict[str, Any]) -> str:
    estimate, error = Decimal(result["estimate"]), Decimal(result["standard_error"])
    cells = [
        str(result["order"]),
        result["class"],
        scientific(estimate, estimate.adjusted() - error.adjusted() + 1),
        scientific(error, 1) + ("" if result["reliable"] else " (not reliable)"),
        scientific(error / estimate, 1),
        f"{result['cpu_seconds']:.0f}",
        *published_cells(result["reference"], error),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    results = json.load(sys.stdin)["results"]
    print(HEADING)
    for result in sorted(results, key=lambda result: (result["class"], result["order"])):
        print(row(result))
    hours = sum(result["cpu_seconds"] for result in results) / 3600
    print(f"\nAll of it took {hours:.2f} CPU hours.")


if __name__ == "__main__":
    main()
