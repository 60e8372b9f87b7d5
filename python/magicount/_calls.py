"""What surrounds each call of the compiled half: its progress, an interruption, and the exit."""

import atexit
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

from ._keywords import check_function, plain

Raw = TypeVar("Raw")
Result = TypeVar("Result")

# The seconds that the interpreter's exit waits for the calls of daemon threads.
_PATIENCE = 10

_callers: list[threading.Thread] = []
_is_exiting = threading.Event()


@dataclass(frozen=True)
class Progress:
    """What a ``progress`` callback is given, up to twenty times a second."""

    elapsed: float
    """The seconds since the call began."""
    remaining: float | None
    """The expected seconds to the first stop, once that can be told."""
    trials: int
    estimate: Decimal | None
    """The estimate of the count so far."""
    relative_error: float | None
    task: str | None
    """What is going on while there is no estimate to show, such as ``"setting up"``."""


Callback: TypeAlias = Callable[[Progress], object] | bool


def call(
    native: Callable[[dict[str, Any]], Raw], given: dict[str, Any], finish: Callable[[Raw], Result]
) -> Result:
    """Runs a native function. An exception that stops it gets the result so far as ``result``."""
    keywords = plain(given)
    keywords["check_exit"] = _check_exit
    result = None
    _callers.append(threading.current_thread())
    try:
        _check_exit()
        with _watcher(keywords.get("progress")) as keywords["progress"]:
            result = finish(native(keywords))
        if "interruption" not in keywords:
            return result
    except BaseException as error:
        if "interruption" not in keywords and not isinstance(error, KeyboardInterrupt):
            raise
        keywords.setdefault("interruption", error)
    finally:
        _callers.remove(threading.current_thread())
    stop = keywords.pop("interruption")
    if not hasattr(stop, "result"):
        with suppress(AttributeError):
            stop.result = result
    raise stop


def _check_exit() -> None:
    if _is_exiting.is_set() and threading.current_thread() is not threading.main_thread():
        raise SystemExit


@atexit.register
def _end_calls() -> None:
    """Python ends a daemon thread by unwinding it, which aborts the process in compiled code."""
    _is_exiting.set()
    deadline = time.monotonic() + _PATIENCE
    while any(caller.is_alive() for caller in _callers) and time.monotonic() < deadline:
        time.sleep(0.01)


@contextmanager
def _watcher(progress: Any) -> Iterator[Callable[[dict[str, Any]], object] | None]:
    """What the compiled half calls with the fields of a `Progress`."""
    if progress is None or progress is False:
        yield None
    elif progress is True:
        with _bar() as bar:
            yield lambda fields: _draw(bar, _progress(fields))
    else:
        check_function("progress", progress)
        yield lambda fields: progress(_progress(fields))


def _progress(fields: dict[str, Any]) -> Progress:
    digits = fields.pop("estimate")
    return Progress(estimate=None if digits is None else Decimal(digits), **fields)


def _bar() -> Any:
    try:
        # Without ipywidgets it warns in a notebook, and then draws the bar as text.
        warnings.filterwarnings("ignore", "IProgress not found")
        from tqdm.auto import tqdm
    except ImportError:
        raise ImportError("progress=True needs tqdm: run `pip install tqdm`") from None
    return tqdm(total=1, miniters=0, leave=False, bar_format="{percentage:3.0f}%|{bar}| {desc}")


def _draw(bar: Any, now: Progress) -> None:
    words = [now.task or f"{now.trials:,} trials"]
    if now.estimate is not None and now.relative_error is not None:
        words.append(f"count {now.estimate:.4e} ± {100 * now.relative_error:.2g}%")
    share = 0.0
    if now.remaining is not None:
        words.append(f"{bar.format_interval(now.remaining)} left")
        share = now.elapsed / (now.elapsed + now.remaining)
    bar.set_description_str(", ".join(words), refresh=False)
    bar.n = share
    bar.update(0)
