"""Curves and tables: edges, grids and several models."""

import polars as pl
import pytest
from support import assert_same, predictions

import sqlroc

FRAME = predictions().with_columns(pl.col("w") / 3)


def test_a_score_on_an_edge_belongs_to_the_bin_below():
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


def test_the_average_at_thresholds_uses_most_of_its_steps():
    assert 15 < sqlroc.roc_average(FRAME, "y", "s", "fold", "threshold", 20).height <= 21


def test_a_sweep_is_the_same_at_listed_scores():
    every = sqlroc.threshold_sweep(FRAME, "y", "s")
    assert_same(every, sqlroc.threshold_sweep(FRAME, "y", "s", FRAME["s"]))
    assert_same(every[5], sqlroc.confusion_at(FRAME, "y", "s", every["threshold"][5]))


def test_hull_of_one_model_and_of_a_model_column():
    stacked = FRAME.unpivot(["s", "b"], index="y", variable_name="name")
    assert_same(sqlroc.roc_hull(stacked, "y", "value", "name")[1:-1], sqlroc.roc_hull(FRAME, "y", ["s", "b"])[1:-1])
    assert_same(
        sqlroc.roc_hull(FRAME.with_columns(s=-pl.col("s")), "y", ["s"], lower_is_positive=True).select(
            -pl.col("threshold"), "tpr"
        ),
        sqlroc.roc_hull(FRAME, "y", "s").select("threshold", "tpr"),
    )


def test_a_hull_of_several_scores_uses_the_rows_that_all_have():
    gaps = FRAME.with_columns(b=pl.when(pl.col("fold") > 1).then("b"))
    assert_same(sqlroc.roc_hull(gaps, "y", ["s", "b"]), sqlroc.roc_hull(gaps.drop_nulls(), "y", ["s", "b"]))
