"""Checks what the user's functions give, and makes it the flat floats that the library takes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

from ._keywords import check_function

Squares: TypeAlias = NDArray[numpy.int64]
Function: TypeAlias = Callable[[Squares], ArrayLike]

# The library's limit on a value of a mean.
_MAX_VALUE = 1e300


def _array(name: str, result: ArrayLike, solutions: int, may_have_columns: bool) -> NDArray[Any]:
    if isinstance(result, numpy.ma.MaskedArray):
        raise ValueError(  # noqa: TRY004
            f"{name} gave a masked array, and the mask would be lost: return a plain array, and "
            "choose the squares with where="
        )
    values = numpy.asarray(result)
    is_table = may_have_columns and values.ndim == 2 and values.size > 0
    if values.shape[:1] != (solutions,) or (values.ndim > 1 and not is_table):
        several = f", or m for each, of shape ({solutions}, m)" if may_have_columns else ""
        raise ValueError(
            f"{name} gave a result of shape {values.shape} for {solutions} solutions: "
            f"return one number for each, of shape ({solutions},){several}"
        )
    return values


@dataclass
class Values:
    """A function whose numbers are wanted. What is refused here still leaves the result so far."""

    function: Function
    edges: list[float] | None
    """Those of a histogram."""
    columns: tuple[int, ...] | None = None

    def __call__(self, squares: Squares) -> NDArray[numpy.float64]:
        values = _array("the function", self.function(squares), len(squares), self.edges is None)
        if self.columns is not None and math.prod(self.columns) * len(squares) != values.size:
            raise ValueError("the function gave another number of values: always give as many")
        self.columns = values.shape[1:]
        # Python's own integers and fractions come as objects.
        if values.dtype.kind not in "biufO":
            raise ValueError(
                f"the function gave {values.dtype} values: return real numbers or booleans"
            )
        try:
            floats = values.astype(numpy.float64).ravel()
        except (OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"the function gave a value that no float holds: {error}") from None
        if numpy.isnan(floats).any():
            raise ValueError("the function gave NaN: make it give a number for every solution")
        if self.edges is None and (abs(floats) > _MAX_VALUE).any():
            raise ValueError(
                f"the function gave a value that is too large: stay within {_MAX_VALUE}"
            )
        # Rounding changes a value's bin only by moving it onto an edge.
        if self.edges is not None and _are_rounded(values, floats, among=self.edges):
            raise ValueError(
                "the function gave an integer that a float would round onto the edge of a bin: "
                "keep its values under 2**53"
            )
        return floats


def _are_rounded(values: NDArray[Any], floats: NDArray[numpy.float64], among: list[float]) -> bool:
    large = numpy.flatnonzero(abs(floats) >= 2**53)
    large = large[numpy.isin(floats[large], among)]
    # Only Python compares an integer with a float exactly.
    return bool(values[large].tolist() != floats[large].tolist())


def with_functions(keywords: dict[str, Any], edges: list[float] | None = None) -> dict[str, Any]:
    """The keywords of a mean or a histogram, with its functions checked and its name settled."""
    function, where = keywords["function"], keywords["where"]
    check_function("function", function)

    def meets(squares: Squares) -> NDArray[numpy.float64]:
        answers = _array("where", where(squares), len(squares), may_have_columns=False)
        if answers.dtype != bool:
            raise ValueError(f"where gave {answers.dtype} values: return booleans")
        return answers.astype(numpy.float64)

    if where is not None:
        check_function("where", where)
    name = keywords["name"] or getattr(function, "__name__", type(function).__name__)
    values = Values(function, edges)
    condition = None if where is None else meets
    return keywords | {"function": values, "where": condition, "name": name, "edges": edges}


def edges(bins: ArrayLike) -> list[float]:
    try:
        given = numpy.asarray(bins, dtype=object)
        floats = given.astype(numpy.float64)
    except (OverflowError, TypeError, ValueError):
        floats = numpy.zeros(())
    if floats.ndim != 1:
        raise ValueError("bins: give the edges of the bins, such as range(10, 140)")
    if _are_rounded(given, floats, among=floats.tolist()):
        raise ValueError("bins: a float would round one of the edges: keep them under 2**53")
    return [float(edge) for edge in floats]
