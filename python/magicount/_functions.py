"""Checks what the user's functions give, and makes it the flat floats that the library takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

from ._keywords import check_function

Squares: TypeAlias = NDArray[numpy.int64]
Function: TypeAlias = Callable[[Squares], ArrayLike]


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
    """A function whose numbers are wanted. The library refuses a NaN."""

    function: Function
    may_have_columns: bool
    has_columns: bool = False

    def __call__(self, squares: Squares) -> NDArray[numpy.float64]:
        values = _array("the function", self.function(squares), len(squares), self.may_have_columns)
        self.has_columns = values.ndim == 2
        # Python's own integers and fractions come as objects.
        if values.dtype.kind not in "biufO":
            raise ValueError(
                f"the function gave {values.dtype} values: return real numbers or booleans"
            )
        try:
            return values.astype(numpy.float64).ravel()
        except (OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"the function gave a value that no float holds: {error}") from None


def with_functions(keywords: dict[str, Any], may_have_columns: bool) -> dict[str, Any]:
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
    values = Values(function, may_have_columns)
    return keywords | {"function": values, "where": None if where is None else meets, "name": name}


def edges(bins: ArrayLike) -> list[float]:
    try:
        values = numpy.asarray(bins, dtype=numpy.float64)
        if values.ndim == 1:
            return [float(edge) for edge in values]
    except (OverflowError, TypeError, ValueError):
        pass
    raise ValueError("bins: give the edges of the bins, such as range(10, 140)")
