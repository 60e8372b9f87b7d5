"""Rows and columns that ``pandas.DataFrame`` takes, with numbers in every numeric column."""

import csv
import math
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from decimal import MAX_EMAX, Context, Decimal, localcontext
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from ._native import MagicountWarning

Row: TypeAlias = dict[str, Any]

# The JSON has these as text, because they can outgrow a float.
_COUNTS = ("estimate", "standard_error", "variance")

# These are text where they are known. Any other key that is null is an unknown number.
_TEXTS = ("mc_cells", "method", "sampler", "backend", "state", "slurm_job", "seeds", "restart")

# These say nothing of one row, or are no single number.
_LEFT_OUT = ("format", "version", "interval95", "reference", "seed_spread", "stopping_rule")


# The caller's own context may have a lower precision.
_CONTEXT = Context(prec=28, Emax=MAX_EMAX, traps=[])

# The columns of a file of hits, by their names in lower case.
_COLUMNS = {
    name.lower(): name for name in ("seed", "trial", "value", "log10_value", "A", "B", "sampler")
}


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
        elif key == "variance_interval95":
            ends = map(as_float, value or (None, None))
            cells |= zip(("variance_low95", "variance_high95"), ends, strict=True)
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
        f"log10_{key}": float(count.log10(_CONTEXT)) if count else math.nan,
    }


def _is_whole(row: dict[str, str], samplers: set[str]) -> bool:
    """Whether the last cell of a row that lacks its line end agrees with the others."""
    with suppress(ArithmeticError, KeyError), localcontext(_CONTEXT):
        if "sampler" in row:
            return row["sampler"] in samplers
        value, log10 = (Decimal(row[name].replace(",", ".")) for name in ("value", "log10_value"))
        parts = [Decimal(row[name].replace(",", ".")) for name in "AB" if name in row]
        return abs((sum(parts) / value).log10() if parts else value.log10() - log10) < 1e-9
    return False


def read_hits(path: str, seeds: Sequence[int] = ()) -> dict[str, NDArray[Any]]:
    """The columns of a file that ``trials_out`` wrote, for these seeds or else for all."""
    kinds = {"seed": numpy.uint64, "trial": numpy.int64, "sampler": numpy.str_}
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = file.readlines()
    seed_column = re.compile(r'(?i)(?:^|([,;\t|]))[" ]*seed[" ]*(?:([,;\t|])|$)')
    headers = ((place, seed_column.search(line)) for place, line in enumerate(lines))
    first, header = next(((place, found) for place, found in headers if found), (0, None))
    table = csv.reader(lines[first:], delimiter=(header and (header[1] or header[2])) or ",")
    rows = [[cell.strip().strip('"') for cell in row] for row in table if any(row)]
    names = [_COLUMNS.get(name.lower(), "") for name in (rows.pop(0) if rows else ())]
    if not {"seed", "trial", "value"} <= set(names):
        raise ValueError(f"{path} has no columns seed, trial and value: give a file of trials_out=")
    # A run that is still going, or was killed, may have written only a part of its last row.
    if rows and not lines[-1].endswith("\n"):
        last = dict(zip(names, rows[-1], strict=False))
        samplers = {row[-1] for row in rows[:-1]}
        if len(rows[-1]) < len(names) or not _is_whole(last, samplers):
            rows.pop()
            warnings.warn(f"{path}: its last row is cut short, and left out", MagicountWarning, 5)
    columns = {}
    for name in filter(names.__contains__, _COLUMNS.values()):
        place = names.index(name)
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
    return {name: column[wanted] for name, column in columns.items()}
