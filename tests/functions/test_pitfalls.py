"""Small inputs on which other ROC tools have gone wrong."""

import math

import numpy as np
import polars as pl
import pytest
from support import COUNTS, close

import sqlroc


def on(function, y, s, **options):
    return function(pl.DataFrame({"y": y, "s": s}), "y", "s", **options)


def test_tied_scores_are_one_point_and_count_half():
    y, s = [0, 1, 1, 0, 1, 0, 0], [0.6, 0.9, 0.6, 0.2, 0.2, 0.6, 0.1]
    curve = on(sqlroc.roc_points, y, s).select("threshold", "tp", "fp")
    assert curve.rows() == [(math.inf, 0, 0), (0.9, 1, 0), (0.6, 2, 2), (0.2, 3, 3), (0.1, 3, 4)]
    assert on(sqlroc.auc, y, s)["auc"].item() == close(8.5 / 12)


def test_the_area_starts_at_the_origin():
    assert on(sqlroc.auc, [1, 1, 0, 0, 1, 0, 0], [1, 1, 1, 0, 0, 0, 0])["auc"].item() == close(8.5 / 12)
    y, constant = [1, 0, 0, 1, 0], [0.3] * 5
    assert on(sqlroc.auc, y, constant)["auc"].item() == 0.5
    assert on(sqlroc.average_precision, y, constant)["average_precision"].item() == close(0.4)


@pytest.mark.parametrize(("offset", "step"), [(0, 1e-15), (1, 1e-12)])
def test_scores_that_barely_differ_stay_apart(offset, step):
    y, s = [0, 0, 1, 0, 1, 1], [offset + step * index for index in range(1, 7)]
    assert on(sqlroc.auc, y, s)["auc"].item() == close(8 / 9)
    assert on(sqlroc.roc_points, y, s)["threshold"].to_list() == [math.inf, *s[::-1]]


def test_the_number_of_pairs_may_exceed_32_bits():
    row = pl.int_range(200_000, dtype=pl.Int32, eager=True)
    y, s = row % 2, row + 40_000 * (row % 2)
    assert on(sqlroc.auc, y, s).select("auc", "n_pos", "n_neg").row(0) == close((0.680004, 100_000, 100_000))
    interval = on(sqlroc.auc_ci, y, s, method="delong").select(pl.col("se") ** 2 * 1e6, "ci_low", "ci_high").row(0)
    assert interval == close((1.3653341866218662, 0.6777138307804021, 0.682294169219598))


def test_counts_go_on_where_a_float32_stops():
    n_pos = 2**24 + 1
    y = pl.concat([pl.Series([False, False]), pl.repeat(True, n_pos, eager=True)])
    s = pl.repeat(0.75, n_pos + 2, dtype=pl.Float32, eager=True).scatter(0, 0.25)
    assert on(sqlroc.confusion_at, y, s).select(COUNTS).row(0) == (n_pos, 1, 0, 1)
    assert on(sqlroc.auc, y, s)["auc"].item() == close(0.75)


@pytest.mark.parametrize("score", [math.nan, math.inf, -math.inf])
def test_a_score_that_is_not_finite_is_refused(score):
    with pytest.raises(sqlroc.SqlrocError, match="score is"):
        on(sqlroc.auc, [1, 0, 1, 0], [0.8, score, 0.4, 0.5])


def test_a_negative_weight_is_refused():
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.6, 0.4, 0.2], "w": [3, 1, -1, 1]})
    with pytest.raises(sqlroc.SqlrocError, match="weight is"):
        sqlroc.auc(frame, "y", "s", weight="w")


def test_a_group_with_one_class_has_counts_but_no_auc():
    frame = pl.DataFrame(
        {"g": list("aaaabbbcc"), "y": [1, 0, 1, 0, 0, 0, 0, 1, 1], "s": [0.9, 0.6, 0.5, 0.2, 0.1, 0.3, 0.2, 0.7, 0.8]}
    )
    assert sqlroc.auc(frame, "y", "s", group_by="g")["auc"].to_list() == [0.75, None, None]
    counts = sqlroc.confusion_at(frame, "y", "s", group_by="g").select(COUNTS)
    assert counts.rows() == [(2, 1, 0, 1), (0, 0, 0, 3), (2, 0, 0, 0)]


@pytest.mark.parametrize(("positive", "negative"), [("fraud", "legit"), (1, 2), (1, -1)])
def test_the_named_class_is_positive_however_the_labels_sort(positive, negative):
    y, s = [positive] * 3 + [negative] * 4, [0.9, 0.7, 0.4, 0.6, 0.3, 0.2, 0.1]
    assert on(sqlroc.auc, y, s, positive=positive)["auc"].item() == close(11 / 12)


def test_a_threshold_flags_the_float32_that_was_typed_alike():
    s = pl.Series([0.9, 0.7, 0.7, 0.4, 0.2], dtype=pl.Float32)
    assert on(sqlroc.confusion_at, [1, 1, 0, 1, 0], s, threshold=0.7).select(COUNTS).row(0) == (2, 1, 1, 1)


def test_a_grid_of_tenths_does_not_drift_past_the_scores():
    y, s = [1, 0, 1, 0, 1, 0], [0.3, 0.3, 0.6, 0.2, 0.7, 0.6]
    sweep = on(sqlroc.threshold_sweep, y, s, thresholds=sqlroc.threshold_grid(10))
    assert sweep["threshold"].to_list() == [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0]
    assert sweep["tp"].to_list() == [0, 0, 0, 1, 2, 2, 2, 3, 3, 3, 3]
    assert sweep["fp"].to_list() == [0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3]


def test_of_equally_good_cutoffs_the_one_that_flags_fewest_wins():
    y, s = [1, 1, 1, 0, 0, 0], [9, 8, 5, 5, 2, 1]
    assert on(sqlroc.youden_cutoff, y, s).select("threshold", "youden_j").row(0) == close((8, 2 / 3))
    assert on(sqlroc.best_cutoff, y, s).select("threshold", "value").row(0) == close((5, 6 / 7))
    # In floating point, 3/5 - 1/5 is less than 4/5 - 2/5.
    found = on(sqlroc.youden_cutoff, [1, 0, 1, 1, 0, 1, 0, 0, 1, 0], range(10, 0, -1))
    assert found.select("threshold", "youden_j").row(0) == close((7, 0.4))


@pytest.mark.parametrize(
    ("y", "wanted"),
    [
        pytest.param([0, 0, 0, 1, 0], (0.75, None, None, None), id="one positive"),
        pytest.param([0, 0, 0, 1, 1, 1], (1, 0, 1, 1), id="perfect"),
        pytest.param([0, 0, 0, 1, 0, 1, 1, 1], (15 / 16, 128**-0.5, 0.7642620219562902, 1), id="clipped"),
    ],
)
def test_delongs_plain_intervals_at_the_edge(y, wanted):
    found = on(sqlroc.auc_ci, y, range(len(y)), method="delong")
    assert found.select("auc", "se", "ci_low", "ci_high").row(0) == close(wanted)


@pytest.mark.parametrize("function", [sqlroc.class_report, sqlroc.confusion_matrix])
@pytest.mark.parametrize("as_given", [np.array, list])
def test_several_labels_a_row_are_not_one_class(function, as_given):
    rows = {"actual": as_given([[1, 0], [0, 0], [0, 0]]), "predicted": as_given([[0, 1], [0, 0], [0, 0]])}
    with pytest.raises(sqlroc.SqlrocError, match="must be one class"):
        function(rows, "actual", "predicted")


def test_scores_rounded_to_0_and_1_do_not_flatten_the_calibration_slope():
    rng = np.random.default_rng(0)
    risk = rng.random(20_000)
    rows = {"y": rng.random(len(risk)) < risk, "s": risk.round(1)}
    slope, n_certain = sqlroc.calibration_summary(rows, "y", "s").select("slope", "n_certain").row(0)
    assert slope == pytest.approx(1, abs=0.05)
    assert n_certain == np.isin(rows["s"], [0, 1]).sum()
