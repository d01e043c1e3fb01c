"""What the alarms are for, beyond their columns."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import sqlroc

FIRST_HALF = range(6)


def months(separations, n=3000, seed=0):
    rng = np.random.default_rng(seed)
    month, y = np.repeat(np.arange(len(separations)), n), rng.random(n * len(separations)) < 0.1
    return pl.DataFrame({"month": month, "y": y, "s": rng.normal(y * np.take(separations, month))})


def alarms(frame, reference=FIRST_HALF, **options):
    return sqlroc.model_alarms(frame, "y", "s", "month", reference, **options)


def test_a_steady_model_is_silent_and_a_collapse_is_not():
    found = alarms(months([1.5] * 10 + [0.5]))
    assert found["month"].to_list() == [6, 7, 8, 9, 10]
    assert found["auc_fell"].to_list() == [False] * 4 + [True]
    assert not found["scores_moved"][:4].any()


def test_a_small_fall_shows_once_several_periods_have_it():
    same_rows = months([1.5], n=600)
    fallen = same_rows.with_columns(pl.col("s") - 0.3 * pl.col("y"))
    frame = pl.concat((fallen if m > 11 else same_rows).with_columns(month=m) for m in range(18))
    fell = alarms(frame, range(12))["auc_fell"].to_list()
    assert fell == sorted(fell)
    assert (fell[1], fell[-1]) == (False, True)


def test_labels_for_the_flagged_rows_alone_raise_no_alarm():
    is_known = (pl.col("month") < 7) | (pl.col("s") > 1.5)
    found = alarms(months([1.5] * 8).with_columns(y=pl.when(is_known).then("y")))
    assert found["auc_fell"].to_list() == [False, None]
    assert found["auc"].is_null().to_list() == [False, True]


@pytest.mark.parametrize("kept_share", [0.1, 0])
def test_scores_that_go_missing_are_a_shift(kept_share):
    is_kept = (pl.col("month") == 0) | (pl.int_range(pl.len()) % 100 < 100 * kept_share)
    frame = months([1.5] * 2).with_columns(s=pl.when(is_kept).then("s"))
    found = alarms(frame, 0).row(0, named=True)
    assert (found["scores_moved"], found["missing_share"]) == (True, pytest.approx(1 - kept_share))
    assert found["psi"] > 1


def test_the_noise_is_the_mean_psi_of_steady_small_groups():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"s": rng.random(50_000)}).with_columns(
        g=pl.int_range(pl.len()) // 100, month=pl.int_range(pl.len()) % 2
    )
    found = sqlroc.score_stability(frame, "s", "month", 0, group_by="g").filter(month=1)
    assert found["psi_noise"].mean() == pytest.approx(found["psi"].mean(), rel=0.15)


def test_weights_of_no_stated_kind_give_no_test():
    found = sqlroc.score_stability(months([1, 1]).with_columns(w=2), "s", "month", 0, weight="w")
    assert found.null_count().select("psi", "psi_noise", "p_value").row(0) == (0, 2, 2)


def test_a_float_score_at_an_edge_begins_that_band():
    frame = pl.DataFrame({"s": [0.1, 0.7, 0.1, 0.9], "month": [0, 0, 1, 1]}).cast({"s": pl.Float32})
    assert sqlroc.score_stability(frame, "s", "month", 0, edges=[0.7])["psi"].to_list() == [0, 0]


@pytest.mark.parametrize("names", [["Jan", "Feb", "Mar"], ["m9", "m10", "m11"]])
def test_periods_that_do_not_sort_by_time_are_refused(names):
    frame = months([1] * 3, n=50).with_columns(pl.col("month").replace_strict(dict(enumerate(names))))
    with pytest.raises(sqlroc.SqlrocError, match="would not sort by time"):
        alarms(frame, names[0])


def test_an_estimate_borrows_from_all_of_a_pooled_reference():
    frame = months([2, 0.5, 1], n=1000).with_columns(y=pl.when(pl.col("month") < 2).then("y"))
    merged = frame.with_columns(pl.col("month").clip(1))
    pooled, plain = (
        sqlroc.estimate_performance(rows, "y", "s", threshold=1, across="month", reference=reference)
        for rows, reference in [(frame, [0, 1]), (merged, 1)]
    )
    assert pooled["month"].unique().sort().to_list() == [0, 1, 2]
    for column in "estimate", "ci_low", "ci_high":
        assert pooled.filter(month=2)[column].to_list() == pytest.approx(plain.filter(month=2)[column].to_list())


def test_a_frame_compares_with_the_auc_of_the_pooled_rows():
    frame = months([2, 0.5, 1], n=500)
    found = sqlroc.compare_groups(frame, "y", "s", "month", [0, 1]).filter(metric="auc")
    assert found["reference_estimate"].item() == pytest.approx(roc_auc_score(frame["y"][:1000], frame["s"][:1000]))


def test_nothing_is_expected_of_new_rows_where_labels_depend_on_the_score():
    frame = months([1.5]).with_columns(y=pl.when((pl.col("s") > 1) | (pl.int_range(pl.len()) % 10 == 0)).then("y"))
    with pytest.raises(sqlroc.SqlrocError, match="the labels depend on the score"):
        sqlroc.validate_cutoff(frame, "y", "s")
