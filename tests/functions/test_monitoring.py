"""Deployed cutoffs, comparisons with a reference, and a shared budget."""

import itertools
from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import close, predictions, random_cases

import sqlroc

FRAME = predictions(n=600).with_columns(month=pl.date(2026, "fold", 1))


def test_a_month_without_labels_keeps_its_flags():
    cutoffs = sqlroc.youden_cutoff(FRAME, "y", -pl.col("b"), group_by="g", lower_is_positive=True)
    late = FRAME.with_columns(b=-pl.col("b"), y=pl.when(pl.col("fold") < 3).then("y"))
    found = sqlroc.judge_cutoffs(late, "y", "b", cutoffs, "g", 1, 5, group_by="month").row(-1, named=True)
    march = late.filter(fold=3).join(cutoffs, on="g")
    assert (found["n"], found["recall"], found["total_cost"], found["threshold"]) == (0, None, None, None)
    assert (found["n_scored"], found["n_flagged"]) == (march.height, (march["b"] <= march["threshold"]).sum())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "both have the column 'g'.*cutoffs_by"),
        ({"group_by": "month"}, "no column 'month'"),
        ({"cutoffs_by": "g", "lower_is_positive": True}, "were chosen with false"),
    ],
)
def test_cutoffs_that_do_not_fit_are_refused(options, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.judge_cutoffs(FRAME, "y", "b", sqlroc.youden_cutoff(FRAME, "y", "b", group_by="g"), **options)


@pytest.mark.parametrize("n", [300, 60_000])
def test_ks_is_scipys(n):
    rng = np.random.default_rng(n)
    samples = [
        rng.normal(size=n),
        rng.normal(size=n),
        rng.normal(0.1, 2, n // 2),
        rng.normal(size=n).round(1),
        np.zeros(9),
    ]
    frame = pl.concat(pl.DataFrame({"s": each, "week": week}) for week, each in enumerate(samples))
    wanted = [stats.ks_2samp(each, samples[0], method="asymp").statistic for each in samples]
    for data in frame, frame.lazy():
        assert sqlroc.score_stability(data, "s", "week", 0)["ks"].to_list() == close(wanted)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_shift_away_from_a_crowded_score_shows_in_the_psi(sign):
    frame = pl.DataFrame({"s": [0, sign] * 2, "month": [1, 1, 2, 2], "n": [5, 95, 50, 50]})
    psi = sqlroc.score_stability(frame, "s", "month", 1, weight="n")["psi"].to_list()
    assert psi == close([0, 0.45 * np.log(0.5 / 0.05) - 0.45 * np.log(0.5 / 0.95)])


@pytest.mark.parametrize("reference", [date(2026, 2, 1), "2026-02-01"])
def test_a_reference_may_be_a_date_or_its_text(reference):
    found = sqlroc.compare_groups(FRAME, "y", "s", "month", reference)
    assert found["month"].unique().sort().to_list() == [date(2026, 1, 1), date(2026, 3, 1)]


@pytest.mark.parametrize(
    ("across", "reference"), [("fold", 4), ("fold", 1.6), ("month", "May"), ("g", "North"), ("g", None)]
)
def test_a_reference_that_no_row_has_is_refused(across, reference):
    for function, label in [(sqlroc.compare_groups, ["y"]), (sqlroc.score_stability, [])]:
        with pytest.raises(sqlroc.SqlrocError, match=r"reference is .*a value that occurs. They run from"):
            function(FRAME, *label, "s", across, reference)


def test_across_is_not_also_a_group():
    with pytest.raises(sqlroc.SqlrocError, match="twice"):
        sqlroc.score_stability(FRAME, "s", "g", "north", group_by="g")


@pytest.mark.parametrize("budget", [0, 2, 5, 9, 100])
def test_the_bound_and_the_answer_enclose_the_best_of_all_allocations(budget):
    frame = random_cases(budget, n_groups=30, most_rows=21).with_columns(channel=pl.int_range(pl.len()) % 3)
    found = sqlroc.share_budget(frame, "y", "s", "channel", budget, 0.5, "amount", group_by="g")
    n_optimal = 0
    for (g,), rows in frame.drop_nulls("s").partition_by("g", as_dict=True).items():

        def choices(part):
            y, s, amount = (part[name].cast(pl.Float64).to_numpy() for name in ("y", "s", "amount"))
            flags = s >= np.append(s, np.inf)[:, None]
            return set(zip(flags.sum(axis=1), flags @ (0.5 * (y == 0)) + ~flags @ (amount * (y == 1)), strict=True))

        totals = [np.sum(each, axis=0) for each in itertools.product(*map(choices, rows.partition_by("channel")))]
        best, pooled = (min(cost for n, cost in each if n <= budget) for each in (totals, choices(rows)))
        ours = found.filter(pl.col("g").eq_missing(g))
        assert ours["n_flagged"].sum() <= budget
        assert ours["cost_bound"][0] - 1e-9 <= best <= ours["total_cost"].sum() + 1e-9 <= pooled + 2e-9
        n_optimal += ours["total_cost"].sum() < best + 1e-9
    assert n_optimal >= 25


def test_each_model_is_judged_and_applied_at_its_own_cutoffs():
    frame = predictions().with_columns(margin=pl.col("b") * -7)
    chosen = sqlroc.youden_cutoff(frame, "y", ["s", "margin"], group_by="g", lower_is_positive=[False, True])
    judged = sqlroc.judge_cutoffs(frame, "y", ["margin", "s"], chosen, group_by="g")
    assert judged["model"].to_list() == ["margin", "margin", "s", "s"]
    for row in judged.to_dicts():
        (threshold,) = chosen.filter(model=row["model"], g=row["g"])["threshold"]
        rows = frame.filter(g=row["g"])
        flags = rows["margin"] <= threshold if row["model"] == "margin" else rows["s"] >= threshold
        assert (row["tp"], row["fp"]) == ((flags & rows["y"]).sum(), (flags & ~rows["y"]).sum())
        assert sqlroc.apply_cutoffs(rows, row["model"], chosen, "g")["flagged"].to_list() == flags.to_list()


def test_one_models_cutoff_is_not_taken_for_anothers():
    frame = predictions()
    chosen = sqlroc.youden_cutoff(frame, "y", ["s", "b"]).head(1)
    for scores in ["s", "b"], "b":
        with pytest.raises(sqlroc.SqlrocError, match="no row for the model 'b', only for 's'"):
            sqlroc.judge_cutoffs(frame, "y", scores, chosen)
    for name, cutoffs in ("S", chosen), ("live", chosen.drop("model")):
        assert sqlroc.apply_cutoffs(frame.rename({"s": name}), name, cutoffs)["flagged"].sum() == chosen["n_flagged"][0]


def test_groups_with_the_same_scores_have_the_same_flag_rate_whatever_is_labelled():
    rows = predictions().select("y", "s")
    refused = rows.with_columns(y=pl.when(pl.col("s") < 0.5).then("y"))
    both = pl.concat([rows.with_columns(team=pl.lit("a")), refused.with_columns(team=pl.lit("b"))])
    found = sqlroc.compare_groups(both, "y", "s", "team", "a").filter(metric="flag_rate")
    wanted = (rows["s"] >= 0.5).mean(), 1, 1, refused["y"].null_count()
    assert found.select("estimate", "ratio", "p_value", "n_missing").row(0) == pytest.approx(wanted)


def test_copies_of_a_customer_add_no_evidence_and_few_customers_give_no_test():
    customers = FRAME.with_row_index("customer")
    copies = pl.concat([customers] * 4).with_columns(shop=pl.col("customer") % 4)
    once = sqlroc.compare_groups(customers, "y", "s", "fold", 1)
    repeated, by_shop = (sqlroc.compare_groups(copies, "y", "s", "fold", 1, cluster=c) for c in ("customer", "shop"))
    assert repeated["p_value"].to_list() == pytest.approx(once["p_value"].to_list(), abs=0.01)
    assert by_shop["difference"].to_list() == close(once["difference"].to_list())
    assert set(by_shop.select("ci_low", "ci_high", "p_value", "ratio_low", "ratio_high").rows()) == {(None,) * 5}


def test_the_flag_rate_needs_the_clusters_of_unlabelled_rows():
    late = FRAME.with_columns(y=pl.when(pl.col("fold") < 3).then("y"), customer=pl.when(pl.col("fold") < 3).then("g"))
    with pytest.raises(ValueError, match="cluster"):
        sqlroc.compare_groups(late, "y", "s", "fold", 1, cluster="customer")
