"""Intervals, tests and validation: their tails, draws and refusals."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import assert_same, close, predictions, sql

import sqlroc

FRAME = predictions(n=240).with_columns(patient=pl.int_range(pl.len()) // 3)


def test_the_paired_test_uses_rows_with_both_scores():
    gaps = FRAME.with_columns(b=pl.when(pl.col("patient") >= 10).then("b"))
    found = sqlroc.compare_auc(gaps, "y", "s", "b")
    assert_same(
        found, sqlroc.compare_auc(gaps.drop_nulls(), "y", "s", "b").with_columns(n_missing=pl.lit(30, pl.Int64))
    )
    with pytest.raises(sqlroc.SqlrocError, match="score_b is nan"):
        sqlroc.compare_auc(gaps.fill_null(np.nan), "y", "s", "b")
    with pytest.raises(sqlroc.SqlrocError, match="cluster is NULL"):
        sqlroc.auc_ci(gaps, "y", "s", cluster="b")


def test_normal_tails_and_quantiles(stored):
    z = np.linspace(0, 30, 601)
    found = sql(stored, pl.DataFrame({"z": z}), "SELECT sqlroc_normal_tails(z) FROM t ORDER BY z").to_series()
    np.testing.assert_allclose(found, 2 * stats.norm.sf(z), rtol=1e-11)
    for level in [1e-9, 0.01, 0.5, 0.95, 0.999, 1 - 2**-50]:
        assert stored.execute("SELECT sqlroc_z(?)", [level]).fetchall()[0][0] == close(stats.norm.isf((1 - level) / 2))


def test_students_tails_and_quantiles(stored):
    df, t = (each.ravel() for each in np.meshgrid([1, 1.5, 4, 30, 999, 9e4, 1.1e5, 1e9], [0, 0.01, 1, 1.8, 3, 8]))
    query = "SELECT df, t.t, sqlroc_student_tails(t.t, df), sqlroc_critical_t(sqlroc_z({0}), {0}, df) FROM t"
    for level in [0.2, 0.95, 0.9999]:
        df, t, tails, critical = sql(stored, pl.DataFrame({"df": df, "t": t}), query.format(level))
        np.testing.assert_allclose(tails, 2 * stats.t.sf(t, df), rtol=1e-8)
        np.testing.assert_allclose(critical, stats.t.isf((1 - level) / 2, df), rtol=1e-8)


@pytest.mark.parametrize(
    "function",
    [
        "auc_ci",
        "average_precision_ci",
        "compare_auc",
        "confusion_ci",
        "swap_set",
        "calibration_table",
        "calibration_summary",
    ],
)
def test_equal_sampling_weights_add_no_evidence(function):
    def figures(**weights):
        scores = ["s", "b"] if function in ("compare_auc", "swap_set") else ["s"]
        return getattr(sqlroc, function)(FRAME, "y", *scores, **weights).select(pl.col(pl.Float64))

    assert_same(figures(weight=pl.lit(100), weight_kind="sampling"), figures())


def test_three_separated_pairs_prove_little():
    low, high = (
        sqlroc.auc_ci(pl.DataFrame({"y": [0, 0, 0, 1, 1, 1], "s": range(6)}), "y", "s")
        .select("ci_low", "ci_high")
        .row(0)
    )
    assert (low, high) == close((3 / (3 + stats.norm.ppf(0.975) ** 2), 1))


def test_a_heavy_negative_counts_before_one_is_flagged():
    def precision_low(false_alarms):
        frame = pl.DataFrame(
            {"y": [True] * 100 + [False] * 50, "s": [1] * (100 + false_alarms) + [0] * (50 - false_alarms)}
        )
        found = sqlroc.confusion_ci(frame, "y", "s", weight=pl.when("y").then(1).otherwise(20), weight_kind="sampling")
        return found.filter(metric="precision")["ci_low"].item()

    # No false alarm among the sampled rows leaves room for z^2 of them, each of weight 20.
    assert precision_low(0) == close(100 / (100 + 20 * stats.norm.ppf(0.975) ** 2))
    assert 0.45 < precision_low(1) < precision_low(0)


def test_the_bootstrap_leaves_open_an_end_that_the_rows_cannot_bound():
    few = FRAME.head(60)
    rule = {"rule": "best", "maximize": "specificity", "min_recall": 0.95}
    low, high, n = sqlroc.bootstrap_cutoff(few, "y", "b", **rule).select("ci_low", "ci_high", "n_replicates").row(0)
    assert (low, n) == (None, 2000)
    assert high in few.filter(y=False)["b"]
    turned = sqlroc.bootstrap_cutoff(few, "y", -pl.col("b"), **rule, lower_is_positive=True)
    assert turned.select("ci_low", "ci_high").row(0) == (-high, None)


def test_mcnemar_on_many_rows_is_the_normal_approximation():
    cells = pl.DataFrame({"y": True, "s": [1, 0], "b": [0, 1], "w": [6000, 5000]})
    found = sqlroc.swap_set(cells, "y", "s", "b", weight="w", weight_kind="frequency")
    assert found["p_value"].item() == pytest.approx(stats.chi2.sf(999**2 / 11_000, 1), rel=1e-9, abs=0)


def test_the_seed_changes_the_draws():
    first, second = (sqlroc.bootstrap_cutoff(FRAME, "y", "s", replicates=50, seed=seed) for seed in (0, 1))
    assert not first.equals(second)


def test_a_capacity_is_for_one_fold():
    frame = predictions(n=12_000).with_columns(month=pl.int_range(pl.len()) // 1000)
    found = sqlroc.validate_cutoff(frame, "y", "b", "month", "best", "earlier", maximize="recall", max_flagged=150)
    assert found["n_flagged"][1:].is_between(110, 190).all()


@pytest.mark.parametrize(
    "folds", [["Jan", "Feb"], ["week 9", "week 10"], ["12/2025", "01/2026"], ["12-25", "01-26"], ["122025", "012026"]]
)
def test_text_that_does_not_sort_by_time_is_no_order_of_folds(folds):
    with pytest.raises(sqlroc.SqlrocError, match="would not sort by time"):
        sqlroc.validate_cutoff(FRAME.with_columns(fold=pl.Series(folds * 120)), "y", "s", "fold", scheme="earlier")


def test_an_argument_of_another_rule_is_refused():
    with pytest.raises(sqlroc.SqlrocError, match="must be 'best' when"):
        sqlroc.validate_cutoff(FRAME, "y", "s", "fold", min_recall=0.9)
    with pytest.raises(sqlroc.SqlrocError, match=r"cost_f. is NULL"):
        sqlroc.bootstrap_cutoff(FRAME, "y", "s", "min_cost")
    with pytest.raises(sqlroc.SqlrocError, match="values of fold is 1500"):
        sqlroc.validate_cutoff(predictions(n=1500), "y", "s", "b")


def widened(low, high):
    """On to the next positive below, and the next negative above."""
    return FRAME.filter("y", pl.col("s") < low)["s"].max(), FRAME.filter(~pl.col("y"), pl.col("s") >= high)["s"].min()


def test_sampling_weights_resample_rows_and_frequency_weights_their_copies():
    def interval(kind):
        found = sqlroc.bootstrap_cutoff(FRAME, "y", "s", weight=pl.lit(10**6), weight_kind=kind)
        return found.select("ci_low", "ci_high").row(0)

    # Among so many copies, only the thresholds that tie for the best J can win a replicate.
    sweep = sqlroc.threshold_sweep(FRAME, "y", "s")
    tied = sweep.filter(pl.col("youden_j") > pl.col("youden_j").max() - 1e-12)["threshold"]
    assert interval("frequency") == widened(tied.min(), tied.max())
    assert interval("sampling")[0] < tied.min() - 0.03


def test_bootstrap_matches_plain_resampling():
    rng, y, s = np.random.default_rng(1), FRAME["y"].to_numpy(), FRAME["s"].to_numpy()
    candidates = np.unique(s)[::-1]
    flags = s >= candidates[:, None]

    def j(times):
        return flags @ (times * y) / (times @ y) - flags @ (times * ~y) / (times @ ~y)

    draws = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), 2000)
    chosen = [np.argmax(j(times)) for times in draws]
    out_of_bag = np.mean([j((times == 0).astype(int))[index] for times, index in zip(draws, chosen, strict=True)])
    (found,) = sqlroc.bootstrap_cutoff(FRAME, "y", "s", replicates=2000, level=0.8).to_dicts()
    assert found["out_of_bag"] == pytest.approx(out_of_bag, abs=0.01)
    assert found["out_of_bag"] < found["apparent"]
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(
        widened(*np.quantile(candidates[chosen], [0.1, 0.9])), abs=0.03
    )


@pytest.mark.parametrize("copies", [0.5, 1, 7, 50, 400])
def test_draws_are_poisson(stored, copies):
    drawn = stored.sql(f"""
        WITH units AS (SELECT hash(i) AS identity, {copies}::DOUBLE AS copies FROM range(200) t(i)),
        entries AS (SELECT *, hash(0) AS salt FROM sqlroc_chances('units'), range(1, 201) t(replicate))
        SELECT drawn FROM sqlroc_draws('entries')""").pl()["drawn"]
    counts = np.arange(3 * copies + 10, dtype=int)
    assert (
        np.abs(
            np.searchsorted(np.sort(drawn), counts, side="right") / len(drawn) - stats.poisson.cdf(counts, copies)
        ).max()
        < 0.01
    )


def cells(tp, fp, fn, tn):
    return pl.DataFrame({"y": [1] * tp + [0] * fp + [1] * fn + [0] * tn, "s": [1] * (tp + fp) + [0] * (fn + tn)})


def test_a_test_that_never_fires_has_no_positive_ratio():
    found = sqlroc.confusion_ci(cells(0, 0, 50, 5000), "y", "s").filter(pl.col("metric").is_in(["lr_pos", "dor"]))
    assert found.drop("metric").rows() == [(None, None, None)] * 2


def test_clusters_of_one_row_change_next_to_nothing():
    frame = cells(400, 3, 100, 1000).with_row_index("case")
    plain, clustered = (sqlroc.confusion_ci(frame, "y", "s", cluster=cluster) for cluster in (None, "case"))
    np.testing.assert_allclose(clustered.drop("metric").to_numpy(), plain.drop("metric").to_numpy(), rtol=0.01)


def test_a_difference_without_variance_is_not_certain():
    frame = pl.DataFrame({"y": [1, 1, 0, 0], "a": [4, 3, 2, 1], "b": 0})
    found = sqlroc.compare_auc(frame, "y", "a", "b").row(0, named=True)
    assert (found["difference"], found["se"]) == (0.5, 0)
    assert found["ci_low"] < 0
    assert found["p_value"] > 0.25


def test_models_that_agree_on_60_positives_may_differ_on_a_few_more():
    """One sample in six lacks a kind that is 3% of the positives, and that only one model ranks well."""
    frame = pl.DataFrame({"y": [False] * 200 + [True] * 60, "s": range(260)})
    found = sqlroc.compare_auc(frame, "y", "s", "s").row(0, named=True)
    assert found["p_value"] == 1
    assert 0.03 < found["ci_high"] == -found["ci_low"] < 0.05


def test_three_like_clusters_give_students_test_of_their_three_differences():
    """Each site has the same negatives, so the pooled difference is the mean of the sites' own."""
    found_by_a = np.array([900, 700, 620])
    frame = pl.concat(
        pl.DataFrame({"site": site, "y": [1, 1, 0], "a": [2, 0, 1], "b": 0, "w": [found, 1000 - found, 1000]})
        for site, found in enumerate(found_by_a)
    )
    found = sqlroc.compare_auc(frame, "y", "a", "b", cluster="site", weight="w", weight_kind="frequency")
    plain = stats.ttest_1samp(found_by_a / 1000, 0.5)
    assert 0.9 * plain.statistic < found["z"].item() < plain.statistic
    assert found["p_value"].item() == close(2 * stats.t.sf(found["z"].item(), plain.df))


def test_clusters_that_mean_nothing_cost_little_width():
    frame = predictions(n=3000).with_columns(site=pl.int_range(pl.len()) % 30)
    plain, clustered = (sqlroc.auc_ci(frame, "y", "s", cluster=cluster) for cluster in (None, "site"))
    widths = [(each["ci_high"] - each["ci_low"]).item() / each["se"].item() for each in (plain, clustered)]
    assert widths[0] < widths[1] < 1.1 * widths[0]


@pytest.mark.parametrize("rows_elsewhere", [0, 40])
def test_one_cluster_with_most_of_the_rows_leaves_no_interval(rows_elsewhere):
    frame = FRAME.with_columns(site=pl.col("patient").clip(0, rows_elsewhere // 3))
    area = sqlroc.auc_ci(frame, "y", "s", cluster="site")
    paired = sqlroc.compare_auc(frame, "y", "s", "b", cluster="site")
    assert area["auc"].item() == close(paired["auc_a"].item())
    assert {*area.select("ci_low", "ci_high").row(0), *paired.select("ci_low", "ci_high", "p_value").row(0)} == {None}
