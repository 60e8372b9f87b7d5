"""Wrong arguments, the user's functions, warnings and Ctrl-C."""

import itertools
import signal
import subprocess
import sys
import threading
import warnings

import numpy
import pytest

import magicount

ENDLESS = 10**17

LOOP = {}
LOOP["lines"] = LOOP


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"order": -1}, "order: "),
        ({"order": 6.5}, "order: "),
        ({"order": 10**30}, "order: "),
        ({"order": 2**63}, "1,?000"),
        ({"order": 31, "method": "lines"}, 'method="series"'),
        ({"class_": "tragic"}, "class_: choose one of magic, semi-magic"),
        ({"method": "lines", "mc_cells": "2..15"}, "mc_cells: "),
        ({"mc_cells": "1..99"}, "mc_cells: "),
        ({"seed": -1}, "seed: "),
        ({"seed": 2**64}, "seed: "),
        ({"seed": 2.0**60}, "seed: "),
        ({"seed": 1, "seeds": [2]}, "cannot be given with seeds"),
        ({"seeds": 5}, "give a list"),
        ({"seeds": []}, "empty"),
        ({"seeds": b"12"}, "give a list"),
        ({"seeds": numpy.array([1.0])}, "no integer"),
        ({"seeds": numpy.zeros((2, 2), int)}, "one column"),
        ({"seeds": itertools.count()}, "limit of 200,000"),
        ({"seed_file": "missing"}, "missing"),
        ({"trials": 0}, "trials: "),
        ({"time": float("nan")}, "time: "),
        ({"time": -1}, "time: "),
        ({"precision": 2}, "precision: "),
        ({"threads": 0}, "threads"),
        ({"threads": 10**6}, "threads"),
        ({"device": "gpu"}, 'device="cpu"'),
        ({"run": 5}, "run: give a path"),
        ({"run": "a\0b"}, "a.b"),
        ({"progress": 5}, "progress: "),
        ({"figure": {"line": []}}, "figure: unknown key `line`"),
        ({"figure": {"lines": [{"sum": None, "cells": ["a b"]}]}}, "figure: "),
        ({"figure": {"values": itertools.count(), "lines": [{"cells": ["a b"]}]}}, "figure: "),
        ({"figure": LOOP}, "Circular"),
        ({"figure": "missing.toml", "order": 5}, "cannot be given with order"),
    ],
)
def test_a_wrong_argument_is_a_value_error(keywords, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        magicount.estimate(**keywords)
    assert " --" not in str(refusal.value) and "::" not in str(refusal.value)


def test_nothing_too_large_or_missing_harms_the_interpreter():
    for call, cause in [
        (lambda: magicount.sample(count=10**18), "memory"),
        (lambda: magicount.sample(order=2**40), "1 to 30"),
        (lambda: magicount.mean(len, order=2**40), "1 to 30"),
        (lambda: magicount.shares(order=2**40), "1 to 30"),
        (lambda: magicount.count(order=2**40), "order"),
        (lambda: magicount.compare(["sideways"]), "entrants: "),
        (lambda: magicount.resume("nowhere"), "run="),
        (lambda: magicount.hits("nowhere"), "run="),
        (lambda: magicount.report(), "run directory"),
        (lambda: magicount.mean(5), "function: "),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda squares: squares, r"shape \(\d+, 6, 6\)"),
        (lambda squares: None, r"shape \(\)"),
        (lambda squares: squares[1:, 0, 0], "one number for each"),
        (lambda squares: squares[:, 0, 0] * 1j, "complex"),
        (lambda squares: numpy.where(squares[:, 0, 0] == 1, numpy.nan, 1), "NaN"),
        (lambda squares: numpy.full(len(squares), numpy.inf), "too large"),
        (lambda squares: [10**400] * len(squares), "no float holds"),
        (lambda squares: [{}] * len(squares), "no float holds"),
        (lambda squares: [None] * len(squares), "NaN"),
    ],
)
def test_a_wrong_result_of_the_function_is_a_value_error(function, cause):
    with pytest.raises(ValueError, match=cause):
        magicount.mean(function, trials=ENDLESS)


def test_the_function_gets_magic_squares_on_the_calling_thread_and_may_keep_them():
    batches = []

    def keep(squares):
        assert threading.current_thread() is threading.main_thread()
        batches.append(squares)
        return [int(square[0, 0]) ** 20 for square in squares]

    result = magicount.mean(keep, order=8, seed=1, trials=300, run=False)
    squares = numpy.concatenate(batches)
    assert squares.shape == (result.to_dict()["solutions"], 8, 8) and squares.dtype == numpy.int64
    sums = [squares.sum(1), squares.sum(2), squares.trace(0, 1, 2), squares[:, ::-1].trace(0, 1, 2)]
    assert all((each == 260).all() for each in sums) and result.mean > 2**100


def test_an_exception_in_a_callback_stops_the_run_and_reaches_the_caller():
    def fail(argument):
        raise LookupError(argument)

    with pytest.raises(LookupError):
        magicount.mean(fail, trials=ENDLESS)
    with pytest.raises(LookupError) as raised:
        magicount.estimate(
            trials=ENDLESS, run="run", progress=lambda now: now.trials > 300 and fail(now)
        )
    now = raised.value.args[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert magicount.report("run").trials >= now.trials
    assert now.estimate > 10**19 and now.remaining > 0


def test_warnings_come_once_at_the_callers_line_and_name_keywords():
    with pytest.warns(magicount.MagicountWarning) as caught:
        result = magicount.estimate(seeds=[1, 1], trials=5)
    assert [warning.filename for warning in caught] == [__file__] * 2 and not result.reliable
    assert "repeat" in str(caught[0].message) and str(caught[1].message).endswith("precision=")

    with pytest.warns(magicount.MagicountWarning, match="no error bar"):
        never = magicount.mean(lambda squares: squares[:, 0, 0] == 0, trials=300)
    assert (never.mean, never.standard_error, never.reliable) == (0, None, False)


def test_other_threads_run_during_a_call():
    has_begun, has_run = threading.Event(), threading.Event()

    def stop_once_the_other_has_run(_):
        has_begun.set()
        if has_run.is_set():
            raise LookupError

    threading.Thread(target=lambda: has_begun.wait() and has_run.set()).start()
    # With this interval the callback never gives the GIL away, so only the call itself can.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(LookupError):
            magicount.estimate(time=60, progress=stop_once_the_other_has_run)
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore::magicount.MagicountWarning")
@pytest.mark.parametrize(
    "call",
    [
        "estimate(trials=1e17, run='run', progress=begun)",
        "count(order=6, time=3600, run='run', progress=begun)",
        "mean(lambda squares: begun(None) or time.sleep(3600), trials=1e17)",
    ],
)
def test_ctrl_c_saves_the_run_and_raises_keyboard_interrupt(call):
    script = f"""
import magicount, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
def begun(now):
    if now is None or now.trials > 0:
        print(flush=True)
try:
    magicount.{call}
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=120) == 7
    if "run=" in call:
        assert magicount.report("run").trials > 0


def test_the_hits_never_overwrite_the_seed_file(tmp_path):
    seeds = tmp_path / "seeds.txt"
    seeds.write_text("1\n2\n")
    with pytest.raises(ValueError, match="would be lost"):
        magicount.estimate(seed_file=seeds, trials=1, trials_out=seeds)
    assert seeds.read_text() == "1\n2\n"
