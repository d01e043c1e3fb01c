"""Rounding noise never decides between cutoffs that are equally good: the one that flags fewest wins."""

import numpy as np
import polars as pl
import pytest
from support import sql

from sqlroc import expr

pytestmark = pytest.mark.parametrize("form", ["stored", "tuned", "expr"])


def cheapest(request, form, frame, cost_fp, cost_fn):
    if form == "expr":
        return frame.select(expr.min_cost_cutoff("y", "s", cost_fp, cost_fn, weight="w")).item()
    query = f"SELECT min_cost_cutoff(y, s, {cost_fp}, {cost_fn}, weight := w) FROM t"
    return sql(request.getfixturevalue(form), frame, query).item()


def test_costs_that_differ_in_their_last_digit_tie(request, form):
    # Three misses cost as much as one false alarm, but in doubles 3 * 0.1 is more than 0.3.
    frame = pl.DataFrame({"y": [1, 0, 1, 1, 1], "s": [0.9, 0.8, 0.7, 0.7, 0.7], "w": 1})
    assert cheapest(request, form, frame, 0.3, 0.1) == 0.9


def test_a_long_sum_of_fractional_weights_ties_with_its_total(request, form):
    # Added to 2^20 in doubles, each of these false alarms loses 9e-11.
    n = 40_000
    scores = np.r_[0.9, 0.8, np.linspace(0.7, 0.6, n), 0.5]
    weights = np.r_[1, 2**20, np.full(n, 0.15), 2**20 + 6_000]
    frame = pl.DataFrame({"y": np.isin(scores, [0.9, 0.5]), "s": scores, "w": weights})
    assert cheapest(request, form, frame, 1, 1) == 0.9
