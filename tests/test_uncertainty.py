"""Intervals, tests and validation, against direct quadratic computation and SciPy."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import COUNTS, assert_same, close, predictions, sql

import sqlroc

FRAME = predictions(n=240).with_columns(patient=pl.int_range(pl.len()) // 3, fraction=pl.col("amount") / 7)


def direct_variance(frame, scores, weight=None, cluster=None):
    """Obuchowski's variance of the first score's AUC less the second's, from all pairs."""
    y = frame["y"].to_numpy()
    w = frame[weight].to_numpy() if weight else np.ones(len(y))
    units = frame[cluster].to_numpy() if cluster else np.arange(len(y))
    beats = [(np.sign(np.subtract.outer(s[y], s[~y])) + 1) / 2 for s in (frame[name].to_numpy() for name in scores)]
    kernel = beats[0] - sum(beats[1:])
    shares = w[y] / w[y].sum(), w[~y] / w[~y].sum()
    area = shares[0] @ kernel @ shares[1]
    pos = np.bincount(units[y], shares[0] * (kernel @ shares[1] - area), units.max() + 1)
    neg = np.bincount(units[~y], shares[1] * (shares[0] @ kernel - area), units.max() + 1)
    unbiased = [n / (n - 1) for n in (len(set(units[y])), len(set(units[~y])), len(set(units)))]
    return np.dot(unbiased, [pos @ pos, neg @ neg, 2 * pos @ neg])


@pytest.mark.parametrize("weight", [None, "fraction"])
@pytest.mark.parametrize("cluster", [None, "patient"])
def test_variances(weight, cluster):
    options = {"weight": weight, "cluster": cluster, "weight_kind": "sampling" if weight else None}
    assert sqlroc.auc_ci(FRAME, "y", "s", **options)["se"].item() ** 2 == close(
        direct_variance(FRAME, "s", weight, cluster)
    )
    paired = sqlroc.compare_auc(FRAME, "y", "s", "b", **options)
    assert paired["se"].item() ** 2 == close(direct_variance(FRAME, "sb", weight, cluster))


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


def test_confusion_ci():
    tp, fp, fn, tn = sqlroc.confusion_at(FRAME, "y", "s").select(COUNTS).row(0)
    rates = {
        "accuracy": (tp + tn, fp + fn),
        "precision": (tp, fp),
        "recall": (tp, fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
    }
    found = sqlroc.confusion_ci(FRAME, "y", "s", level=0.9)
    assert found["metric"].to_list() == list(rates)
    for (_, *figures), (hits, misses) in zip(found.rows(), rates.values(), strict=True):
        assert figures == close(
            [hits / (hits + misses), *stats.binomtest(hits, hits + misses).proportion_ci(0.9, "wilson")]
        )


@pytest.mark.parametrize(("function", "own"), [(sqlroc.confusion_ci, []), (sqlroc.swap_set, ["b"])])
def test_equal_sampling_weights_add_no_evidence(function, own):
    weighted = function(FRAME, "y", "s", *own, weight=pl.lit(100), weight_kind="sampling").select(pl.col(pl.Float64))
    plain = function(FRAME, "y", "s", *own).select(pl.col(pl.Float64))
    assert_same(weighted, plain)


@pytest.mark.parametrize("repeats", [1, 500])
def test_swap_set(repeats):
    y, by_a, by_b = FRAME["y"], FRAME["s"] >= 0.5, FRAME["b"] >= 0.4
    (found,) = sqlroc.swap_set(
        FRAME, "y", "s", "b", threshold_b=0.4, weight=pl.lit(repeats), weight_kind="frequency"
    ).to_dicts()
    wanted = {
        "both_right": (by_a == y) & (by_b == y), "both_wrong": (by_a != y) & (by_b != y),
        "only_a_right": (by_a == y) & (by_b != y), "only_b_right": (by_a != y) & (by_b == y),
        "pos_newly_flagged": y & by_b & ~by_a, "neg_newly_flagged": ~y & by_b & ~by_a,
        "pos_no_longer_flagged": y & by_a & ~by_b, "neg_no_longer_flagged": ~y & by_a & ~by_b,
    }  # fmt: skip
    assert {name: found[name] for name in wanted} == {name: repeats * rows.sum() for name, rows in wanted.items()}
    a, b = found["only_a_right"], found["only_b_right"]
    p_value = stats.binomtest(a, a + b).pvalue if repeats == 1 else stats.chi2.sf((abs(a - b) - 1) ** 2 / (a + b), 1)
    assert found["p_value"] == pytest.approx(p_value, rel=1e-9, abs=1e-300)


RULES = [
    ("youden", sqlroc.youden_cutoff, {}, "youden_j"),
    ("corner", sqlroc.corner_cutoff, {}, "distance"),
    ("min_cost", sqlroc.min_cost_cutoff, {"cost_fp": 3, "cost_fn": "amount", "max_flagged": 45}, "mean_cost"),
    ("best", sqlroc.best_cutoff, {"maximize": "precision", "min_recall": 0.7}, "value"),
]
all_rules = pytest.mark.parametrize(("rule", "function", "own", "measure"), RULES, ids=[rule[0] for rule in RULES])


@all_rules
@pytest.mark.parametrize("scheme", ["others", "earlier"])
def test_validate_cutoff(rule, function, own, measure, scheme):
    found = sqlroc.validate_cutoff(FRAME, "y", "s", "fold", rule, scheme, weight="w", **own)
    assert found["fold"].to_list() == [1, 2, 3]
    for row in found.to_dicts():
        training = FRAME.filter(pl.col("fold") < row["fold"] if scheme == "earlier" else pl.col("fold") != row["fold"])
        if training.is_empty():
            assert (row["threshold"], row["tp"], row["youden_j"]) == (None, None, None)
            continue
        capacity = {"max_flagged": own["max_flagged"] * training["fold"].n_unique()} if "max_flagged" in own else {}
        assert row["threshold"] == function(training, "y", "s", weight="w", **own | capacity)["threshold"].item()
        fold = FRAME.filter(fold=row["fold"])
        (judged,) = sqlroc.confusion_at(fold, "y", "s", row["threshold"], weight="w").to_dicts()
        assert [row[name] for name in [*COUNTS, "youden_j"]] == [judged[name] for name in [*COUNTS, "youden_j"]]
        missed = fold.filter("y", pl.col("s") < row["threshold"]).select(pl.col("amount").dot("w")).item()
        assert row["mean_cost"] == close((3 * row["fp"] + missed) / judged["n"] if "cost_fp" in own else None)


def test_a_capacity_is_for_one_fold():
    frame = predictions(n=12_000).with_columns(month=pl.int_range(pl.len()) // 1000)
    found = sqlroc.validate_cutoff(frame, "y", "b", "month", "best", "earlier", maximize="recall", max_flagged=150)
    assert found["n_flagged"][1:].is_between(110, 190).all()


@pytest.mark.parametrize("folds", [["Jan", "Feb"], ["week 9", "week 10"], ["12/2025", "01/2026"]])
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


@all_rules
def test_bootstrap_reports_the_rule_on_all_rows(rule, function, own, measure):
    found = sqlroc.bootstrap_cutoff(FRAME, "y", "s", rule, 50, **own)
    assert found.select("threshold", "apparent").row(0) == close(
        function(FRAME, "y", "s", **own).select("threshold", measure).row(0)
    )
    assert not found.equals(sqlroc.bootstrap_cutoff(FRAME, "y", "s", rule, 50, seed=1, **own))


def test_sampling_weights_resample_rows_and_frequency_weights_their_copies():
    def interval(kind):
        found = sqlroc.bootstrap_cutoff(FRAME, "y", "s", weight=pl.lit(10**6), weight_kind=kind)
        return found.select("ci_low", "ci_high").row(0)

    # Among so many copies, only the thresholds that tie for the best J can win a replicate.
    sweep = sqlroc.threshold_sweep(FRAME, "y", "s")
    tied = sweep.filter(pl.col("youden_j") > pl.col("youden_j").max() - 1e-12)["threshold"]
    assert interval("frequency") == (tied.min(), tied.max())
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
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(np.quantile(candidates[chosen], [0.1, 0.9]), abs=0.03)


@pytest.mark.parametrize("copies", [0.5, 1, 7, 50, 400])
def test_draws_are_poisson(stored, copies):
    drawn = stored.sql(f"""
        WITH units AS (SELECT true AS grp, hash(i) AS identity, {copies}::DOUBLE AS copies FROM range(200) t(i)),
        samples AS (SELECT true AS grp, i AS part, i AS replicate, hash(hash(0), i) AS salt FROM range(1, 201) t(i))
        SELECT drawn FROM sqlroc_draws('units', 'samples')""").pl()["drawn"]
    counts = np.arange(3 * copies + 10, dtype=int)
    assert (
        np.abs(
            np.searchsorted(np.sort(drawn), counts, side="right") / len(drawn) - stats.poisson.cdf(counts, copies)
        ).max()
        < 0.01
    )
