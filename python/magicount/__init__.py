"""Estimates how many magic squares there are, and what they are like.

>>> import magicount
>>> magicount.count(order=4)
880
>>> result = magicount.estimate(order=6, seed=1, trials=2000)
>>> f"{result.estimate:.1e}", result.reliable
('1.8e+19', True)

Keywords are the names of the command line's flags, with ``class_`` for ``--class``, and they take
the flags' notations too, such as ``time="1h30m"``. A wrong one raises ``ValueError``. Ctrl-C saves
the run and raises ``KeyboardInterrupt``, whose ``result`` is the result so far.
"""

from ._api import (
    cell_names,
    compare,
    count,
    estimate,
    histogram,
    hits,
    mean,
    report,
    resume,
    sample,
    shares,
    solutions,
    status,
    verify,
)
from ._calls import Progress
from ._native import VERSION, MagicountWarning
from ._results import Comparison, Estimate, Histogram, Mean, Report, Shares, Status

__version__ = VERSION

__all__ = [
    "Comparison",
    "Estimate",
    "Histogram",
    "MagicountWarning",
    "Mean",
    "Progress",
    "Report",
    "Shares",
    "Status",
    "cell_names",
    "compare",
    "count",
    "estimate",
    "histogram",
    "hits",
    "mean",
    "report",
    "resume",
    "sample",
    "shares",
    "solutions",
    "status",
    "verify",
]
