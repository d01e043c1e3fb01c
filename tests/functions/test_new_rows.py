"""validate_cutoff without folds, against populations whose truth is known."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from support import assert_same, predictions
from test_columns import FRACTIONAL, PLAIN, answers, compare, in_sql, large, set_up

import sqlroc

COSTS = {"cost_fp": 1, "cost_fn": 5}
TRIALS, ROWS, PREVALENCE, SHIFT = 400, 220, 0.1, 1.8


def test_the_cost_and_the_intervals_hold_on_new_rows():
    rng = np.random.default_rng(0)
    y = rng.random(TRIALS * ROWS) < PREVALENCE
    frame = pl.DataFrame({"trial": np.arange(len(y)) // ROWS, "y": y, "s": rng.normal(size=len(y)) + SHIFT * y})
    seen = sqlroc.min_cost_cutoff(frame, "y", "s", **COSTS, group_by="trial")
    found = sqlroc.validate_cutoff(frame, "y", "s", rule="min_cost", **COSTS, group_by="trial")
    assert found["threshold"].equals(seen["threshold"])
    truth = {"recall": norm.sf(found["threshold"] - SHIFT), "specificity": norm.cdf(found["threshold"])}
    cost = 5 * PREVALENCE * (1 - truth["recall"]) + (1 - PREVALENCE) * (1 - truth["specificity"])
    assert np.median(seen["mean_cost"] / cost) < 0.85
    assert np.median(found["mean_cost"] / cost) == pytest.approx(1, abs=0.05)
    for rate, true in truth.items():
        assert ((found[f"{rate}_low"] <= pl.Series(true)) & (pl.Series(true) <= found[f"{rate}_high"])).mean() >= 0.925


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("case", "setting"),
    [
        ({"rule": "min_cost", "cost_fp": 0.4, "cost_fn": "amount"}, FRACTIONAL),
        ({"rule": "best", "maximize": "mcc", "min_recall": 0.6}, PLAIN),
    ],
)
def test_closed_bins_change_nothing(stored, case, setting):
    frame, arguments = set_up("validate_cutoff", case, setting, large)
    wanted = answers("validate_cutoff", frame, arguments)
    compare(in_sql(stored, "validate_cutoff", frame, arguments), wanted, arguments)


def test_classes_that_lie_apart_still_lose_the_lowest_positive():
    frame = pl.DataFrame({"y": [True] * 9 + [False] * 9, "s": range(18, 0, -1)})
    found = sqlroc.validate_cutoff(frame, "y", "s", rule="best", maximize="specificity", min_recall=1)
    assert found.select("threshold", "tp", "fn").row(0) == (10, 8, 1)


def test_frequency_weights_act_as_repeated_rows():
    frame = predictions(n=200)
    repeated = frame[np.repeat(np.arange(frame.height), frame["w"])]
    weighted = sqlroc.validate_cutoff(frame, "y", "b", rule="min_cost", **COSTS, weight="w", weight_kind="frequency")
    assert_same(weighted, sqlroc.validate_cutoff(repeated, "y", "b", rule="min_cost", **COSTS), check_dtypes=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"weight": "w"}, "weight_kind is NULL"), ({"scheme": "earlier"}, "fold is NULL.*scheme 'earlier'")],
)
def test_what_is_refused_without_folds(arguments, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.validate_cutoff(predictions(n=200), "y", "b", **arguments)
