"""The distribution of the sum of the four corners, over the magic squares of order 6."""

import magicount

magicount.histogram(
    lambda squares: squares[:, ::5, ::5].sum((1, 2)),
    bins=[edge - 0.5 for edge in range(10, 140)],
    name="The sum of the corners",
    seeds=range(1, 5),
    trials=500_000,
    run="results/corner-sums",
)
