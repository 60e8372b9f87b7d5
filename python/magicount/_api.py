"""The functions that users call. Each passes its `locals` to the compiled half as keywords."""

import json
import math
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import Callback, call
from ._functions import Function, Squares, edges, with_functions
from ._keywords import (
    Figure,
    Number,
    Path,
    Run,
    Seed,
    Seeds,
    Time,
    items,
    local_path,
    plain,
)
from ._results import Comparison, Estimate, Histogram, Mean, Report, Shares, Status
from ._tables import Row, read_hits


def estimate(
    *,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    run: Run = None,
    method: str | None = None,
    mc_cells: str | None = None,
    device: str | None = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    precision: Number | None = None,
    trials_out: Path | None = None,
    filler: str | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Estimate:
    """Estimates the number of squares, or of the solutions of a figure.

    With no keywords it counts the magic squares of order 6 for ten seconds, on every core. The
    first of ``trials`` for each seed, ``time`` and ``precision`` that is reached ends the run.
    ``run`` is a directory in which the work is saved, and from which it continues. Without
    one, a job of ten minutes or more saves itself in the current folder, unless ``run=False``.

    >>> result = estimate(order=6, mc_cells="tuned", seeds=range(4), trials=150)
    >>> result.trials, result.reliable, len(result.seeds)
    (600, True, 4)
    """
    return call(_native.estimate, locals(), Estimate._of)


def resume(
    run: Path,
    *,
    task: str | None = None,
    method: str | None = None,
    mc_cells: str | None = None,
    device: str | None = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    precision: Number | None = None,
    trials_out: Path | None = None,
    filler: str | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Estimate | Comparison | Shares | int | None:
    """Continues the work in a run directory, and gives what the function that began it gives.

    By default it does what the unfinished tasks have left, or else repeats the last stopping rule.
    With ``task``, an id from `status`, it does what that one task had left.

    >>> _ = estimate(order=5, seed=1, trials=1000, run="order5")
    >>> resume("order5", trials=3000).trials
    3000
    """
    return call(_native.resume, locals(), lambda resumed: _RESULTS[resumed[0]](resumed[1]))


def report(
    *paths: Path,
    sampler: str | None = None,
    precision: Number | None = None,
    into: Path | None = None,
) -> Report:
    """Reads run directories, or folders of them, and merges them. They may still be running.

    >>> result = estimate(order=7, seed=1, trials=300, run="order7")
    >>> report("order7").estimate == result.estimate
    True
    """
    return call(_native.report, locals(), lambda printed: Report(*printed[0], tuple(printed[1])))


def status(*paths: Path) -> Status:
    """How saved runs are going, and which of their tasks have died.

    >>> _ = estimate(order=5, seed=1, trials=500, run="watched")
    >>> [task["state"] for task in status("watched").tasks]
    ['finished']
    """
    return call(_native.status, locals(), Status._of)


def compare(
    entrants: Iterable[str] | str = (),
    *,
    optimize: bool = False,
    saved: bool = False,
    run: Run = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    filler: str | None = None,
    threads: int | None = None,
    progress: Callback | None = None,
) -> Comparison:
    """Measures the costs of schedules of random cells, and of ``"lines"`` and ``"search"``.

    It takes a minute unless ``time`` or ``trials`` says otherwise. With no entrants it surveys
    every range.

    >>> comparison = compare(["tuned", "lines"], seed=1, trials=500)
    >>> comparison.rows[0]["range"]
    'lines'
    """
    entrants = [entrants] if isinstance(entrants, str) else items("entrants", entrants)
    return call(_native.compare, locals(), Comparison._of)


def count(
    *,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    run: Run = None,
    shard: str | None = None,
    time: Time | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> int | None:
    """Counts exactly. It raises ``TimeoutError`` if the ``time`` runs out.

    The result is ``None`` only for a ``shard``, such as ``"0/4"``, while others are missing.

    >>> count(order=4)
    880
    >>> count(figure={"symmetries": 6, "lines": [{"sum": 9, "cells": ["a b c", "c d e", "e f a"]}]})
    1
    """
    return call(_native.count, locals(), _integer)


def solutions(
    *,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    time: Time | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Squares:
    """One of each square's eight images, or every solution of a figure, up to 1 GiB in all.

    >>> solutions(order=4).shape
    (880, 4, 4)
    """
    return call(_native.solutions, locals(), lambda rows: _shaped(rows, figure))


def verify(squares: ArrayLike) -> list[Row]:
    """What each square is, as rows for ``pandas.DataFrame``. The shape is (k, n, n) or (n, n).

    >>> verify([[2, 7, 6], [9, 5, 1], [4, 3, 8]])[0]["associative"]
    True
    """
    given = numpy.asarray(squares)
    if given.ndim not in (2, 3) or given.shape[-1] != given.shape[-2] or not given.shape[-1]:
        raise ValueError(f"squares: the shape is {given.shape}: give one of (k, n, n) or (n, n)")
    # A float is taken if it can only mean one integer.
    limit = 2**53 if given.dtype.kind == "f" else 2**63
    cells = numpy.zeros(given.shape, numpy.int64)
    with suppress(OverflowError, TypeError, ValueError):
        cells = numpy.where(abs(given) < limit, given, 0).astype(numpy.int64)
    if numpy.ma.is_masked(squares) or not numpy.array_equal(cells, given):
        raise ValueError("squares: give whole numbers of up to 63 bits, with none missing")
    order = given.shape[-1]
    verdicts = json.loads(_native.verify(cells.reshape(-1, order * order)))
    return [{"order": order} | verdict for verdict in verdicts]


def sample(
    *,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    count: Number = 1,
    seed: Seed | None = None,
    method: str | None = None,
    time: Time | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Squares:
    """Draws independent, uniformly random squares, as an array of shape (count, order, order).

    A figure gives a row for each solution, in the order of `cell_names`. If the ``time`` runs out,
    there is a warning and the array is shorter.

    >>> squares = sample(order=6, count=100, seed=1)
    >>> squares.shape, set(squares.sum(axis=1).flat) == {111}
    ((100, 6, 6), True)
    """
    return call(_native.sample, locals(), lambda rows: _shaped(rows, figure))


def mean(
    function: Function,
    *,
    where: Function | None = None,
    run: Run = None,
    name: str | None = None,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    method: str | None = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    precision: Number | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Mean:
    """Estimates the mean of a function over all squares, and its total.

    The function is given k squares at a time, as an ``int64`` array shaped like that of `sample`,
    and returns k numbers or booleans, or an array of shape (k, m). The squares are weighted and
    related, so it should treat each by itself. It runs on the calling thread, while the other
    threads make the next squares. ``where`` gives k booleans, and the function sees only the
    squares that it lets through.

    ``run`` is a directory in which the work is saved, under ``name`` or else the function's own.
    The same call goes on with it.

    >>> share = mean(lambda squares: squares[:, 0, 0] < squares[:, 0, 1], seed=1, trials=500)
    >>> round(share.mean, 1), share.reliable
    (0.5, True)
    """
    keywords = with_functions(locals())
    values = keywords["function"]
    return call(_native.mean, keywords, lambda printed: Mean(*printed, bool(values.columns)))


def histogram(
    function: Function,
    bins: ArrayLike,
    *,
    where: Function | None = None,
    run: Run = None,
    name: str | None = None,
    order: int | None = None,
    class_: str | None = None,
    figure: Figure | None = None,
    method: str | None = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    precision: Number | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Histogram:
    """Estimates the share of the squares for which a function lies in each bin, in one pass.

    ``bins`` are the edges, as in ``numpy.histogram``, and the outer two may be infinite.
    ``precision`` is the largest standard error over the largest share.
    The rest is as for `mean`.

    >>> corner = histogram(lambda squares: squares[:, 0, 0], [1, 19, 36], seed=1, trials=500)
    >>> corner.shares.round(1), corner.outside
    (array([0.5, 0.5]), 0.0)
    """
    return call(_native.mean, with_functions(locals(), edges(bins)), Histogram._of)


def shares(
    *,
    order: int | None = None,
    class_: str | None = None,
    run: Run = None,
    method: str | None = None,
    seed: Seed | None = None,
    seeds: Seeds | None = None,
    seed_file: Path | None = None,
    seed_column: int | str | None = None,
    trials: Number | None = None,
    time: Time | None = None,
    precision: Number | None = None,
    threads: int | None = None,
    simd: str | None = None,
    progress: Callback | None = None,
) -> Shares:
    """Estimates the share of the squares that have each value in each cell.

    >>> shares(order=3).shares[:, :, 2 - 1]
    array([[0.25, 0.  , 0.25],
           [0.  , 0.  , 0.  ],
           [0.25, 0.  , 0.25]])
    """
    return call(_native.shares, locals(), Shares._of)


def hits(
    run: Path,
    *,
    seeds: Seeds | None = None,
    threads: int | None = None,
    progress: Callback | None = None,
) -> dict[str, NDArray[Any]]:
    """The trials of a saved run that were above zero, with the columns of ``trials_out``.

    A file that ``trials_out`` wrote is simply read. A run directory is computed again, which takes
    as long as it first did. A ``value`` that no float holds is NaN, and ``log10_value`` is always
    there.

    >>> _ = estimate(mc_cells="tuned", seed=1, trials=500, run="tuned")
    >>> list(hits("tuned"))
    ['seed', 'trial', 'value', 'log10_value', 'A', 'B']
    """
    keywords = dict(locals())
    if isinstance(file := local_path("run", run), str) and os.path.isfile(file):
        return call(_native.seeds, keywords, lambda seeds: read_hits(file, seeds))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "hits.csv")
        return call(_native.write_hits, keywords | {"trials_out": path}, lambda _: read_hits(path))


def cell_names(figure: Figure) -> list[str]:
    """The names of a figure's cells, in the order in which `sample` and `mean` give their values.

    >>> cell_names({"lines": [{"cells": ["c10 a", "c2 b"]}]})
    ['a', 'b', 'c2', 'c10']
    """
    return _native.cell_names(plain(locals()))


def _integer(digits: str | None) -> int | None:
    return None if digits is None else int(digits)


_RESULTS: dict[str, Callable[[Any], Estimate | Comparison | Shares | int | None]] = {
    "estimate": Estimate._of,
    "count": _integer,
    "compare": Comparison._of,
    "shares": Shares._of,
}


def _shaped(rows: Squares, figure: Figure | None) -> Squares:
    order = math.isqrt(rows.shape[1])
    return rows if figure is not None else rows.reshape(len(rows), order, order)
