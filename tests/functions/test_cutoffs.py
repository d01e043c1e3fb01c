"""Own metrics, capacities, and the use of cutoffs on new rows."""

import numpy as np
import polars as pl
import pytest
from support import assert_same, close, predictions, sql

import sqlroc


def test_own_metric(tuned):
    frame = predictions()
    tiny_f1 = sqlroc.best_cutoff(
        frame, "y", "s", lambda tp, fp, fn, tn: 1e-20 * 2 * tp / (2 * tp + fp + fn), min_precision=0.7
    )
    assert_same(tiny_f1.drop("value"), sqlroc.best_cutoff(frame, "y", "s", min_precision=0.7).drop("value"))
    for factor in (1, 2):
        sqlroc.register_metric(tuned, "my metric", lambda tp, fp, fn, tn, factor=factor: factor * tp / (tp + fp))
        found = sql(tuned, frame, 'SELECT "my metric"(tp, fp, fn, tn) AS mine, precision FROM pr_points(t, y, s)')
        assert found["mine"].to_list() == close((factor * found["precision"]).to_list())
    with pytest.raises(sqlroc.SqlrocError, match="in use"):
        sqlroc.register_metric(tuned, "auc", np.add)
    with pytest.raises(sqlroc.SqlrocError, match="one number for each"):
        sqlroc.best_cutoff(frame, "y", "s", lambda tp, fp, fn, tn: tp.sum())


@pytest.mark.parametrize("lower", [False, True])
def test_apply_cutoffs_flags_what_the_cutoff_counted(stored, lower):
    frame = predictions().with_columns(pl.col("g").replace("north", None), pl.col("s").cast(pl.Float32), flagged=7)
    frame = frame.with_columns(pl.col("s") * (-1 if lower else 1))
    cutoffs = sqlroc.youden_cutoff(frame, "y", "s", group_by=["g", "fold"], lower_is_positive=lower)
    result = sqlroc.apply_cutoffs(frame, "s", cutoffs, ["g", "fold"])
    assert result.drop("threshold", "flagged").equals(frame.rename({"flagged": "flagged_1"}))
    flagged = result.group_by("g", "fold").agg(pl.col("flagged").sum()).sort("g", "fold", nulls_last=True)["flagged"]
    assert flagged.to_list() == (cutoffs["tp"] + cutoffs["fp"]).to_list()
    stored.register("chosen", cutoffs.to_arrow())
    query = "FROM apply_cutoffs(t, s, chosen, group_by := ['g', 'fold'])"
    assert_same(sql(stored, frame, query), result)


@pytest.mark.parametrize(
    ("groups", "thresholds", "message"),
    [
        (["a"], [0.5], "no row for the group 'b'"),
        (["a", "b", "b"], [0.5] * 3, "2 rows"),
        (["a", "b"], [0.5, None], "no valid threshold"),
    ],
)
def test_apply_cutoffs_needs_one_threshold_for_each_group(groups, thresholds, message):
    rows, cutoffs = (
        pl.DataFrame({"g": ["a", "b"], "s": [0.1, None]}),
        pl.DataFrame({"g": groups, "threshold": thresholds}),
    )
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.apply_cutoffs(rows, "s", cutoffs, "g")


def test_apply_cutoffs_keeps_a_row_without_a_score():
    result = sqlroc.apply_cutoffs(pl.DataFrame({"s": [0.5, None, 0.4]}), "s", pl.DataFrame({"threshold": [0.5]}))
    assert result["flagged"].to_list() == [True, None, False]


CHOOSERS = {
    "youden_cutoff": [], "corner_cutoff": [], "best_cutoff": [], "min_cost_cutoff": [1, 3], "bootstrap_cutoff": [],
    "review_band": [4, 9, 1],
}  # fmt: skip


@pytest.mark.parametrize("function", CHOOSERS)
@pytest.mark.parametrize("n", [400, 25_000])
def test_a_cutoff_carries_its_direction_and_counts_every_flag(function, n):
    frame = predictions(n=n).with_columns(-pl.col("b"), y=pl.when(pl.col("fold") > 1).then("y"))
    options = {"replicates": 2} if function == "bootstrap_cutoff" else {}
    cutoff = getattr(sqlroc, function)(frame, "y", "b", *CHOOSERS[function], lower_is_positive=True, **options)
    cutoff = cutoff.rename({"flag_threshold": "threshold"}, strict=False)
    flagged = frame["b"] <= cutoff["threshold"].item()
    assert cutoff["n_flagged"].item() == flagged.sum() > 0
    assert sqlroc.apply_cutoffs(frame, "b", cutoff)["flagged"].equals(flagged)
    with pytest.raises(sqlroc.SqlrocError, match="lower_is_positive is false, but the cutoffs were chosen with true"):
        sqlroc.apply_cutoffs(frame, "b", cutoff, lower_is_positive=False)
    by_hand = sqlroc.apply_cutoffs(frame, "b", cutoff.select("threshold"), lower_is_positive=True)
    assert by_hand["flagged"].equals(flagged)


@pytest.mark.parametrize("function", ["youden_cutoff", "corner_cutoff", "bootstrap_cutoff"])
def test_without_a_cutoff_nothing_is_flagged(function):
    frame = pl.DataFrame({"g": [1, 1, 2, 3], "y": [0, 0, None, 1], "s": [0.1, 0.2, 0.3, None]})
    found = getattr(sqlroc, function)(frame, "y", "s", group_by="g")
    assert found.select("threshold", "n_flagged").rows() == [(None, 0)] * 3


def test_capacities_count_rows_whose_labels_are_still_to_come():
    frame = predictions(n=30_000).with_columns(y=pl.when(pl.int_range(pl.len()) % 50 == 0).then("y"))
    lowest_allowed = frame["b"].top_k(1000).min()
    wanted = frame.filter("y", pl.col("b") >= lowest_allowed)["b"].min()
    for found in [
        sqlroc.best_cutoff(frame, "y", "b", "recall", max_flagged=1000),
        sqlroc.best_cutoff(frame, "y", "b", "recall", max_flag_rate=1 / 30),
        sqlroc.min_cost_cutoff(frame, "y", "b", 0, 1, max_flagged=1000),
    ]:
        assert found.select("threshold", "n_flagged").row(0) == (wanted, (frame["b"] >= wanted).sum())
    band = sqlroc.review_band(frame, "y", "b", 5, 5, 0.1, max_reviewed=1000).row(0, named=True)
    reviewed = frame["b"].is_between(band["review_threshold"], band["flag_threshold"], closed="left").sum()
    assert 0 < band["n_reviewed"] == reviewed <= 1000


def test_flagging_an_unlabelled_row_frees_a_place_in_the_review():
    rows = {"y": [1, None, 0, 1], "s": [0.9, 0.8, 0.7, 0.6]}
    found = sqlroc.review_band(rows, "y", "s", 5, 50, 1, max_reviewed=2)
    assert found.select("flag_threshold", "review_threshold", "total_cost").row(0) == (0.8, 0.6, 2)


def test_no_false_alarm_is_recommended_where_there_is_no_positive():
    rows = {"y": [0, 0, 0], "s": [0.9, 0.5, 0.1]}
    for metric in "f1", "precision", "kappa":
        assert sqlroc.best_cutoff(rows, "y", "s", metric).select("threshold", "feasible").row(0) == (None, False)
    assert sqlroc.compare_cutoffs(rows, "y", "s").select("threshold", "fp").rows() == [(None, 0)] * 3
