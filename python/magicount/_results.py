"""Results. Each holds the command line's JSON and its text, so it prints and pickles as it is."""

import json
import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

import numpy
from numpy.typing import NDArray

from ._tables import Row, as_float, row

_Self = TypeVar("_Self", bound="_Result")


def _decimal(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


@dataclass(frozen=True, repr=False)
class _Result:
    _json: str
    _text: str

    @classmethod
    def _of(cls: type[_Self], printed: tuple[str, str]) -> _Self:  # noqa: PYI019
        return cls(*printed)

    def to_dict(self) -> dict[str, Any]:
        """The object that the command line prints with ``--json``."""
        return dict(json.loads(self._json))

    @cached_property
    def _keys(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def _figures(self) -> dict[str, Any]:
        """The object that has the figures of the result."""
        return self._keys

    @property
    def run(self) -> str | None:
        """The directory that a job was saved in, if any."""
        directory: str | None = self._keys.get("run")
        return directory

    def __repr__(self) -> str:
        return self._text.rstrip("\n")


class _Run(_Result):
    @property
    def trials(self) -> int:
        """The trials that count, over all the seeds."""
        return int(self._figures["trials"])

    @property
    def cpu_seconds(self) -> float:
        return float(self._figures["cpu_seconds"])

    @property
    def exact(self) -> bool:
        """Whether the result is proven."""
        return bool(self._figures["exact"])


class _Judged(_Run):
    @property
    def reliable(self) -> bool:
        """Whether the error bar can be trusted. If not, a warning has said why."""
        return bool(self._figures["reliable"])


class Estimate(_Judged):
    """An estimate of a count. What is not known, as when no trial has hit, is ``None``."""

    @property
    def estimate(self) -> Decimal | None:
        """The count, up to rotation and reflection or to a figure's symmetries."""
        return _decimal(self._figures["estimate"])

    @property
    def standard_error(self) -> Decimal | None:
        return _decimal(self._figures["standard_error"])

    @property
    def relative_error(self) -> float | None:
        error: float | None = self._figures["relative_error"]
        return error

    @property
    def variance(self) -> Decimal | None:
        """The variance of one trial, unless several samplers are pooled."""
        return _decimal(self._figures["variance"])

    @property
    def approximate(self) -> bool:
        """Whether it comes from the series, and so has a systematic error."""
        return bool(self._figures["approximate"])

    @property
    def seeds(self) -> list[Row]:
        """A row for each seed, for ``pandas.DataFrame``."""
        return [row(seed) for seed in self._figures["seeds"]]


@dataclass(frozen=True, repr=False)
class Report(Estimate):
    """Saved runs, merged. If they are all of one problem, it has that problem's estimate."""

    _means: tuple[tuple[str, str], ...] = ()

    @property
    def means(self) -> dict[str, "Mean | Histogram | Shares"]:
        """The saved means, histograms and shares, by name. A name that recurs gets a number."""
        means: dict[str, Mean | Histogram | Shares] = {}
        names = [keys["name"] for keys in self._keys["means"]]
        for place, (keys, printed) in enumerate(zip(self._keys["means"], self._means, strict=True)):
            kind = Histogram if "edges" in keys else Shares if "shares" in keys else Mean
            earlier = names[:place].count(keys["name"])
            means[keys["name"] + (f" ({earlier + 1})" if earlier else "")] = kind(*printed)
        return means

    @property
    def results(self) -> list[Row]:
        """A row for each problem, for ``pandas.DataFrame``."""
        return [row(result) for result in self._keys["results"]]

    @property
    def _figures(self) -> dict[str, Any]:
        results: list[dict[str, Any]] = self._keys["results"]
        if len(results) != 1:
            raise ValueError(
                f"the report has {len(results)} problems: use its `results` or `means`"
            )
        return results[0]


class Status(_Result):
    """The state of some run directories at one moment."""

    @property
    def runs(self) -> list[Row]:
        """A row for each problem in each directory, for ``pandas.DataFrame``."""
        return [row(run) for run in self._keys["runs"]]

    @property
    def tasks(self) -> list[Row]:
        """A row for each task. ``restart`` is the shell command for one that has work left."""
        runs = self._keys["runs"]
        return [{"path": run["path"]} | row(task) for run in runs for task in run["tasks"]]


class Comparison(_Result):
    """The costs of some methods and schedules at order 6."""

    @property
    def rows(self) -> list[Row]:
        """A row for each, the cheapest first, for ``pandas.DataFrame``. ``range`` is its name."""
        rows = self._keys["rows"]
        return [{"range": each["mc_cells"] or each["method"]} | row(each) for each in rows]

    @property
    def recommended(self) -> str | None:
        """The best schedule that was measured, as ``mc_cells`` takes it."""
        schedule: str | None = self._keys["recommended"]
        return schedule


class _OfFunction(_Run):
    @property
    def count(self) -> Decimal | None:
        """The number of squares, or with ``where`` of those that meet it, one for each eight."""
        return _decimal(self._keys["count"])

    @property
    def count_error(self) -> Decimal | None:
        return _decimal(self._keys["count_error"])


@dataclass(frozen=True, repr=False)
class Mean(_OfFunction):
    """The mean of a function over all squares. What is not known is ``None``.

    For a function with several values each figure is an array, with NaN for what is not known.
    """

    _has_columns: bool = False

    @property
    def _figures(self) -> dict[str, Any]:
        return self._keys | {"exact": all(each["exact"] for each in self._keys["means"])}

    def _each(self, key: str) -> Any:
        values = [each[key] for each in self._keys["means"]]
        if not self._has_columns and len(values) == 1:
            return _decimal(values[0]) if isinstance(values[0], str) else values[0]
        return numpy.array(values if key == "reliable" else [as_float(each) for each in values])

    @property
    def mean(self) -> Any:
        return self._each("mean")

    @property
    def standard_error(self) -> Any:
        """It is not known until the function has been seen to vary."""
        return self._each("standard_error")

    @property
    def reliable(self) -> Any:
        """Whether the error bar can be trusted. If not, a warning has said why."""
        return self._each("reliable")

    @property
    def total(self) -> Any:
        """The mean times the count, as a ``Decimal``. In an array it is NaN past 1e308."""
        return self._each("total")

    @property
    def total_error(self) -> Any:
        return self._each("total_error")


class Histogram(_OfFunction):
    """The share of the squares in each bin. What is not known is NaN in an array."""

    @property
    def edges(self) -> NDArray[numpy.float64]:
        edges = numpy.array(self._keys["edges"], dtype=numpy.float64)
        # JSON has no number for an infinite edge.
        edges[[0, -1]] = numpy.where(
            numpy.isnan(edges[[0, -1]]), [-math.inf, math.inf], edges[[0, -1]]
        )
        return edges

    @property
    def shares(self) -> NDArray[numpy.float64]:
        return numpy.array(self._keys["shares"], dtype=numpy.float64)

    @property
    def standard_errors(self) -> NDArray[numpy.float64]:
        """A bin that no trial has met has none."""
        return numpy.array(self._keys["standard_errors"], dtype=numpy.float64)

    @property
    def reliable(self) -> NDArray[numpy.bool_]:
        """For each bin, whether its error bar can be trusted."""
        return numpy.array(self._keys["reliable"], dtype=bool)

    @property
    def outside(self) -> float | None:
        """The share that fell in no bin."""
        share: float | None = self._keys["outside"]
        return share


class Shares(_Judged):
    """The share of the squares that have each value in each cell."""

    @property
    def shares(self) -> NDArray[numpy.float64]:
        """Indexed by row, column and value − 1."""
        return numpy.array(self._keys["shares"], dtype=numpy.float64)

    @property
    def standard_errors(self) -> NDArray[numpy.float64]:
        """Indexed in the same way. A share of 0 has NaN here."""
        return numpy.array(self._keys["standard_errors"], dtype=numpy.float64)
