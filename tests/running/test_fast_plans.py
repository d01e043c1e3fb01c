"""Bins, ranks and NumPy give the answers of a sweep of every score, on inputs that are hard for them."""

import math

import duckdb
import numpy as np
import polars as pl
import pytest
from support import assert_same, random_cases, sql

import sqlroc
from sqlroc.catalog.macros import parse, read_sql
from sqlroc.running import groups

SHAPES = ["some ties", "rounded", "heavy tails", "far from zero", "near one", "outliers", "flat", "equal peaks"]
shapes = pytest.mark.parametrize("shape", SHAPES)


def large_case(shape, n=60_000):
    rng = np.random.default_rng(5)
    y, order = rng.random(n) < 0.3, rng.permutation(n)
    signal = rng.normal(size=n) + y
    y, s = {
        "continuous": (y, signal),
        "some ties": (y, signal.round(4)),
        "rounded": (y, signal.round(1)),
        "heavy tails": (y, np.exp(20 * signal) * np.sign(signal)),
        "far from zero": (y, 1e9 + signal / 1000),
        "near one": (y, 1 - np.exp(-12 - 3 * signal)),
        "outliers": (y, np.where(order < 3, np.sign(order - 1) * 1.7e308, signal)),
        "flat": (order % 2 == 0, order / n),
        # The objective rises to one height again and again, with valleys between that can be pruned.
        "equal peaks": (order // 1500 % 2 == 1, order / n),
    }[shape]
    frame = pl.DataFrame(
        {"y": y, "s": s, "g": order % 3, "w": rng.integers(1, 9, n) / 10, "amount": rng.integers(-5, 30, n) / 10}
    )
    gaps = [frame.head(20).with_columns(s=pl.lit(None, pl.Float64)), frame.tail(500).with_columns(y=pl.lit(None, bool))]
    return pl.concat([frame, *gaps])


@pytest.fixture(scope="module")
def plain():
    """A connection on which every bin is opened, and corners come from the sweep of every score."""
    swept = {macro.name: macro for macro in parse(read_sql("frames", "plain.sql"))}
    with duckdb.connect() as con:
        sqlroc.install(con)
        con.execute(swept["sqlroc_corners"].definition())
        binning = {macro.name: macro for macro in parse(read_sql("sweep", "bins.sql"))}
        opening = binning["sqlroc_narrow_verdicts"].definition()
        assert opening.count("is_wanted AND ") == 1
        con.execute(opening.replace("is_wanted AND ", ""))
        yield con


CALLS = [
    "model_summary(t, y, s, weight_kind := 'sampling'",
    "compare_cutoffs(t, y, s, cost_fp := 0.1, cost_fn := 0.1",
    "min_cost_cutoff(t, y, s, 0.3, amount, max_flagged := 2000",
    "best_cutoff(t, y, s, maximize := 'recall', min_precision := 0.5, max_flag_rate := 0.3",
    "best_cutoff(t, y, s, maximize := 'specificity', min_recall := 0.5",
    "cost_ratio_curves(t, y, s, max_points := 20",
    "threshold_sweep(t, y, s, thresholds := [0, 0.5, 1e9]",
    "gains_table(t, y, s",
    "roc_hull(t, y, s",
    "review_band(t, y, s, 1.5, amount, 0.4, max_reviewed := 700",
    "bootstrap_cutoff(t, y, s, replicates := 5, weight_kind := 'sampling'",
]


@pytest.mark.thorough
@shapes
def test_table_forms_equal_the_sweep_of_every_score(stored, plain, shape):
    frame = large_case(shape)
    options = ["", ", group_by := ['g'], lower_is_positive := true", ", weight := w"]
    for index, call in enumerate(CALLS, start=SHAPES.index(shape)):
        query = f"FROM {call}{options[index % 3]})"
        # A cost ratio is a quotient of small differences of long sums, and so has fewer good digits.
        ratios = pl.selectors.starts_with("cost_ratio_").round_sig_figs(6)
        assert_same(*(sql(con, frame, query).with_columns(ratios) for con in (stored, plain)))


@pytest.mark.parametrize("shape", ["continuous", "heavy tails", "near one", "outliers", "equal peaks"])
def test_most_bins_stay_closed(stored, shape):
    query = """
        WITH sqlroc_given AS (SELECT 1), given_rows AS (FROM sqlroc_input(t, y, s, [], 1, false))
        SELECT count(*)
        FROM sqlroc_points('given_rows', sqlroc_youden_can_win(grp, pos, fp, best_fp, fn, n_pos, n_neg))"""
    assert sql(stored, large_case(shape), query).item() < 0.3 * 60_000


def test_a_thinned_curve_does_not_depend_on_row_order(stored):
    frame, query = large_case("continuous"), "FROM roc_points(t, y, s, max_points := 100)"
    assert sql(stored, frame, query).equals(sql(stored, frame.sort("s"), query))


COUNTED = ["auc_ci", "average_precision_ci", "model_summary"]


@pytest.mark.parametrize("shape", ["some ties", "outliers", "flat"])
@pytest.mark.parametrize("function", COUNTED)
def test_numpy_counts_once_and_equals_the_table_form(stored, monkeypatch, shape, function):
    frame, sorts, each_group = large_case(shape), [], groups.each_of
    frame = frame.with_columns(y=pl.col("y").cast(pl.String)) if shape == "flat" else frame
    monkeypatch.setattr(groups, "each_of", lambda *given: sorts.append(1) or each_group(*given))
    monkeypatch.setattr(groups, "WORTH_A_THREAD", 1000)
    found = getattr(sqlroc, function)(frame, "y", "s", group_by="g", lower_is_positive=True)
    assert len(sorts) == 1
    assert_same(found, sql(stored, frame, f"FROM {function}(t, y, s, group_by := ['g'], lower_is_positive := true)"))


@pytest.mark.parametrize("connection", ["stored", "tuned"])
@pytest.mark.parametrize("costs", ["0.1, 0.3", "0, 1", "1, 0", "-1, 2", "2, -1", "-1, -2", "-1, 0"])
def test_the_aggregate_cutoff_on_awkward_groups_and_costs(request, connection, costs):
    con, frame = request.getfixturevalue(connection), random_cases(4, n_groups=300, most_rows=12, missing=0.2)
    found = sql(con, frame, f"SELECT g, min_cost_cutoff(y, s, {costs}) AS threshold FROM t GROUP BY g ORDER BY g")
    assert found.equals(con.sql(f"SELECT g, threshold FROM min_cost_cutoff(t, y, s, {costs}, group_by := 'g')").pl())


@pytest.mark.parametrize("shape", ["some ties", "rounded", "flat"])
def test_aggregates_on_long_lists_with_ties(stored, shape):
    found = sql(stored, large_case(shape), "SELECT auc(y, s), youden_cutoff(y, s) FROM t").row(0)
    assert [found] == stored.sql("SELECT auc, threshold FROM auc(t, y, s), youden_cutoff(t, y, s)").fetchall()


def test_a_source_that_changes_is_read_once(stored):
    stored.execute("CREATE OR REPLACE TEMP SEQUENCE reads")
    stored.execute("""
        CREATE OR REPLACE TEMP VIEW shifting AS
        SELECT i % 2 = 0 AS y, (nextval('reads') - 1) // 20000 * 10 + (i % 2 = 0)::INT + i / 1e5 AS s
        FROM range(20000) t(i)""")
    for call, column, perfect in [
        ("auc(shifting, y, s)", "auc", 1),
        ("model_summary(shifting, y, s)", "ks", 1),
        ("youden_cutoff(shifting, y, s)", "youden_j", 1),
        ("min_cost_cutoff(shifting, y, s, 1, 1)", "total_cost", 0),
        ("threshold_sweep(shifting, y, s, thresholds := [-1])", "recall", 1),
    ]:
        before = stored.execute("SELECT coalesce(last_value, 0) FROM duckdb_sequences()").fetchall()[0][0]
        assert stored.execute(f"SELECT {column} FROM {call}").fetchall()[0] == (perfect,)
        assert stored.execute("SELECT currval('reads')").fetchall()[0][0] - before == pytest.approx(20000, abs=1)


@pytest.mark.thorough
def test_table_forms_spill_to_disk(tmp_path):
    with sqlroc.connect(config={"memory_limit": "200MB", "threads": 1, "temp_directory": str(tmp_path)}) as con:
        con.execute("CREATE VIEW big AS SELECT i >= 3000000 AS y, i / 7 AS s FROM range(6000000) t(i)")
        assert sqlroc.auc("big", "y", "s", con=con)["auc"].item() == 1
        assert math.isclose(sqlroc.youden_cutoff("big", "y", "s", con=con)["threshold"].item(), 3000000 / 7)


@pytest.mark.parametrize(
    "call",
    [
        "validate_cutoff(t, y, s, 'fold', group_by := 'g')", "validate_cutoff(t, y, s, 'g')",
        "roc_average(t, y, s, 'fold', group_by := 'g')", "roc_hull(t, y, s, model := 'fold', group_by := 'g')",
        "roc_average(t, y, s, 'fold', method := 'threshold', group_by := 'g')",
        "score_stability(t, s, 'fold', 1, group_by := 'g')", "review_band(t, y, s, 5, 9, 1, group_by := 'g')",
        "bootstrap_cutoff(t, y, s, replicates := 5, group_by := 'g')", "compare_cutoffs(t, y, s, group_by := 'g')",
    ],
)  # fmt: skip
def test_opening_bins_does_not_multiply_the_rows(call):
    with sqlroc.connect(config={"memory_limit": "300MB", "threads": 1, "temp_directory": ""}) as con:
        frame = large_case("continuous", n=20_000).with_columns(g=pl.int_range(pl.len()) % 100)
        assert sql(con, frame.with_columns(fold=pl.int_range(pl.len()) // 100 % 5), f"FROM {call}").height >= 100


@pytest.mark.thorough
@pytest.mark.skipif(duckdb.__version__.startswith("1."), reason="DuckDB 1.4 cannot spill every aggregate")
def test_open_bins_and_grouped_views_spill_to_disk(tmp_path):
    with sqlroc.connect(config={"memory_limit": "100MB", "threads": 2, "temp_directory": str(tmp_path)}) as con:
        con.execute(
            "CREATE VIEW flat AS SELECT i % 2 = 1 AS y, i / 4e6 AS s, i // 2 % 20 AS g FROM range(4000000) t(i)"
        )
        assert sqlroc.youden_cutoff("flat", "y", "s", con=con).select("tp", "fp").row(0) == (1, 0)
        con.execute("CREATE VIEW parted AS SELECT s > 0.25 AS y, s, g FROM flat WHERE s < 0.5")
        sqlroc.create_views(con, "parted", "y", "s", group_by="g")
        assert con.execute("SELECT count(*), max(fp + fn) FROM parted_cutoffs").fetchall() == [(60, 0)]
