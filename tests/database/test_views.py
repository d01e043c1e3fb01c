"""The views for BI tools."""

import datetime
import json

import duckdb
import polars as pl
import pytest
from support import assert_same, command, predictions

import sqlroc
from sqlroc.catalog.view_queries import VIEWS

FRAME = predictions(n=3000).with_columns(
    outcome=pl.col("y").replace_strict({True: "it's fraud", False: "fine"}),
    day=pl.lit(datetime.datetime(2025, 1, 6, 9)) + pl.duration(days=pl.int_range(pl.len()) % 14),
    tags=pl.concat_list("fold"),
    margin=pl.lit(float("nan")),
)
PLAIN = {"BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "DATE", "TIMESTAMP"}


def fill(con, frame=FRAME):
    con.register("frame", frame.to_arrow())
    con.execute("CREATE TABLE p AS FROM frame")
    con.unregister("frame")
    return con


@pytest.fixture
def con():
    with duckdb.connect() as con:
        yield fill(con)


def read(con, view, where="true"):
    return con.sql(f"FROM p_{view} WHERE {where}").pl()


def catalog(con):
    query = """
        SELECT table_name, table_type FROM information_schema.tables
        UNION SELECT function_name, '' FROM duckdb_functions() WHERE NOT internal"""
    return set(con.execute(query).fetchall())


@pytest.mark.parametrize(
    "options", [{}, {"cost_fp": 2, "cost_fn": "amount", "weight": "w", "threshold": 0.3, "lower_is_positive": True}]
)
def test_views_are_plain_finite_and_short(con, options):
    names = sqlroc.create_views(con, "p", "outcome", "b", positive="it's fraud", group_by="g", **options)
    assert names == [f"p_{view}" for view in VIEWS]
    for view in VIEWS:
        rows = read(con, view)
        assert {kind for _, kind, *_ in con.execute(f"DESCRIBE p_{view}").fetchall()} <= PLAIN
        assert (rows.columns[0], set(rows["g"])) == ("g", {"north", "south"})
        assert all(column.is_finite().all() for column in rows.select(pl.col(pl.Float64)))
        if view in ("roc", "pr", "sweep", "costs"):
            assert 500 < rows.filter(g="north").height <= 1000
            assert "point" in rows.columns


def test_views_show_the_functions_figures_by_week(con):
    sqlroc.create_views(con, "p", "y", "s", period=("day", "week"), cost_fp=1, cost_fn="amount")
    weekly = {"group_by": pl.col("day").dt.truncate("1w").dt.date().alias("period")}
    for view, where, wanted in [
        ("summary", "true", sqlroc.model_summary(FRAME, "y", "s", **weekly)),
        ("roc", "point > 0", sqlroc.roc_points(FRAME, "y", "s", **weekly).filter(pl.col("point") > 0)),
        ("cutoffs", "rule = 'min_cost'", sqlroc.min_cost_cutoff(FRAME, "y", "s", 1, "amount", **weekly)),
        ("gains", "true", sqlroc.gains_table(FRAME, "y", "s", **weekly)),
        ("calibration", "true", sqlroc.calibration_table(FRAME, "y", "s", strategy="quantile", **weekly)),
    ]:
        found = read(con, view, where).drop("threshold" if view == "summary" else "rule", strict=False)
        assert_same(found, wanted.select(found.columns))
    assert read(con, "errors").height == sqlroc.misclassified(FRAME, "y", "s").height


MONITORED = {"period": ("day", "week"), "reference": "2025-01-08", "cutoffs": "chosen"}


def choose(con, groups):
    sqlroc.install(con)
    con.execute(f"CREATE TABLE chosen AS FROM youden_cutoff('p', y, s, group_by := {groups})")
    return con.sql("FROM chosen").pl()


@pytest.mark.parametrize("groups", [[], ["fold"]])
def test_monitoring_views_show_their_functions_figures(con, groups):
    chosen = choose(con, ["g"])
    names = sqlroc.create_views(con, "p", "y", "s", group_by=groups, cost_fp=1, cost_fn="amount", **MONITORED)
    assert names[-4:] == ["p_deployed", "p_stability", "p_change", "p_alarms"]
    sqlroc.install(con)
    frame, keys = FRAME.with_columns(period=pl.col("day").dt.truncate("1w").dt.date()), [*groups, "period"]
    for view, wanted in [
        ("deployed", sqlroc.judge_cutoffs(frame, "y", "s", chosen, "g", 1, "amount", group_by=keys)),
        ("stability", sqlroc.score_stability(frame, "s", "period", "2025-01-06", group_by=groups)),
        ("alarms", sqlroc.model_alarms(frame, "y", "s", "period", "2025-01-06", group_by=groups)),
    ]:
        assert_same(read(con, view).select(wanted.columns), wanted)
        assert {kind for _, kind, *_ in con.execute(f"DESCRIBE p_{view}").fetchall()} <= PLAIN
    costs = sqlroc.compare_cutoffs(frame, "y", "s", 1, "amount", group_by=keys).select("total_cost", "mean_cost")
    assert_same(read(con, "cutoffs").select(costs.columns), costs)


@pytest.mark.parametrize(("groups", "lower"), [([], False), (["g"], False), (["g"], True)])
def test_views_judge_each_row_at_its_deployed_cutoff(con, groups, lower):
    cutoffs = {"north": 20.0, "south": 70.0}
    con.execute("UPDATE p SET s = round(100 * s); UPDATE p SET y = NULL WHERE rowid = 7")
    con.execute("CREATE TABLE chosen AS FROM (VALUES ('north', 20), ('south', 50)) AS t(g, threshold)")
    sqlroc.create_views(con, "p", "y", "s", group_by=groups, lower_is_positive=lower, **MONITORED)
    con.execute("UPDATE chosen SET threshold = 70 WHERE g = 'south'")
    sqlroc.install(con)
    keys, cutoff = [*groups, "period"], pl.col("g").replace_strict(cutoffs)
    rows = con.sql("FROM p WHERE y IS NOT NULL").pl()
    rows = rows.with_columns(period=pl.col("day").dt.truncate("1w").dt.date(), cutoff=cutoff)
    rows = rows.with_columns(flagged=pl.col("s") <= cutoff if lower else pl.col("s") >= cutoff)
    wanted = rows.group_by(keys).agg(
        recall=pl.col("flagged").filter("y").mean(),
        accuracy=(pl.col("flagged") == pl.col("y")).mean(),
        threshold=pl.when(pl.col("cutoff").n_unique() == 1).then(pl.col("cutoff").first()),
    )
    areas = sqlroc.auc(rows, "y", "s", group_by=keys, lower_is_positive=lower).select(*keys, "auc")
    wanted = wanted.join(areas, keys).sort(keys)
    assert_same(read(con, "summary").select(wanted.columns), wanted)

    first, later = wanted.partition_by("period")
    for metric in "auc", "recall":
        change = read(con, "change", f"metric = '{metric}'")
        assert change["difference"].to_list() == pytest.approx((later[metric] - first[metric]).to_list())
    assert change["threshold"].to_list() == later["threshold"].to_list()
    assert read(con, "change")["metric"].to_list()[:5] == ["auc", "recall", "fpr", "precision", "flag_rate"]

    wrong = rows.filter(pl.col("flagged") != pl.col("y")).select(
        "b",
        error_type=pl.when("flagged").then(pl.lit("false_positive")).otherwise(pl.lit("false_negative")),
        margin=(pl.col("s") - cutoff).abs(),
        threshold_used="cutoff",
    )
    assert_same(read(con, "errors").select(wrong.columns).sort(wrong.columns), wrong.sort(wrong.columns))
    for view in "summary", "change", "errors":
        assert {kind for _, kind, *_ in con.execute(f"DESCRIBE p_{view}").fetchall()} <= PLAIN


@pytest.mark.parametrize(("options", "used"), [({"cutoffs": None}, 0.5), ({"threshold": 0.3}, 0.3)])
def test_views_show_the_one_threshold_that_they_used(con, options, used):
    choose(con, ["g"])
    sqlroc.create_views(con, "p", "y", "s", **MONITORED | options)
    frame = FRAME.with_columns(period=pl.col("day").dt.truncate("1w").dt.date())
    wanted = sqlroc.compare_groups(frame, "y", "s", "period", "2025-01-06", threshold=used)
    assert_same(read(con, "change").select(wanted.columns), wanted)
    assert read(con, "change")["threshold"].to_list() == [None, used, used, used, used]
    assert {*read(con, "summary")["threshold"], *read(con, "errors")["threshold_used"]} == {used}


def test_views_take_the_cutoff_of_their_own_model(con):
    con.execute("CREATE TABLE chosen AS FROM (VALUES ('b', 0.2), ('s', 0.7)) AS t(model, threshold)")
    sqlroc.create_views(con, "p", "y", "s", cutoffs="chosen")
    sqlroc.install(con)
    assert read(con, "summary")["threshold"].item() == read(con, "deployed")["threshold"].item() == 0.7
    with pytest.raises(sqlroc.SqlrocError, match="no row for the model 'amount', only for 'b', 's'"):
        sqlroc.create_views(con, "p", "y", "amount", cutoffs="chosen")


def test_changes_on_weights_have_intervals_only_with_their_kind(con):
    choose(con, [])
    sqlroc.create_views(con, "p", "y", "s", weight="w", **MONITORED)
    without = read(con, "change")
    sqlroc.create_views(con, "p", "y", "s", weight="w", weight_kind="frequency", **MONITORED)
    assert (without["ci_low"].null_count(), read(con, "change")["ci_low"].null_count()) == (5, 0)
    assert_same(without.select("difference"), read(con, "change").select("difference"))


def test_a_pooled_reference_is_remembered_and_alarms_need_the_kind_of_weights(con):
    con.execute("UPDATE p SET s = 1 - s WHERE day(day) = 19")
    frame = con.sql("FROM p").pl().with_columns(period=pl.col("day").dt.date())
    options = {"period": ("day", "day"), "reference": ["2025-01-06..2025-01-08", "2025-01-10"], "weight": "w"}
    sqlroc.create_views(con, "p", "y", "s", **options, weight_kind="frequency")
    sqlroc.install(con)
    against = {"across": "period", "reference": [f"2025-01-{day:02}" for day in (6, 7, 8, 10)]}
    against |= {"weight": "w", "weight_kind": "frequency"}
    for view, wanted in [
        ("stability", sqlroc.score_stability(frame, "s", **against)),
        ("change", sqlroc.compare_groups(frame, "y", "s", **against)),
        ("alarms", sqlroc.model_alarms(frame, "y", "s", **against)),
    ]:
        assert_same(read(con, view).select(wanted.columns), wanted)
    assert wanted.select("period", "auc_fell").row(-1) == (datetime.date(2025, 1, 19), True)

    names = sqlroc.create_views(con, "p", "y", "s", **options)
    assert {name for (name,) in con.execute("SHOW TABLES").fetchall()} == {"p", *names}
    assert "p_alarms" not in names
    assert read(con, "stability")["p_value"].is_null().all()


def test_the_cost_ratio_is_a_what_if_filter(con):
    sqlroc.create_views(con, "p", "y", "b")
    assert (
        read(con, "costs", "cost_ratio = 5")["total_cost"].min()
        == sqlroc.min_cost_cutoff(FRAME, "y", "b", 1, 5)["total_cost"].item()
    )


def test_scores_that_are_no_probabilities(con):
    sqlroc.create_views(con, "p", "y", "amount")
    assert read(con, "summary").select("accuracy", "threshold").row(0) == (None, None)
    assert read(con, "calibration").height == read(con, "errors").height == 0


@pytest.mark.parametrize(
    "change",
    ["y = NULL, s = -1 WHERE rowid = 0", "s = 999 WHERE rowid = 0", "s = -1 - rowid % 2 WHERE fold = 1"],
)
def test_a_stray_score_empties_no_view(con, change):
    con.execute("UPDATE p SET s = 300 + 500 * s WHERE g = 'south'")
    sqlroc.create_views(con, "p", "y", "s", group_by="g")
    con.execute("UPDATE p SET g = 'north' WHERE rowid = 0; UPDATE p SET s = 0.5 WHERE rowid = 0")
    con.execute(f"UPDATE p SET {change} AND g = 'north'")
    north = con.sql("FROM p WHERE g = 'north' AND y IS NOT NULL").pl()
    probabilities = north.filter(pl.col("s").is_between(0, 1))
    bins = read(con, "calibration")
    assert bins["n"].sum() == probabilities.height < len(con.sql("FROM p WHERE g = 'north'"))
    assert (bins["n"] * bins["mean_score"]).sum() == pytest.approx(probabilities["s"].sum())
    assert read(con, "errors").height == (north["y"] != (north["s"] >= 0.5)).sum()


@pytest.mark.thorough
@pytest.mark.parametrize("view", VIEWS)
def test_a_nan_score_fails_every_view(con, view):
    sqlroc.create_views(con, "p", "y", "s")
    con.execute("UPDATE p SET s = 'nan' WHERE rowid = 0")
    with pytest.raises(duckdb.Error, match="sqlroc: score is nan"):
        read(con, view)


def test_periods_do_not_follow_the_readers_time_zone(con):
    con.execute("ALTER TABLE p ALTER day TYPE TIMESTAMPTZ USING timezone('UTC', day)")
    sqlroc.create_views(con, "p", "y", "s", period=("day", "week"))
    con.execute("SET TimeZone = 'Pacific/Honolulu'")
    assert read(con, "summary")["period"].to_list() == [datetime.date(2025, 1, 6), datetime.date(2025, 1, 13)]


@pytest.mark.parametrize(
    ("kind", "zone", "month"),
    [("TIMESTAMPTZ", None, 12), ("TIMESTAMPTZ", "Europe/Berlin", 1), ("TIMESTAMP", "Europe/Berlin", 12)],
)
def test_the_time_zone_places_times_that_have_one(tmp_path, kind, zone, month):
    path = tmp_path / "zoned.duckdb"
    with sqlroc.connect(path) as con:
        con.execute(f"CREATE TABLE p AS SELECT true AS y, 0.5 AS s, {kind} '2025-12-31 23:00:00+00' AS day")
    options = ["--label", "y", "--score", "s", "--period", "day:month", *(["--time-zone", zone] if zone else [])]
    assert f"count in {zone or 'UTC'}." in command("views", path, "p", *options)
    sqlroc.install(path)
    with duckdb.connect(path) as con:
        con.execute("SET TimeZone = 'Pacific/Honolulu'")
        assert read(con, "summary")["period"].item().month == month


@pytest.mark.thorough
@pytest.mark.parametrize("groups", [["g"], ["fold", "g"]])
def test_a_filter_on_a_group_comes_before_the_sort(con, tmp_path, groups):
    con.execute("UPDATE p SET g = CASE WHEN rowid < 60 THEN 'rare' ELSE 'other ' || rowid % 3 END")
    choose(con, [])
    sqlroc.create_views(con, "p", "y", "b", group_by=groups, cost_fp=1, cost_fn=5)
    sqlroc.create_views(con, "p", "y", "b", prefix="m", group_by=groups, threshold=0.5, **MONITORED)
    con.execute(f"SET enable_profiling = 'json'; SET profiling_output = '{tmp_path}/plan.json'")

    def rows_out(node):
        name, children = (
            node.get("operator_name") or node.get("type") or "",
            node.get("children", []) + node.get("operator", []),
        )
        size = node.get("operator_cardinality", node.get("intermediate_rows", 0))
        return [size] * any(word in name for word in ("WINDOW", "GROUP_BY", "ORDER_BY")) + [
            each for child in children for each in rows_out(child)
        ]

    for view in [*(f"p_{view}" for view in VIEWS), "m_deployed", "m_stability", "m_change"]:
        sizes = {}
        for where in "true", "g = 'rare'":
            assert con.execute(f"FROM {view} WHERE {where}").fetchall()
            sizes[where] = rows_out(json.loads((tmp_path / "plan.json").read_text()))
        # Of the other groups' 2,940 rows only totals are made, and none is sorted. DuckDB 1.4 makes one for each bin.
        assert max(sizes["g = 'rare'"]) < (1400 if duckdb.__version__.startswith("1.") else 1000), view
        assert sum(sizes["g = 'rare'"]) < 0.8 * sum(sizes["true"]), view


def test_views_are_live_and_survive_renaming_and_upgrades(tmp_path):
    fill(sqlroc.connect(tmp_path / "old.duckdb")).close()
    assert "p_roc" in command(
        "views", tmp_path / "old.duckdb", "old.main.p", "--label", "y", "--score", "s", "--period", "day:month"
    )
    path = (tmp_path / "old.duckdb").rename(tmp_path / "new.duckdb")
    sqlroc.install(path)
    with duckdb.connect(path) as con:
        con.execute("DELETE FROM p WHERE rowid >= 100")
    with duckdb.connect(path, read_only=True) as con:
        assert read(con, "summary")["n"].item() == 100
        assert all(read(con, view).height for view in VIEWS)


def test_a_new_label_fails_and_does_not_pass_as_negative(con):
    sqlroc.create_views(con, "p", "outcome", "s", positive="it's fraud")
    con.execute("UPDATE p SET outcome = 'unknown' WHERE rowid = 0")
    with pytest.raises(duckdb.Error, match="sqlroc: label is 'unknown'"):
        read(con, "summary")


def test_stored_tables_refresh_when_made_again(con):
    sqlroc.create_views(con, "p", "y", "s")
    sqlroc.create_views(con, "p", "y", "s", materialize=True)
    con.execute("DELETE FROM p WHERE rowid >= 100")
    assert read(con, "summary")["n"].item() == 3000
    sqlroc.create_views(con, "p", "y", "s", materialize=True)
    assert read(con, "summary")["n"].item() == 100


@pytest.mark.parametrize("materialize", [False, True])
def test_views_of_another_source_are_replaced_only_when_asked(con, materialize):
    con.execute("CREATE SCHEMA dev; CREATE TABLE dev.p AS FROM p LIMIT 100")
    sqlroc.create_views(con, "p", "y", "s", materialize=materialize)
    with pytest.raises(sqlroc.SqlrocError, match=r"'p_summary' was made from p\. .*dev\.p.*--replace"):
        sqlroc.create_views(con, "dev.p", "y", "s")
    assert read(con, "summary")["n"].item() == 3000
    sqlroc.create_views(con, "memory.MAIN.P", "y", "s")
    sqlroc.create_views(con, "dev.p", "y", "s", replace=True)
    assert read(con, "summary")["n"].item() == 100


def test_repeating_with_fewer_options_leaves_no_stale_table(con):
    choose(con, [])
    sqlroc.create_views(con, "p", "y", "s", materialize=True, **MONITORED)
    con.execute("COMMENT ON TABLE p_stability IS 'Now mine'")
    names = sqlroc.create_views(con, "p", "y", "s", materialize=True)
    assert {name for (name,) in con.execute("SHOW TABLES").fetchall()} == {"p", "chosen", "p_stability", *names}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("setup", "options", "message"),
    [
        ("CREATE TABLE P_Gains (x INT)", {}, "'p_gains' exists, and sqlroc did not make it"),
        ("UPDATE p SET s = 'nan' WHERE rowid = 5", {}, "score is nan"),
        (
            "ALTER TABLE p RENAME g TO lift",
            {"group_by": "lift"},
            "'lift' is given twice or has the name of a result column",
        ),
        ("SELECT 1", {"period": ("day", "fortnight")}, "one of 'day', 'week'"),
        ("SELECT 1", {"period": ("day", "week"), "time_zone": "Mars"}, "such as Europe/Berlin"),
        ("SELECT 1", {"period": ("g", "week")}, "date or a timestamp"),
        ("SELECT 1", {"period": ("day", "week"), "reference": "2024-01-01"}, "run from 2025-01-06 to 2025-01-13"),
        ("SELECT 1", {"period": ("day", "month"), "reference": "2024-01..2024-03"}, "2024-01-01 to 2024-03-01. The"),
        ("CREATE TABLE c AS SELECT 'north' AS g, 0.5 AS threshold", {"cutoffs": "c"}, "no row for the group 'south'"),
        ("CREATE TABLE c AS SELECT 0.5 AS threshold, true AS lower_is_positive", {"cutoffs": "c"}, "Give it here too"),
        ("SELECT 1", {"cutoffs": "p"}, "no column 'threshold'"),
        ("SELECT 1", {"group_by": "tags"}, "nested"),
        ("ALTER TABLE p RENAME TO q; CREATE TEMP VIEW p AS FROM q", {}, "temporary"),
    ],
)
def test_all_or_nothing(con, setup, options, message):
    con.execute(setup).fetchall()
    before = catalog(con)
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.create_views(con, "p", "y", "s", **options)
    assert catalog(con) == before


def test_odd_names():
    con = fill(duckdb.connect(), FRAME.rename({"y": "score", "s": '{la"bel}', "g": "it's; --"}))
    sqlroc.create_views(con, "p", "score", '{la"bel}', group_by="it's; --", prefix='a "b"')
    assert con.sql('FROM "a ""b""_summary"').pl()["it's; --"].to_list() == ["north", "south"]


def test_uninstall_names_the_views_that_would_break(con):
    sqlroc.create_views(con, "p", "y", "s")
    con.execute("CREATE VIEW mine AS SELECT auc(y, s) FROM p; CREATE VIEW on_ours AS FROM p_roc")
    with pytest.raises(sqlroc.SqlrocError, match="would break without the macros: mine, on_ours, p_calibration"):
        sqlroc.uninstall(con)
    assert sqlroc.uninstall(con, force=True) == ["mine", "on_ours"]
    assert {name for name, _ in catalog(con)} == {"p", "mine", "on_ours"}


def test_a_key_counts_wherever_it_stands_among_the_cutoffs_columns(con):
    con.execute("CREATE TABLE chosen AS SELECT 0.2e0 AS threshold, 'north' AS g")
    with pytest.raises(sqlroc.SqlrocError, match="no row for the group 'south'"):
        sqlroc.create_views(con, "p", "y", "s", cutoffs="chosen")
    con.execute("INSERT INTO chosen VALUES (2, 'south')")
    sqlroc.create_views(con, "p", "y", "s", cutoffs="chosen")
    assert read(con, "deployed")["n_flagged"].item() == FRAME.filter(pl.col("s") >= 0.2, g="north").height
