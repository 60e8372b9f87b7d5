"""Rows and columns that ``pandas.DataFrame`` takes, with numbers in every numeric column."""

import csv
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

Row: TypeAlias = dict[str, Any]

# The JSON has these as text, because they can outgrow a float.
_COUNTS = ("estimate", "standard_error", "variance")

# These are text where they are known. Any other key that is null is an unknown number.
_TEXTS = ("mc_cells", "method", "sampler", "backend", "state", "slurm_job", "seeds", "restart")

# These say nothing of one row, or are no single number.
_LEFT_OUT = ("format", "version", "interval95", "reference", "seed_spread", "stopping_rule")


def row(entry: dict[str, Any]) -> Row:
    """One JSON object as a flat row. Of its lists and inner objects, only the cases are kept."""
    cells: Row = {}
    for key, value in entry.items():
        if key in _COUNTS:
            cells |= _count(key, value)
        elif key == "seed":
            cells[key] = int(value)
        elif key == "cost_interval95":
            cells["cost_low95"], cells["cost_high95"] = value or (math.nan, math.nan)
        elif key == "cases":
            for case, figures in value.items():
                cells |= {f"{case}_{name}": figure for name, figure in row(figures).items()}
        elif key not in _LEFT_OUT and not isinstance(value, list | dict):
            cells[key] = math.nan if value is None and key not in _TEXTS else value
    return cells


def as_float(number: str | float | None) -> float:
    """It is NaN if the number is unknown, or too large."""
    value = math.nan if number is None else float(number)
    return math.nan if math.isinf(value) else value


def _count(key: str, text: str | None) -> Row:
    """A count that no float holds is NaN, and its logarithm is always there."""
    count = Decimal("NaN" if text is None else text)
    return {
        key: as_float(text),
        f"log10_{key}": float(count.log10()) if count else math.nan,
    }


def read_hits(path: str, seeds: Sequence[int] = ()) -> dict[str, NDArray[Any]]:
    """The columns of a file that ``trials_out`` wrote, for these seeds or else for all."""
    kinds = {"seed": numpy.uint64, "trial": numpy.int64, "sampler": numpy.str_}
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        headers = (re.match(r'"?seed"?(.) *"?trial"?\1', line) for line in file)
        header = next(filter(None, headers), None)
        if header is None:
            raise ValueError(f"{path} is no file of hits in UTF-8: give one that trials_out= wrote")
        table = csv.reader([header.string, *file], delimiter=header[1], skipinitialspace=True)
        names, *rows = (row for row in table if any(row))
    # A run that is still going may have written only a part of its last row.
    if rows and len(rows[-1]) < len(names):
        rows.pop()
    columns = {}
    for place, name in enumerate(names):
        try:
            # A sampler that has no cases leaves those cells empty.
            cells = [row[place].replace(",", ".") or "nan" for row in rows]
            column: NDArray[Any] = numpy.array(cells, kinds.get(name, numpy.float64))
        except (IndexError, OverflowError, ValueError) as error:
            raise ValueError(
                f"{path}: the column {name} is damaged ({error}): restore it"
            ) from None
        columns[name] = (
            column if name in kinds else numpy.where(numpy.isinf(column), numpy.nan, column)
        )
    wanted = numpy.isin(columns["seed"], numpy.array(seeds, numpy.uint64)) if seeds else ...
    return {name: column[wanted] for name, column in columns.items() if name}
