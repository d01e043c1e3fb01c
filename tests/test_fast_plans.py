"""Each fast plan equals the reference plan and brute force, on inputs large enough to reach it."""

import math

import brute
import numpy as np
import polars as pl
import pytest
from support import WEIGHTS, assert_same, each_group, random_cases, sql

import sqlroc
from sqlroc import kernels, plans


def large_case(shape, n=30_000):
    rng = np.random.default_rng(5)
    y, order = rng.random(n) < 0.3, rng.permutation(n)
    signal = rng.normal(size=n) + y
    y, s = {
        "continuous": (y, signal),
        "some ties": (y, signal.round(4)),
        "heavy tails": (y, np.exp(20 * signal) * np.sign(signal)),
        "skewed": (y, np.exp(3 * signal)),
        "far from zero": (y, 1e9 + signal / 1000),
        "flat": (order % 2 == 0, order / n),
        # The objective rises to one height again and again, with valleys between that can be pruned.
        "equal peaks": (order // 1500 % 2 == 1, order / n),
    }[shape]
    frame = pl.DataFrame(
        {"y": y, "s": s, "g": order % 3, "w": rng.integers(1, 9, n) / 10, "amount": rng.integers(-5, 30, n) / 10}
    )
    return pl.concat([frame, frame.head(20).with_columns(s=pl.lit(None, pl.Float64))])


shapes = pytest.mark.parametrize(
    "shape", ["continuous", "some ties", "heavy tails", "far from zero", "flat", "equal peaks"]
)


each_option = pytest.mark.parametrize(
    "options", ["", ", group_by := ['g'], lower_is_positive := true", ", weight := w"]
)


def assert_equal_to_the_reference_plan(stored, frame, options):
    for call in [
        "auc(t, y, s",
        "youden_cutoff(t, y, s",
        "min_cost_cutoff(t, y, s, 0.1, 0.1",
        "min_cost_cutoff(t, y, s, 0.3, amount, max_flagged := 2000",
    ]:
        assert_same(
            sql(stored, frame, f"FROM {call}{options})"), stored.sql(f"FROM sqlroc_plain_{call}{options})").pl()
        )


@shapes
@each_option
def test_table_forms_equal_the_reference_plan(stored, shape, options):
    assert_equal_to_the_reference_plan(stored, large_case(shape), options)


@each_option
@pytest.mark.parametrize("tied_first", [True, False])
def test_the_first_rows_choose_the_plan_but_not_the_answer(stored, tied_first, options):
    tied = large_case("continuous").with_columns(pl.col("s").round(1))
    frame = pl.concat([tied, large_case("skewed")][:: 1 if tied_first else -1])
    query = "WITH given AS (FROM sqlroc_input(t, y, s, [], 1, false)) FROM sqlroc_ties('given')"
    assert sql(stored, frame, query).item() == tied_first
    assert_equal_to_the_reference_plan(stored, frame, options)


@shapes
@pytest.mark.parametrize("capacity", ["NULL", "700", "0"])
def test_review_band_equals_the_search_of_all_points(stored, shape, capacity):
    pruned = sql(stored, large_case(shape), f"FROM review_band(t, y, s, 1.5, amount, 0.4, max_reviewed := {capacity})")
    unpruned = stored.execute(f"""
        WITH sqlroc_given AS (SELECT {capacity}::DOUBLE AS max_reviewed),
        given AS (FROM sqlroc_cost_input(t, y, s, [], 1, false, 1.5, amount, 0, 0, cost_review := 0.4)),
        swept AS (FROM sqlroc_sweep('given'))
        SELECT chosen, flag_score FROM sqlroc_band_rule('swept')""").fetchall()[0]
    assert pruned.select("review_threshold", "flag_threshold").row(0) == unpruned


@pytest.mark.parametrize("shape", ["continuous", "skewed", "far from zero", "equal peaks"])
def test_bins_prune_most_scores(stored, shape):
    query = """
        WITH sqlroc_given AS (SELECT 1), given AS (FROM sqlroc_input(t, y, s, [], 1, false))
        SELECT count(*) FROM sqlroc_pruned_sweep('given', 'youden', NULL)"""
    assert sql(stored, large_case(shape), query).item() < 0.3 * 30_000


@pytest.mark.parametrize("weights", WEIGHTS)
def test_pruned_cutoffs_equal_brute_force(weights, stored):
    frame = random_cases(7, n_groups=8, most_rows=300, weights=weights)
    youden = sql(stored, frame, "FROM youden_cutoff(t, y, s, group_by := ['g'], weight := w)")
    for given, result in each_group(frame, youden):
        rows = brute.rows_of(given)
        assert result["threshold"].item() == (brute.youden(rows).threshold if brute.has_both_classes(rows) else None)
    cheapest = sql(stored, frame, "FROM min_cost_cutoff(t, y, s, 0.5, amount, group_by := ['g'], weight := w)")
    for given, result in each_group(frame, cheapest):
        assert result["threshold"].item() == brute.cheapest(brute.rows_of(given), (0.5, "amount", 0, 0)).threshold


@pytest.mark.parametrize("seed", range(3))
def test_ranks_equal_brute_force(stored, seed):
    frame = random_cases(seed)
    query = """
        WITH given AS (FROM sqlroc_input(t, y, s, ['g'], 1, false))
        SELECT grp AS g, sqlroc_area(twice_wins, n_pos, n_neg) AS auc FROM sqlroc_wins_by_rank('given')"""
    for given, result in each_group(frame, sql(stored, frame, query)):
        area = brute.auc(brute.rows_of(given))
        assert result["auc"].item() == (area and float(area))


KERNEL_CALLS = {"auc": {}, "youden_cutoff": {}, "min_cost_cutoff": {"cost_fp": 0.1, "cost_fn": 0.1}, "roc_points": {}}


@shapes
@pytest.mark.parametrize("function", KERNEL_CALLS)
def test_python_uses_kernels_that_equal_the_table_form(stored, monkeypatch, shape, function):
    frame, chosen, choose = large_case(shape), [], plans.choose
    monkeypatch.setattr(plans, "choose", lambda *given: chosen.append(choose(*given)) or chosen[-1])
    found = getattr(sqlroc, function)(frame, "y", "s", **KERNEL_CALLS[function], group_by="g", lower_is_positive=True)
    assert chosen[0][0] == f"sqlroc_listed_{function}"
    own = "".join(f", {cost}" for cost in KERNEL_CALLS[function].values())
    assert_same(
        found, sql(stored, frame, f"FROM {function}(t, y, s{own}, group_by := ['g'], lower_is_positive := true)")
    )


@pytest.mark.parametrize("function", KERNEL_CALLS)
def test_a_kernel_sorts_its_scores_once(monkeypatch, function):
    sorts, sort = [], kernels._sorted_groups
    monkeypatch.setattr(kernels, "_sorted_groups", lambda *lists: sorts.append(1) or sort(*lists))
    getattr(sqlroc, function)(large_case("continuous"), "y", "s", **KERNEL_CALLS[function])
    assert len(sorts) == 1


@pytest.mark.parametrize(
    "call",
    [f"{function}(t, y, s" for function in ("auc", "youden_cutoff", "roc_points")]
    + [f"min_cost_cutoff(t, y, s, {costs}" for costs in ("0.1, 0.3", "0, 1", "1, 0", "-1, 2", "2, -1")],
)
def test_kernels_equal_the_table_form_on_awkward_groups(tuned, call):
    frame = random_cases(4, n_groups=3000, most_rows=4, missing=0.2).with_columns(
        s=pl.when(pl.col("y").is_not_null()).then("s")
    )
    assert_same(
        sql(tuned, frame, f"FROM sqlroc_listed_{call}, group_by := ['g'])"),
        tuned.sql(f"FROM {call}, group_by := ['g'])").pl(),
    )


def test_a_source_that_changes_is_read_once(stored):
    stored.execute("CREATE OR REPLACE TEMP SEQUENCE reads")
    stored.execute("""
        CREATE OR REPLACE TEMP VIEW shifting AS
        SELECT i % 2 = 0 AS y, (nextval('reads') - 1) // 20000 * 10 + (i % 2 = 0)::INT + i / 1e5 AS s
        FROM range(20000) t(i)""")
    for call, column, perfect in [
        ("auc(shifting, y, s)", "auc", 1),
        ("youden_cutoff(shifting, y, s)", "youden_j", 1),
        ("min_cost_cutoff(shifting, y, s, 1, 1)", "total_cost", 0),
    ]:
        before = stored.execute("SELECT coalesce(last_value, 0) FROM duckdb_sequences()").fetchall()[0][0]
        assert stored.execute(f"SELECT {column} FROM {call}").fetchall()[0] == (perfect,)
        assert stored.execute("SELECT currval('reads')").fetchall()[0][0] - before == pytest.approx(20000, abs=1)


def test_a_file_never_takes_a_plan_that_cannot_spill():
    assert plans.choose("auc", {"group_by": []}, None, "s")[0] == "auc"


def test_table_forms_spill_to_disk(tmp_path):
    with sqlroc.connect(config={"memory_limit": "200MB", "threads": 1, "temp_directory": str(tmp_path)}) as con:
        con.execute("CREATE VIEW big AS SELECT i >= 3000000 AS y, i / 7 AS s FROM range(6000000) t(i)")
        assert sqlroc.auc("big", "y", "s", con=con)["auc"].item() == 1
        assert math.isclose(sqlroc.youden_cutoff("big", "y", "s", con=con)["threshold"].item(), 3000000 / 7)
