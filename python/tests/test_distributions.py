import pickle
import shutil
import subprocess
import time
import warnings
from decimal import Decimal

import numpy
import pytest

import magicount


def corners(squares):
    return squares[:, ::5, ::5].sum((1, 2))


def has_one_first(squares):
    return squares[:, 0, 0] == 1


def test_a_histogram_has_the_shares_of_numpys_and_one_warning():
    seen, bins = [], [40, 60, 74, 75, 100, 101]
    with pytest.warns(magicount.MagicountWarning) as given:
        sums = magicount.histogram(corners, bins=range(140), seed=1, trials=300)
    assert len(given) == 1 and not sums.reliable[0] and sums.reliable[74]
    assert sums.shares[0] == 0 and numpy.isnan(sums.standard_errors[0])
    assert sums.shares.sum() + sums.outside == pytest.approx(1)

    def first_two(squares):
        seen.append(squares[:, 0, :2].sum(1) * 10)
        return seen[-1]

    exact = magicount.histogram(first_two, bins, order=3)
    assert exact.exact
    assert list(exact.shares * 8) == list(numpy.histogram(seen[0], bins)[0])


def test_several_values_are_those_of_single_means():
    row = magicount.mean(lambda squares: squares[:, 0, :], seed=1, trials=300)
    third = magicount.mean(lambda squares: squares[:, 0, 2], seed=1, trials=300)
    assert (row.mean[2], row.standard_error[2]) == (third.mean, third.standard_error)
    assert row.total[2] == float(third.total) and row.reliable.shape == (6,) and row.reliable.all()
    assert magicount.mean(lambda squares: squares[:, 0, :1], order=3).mean.shape == (1,)


def test_a_function_sees_only_the_squares_that_meet_the_condition():
    def checked(squares):
        assert has_one_first(squares).all()
        return corners(squares)

    given = magicount.mean(checked, where=has_one_first, order=6, seed=1, trials=1000)
    assert isinstance(given.count, Decimal) and given.reliable
    share = magicount.mean(has_one_first, seed=1, trials=1000)
    assert float(given.count) == pytest.approx(float(share.total))
    assert float(given.count_error) == pytest.approx(float(share.total_error))


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"function": lambda squares: numpy.ma.masked_less(squares[:, 0, 0], 19)}, "where="),
        ({"function": lambda squares: squares[:, 0]}, "one number for each"),
        ({"function": lambda squares: corners(squares) * numpy.nan}, "NaN"),
        ({"where": corners}, "booleans"),
        ({"where": [True]}, "give a function"),
        ({"bins": 10}, "edges"),
        ({"bins": [3, 2]}, "each above the last"),
        ({"bins": range(20_000)}, "at most 10000"),
    ],
)
def test_what_is_wrong_is_refused(keywords, words):
    with pytest.raises(ValueError, match=words):
        magicount.histogram(**{"function": corners, "bins": [0, 200], "trials": 9} | keywords)


def test_one_directory_holds_several_beside_an_estimate(command):
    common = {"seeds": [1, 2], "order": 7, "trials": 150}
    estimate = magicount.estimate(run="night", **common)
    calls = {
        "corners": lambda **more: magicount.histogram(corners, [4, 100, 196], **more),
        "row": lambda **more: magicount.mean(lambda squares: squares[:, 0], name="row", **more),
        "shares": magicount.shares,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, call in calls.items():
            call(run="night", seeds=[1, 2], trials=70)
            call(run="night", trials=150)
            saved = pickle.loads(pickle.dumps(magicount.report("night"))).means[name]
            unbroken = call(**common)
            assert type(saved) is type(unbroken)
            for key in ("means", "shares", "standard_errors", "count", "trials"):
                assert saved.to_dict().get(key) == unbroken.to_dict().get(key)
        assert magicount.report("night").estimate == estimate.estimate
        assert magicount.resume("night").estimate == estimate.estimate
    assert command("replay night --json")["passed"]
    table = command("report night --sampler corners --csv --plot corners.svg")
    assert table.startswith("name,order,class,low,high,share,standard_error")
    with pytest.raises(ValueError, match="other bins.*name="):
        magicount.histogram(corners, [4, 196], run="night")


def test_a_command_says_which_call_goes_on(command):
    magicount.mean(corners, seed=1, trials=300, run="night")
    task = command("status night --json")["runs"][0]["tasks"][0]["id"]
    for arguments in ("resume night", f"resume night --task {task}", "replay night"):
        with pytest.raises(subprocess.CalledProcessError) as failure:
            command(arguments)
        assert "magicount.mean(" in failure.value.stderr


def test_the_time_of_the_function_counts():
    def slow(squares):
        time.sleep(0.2)
        return corners(squares)

    assert magicount.mean(slow, seed=1, trials=256).cpu_seconds >= 0.8


@pytest.mark.parametrize("release", ["0.4.0", "0.5.0"])
def test_a_histogram_of_each_release_goes_on(root, release):
    def corners(squares):
        return squares[:, ::4, ::4].sum((1, 2))

    shutil.copytree(root / f"tests/fixtures/release-{release}/histogram", "run")
    same = {"bins": [10, 50, 55, 100], "where": lambda squares: squares[:, 2, 2] > 9, "trials": 300}
    unbroken = magicount.histogram(corners, order=5, seeds=[1, 2], **same)
    assert list(magicount.histogram(corners, run="run", **same).shares) == list(unbroken.shares)


def test_the_outer_edges_may_be_infinite_also_in_a_saved_histogram():
    def corner(squares):
        return squares[:, 0, 0]

    edges = [-numpy.inf, 3, 7, numpy.inf]
    made = magicount.histogram(corner, edges, order=3, run="run")
    for result in (made, magicount.report("run").means["corner"]):
        assert (result.edges.tolist(), result.shares.tolist()) == (edges, [0.25, 0.5, 0.25])


@pytest.mark.parametrize("edge", [2**60 + 5, 2**60 + 256])
def test_integers_that_rounding_would_move_to_another_bin_are_refused(edge):
    with pytest.raises(ValueError, match="round"):
        magicount.histogram(lambda s: s[:, 0, 0] + (edge - 5), [0, edge, 2**61], order=3)
    assert magicount.histogram(lambda s: s[:, 0, 0] + 2**60, [0, 2**61], order=3).shares == [1]


@pytest.mark.parametrize("bad", [numpy.nan, 1e305])
def test_a_late_bad_value_leaves_the_result_so_far(bad):
    calls = iter(range(10**9))

    def function(squares):
        return squares[:, 0, 0] * (bad if next(calls) > 5 else 1)

    with pytest.raises(ValueError, match="the function gave") as refusal:
        magicount.mean(function, time=500)
    assert refusal.value.result.trials > 0
