"""What users of NumPy, pandas and multiprocessing expect."""

import _thread
import decimal
import io
import math
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas
import pytest
from matplotlib.figure import Figure

import magicount

pytestmark = pytest.mark.filterwarnings("ignore:.*error bar:magicount.MagicountWarning")


class Index:
    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


def seeds_of(seeds):
    return [row["seed"] for row in magicount.estimate(seeds=seeds, trials=1).seeds]


def python(program):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )


def test_a_table_of_one_column_is_a_list_of_seeds():
    table = pandas.read_csv(io.StringIO("4711\n815\n42\n"), header=None)
    for seeds in (table, table[0], table.to_numpy(), table.astype("UInt64"), map(Index, table[0])):
        assert seeds_of(seeds) == [42, 815, 4711]
    with pytest.warns(magicount.MagicountWarning, match="label 4711 is left out"):
        seeds_of(pandas.read_csv(io.StringIO("4711\n815\n")))


@pytest.mark.parametrize(
    "seeds",
    [
        pandas.DataFrame([[5, 6], [7, 8]]),
        {1: 4711},
        memoryview(b"12"),
        [1.0, 2.0],
        [True],
        numpy.ma.masked_equal([[1], [2]], 2),
        7,
    ],
)
def test_other_containers_are_refused(seeds):
    with pytest.raises(ValueError, match="seeds: "):
        seeds_of(seeds)


def test_anything_with_an_index_is_an_integer():
    plain = magicount.estimate(order=5, seed=42.0, trials=9)
    assert (
        magicount.estimate(order=Index(5), seed=Index(42), trials=Index(9)).estimate
        == plain.estimate
    )
    assert magicount.count(figure={"lines": [{"sum": Index(3), "cells": ["a b"]}]}) == 2


def test_paths_are_those_of_pandas_and_stay_fixed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    os.mkdir("other")
    result = magicount.estimate(
        time=0.3, run="run", progress=lambda _: os.chdir(tmp_path / "other")
    )
    for path in ("~/run", Path("~/run"), (tmp_path / "run").as_uri()):
        assert magicount.report(path).trials == result.trials
    with pytest.raises(ValueError, match="URL"):
        magicount.estimate(run="s3://bucket/run")
    assert not os.listdir(tmp_path / "other")


def test_forked_workers_draw_different_seeds_and_share_a_directory():
    program = """
import magicount, multiprocessing
def work(_): return magicount.estimate(run="run", seeds="random:1", trials=300, threads=1).trials
magicount.sample()
with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as pool:
    pool.map(work, range(4), chunksize=1)
"""
    assert python(program).returncode == 0
    assert len(magicount.report("run").seeds) == len(magicount.status("run").tasks) == 4


def test_the_interpreter_exits_cleanly_and_saves_during_a_daemon_threads_call():
    program = """
import magicount, numpy, threading
begun = threading.Event()
def singular(squares): return abs(numpy.linalg.det(squares)) < 0.5
keywords = dict(time=99, threads=1, run="run", progress=lambda now: now.trials > 99 and begun.set())
threading.Thread(target=magicount.mean, args=[singular], kwargs=keywords, daemon=True).start()
begun.wait()
"""
    for _ in range(5):
        ended = python(program)
        assert (ended.returncode, ended.stderr) == (0, "")
    assert magicount.status("run").tasks[0]["state"] == "stopped"


@pytest.mark.parametrize(
    "call",
    [
        magicount.estimate,
        magicount.shares,
        lambda **keywords: magicount.histogram(
            lambda squares: squares[:, 0, 0], [0, 9], **keywords
        ),
    ],
)
def test_an_interrupted_call_hands_back_its_result(call):
    with pytest.raises(KeyboardInterrupt) as stop:
        call(time=99, progress=lambda now: now.trials and _thread.interrupt_main())
    assert stop.value.result.trials > 0


def test_an_interrupted_count_has_no_result_and_a_handler_may_raise_its_own_exception():
    with pytest.raises(SystemExit) as stop:
        magicount.count(order=5, progress=lambda _: sys.exit(75))
    assert (stop.value.code, stop.value.result) == (75, None)


def test_progress_true_draws_a_bar(capsys):
    magicount.estimate(time=0.6, progress=True)
    assert "trials, count 1.7" in capsys.readouterr().err


def test_status_verify_and_solutions_are_those_of_the_commands(command):
    squares = magicount.solutions(order=4)
    assert squares.tolist() == command("count --order 4 --list --json")["squares"]
    table = pandas.DataFrame(magicount.verify(squares))
    assert (table.magic.sum(), table.pandiagonal.sum(), table.associative.sum()) == (880, 48, 48)
    assert magicount.verify([[1.0, 2], [3, 4]])[0]["faults"]
    for wrong in ([[1.5]], [[2**64]], [[math.nan]], [["1"]], [1, 2], numpy.ma.masked_all((1, 1))):
        with pytest.raises(ValueError, match="squares: "):
            magicount.verify(wrong)

    with pytest.raises(KeyboardInterrupt):
        magicount.estimate(time=99, run="run", progress=lambda _: _thread.interrupt_main())
    (task,) = magicount.status("run").tasks
    assert task["restart"] == f"magicount resume {Path('run').absolute()} --task {task['id']}"
    assert task["slurm_job"] is None and math.isnan(task["trials_per_second"])


def test_a_file_of_hits_is_read_however_it_was_saved():
    magicount.estimate(mc_cells="tuned", seeds=[1, 2], trials=50, run="run", trials_out="hits.csv")
    expected = pandas.DataFrame(magicount.hits("run", seeds=[2]))
    text = (
        Path("hits.csv").read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n")
    )
    Path("saved.csv").write_text("My hits\n" + text, "utf-8-sig", newline="")
    for name in ("hits.csv", "saved.csv"):
        assert len(expected) and pandas.DataFrame(magicount.hits(name, seeds=[2])).equals(expected)


def test_arrays_with_unknown_numbers_go_into_matplotlib():
    row = magicount.mean(lambda squares: squares[:, 0] * [0, 1, 1, 1, 1, 1], seed=1, trials=9)
    bins = magicount.histogram(lambda squares: squares[:, 0, 0], range(40), seed=1, trials=9)
    assert math.isnan(row.standard_error[0]) and math.isnan(bins.standard_errors[0])
    axes = Figure().subplots()
    axes.errorbar(range(6), row.mean, row.standard_error)
    axes.errorbar(range(6), row.total, row.total_error)
    axes.stairs(bins.shares, bins.edges)
    axes.errorbar(bins.edges[:-1], bins.shares, bins.standard_errors)
    axes.figure.savefig("all.svg")


@pytest.mark.parametrize("run", [None, False])
def test_a_long_call_saves_itself_unless_told_not_to(run, caplog):
    def stop(progress):
        if progress.trials:
            raise KeyboardInterrupt

    def corner(squares):
        return squares[:, 0, 0]

    with pytest.raises(KeyboardInterrupt) as stopped:
        magicount.mean(corner, order=5, time="2d", run=run, progress=stop)
    result = stopped.value.result
    assert [str(path) for path in Path.cwd().iterdir()] == ([] if run is False else [result.run])
    if run is None:
        assert result.run in caplog.text
        more = magicount.mean(corner, run=result.run, trials=result.trials + 500)
        assert more.trials == result.trials + 500


@pytest.mark.parametrize("keywords", [{"order": 5}, {"mc_cells": "tuned"}])
def test_a_last_row_that_is_cut_short_is_left_out_and_a_whole_one_is_read(keywords):
    magicount.estimate(**keywords, seed=1, trials=500, trials_out="hits.csv")
    text, whole = Path("hits.csv").read_text(), magicount.hits("hits.csv")
    Path("unended.csv").write_text(text[:-1])
    assert len(magicount.hits("unended.csv")["value"]) == len(whole["value"])
    Path("cut.csv").write_text(text[:-13])
    with pytest.warns(magicount.MagicountWarning, match="cut short"):
        assert magicount.hits("cut.csv")["value"].tolist() == whole["value"][:-1].tolist()

    table = pandas.read_csv("hits.csv", dtype=str).assign(note="mine").rename(columns=str.upper)
    table[table.columns[::-1]].to_csv("edited.csv", index=False)
    edited = magicount.hits("edited.csv")
    assert list(edited) == list(whole) and edited["value"].tolist() == whole["value"].tolist()


def test_two_bars_at_once_leave_the_warnings_on():
    def estimate(seed):
        return magicount.estimate(order=5, seed=seed, trials=2000, threads=1, progress=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(estimate, [1, 2]))
    assert ("ignore", None, Warning, None, 0) not in warnings.filters


def test_the_callers_limits_and_decimal_context_are_left_alone():
    result = magicount.estimate(order=5, seed=1, trials=500, run="run")
    with decimal.localcontext(decimal.Context(prec=3)):
        assert result.seeds[0]["log10_estimate"] == pytest.approx(math.log10(result.estimate))
    script = """
import magicount, resource
resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
magicount.estimate(trials=5000, run="live", progress=lambda _: magicount.status("live"))
assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 100
"""
    subprocess.run([sys.executable, "-c", script], check=True)
