"""Cutoffs whose limits hold on new rows."""

from contextlib import nullcontext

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
    weighted = sqlroc.best_cutoff(thinned, "y", "b", **RECALL, weight="w", weight_kind="downsampled")
    assert weighted["threshold"].item() == sqlroc.best_cutoff(thinned, "y", "b", **RECALL)["threshold"].item()
    for frame, changes in [
        (thinned, {}),
        (thinned, {"weight_kind": "sampling"}),
        (thinned.with_columns(w=1), {"weight_kind": "sampling"}),
        (thinned, {"min_specificity": 0.1, "weight_kind": "downsampled"}),
        (thinned, {"min_precision": 0.01, "weight_kind": "downsampled"}),
        (FRAME, {}),
        (FRAME.with_columns(w=1.5), {"weight_kind": "frequency"}),
    ]:
        with pytest.raises(sqlroc.SqlrocError, match=r"weight is .*for this guarantee"):
            sqlroc.best_cutoff(frame, "y", "b", **RECALL, **changes, weight="w")
        with pytest.raises(sqlroc.SqlrocError, match=r"weight is .*for this guarantee"):
            sqlroc.validate_cutoff(frame, "y", "b", "fold", "best", **RECALL, **changes, weight="w")


def two_sides(labelled_high, n_high, labelled_low, n_low):
    """Counted rows at two scores. The labelled ones are positive at the high score and negative at the low one."""
    counts = [labelled_high, n_high - labelled_high, labelled_low, n_low - labelled_low]
    return pl.DataFrame({"y": [True, None, False, None], "s": [0.9, 0.9, 0.1, 0.1], "w": counts})


@pytest.mark.parametrize("maximize", ["specificity", lambda tp, fp, fn, tn: tn / (tn + fp)])
def test_labels_that_depend_on_the_score_allow_no_guarantee(maximize):
    audit = two_sides(200, 200, 100, 10_000).with_columns(g=1)
    frame = pl.concat([audit, two_sides(100, 200, 5000, 10_000).with_columns(g=2)])
    given = RECALL | {"maximize": maximize, "weight": "w", "weight_kind": "frequency", "group_by": "g"}
    with pytest.raises(sqlroc.SqlrocError, match=r"1000 in 1000 rows .* side of 0\.9, and 10 in 1000 .* at random"):
        sqlroc.best_cutoff(frame, "y", "s", **given)
    assert sqlroc.best_cutoff(frame.filter(g=2), "y", "s", **given)["threshold"].item() == 0.9
    assert sqlroc.best_cutoff(frame, "y", "s", **given | {"confidence": None})["feasible"].all()


@pytest.mark.parametrize("lower", [False, True])
def test_a_validation_refuses_them_too(lower):
    frame = FRAME.with_columns(y=pl.when((pl.col("b") > pl.col("b").median()) | (pl.col("fold") == 1)).then("y"))
    with pytest.raises(sqlroc.SqlrocError, match="labels depend on the score"):
        sqlroc.validate_cutoff(frame, "y", "b", "fold", "best", **RECALL, lower_is_positive=lower)


@pytest.mark.parametrize(
    ("counts", "is_refused"),
    [
        ((5_150_000, 10**7, 5_000_000, 10**7), False),
        ((5_500_000, 10**7, 5_000_000, 10**7), True),
        ((5_000_000, 10**7, 5_500_000, 10**7), True),
        ((100, 100, 0, 100), True),
        ((10, 10, 500, 1000), False),
        ((30, 30, 500, 1000), True),
        ((0, 100, 0, 100), False),
    ],
)
def test_a_dependence_must_be_both_sure_and_more_than_slight(counts, is_refused):
    with pytest.raises(sqlroc.SqlrocError, match="depend on the score") if is_refused else nullcontext():
        sqlroc.best_cutoff(two_sides(*counts), "y", "s", **RECALL, weight="w", weight_kind="frequency")


@pytest.mark.parametrize(("keep_one_in", "least_share"), [(1, 0.005), (20, 0.25)])
def test_labels_missing_at_random_change_nothing(keep_one_in, least_share):
    rng, n = np.random.default_rng(0), 200_000
    y, g = rng.random(n) < 0.2, rng.integers(200, size=n)
    is_labelled = rng.random(n) < np.linspace(least_share, 1, 200)[g]
    weights = np.where(is_labelled & ~y, keep_one_in * (rng.random(n) < 1 / keep_one_in), 1)
    frame = pl.DataFrame({"y": y, "s": rng.normal(size=n) + 3 * y, "g": g, "w": weights})
    frame = frame.with_columns(y=pl.when(pl.Series(is_labelled)).then("y"))
    given = RECALL | {"group_by": "g", "weight": "w", "weight_kind": "downsampled"}
    found, wanted = (sqlroc.best_cutoff(rows, "y", "s", **given) for rows in (frame, frame.drop_nulls()))
    assert_same(found.select("g", "threshold"), wanted.select("g", "threshold"))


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


@pytest.mark.parametrize(("n_pos", "caught"), [(58, None), (59, 59), (100, 100)])
def test_a_perfect_model_needs_no_more_rows_for_precision_than_for_recall(n_pos, caught):
    frame = pl.DataFrame({"s": -np.arange(1000), "y": np.arange(1000) < n_pos})
    found = sqlroc.best_cutoff(frame, "y", "s", "recall", min_precision=0.95, confidence=0.95)
    assert found["tp"].item() == caught


def test_false_alarms_at_the_very_top_end_only_the_first_walk():
    rank = np.arange(1000)
    frame = pl.DataFrame({"s": -rank, "y": (rank >= 3) & (rank < 400)})
    found = sqlroc.best_cutoff(frame, "y", "s", "recall", min_precision=0.9, confidence=0.95)
    assert found.select("recall", "feasible").row(0) == (1, True)


def test_walks_through_closed_bins_equal_those_through_every_score(stored):
    rng, n = np.random.default_rng(0), 30_000
    scores, group = rng.random(n), rng.integers(0, 30, n)
    wavy = 0.7 + 0.3 * np.sin(group + 20 * scores) * (scores > 0.3) - 0.4 * (scores < 0.3)
    frame = pl.DataFrame({"g": group, "s": np.where(group % 3, scores, scores.round(2)), "y": rng.random(n) < wavy})
    limits = "min_precision := 0.65, confidence := 0.9, group_by := ['g']"
    fast = sql(stored, frame, f"FROM best_cutoff(t, y, s, maximize := 'recall', {limits})")
    assert_same(fast, sql(stored, frame, f"FROM sqlroc_custom_best_cutoff(t, y, s, sqlroc_recall(tp, fn), {limits})"))
    assert fast["feasible"].sum() > 10
