"""The package and the command line give the same digits, and share run directories."""

import math
import pickle
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import numpy
import pandas
import pytest

import magicount

TIMED = ("cpu_seconds", "wall_seconds", "cost")


def untimed(result):
    return {key: value for key, value in result.items() if key not in TIMED}


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"seeds": range(3), "trials": 100}, "--seeds 0..2 --trials 100"),
        (
            {"mc_cells": "tuned", "seed": "0x10", "trials": 5e2},
            "--mc-cells tuned --seed 16 --trials 500",
        ),
        (
            {"order": numpy.int8(9), "class_": "semi_magic", "seeds": "4,5", "precision": "1%"},
            "--order 9 --class semi-magic --seeds 4,5 --precision 1%",
        ),
        (
            {"order": 7, "seed": 1, "trials": 300, "threads": 1},
            "--order 7 --seed 1 --trials 300 --threads 1",
        ),
    ],
)
def test_an_estimate_has_the_command_lines_json(command, keywords, flags):
    result, expected = magicount.estimate(**keywords), command(f"estimate {flags} --json")
    assert untimed(result.to_dict()) == untimed(expected)
    assert (result.estimate, result.reliable) == (Decimal(expected["estimate"]), True)
    assert magicount.__version__ == expected["version"]


def test_either_continues_the_others_run_and_they_print_alike(command):
    magicount.estimate(order=5, seeds=[1, 2], trials=500, run=Path("run"))
    command("resume run --trials 700")
    resumed = magicount.resume("run", trials=900, time=timedelta(hours=1))
    assert resumed.estimate == magicount.estimate(order=5, seeds=[1, 2], trials=900).estimate
    assert f"{magicount.resume('run')}\n" == command("resume", Path("run").absolute())

    report = magicount.report("run", precision=1e-4, into="copy")
    assert f"{report!r}\n" == command("report run --precision 1e-4")
    assert report.to_dict() == command("report run --precision 1e-4 --json")
    assert report.estimate == magicount.report("copy").estimate == resumed.estimate


def test_seeds_of_64_bits_stay_exact():
    seeds = [3, 2**53 + 1, 2**64 - 1]
    Path("seeds.csv").write_text(
        "\ufeffrun;value\r\n" + "".join(f"a;{seed}\r\n" for seed in seeds), "utf-8"
    )
    for keywords in (
        {"seeds": seeds},
        {"seeds": numpy.array(seeds, numpy.uint64)},
        {"seeds": pandas.Series(seeds)},
        {"seed_file": "seeds.csv", "seed_column": "value"},
    ):
        table = pandas.DataFrame(magicount.estimate(trials=100, **keywords).seeds)
        assert table.seed.tolist() == seeds and table.seed.dtype == numpy.uint64


def test_tables_have_numeric_columns_and_no_infinity(command):
    large = magicount.estimate(order=20, seeds=[1, 2], trials=200, run="runs/large")
    cells = magicount.estimate(mc_cells="tuned", seed=1, trials=500, run="runs/cells")
    comparison = magicount.compare(["tuned", "lines", "14..23"], seed=1, trials=300)
    report = magicount.report("runs")
    texts = {"range", "class", "method", "mc_cells", "sampler", "status", "backend", "stopped_by"}
    for rows in (large.seeds, cells.seeds, comparison.rows, report.results):
        table = pandas.DataFrame(rows)
        assert set(table.select_dtypes(exclude=["number", "bool"])) <= texts
        assert not numpy.isinf(table.select_dtypes("number")).any(axis=None)

    assert large.estimate > 10**700 and math.isnan(large.seeds[0]["estimate"])
    assert large.seeds[0]["log10_estimate"] == pytest.approx(float(large.estimate.log10()), abs=0.1)
    assert cells.seeds[0]["A_estimate"] + cells.seeds[0]["B_estimate"] == pytest.approx(
        float(cells.estimate)
    )
    expected = command("compare tuned lines --seed 1 --trials 300 --json")["rows"]
    assert {float(row["variance"]) for row in expected} < {
        row["variance"] for row in comparison.rows
    }
    with pytest.raises(ValueError, match="2 problems"):
        _ = report.estimate


def test_the_hits_add_up_to_the_estimate():
    result = magicount.estimate(
        mc_cells="2..14", seeds=[1, 2**64 - 1], trials=50_000, run="run", trials_out="hits.csv"
    )
    hits = magicount.hits("run")
    assert hits["value"].sum() / result.trials == pytest.approx(float(result.estimate), rel=1e-12)
    assert set(hits["seed"].tolist()) == {1, 2**64 - 1} and len(hits["A"]) == len(
        pandas.read_csv("hits.csv")
    )


def test_counts_and_squares(command):
    assert magicount.count(order=4) == 880 and magicount.count(order=6, class_="pandiagonal") == 0
    assert [magicount.count(order=4, shard=f"{i}/2", run="run") for i in (0, 1)] == [None, 880]
    with pytest.raises(TimeoutError, match="not finished"):
        magicount.count(order=5, time=0.01)

    squares = magicount.sample(order=7, count=20, seed=2**63)
    assert squares.dtype == numpy.int64
    assert (
        squares.tolist() == command(f"sample --order 7 --count 20 --seed {2**63} --json")["squares"]
    )


def test_a_figure_in_a_dict_is_the_figure_in_its_file(command, root):
    path = root / "examples" / "figures" / "star.toml"
    lines = tuple(f"p{i + 1} q{i + 1} q{(i + 1) % 6 + 1} p{(i + 2) % 6 + 1}" for i in range(6))
    star = {
        "values": range(1, 13),
        "symmetries": 12,
        "lines": [{"sum": numpy.int64(26), "cells": lines}],
    }
    assert magicount.count(figure=star) == magicount.count(figure=path) == 80
    solutions = magicount.sample(figure=star, count=3, seed=1).tolist()
    expected = command("sample --count 3 --seed 1 --json --figure", path)["solutions"]
    assert [dict(zip(magicount.cell_names(star), row)) for row in solutions] == expected


def test_a_mean_has_the_digits_of_shares(command):
    def on_diagonals(squares):
        diagonals = numpy.hstack([squares.diagonal(0, 1, 2), squares[:, ::-1].diagonal(0, 1, 2)])
        return numpy.isin(diagonals, [1, 36]).sum(axis=1) / 24

    expected = command("shares --seed 7 --trials 400 --json")
    mean, shares = (
        magicount.mean(on_diagonals, seed=7, trials=400),
        magicount.shares(seed=7, trials=400),
    )
    assert (mean.mean, mean.standard_error) == pytest.approx(
        (expected["shares"][0][0][0], expected["standard_errors"][0][0][0]), rel=1e-12
    )
    assert shares.shares.tolist() == expected["shares"]
    assert float(mean.total) == pytest.approx(mean.mean * float(mean.to_dict()["count"]))


def test_results_can_be_pickled():
    for result in (
        magicount.estimate(seed=1, trials=300, run="run"),
        magicount.report("run"),
        magicount.compare("lines", seed=1, trials=300),
        magicount.mean(lambda squares: squares[:, 0, 0], seed=1, trials=300),
        magicount.shares(order=3),
    ):
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result and str(copy) == str(result) and copy.to_dict() == result.to_dict()


def test_resume_goes_on_with_counts_shares_and_tasks():
    assert magicount.count(order=4, shard="0/2", run="count") is None
    assert magicount.resume("count") is None
    magicount.count(shard="1/2", run="count")
    assert magicount.resume("count") == 880

    magicount.shares(order=5, seed=1, trials=1000, run="shares")
    assert magicount.resume("shares", trials=1500).trials == 1500

    compared = magicount.compare("lines", seed=1, trials=300, run="compared")
    (task,) = magicount.status("compared").tasks
    resumed = magicount.resume("compared", task=task["id"])
    assert resumed.rows[0]["variance"] == compared.rows[0]["variance"]
