"""Cutoffs whose limits hold on new rows."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import assert_same, predictions, sql

import sqlroc

RECALL = {"maximize": "specificity", "min_recall": 0.95, "confidence": 0.95}
FRAME = predictions(n=600)


@pytest.mark.parametrize(("least", "confidence", "needed"), [(0.95, 0.95, 59), (0.9, 0.95, 29), (0.99, 0.99, 459)])
def test_too_few_rows_are_infeasible(least, confidence, needed):
    frame = pl.DataFrame({"n": [needed - 1, needed]}).with_columns(s=pl.int_ranges("n")).explode("s")
    for label, limit, metric in [(True, "min_recall", "recall"), (False, "min_specificity", "specificity")]:
        found = sqlroc.best_cutoff(
            frame, pl.lit(label), "s", metric, **{limit: least}, confidence=confidence, group_by="n"
        )
        assert found["feasible"].to_list() == [False, True]


def test_the_shortcut_gives_the_binomial_quantile(stored):
    rng = np.random.default_rng(0)
    n, rate = np.round(10 ** rng.uniform(0, 8, 300)), rng.choice([0.01, 0.5, 0.8, 0.95, 0.999], 300)
    alpha = rng.choice([1e-6, 0.01, 0.05, 0.4], 300)
    near = stats.binom.ppf(alpha, n, 1 - rate)
    frame = pl.concat(
        pl.DataFrame({"k": np.clip(near + step, 0, n), "n": n, "rate": rate, "alpha": alpha}) for step in (-2, -1, 0, 1)
    )
    found = sql(
        stored, frame, "SELECT *, sqlroc_is_sure_rate(k, n, rate, alpha, sqlroc_alpha_z(alpha)) AS is_sure FROM t"
    )
    chances = stats.binom.cdf(found["k"], found["n"], 1 - found["rate"])
    assert found["is_sure"].to_list() == (chances <= found["alpha"].to_numpy() * (1 + 1e-9)).tolist()


def test_weights_that_the_tests_cannot_count_are_refused():
    thinned = FRAME.with_columns(w=pl.when("y").then(1).otherwise(20))
    plain, weighted = (sqlroc.best_cutoff(thinned, "y", "b", **RECALL, weight=weight) for weight in (None, "w"))
    assert weighted["threshold"].item() == plain["threshold"].item()
    for frame, changes in [
        (thinned, {"min_specificity": 0.1}),
        (thinned, {"min_precision": 0.01, "weight_kind": "sampling"}),
        (FRAME, {}),
        (FRAME.with_columns(w=1.5), {"weight_kind": "frequency"}),
    ]:
        with pytest.raises(sqlroc.SqlrocError, match=r"weight is .*for this guarantee"):
            sqlroc.best_cutoff(frame, "y", "b", **RECALL, **changes, weight="w")
        with pytest.raises(sqlroc.SqlrocError, match=r"weight is .*for this guarantee"):
            sqlroc.validate_cutoff(frame, "y", "b", "fold", "best", **RECALL, **changes, weight="w")


def test_a_confidence_needs_a_minimum():
    with pytest.raises(sqlroc.SqlrocError, match="given with min_recall"):
        sqlroc.best_cutoff(FRAME, "y", "b", confidence=0.95)


def test_your_own_metric_has_the_same_guarantee():
    own = RECALL | {"maximize": lambda tp, fp, fn, tn: tn / (tn + fp)}
    assert_same(sqlroc.best_cutoff(FRAME, "y", "b", **own), sqlroc.best_cutoff(FRAME, "y", "b", **RECALL))


@pytest.mark.parametrize("confidence", [0.05, 0.5, 1])
def test_a_confidence_must_be_above_a_half_and_below_one(confidence):
    with pytest.raises(sqlroc.SqlrocError, match=r"confidence is .* between 0\.5 and 1"):
        sqlroc.best_cutoff(FRAME, "y", "s", **RECALL | {"confidence": confidence})
