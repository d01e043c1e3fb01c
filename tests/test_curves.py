"""Curves, areas and tables against scikit-learn and brute force."""

import math
from fractions import Fraction
from itertools import pairwise

import brute
import numpy as np
import polars as pl
import pytest
from sklearn import calibration, metrics
from support import COUNTS, WEIGHTS, assert_same, close, each_group, predictions, random_cases

import sqlroc

FRAME = predictions().with_columns(pl.col("w") / 3)
Y, S, W = (FRAME[name].to_numpy() for name in ("y", "s", "w"))
BY_CASE = {"group_by": "g", "weight": "w"}


def test_precision_and_recall():
    precision, recall, _ = metrics.precision_recall_curve(Y, S, sample_weight=W)
    found = sqlroc.pr_points(FRAME, "y", "s", weight="w")
    assert found["precision"].to_list() == close([None, *precision[-2::-1]])
    assert found["recall"].to_list() == close(list(recall[::-1]))


@pytest.mark.parametrize("max_fpr", [0.01, 0.25, 1])
def test_partial_auc(max_fpr):
    found = sqlroc.partial_auc(FRAME, "y", "s", max_fpr, weight="w")
    assert found["standardized"].item() == close(metrics.roc_auc_score(Y, S, sample_weight=W, max_fpr=max_fpr))


def test_model_summary():
    frame = FRAME.with_columns(s=pl.Series(np.r_[0.0, 1.0, S[2:]]), y=pl.Series(np.r_[True, True, Y[2:]]))
    y, s, weights = frame["y"].to_numpy(), frame["s"].to_numpy(), {"sample_weight": W}
    fpr, tpr, _ = metrics.roc_curve(y, s, **weights)
    wanted = {
        "auc": metrics.roc_auc_score(y, s, **weights),
        "ks": np.abs(tpr - fpr).max(),
        "average_precision": metrics.average_precision_score(y, s, **weights),
        "brier": metrics.brier_score_loss(y, s, **weights),
        "log_loss": metrics.log_loss(y, s, **weights),
        "accuracy": metrics.accuracy_score(y, s >= 0.5, **weights),
        "f1": metrics.f1_score(y, s >= 0.5, **weights),
        "auc_ci_low": None,
    }
    assert sqlroc.model_summary(frame, "y", "s", weight="w").select(*wanted).row(0, named=True) == close(wanted)


def test_calibration_table():
    observed, mean = calibration.calibration_curve(Y, FRAME["b"], n_bins=7)
    found = sqlroc.calibration_table(FRAME, "y", "b", 7)
    assert [*found["observed_rate"], *found["mean_score"]] == close([*observed, *mean])
    for dtype in (pl.Float64, pl.Float32):
        edges = pl.DataFrame({"y": True, "s": pl.Series([index / 100 for index in range(101)], dtype=dtype)})
        assert sqlroc.calibration_table(edges, "y", "s", 100)["n"].to_list() == [2] + [1] * 99


@pytest.mark.parametrize("function", [sqlroc.calibration_table, sqlroc.decision_curve])
def test_scores_must_be_probabilities(function):
    with pytest.raises(sqlroc.SqlrocError, match="must be a probability"):
        function(FRAME, "y", "amount")


def test_threshold_grid():
    assert sqlroc.threshold_grid(1000) == [index / 1000 for index in range(1001)]
    assert sqlroc.threshold_grid(6, -0.3, 0.3) == [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]
    assert sqlroc.threshold_grid(2, 1e-30, 3e-30) == [1e-30, 2e-30, 3e-30]
    with pytest.raises(sqlroc.SqlrocError, match="steps is 0"):
        sqlroc.threshold_grid(0)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_threshold_sweep(weights):
    frame, listed = random_cases(0, weights=weights), [math.inf, 1, 0.3, 0.25, 0, -math.inf]
    for given, result in each_group(frame, sqlroc.threshold_sweep(frame, "y", "s", listed[::-1], **BY_CASE)):
        assert result["threshold"].to_list() == listed
        for found, threshold in zip(result.select(COUNTS).rows(), listed, strict=True):
            assert list(found) == close(brute.at(brute.rows_of(given), threshold).counts)
    every = sqlroc.threshold_sweep(FRAME, "y", "s")
    assert_same(every, sqlroc.threshold_sweep(FRAME, "y", "s", FRAME["s"]))
    assert_same(every[5], sqlroc.confusion_at(FRAME, "y", "s", every["threshold"][5]))


@pytest.mark.parametrize("max_points", [None, 3, 6])
def test_cost_curve(max_points):
    frame, costs = random_cases(1, weights="tenths", missing=0), (0.4, "amount", -0.2, 0)
    for given, result in each_group(frame, sqlroc.cost_curve(frame, "y", "s", *costs, max_points, **BY_CASE)):
        rows = brute.rows_of(given)
        assert (-result["profit"]).to_list() == close(
            [brute.cost(rows, threshold, costs) for threshold in result["threshold"]]
        )
        assert {math.inf, brute.cheapest(rows, costs).threshold, min(row.s for row in rows)} <= set(result["threshold"])
        assert result.height <= (max_points or math.inf)


def test_decision_curve():
    found = sqlroc.decision_curve(FRAME, "y", "s")
    assert found["threshold"].to_list() == [index / 100 for index in range(99, 0, -1)]
    for threshold, benefit, benefit_all in found.rows():
        gain = np.where(Y, 1, -threshold / (1 - threshold))
        assert (benefit, benefit_all) == close(((gain * (threshold <= S)).mean(), gain.mean()))


@pytest.mark.parametrize("weights", WEIGHTS)
def test_gains_table(weights):
    frame = random_cases(2, weights=weights, missing=0)
    for given, result in each_group(frame, sqlroc.gains_table(frame, "y", "s", 4, **BY_CASE)):
        points = brute.points(brute.rows_of(given))
        n = sum(points[0][1:])
        ends = {4 * (before.tp + before.fp) // n + 1: point for before, point in pairwise(points)}
        assert result.select("bin", "threshold").rows() == [(index, point.threshold) for index, point in ends.items()]
        assert result["n"].cum_sum().to_list() == close([p.tp + p.fp for p in ends.values()])
        assert result["gain"].to_list() == close([brute.ratio(p.tp, p.tp + p.fn) for p in ends.values()])
        assert result["lift"].to_list() == close(
            [brute.ratio(p.tp * n, (p.tp + p.fp) * (p.tp + p.fn)) for p in ends.values()]
        )


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("most_rows", [20, 200])
def test_hull_vertices_are_the_cheapest_in_their_ranges(weights, most_rows):
    frame = random_cases(3, n_groups=10, most_rows=most_rows, weights=weights, missing=0)
    frame = frame.with_columns(b=pl.col("amount") + pl.col("y"))
    for given, hull in each_group(frame, sqlroc.roc_hull(frame, "y", ["s", "b"], **BY_CASE)):
        rows = {name: brute.rows_of(given.with_columns(s=name)) for name in ("s", "b")}
        if not brute.has_both_classes(rows["s"]):
            assert hull["fpr"].to_list() == [None]
            continue
        points = [point for each in rows.values() for point in brute.points(each)]
        ranges = hull.select(
            "model", "threshold", pl.col("cost_ratio_low").fill_null(0), pl.col("cost_ratio_high").fill_null(1e9)
        ).rows()
        assert [low for *_, low, _ in ranges] + [1e9] == close([0] + [high for *_, high in ranges])
        assert all(low < high for *_, low, high in ranges[1:])
        for model, threshold, low, high in ranges:
            vertex = brute.at(rows[model], threshold)
            for ratio in map(Fraction, np.linspace(low, high, 5)):
                assert float(vertex.fp + ratio * vertex.fn) == close(min(p.fp + ratio * p.fn for p in points))


def test_hull_of_one_model_and_of_a_model_column():
    stacked = FRAME.unpivot(["s", "b"], index="y", variable_name="name")
    assert_same(sqlroc.roc_hull(stacked, "y", "value", "name")[1:-1], sqlroc.roc_hull(FRAME, "y", ["s", "b"])[1:-1])
    assert_same(
        sqlroc.roc_hull(FRAME.with_columns(s=-pl.col("s")), "y", ["s"], lower_is_positive=True).select(
            -pl.col("threshold"), "tpr"
        ),
        sqlroc.roc_hull(FRAME, "y", "s").select("threshold", "tpr"),
    )


def test_roc_average():
    folds = FRAME.partition_by("fold")
    curves = [metrics.roc_curve(fold["y"], fold["s"], drop_intermediate=False)[:2] for fold in folds]
    with_one_class = pl.concat([FRAME, FRAME.filter("y").with_columns(fold=pl.lit(9, pl.Int64))])
    vertical = sqlroc.roc_average(with_one_class, "y", "s", "fold", steps=20)
    samples = np.array([np.interp(np.arange(21) / 20 + 1e-14, fpr, tpr) for fpr, tpr in curves])
    assert [*vertical["tpr"], *vertical["tpr_sd"]] == pytest.approx(
        [*samples.mean(axis=0), *samples.std(axis=0, ddof=1)], abs=1e-9
    )
    assert vertical.select("fpr", "n_folds").rows() == [(index / 20, 3) for index in range(21)]
    by_threshold = sqlroc.roc_average(FRAME, "y", "s", "fold", "threshold", 20)
    assert 15 < by_threshold.height <= 21
    for threshold, fpr, tpr in by_threshold.select("threshold", "fpr", "tpr").rows():
        rates = [[(fold.filter(y=label)["s"] >= threshold).mean() for fold in folds] for label in (False, True)]
        assert [fpr, tpr] == close(list(np.mean(rates, axis=1)))


def test_a_hull_of_several_scores_uses_the_rows_that_all_have():
    gaps = FRAME.with_columns(b=pl.when(pl.col("fold") > 1).then("b"))
    assert_same(sqlroc.roc_hull(gaps, "y", ["s", "b"]), sqlroc.roc_hull(gaps.drop_nulls(), "y", ["s", "b"]))
