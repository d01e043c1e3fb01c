"""Writes a database file with whichever sqlroc is on the path. test_upgrade.py says how to run it."""

import lzma
import sys
import tempfile
from pathlib import Path

import duckdb

import sqlroc

TABLES = """
CREATE TABLE p AS
SELECT i % 3 = 0 AS y, (i * 7 % 20 + 4 * y::INT) / 25 AS s, i % 2 AS g, 100 * s AS points FROM range(40) t(i);
CREATE TABLE gone AS FROM p;
CREATE TABLE altered AS FROM p;
CREATE SCHEMA "other one";
CREATE TABLE "other one"."it's ""odd"" AS x" AS
SELECT
    CASE WHEN y THEN 'it''s, CAST(\\' WHEN g = 0 THEN e'Übel\\n"no"' ELSE 'x) FROM y)' END AS "la'bel",
    s AS "s"" AS sqlroc_g0, ", g AS "select", DATE '2024-01-31' + g::INT AS "1 day", 1 + (s > 0.5)::INT AS "w.x",
    (10 * s)::DECIMAL(9, 2) AS "5", [g] AS margin, 'a' AS größe
FROM p;
"""
OWN_VIEWS = """
CREATE VIEW mine AS SELECT * FROM auc('p', y, s, group_by := ['g']);
CREATE VIEW "a (renamed) AS one"("the group", "area) AS ") AS SELECT * FROM mine;
CREATE VIEW a_top AS SELECT * FROM "a (renamed) AS one";
CREATE VIEW over_ours AS SELECT * FROM p_cutoffs;
CREATE MACRO my_auc() AS TABLE FROM auc('p', y, s);
CREATE VIEW by_macro AS SELECT * FROM my_auc();
CREATE VIEW "other one".mine AS SELECT * FROM main.mine;
CREATE VIEW my_orphan AS SELECT * FROM auc('gone', y, s);
CREATE VIEW flagged AS SELECT * FROM misclassified('p', y, s);
COMMENT ON VIEW mine IS 'It''s mine';
COMMENT ON COLUMN mine.auc IS 'The area';
COMMENT ON COLUMN p_roc.tpr IS 'Recall';
ALTER VIEW p_pr RENAME TO renamed_summary;
DROP VIEW p_gains;
"""
# What DuckDB does not print as it was written, over results that keep their columns and results that gain some.
UNPRINTABLE = """
    2.5e0::INT AS even, 2.5::INT AS up, 0.1e0 + 0.2e0 AS inexact, 0.1 + 0.2 AS exact, '2.5' AS "1.5",
    list_transform([1], lambda x: x + 1)[1] AS two"""
OWN_EXPRESSIONS = f"""
CREATE VIEW my_numbers AS SELECT auc, {UNPRINTABLE} FROM auc('p', y, s);
CREATE VIEW my_star AS SELECT *, {UNPRINTABLE} FROM auc('p', y, s) WHERE auc > 1e-3;
CREATE VIEW my_summary AS SELECT *, {UNPRINTABLE} FROM p_summary;
CREATE VIEW my_errors AS SELECT *, {UNPRINTABLE} FROM p_errors;
CREATE VIEW my_aliases(first) AS SELECT {UNPRINTABLE}, * FROM auc('p', y, s);
"""
SINCE_0_2 = """
CREATE TABLE monthly AS
SELECT y, s, g, CASE WHEN y THEN 'bad' ELSE 'good' END AS outcome, 1 + i % 3 AS w,
    DATE '2026-01-15' + 31 * i::INT AS day, TIMESTAMPTZ '2026-01-31 23:30:00+00' + INTERVAL (i) MONTH AS moment
FROM p, range(3) t(i) WHERE (100 * s)::INT % 3 <> i;
CREATE TABLE chosen AS FROM youden_cutoff('monthly', y, s, group_by := ['g']);
"""
OWN_SINCE_0_2 = """
CREATE VIEW my_groups AS SELECT *, 2.5e0::INT AS even FROM compare_groups('p', y, s, 'g', 0, threshold := 0.4);
CREATE VIEW inside AS FROM p WHERE s > 0;
CREATE VIEW my_fit AS FROM calibration_summary('inside', y, s);
CREATE VIEW my_judged AS FROM judge_cutoffs('monthly', y, s, 'chosen', group_by := ['g']);
CREATE VIEW my_applied AS FROM apply_cutoffs('monthly', s, 'chosen', group_by := ['g']);
CREATE VIEW my_change AS SELECT *, 2.5e0::INT AS even FROM watched_change;
CREATE VIEW my_alarm AS SELECT g, period, recall FROM watched_summary;
"""
WATCHED = {
    "source": "monthly", "label": "outcome", "score": "s", "positive": "bad", "group_by": "g", "weight": "w",
    "weight_kind": "frequency", "period": ("day", "month"), "reference": "2026-01-01",
}  # fmt: skip
ODD = {
    "source": 'it\'s "odd" AS x', "label": "la'bel", "score": 's" AS sqlroc_g0, ', "prefix": "odd",
    "positive": "it's, CAST(\\", "negative": ['Übel\n"no"', "x) FROM y)", "unseen"], "group_by": ["select", "größe"],
    "period": ("1 day", "month"), "weight": "w.x", "weight_kind": "frequency", "lower_is_positive": True,
    "threshold": 0.3, "cost_fp": 2.5, "cost_fn": "5",
}  # fmt: skip
POINTS = {"source": "p", "label": "g", "score": "points", "prefix": "points", "positive": 1, "threshold": -1}


def write(path):
    sqlroc.install(path)
    with duckdb.connect(path) as con:
        con.execute(TABLES)
        for source in "p", "gone", "altered":
            sqlroc.create_views(con, source, "y", "s")
        sqlroc.create_views(con, "p", "y", "s", prefix="kept", materialize=True)
        sqlroc.create_views(con, **POINTS, cost_fp=1, cost_fn=4)
        con.execute('USE "other one"')
        sqlroc.create_views(con, **ODD)
        con.execute("USE main")
        con.execute(OWN_VIEWS)
        sqlroc.create_views(con, "flagged", "y", "s", prefix="again", threshold=0.5)
        aliased = "g" if duckdb.__version__.startswith("1.4.") else '"the group"'
        con.execute(f"""COMMENT ON COLUMN "a (renamed) AS one".{aliased} IS 'Aliased'""")
        if hasattr(sqlroc, "judge_cutoffs"):
            write_monitoring(con)
        con.execute(OWN_EXPRESSIONS)  # Last, because create_views of 0.2.0 would spoil them.
        con.execute("DROP TABLE gone; ALTER TABLE altered ALTER s TYPE VARCHAR; ALTER TABLE altered DROP y")


def write_monitoring(con):
    con.execute(SINCE_0_2)
    sqlroc.create_views(con, **WATCHED, prefix="watched", cutoffs="chosen", cost_fp=1, cost_fn=4)
    sqlroc.create_views(con, **WATCHED, prefix="frozen", cutoffs="chosen", materialize=True)
    sqlroc.create_views(con, "monthly", "y", "s", prefix="zoned", period=("moment", "month"), reference="2026-01-01")
    con.execute(OWN_SINCE_0_2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "old.duckdb"))
        Path(sys.argv[1]).write_bytes(lzma.compress(Path(folder, "old.duckdb").read_bytes()))
