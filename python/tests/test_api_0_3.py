"""A program that uses all of the Python API of release 0.3.0.

It must never be changed: if it stops passing, a user's program does too.
"""

import inspect
import pickle
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import numpy
import pytest

import magicount

TRIANGLE = {"symmetries": 6, "lines": [{"sum": 9, "cells": ["a b c", "c d e", "e f a"]}]}

SEEDS = "seed seeds seed_file seed_column"
RUNNING = "trials time threads progress"
JOB = f"method mc_cells sampler_version device {SEEDS} {RUNNING} precision trials_out filler simd"
MEAN = f"order class_ method {SEEDS} {RUNNING} precision simd"


@pytest.mark.parametrize(
    ("function", "first", "keywords"),
    [
        ("estimate", None, f"order class_ figure run {JOB}"),
        ("resume", "run", JOB),
        ("report", "paths", "sampler precision into"),
        ("compare", "entrants", f"optimize saved run {SEEDS} {RUNNING} filler"),
        ("count", None, "order class_ figure run shard time threads simd progress"),
        ("sample", None, "order class_ figure count seed method sampler_version time threads"),
        ("sample", None, "simd progress"),
        ("mean", "function", f"figure {MEAN}"),
        ("shares", None, MEAN),
        ("hits", "run", "seeds threads progress"),
        ("cell_names", "figure", ""),
    ],
)
def test_each_function_keeps_its_parameters(function, first, keywords):
    parameters = inspect.signature(getattr(magicount, function)).parameters
    assert first is None or next(iter(parameters)) == first
    assert all(parameters[name].default is not inspect.Parameter.empty for name in keywords.split())


def test_a_run_is_made_resumed_reported_and_listed():
    shown = []
    first = magicount.estimate(
        order=6,
        class_="magic",
        run=Path("run"),
        method="cells",
        mc_cells="tuned",
        sampler_version=1,
        device="cpu",
        seeds=range(2),
        trials="3e2",
        time=timedelta(hours=1),
        precision="0.0001%",
        trials_out="hits.csv",
        filler="fast",
        threads=2,
        simd="auto",
        progress=shown.append,
    )
    assert isinstance(first, magicount.Estimate) and first.trials == 600
    assert all(isinstance(now, magicount.Progress) for now in shown)
    fields = "elapsed remaining trials estimate relative_error task"
    assert set(fields.split()) <= set(magicount.Progress.__dataclass_fields__)

    result = magicount.resume("run", trials=310)
    figures = (result.estimate, result.standard_error, result.variance)
    assert all(isinstance(figure, Decimal) for figure in figures)
    assert result.reliable and not result.exact and not result.approximate
    assert result.cpu_seconds > 0 and 0 < result.relative_error < 0.1
    assert [(row["seed"], row["trials"]) for row in result.seeds] == [(0, 310), (1, 310)]
    assert {"estimate", "log10_estimate", "A_estimate", "z"} <= set(result.seeds[0])
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert repr(result).startswith("Magic squares of order 6")

    report = magicount.report("run", Path("run"), precision=1e-3, into="merged")
    assert isinstance(report, magicount.Report) and isinstance(report, magicount.Estimate)
    assert report.estimate == result.estimate and report.results[0]["order"] == 6
    assert magicount.report("merged", sampler="tuned").trials == 620

    hits = magicount.hits("run", seeds=[1], threads=1)
    assert list(hits) == ["seed", "trial", "value", "log10_value", "A", "B"]
    assert hits["seed"].dtype == numpy.uint64 and len(hits["value"]) == result.seeds[1]["hits"]


def test_methods_are_compared():
    Path("seeds.csv").write_text("a,b\n1,7\n")
    comparison = magicount.compare(
        ["tuned", "lines"], run="run", seed_file="seeds.csv", seed_column="b", trials=300
    )
    assert isinstance(comparison, magicount.Comparison)
    assert comparison.rows[0]["range"] == "lines" and comparison.rows[0]["cost_low95"] > 0
    assert comparison.recommended == comparison.rows[1]["range"]
    assert magicount.compare(saved=True, run="run").recommended == comparison.recommended


def test_solutions_are_counted_and_drawn():
    assert magicount.count(order=4, shard="0/2", run="run") is None
    assert magicount.count(shard="1/2", run="run") == 880
    assert magicount.count(figure=TRIANGLE) == 1
    with pytest.raises(TimeoutError), pytest.warns(magicount.MagicountWarning):
        magicount.count(order=6, time=0.5)

    squares = magicount.sample(order=6, count=2, seed=1)
    assert squares.shape == (2, 6, 6) and squares.dtype == numpy.int64
    assert list(squares[0, 0]) == [11, 33, 17, 10, 5, 35]
    assert magicount.sample(figure=TRIANGLE).shape == (1, len(magicount.cell_names(TRIANGLE)))


def test_means_and_shares_are_estimated():
    mean = magicount.mean(lambda squares: squares[:, 0, 1], seed=1, trials=500)
    assert isinstance(mean, magicount.Mean) and mean.reliable and mean.trials == 500
    assert isinstance(mean.mean, float) and abs(mean.mean - 18.5) < 4 * mean.standard_error
    assert isinstance(mean.total, Decimal) and 0 < mean.total_error < mean.total

    shares = magicount.shares(order=3)
    assert isinstance(shares, magicount.Shares) and shares.exact
    assert shares.shares[0, 0, 1] == 0.25 and numpy.isnan(shares.standard_errors[0, 0, 0])


def test_mistakes_and_warnings_keep_their_classes():
    with pytest.raises(ValueError, match="order"):
        magicount.estimate(order=-1)
    assert issubclass(magicount.MagicountWarning, UserWarning)
    assert magicount.__version__ >= "0.3.0"
