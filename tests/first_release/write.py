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
        con.execute("DROP TABLE gone; ALTER TABLE altered ALTER s TYPE VARCHAR; ALTER TABLE altered DROP y")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "old.duckdb"))
        Path(sys.argv[1]).write_bytes(lzma.compress(Path(folder, "old.duckdb").read_bytes()))
