"""Turns Python's own kinds of value into those that the compiled half reads."""

import json
import operator
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from os import PathLike
from typing import Any, Literal, SupportsIndex, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy

from ._native import MagicountWarning

Path: TypeAlias = str | PathLike[str]
Run: TypeAlias = Path | Literal[False] | None
Figure: TypeAlias = Path | Mapping[str, Any]
Seed: TypeAlias = SupportsIndex | str
Seeds: TypeAlias = Iterable[SupportsIndex] | str
Number: TypeAlias = float | str
Time: TypeAlias = float | str | timedelta

# More than any list may have. An endless one is cut off here, and the library then refuses it.
_MAX_ITEMS = 200_001

_PATHS = ("run", "into", "figure", "seed_file", "trials_out")


def plain(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a call, with its integers, paths, seeds, time and figure made plain."""
    values = {name: _integer_or_same(value) for name, value in keywords.items()}
    if values.get("run", False) is None:
        values["folder_if_long"] = _current_folder()
    elif values.get("run") is False:
        values["run"] = None
    values |= {name: local_path(name, values[name]) for name in _PATHS if name in values}
    values["paths"] = [local_path("paths", path) for path in values.get("paths", ())]
    seeds, time, figure = map(keywords.get, ("seeds", "time", "figure"))
    if seeds is not None and not isinstance(seeds, str):
        values["seeds"] = " ".join(_seed(seed) for seed in items("seeds", seeds))
    if isinstance(time, timedelta):
        values["time"] = time.total_seconds()
    if isinstance(figure, Mapping):
        values["figure_json"] = _figure_json(figure)
    return values


def _current_folder() -> str:
    """If it has been deleted, a long job finds that out and warns."""
    with suppress(OSError):
        return os.getcwd()
    return ""


def _integer_or_same(value: Any) -> Any:
    with suppress(TypeError):
        return value if isinstance(value, bool | numpy.bool_) else operator.index(value)
    return value


def local_path(name: str, value: Any) -> Any:
    """A path as pandas reads it, made absolute. The compiled half refuses what is no path."""
    if not isinstance(value, str | PathLike):
        return value
    path = os.fsdecode(value)
    if path.startswith("file://"):
        path = url2pathname(urlsplit(path).path)
    elif re.match(r"[a-zA-Z][\w+.-]+://", path):
        raise ValueError(f"{name}: {path} is a URL: give the path of a local file or directory")
    path = os.path.expanduser(path)
    return path if path in ("", "-") or os.path.isabs(path) else os.path.join(os.getcwd(), path)


def check_function(name: str, function: object) -> None:
    if not callable(function):
        raise ValueError(f"{name}: give a function")  # noqa: TRY004


def items(name: str, values: Any) -> list[Any]:
    """The items of a list, or of a table of one column. A loop over a table gives its labels."""
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) == 2 and shape[1] == 1:
        label = next(iter(getattr(values, "columns", ())), None)
        if isinstance(label, str) and label.isdigit() and label != "0":
            advice = "if it is one of them, read the table with header=None"
            warning = f"{name}: the column's label {label} is left out: {advice}"
            warnings.warn(warning, MagicountWarning, stacklevel=5)
        values = numpy.ma.ravel(numpy.asanyarray(values))
    elif len(shape) > 1:
        raise ValueError(f"{name}: this has the shape {tuple(shape)}: give one column of it")
    if not isinstance(values, Mapping | bytes | bytearray | memoryview):
        with suppress(TypeError):
            return list(islice(values, _MAX_ITEMS))
    raise ValueError(f"{name}: give a list, a range or an array, and no {type(values).__name__}")


def _seed(seed: object) -> str:
    # A float holds only 53 bits, so it may no longer be the seed that was meant.
    if not isinstance(seed := _integer_or_same(seed), int | str):
        raise ValueError(f"seeds: {seed!r:.40} is no integer: keep seeds as int or uint64")  # noqa: TRY004
    return str(seed)


def _figure_json(figure: Mapping[str, Any]) -> str:
    def simple(value: Any) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value := _integer_or_same(value), int):
            return value
        return value.tolist() if isinstance(value, numpy.ndarray) else items("figure", value)

    # A number of symmetries can pass 64 bits, and a figure file takes it as text too.
    keys = {
        key: str(_integer_or_same(value)) if key == "symmetries" else value
        for key, value in figure.items()
    }
    try:
        return json.dumps(keys, default=simple, allow_nan=False)
    except (TypeError, RecursionError) as error:
        raise ValueError(f"figure: {error}: give numbers, text, lists and dicts") from None
