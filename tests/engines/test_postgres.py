"""What only PostgreSQL has: the views, and its own settings. These run with --all."""

import polars as pl
import pytest
from servers import DuckDB
from standalone import OWN, compare
from support import assert_same, predictions

import sqlroc

pytestmark = pytest.mark.xdist_group("postgres")


@pytest.mark.parametrize(
    "extra",
    [
        {"reference": "2025-02", "cutoffs": "cutoffs"},
        {"reference": "2025-02", "cutoffs": "cutoffs", "weight": "amount", "cost_fp": 1, "cost_fn": 2},
        {"cost_fp": 1, "cost_fn": "amount", "cutoffs": "cutoffs", "threshold": 0.3},
        {"positive": "true", "weight": "amount", "weight_kind": "sampling", "reference": "2025-01..2025-02"},
    ],
)
def test_views_equal_the_duckdb_views(postgres, extra):
    # The scores of the third month are no probabilities.
    scale = pl.when(pl.col("fold") == 3).then(100).otherwise(1) if "threshold" in extra else 1
    frame = predictions().with_columns(day=pl.date(2025, "fold", 3), s=pl.col("s") * scale)
    local, options = DuckDB(), {"prefix": "v", "group_by": "g", "period": ("day", "month"), **extra}
    for engine in local, postgres:
        engine.load(sqlroc.youden_cutoff(frame, "y", "s", group_by="g"), "cutoffs")
    options |= {"cutoffs": "shop.cutoffs"} if "cutoffs" in extra else {}
    postgres.con.execute(sqlroc.to_sql("views", postgres.load(frame), "y", "s", dialect="postgres", **options))
    for view in sqlroc.create_views(local.con, local.load(frame), "y", "s", **options):
        found, wanted = (each.run(f"SELECT * FROM {view}") for each in (postgres, local))
        keys = ("g", "period", "cost_ratio", "rule", "metric", "point", "bin", "b")
        order = [name for name in keys if name in wanted.columns]
        assert_same(found.sort(order), wanted.sort(order), check_column_order=view != "v_errors")


@pytest.mark.parametrize(("kind", "month"), [("timestamptz", 1), ("timestamp", 12), ("date", 12)])
def test_views_take_a_time_zone_and_one_cutoff(postgres, kind, month):
    options = {"period": ("day", "month"), "time_zone": "Europe/Berlin", "cutoffs": "one", "reference": "2025-06"}
    with postgres.con.transaction(force_rollback=True):
        postgres.con.execute(f"""
            SET LOCAL TimeZone = 'Pacific/Honolulu';
            CREATE TABLE one AS SELECT 0.2 AS threshold, false AS lower_is_positive;
            CREATE TABLE z AS SELECT true AS y, s, CAST(moment AS {kind}) AS day, 9 AS threshold
            FROM (VALUES (0.1, '2025-06-15'), (0.3, '2025-12-31 23:00:00+00')) AS t(s, moment)""")
        script = sqlroc.to_sql("views", "z", "y", "s", dialect="postgres", **options)
        postgres.con.execute(script.removeprefix("BEGIN;").removesuffix("COMMIT"))
        change = "SELECT extract(month FROM period), difference, threshold FROM z_change WHERE metric = 'recall'"
        assert postgres.con.execute(change).fetchall() == [(month, 1, 0.2)]
        assert postgres.con.execute("SELECT threshold, threshold_used FROM z_errors").fetchall() == [(9, 0.2)]


def test_views_need_no_group(postgres):
    frame = predictions()
    postgres.con.execute(sqlroc.to_sql("views", postgres.load(frame), "y", "s", dialect="postgres", prefix="whole"))
    assert postgres.run("SELECT * FROM whole_errors").height == sqlroc.misclassified(frame, "y", "s").height
    assert postgres.run("SELECT * FROM whole_calibration")["n"].sum() == frame.height


@pytest.mark.parametrize("labels", [("1", "0"), ("true", "false"), ("'yes'", "'no'")])
def test_it_takes_a_view_with_constant_labels(postgres, labels):
    rows = "SELECT {} AS y, 0.9 AS s UNION ALL SELECT {}, 0.2".format(*labels)
    postgres.con.execute(f"DROP VIEW IF EXISTS stacked; CREATE VIEW stacked AS {rows}")
    assert postgres.run(sqlroc.to_sql("auc", "stacked", "y", "s", dialect="postgres"))["auc"].item() == 1


def test_it_checks_the_labels_in_one_more_scan(postgres):
    query = sqlroc.to_sql("confusion_at", postgres.load(predictions()), "g", "s", positive="north", dialect="postgres")
    assert sum("Seq Scan" in line for (line,) in postgres.con.execute(f"EXPLAIN {query}")) == 2


def test_a_backslash_is_text_under_the_old_setting_too(postgres):
    frame = pl.DataFrame({"y": ["a\\", "b"], "s": [0.9, 0.2]})
    with postgres.con.transaction(force_rollback=True):
        postgres.con.execute("SET LOCAL standard_conforming_strings = off")
        compare(postgres, frame, "auc", **OWN["auc"], positive="a\\")
