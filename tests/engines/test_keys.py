"""Rows find their cutoffs, whichever types the two tables give the key."""

from datetime import date

import polars as pl
import pytest
from servers import MOMENT

import sqlroc

DAYS = [date(2026, 1, 1), date(2026, 2, 1)]
KEYS = {
    "integers": ([1, 2], pl.Int64, pl.Int32),
    "doubles": ([1, 2], pl.Int64, pl.Float64),
    "decimals": ([1, 2], pl.Decimal(5, 2), pl.Int64),
    "days": (DAYS, pl.Date, MOMENT),
    "moments": (DAYS, MOMENT, pl.Date),
}


def tables(engine, values, in_rows, in_cutoffs):
    keys = pl.Series([*values, None])
    rows = pl.DataFrame({"k": keys.cast(in_rows)}).join(pl.DataFrame({"s": [0.2, 0.4, 0.6]}), how="cross")
    cutoffs = pl.DataFrame({"k": keys.cast(in_cutoffs), "threshold": [0.1, 0.3, 0.5]})
    return (
        engine.load(rows.with_columns(y=True, g=pl.int_range(9) // 3)),
        engine.load(cutoffs.with_columns(lower_is_positive=False), "cutoffs"),
    )


def judged(engine, rows, cutoffs):
    keys = {"cutoffs": cutoffs, "cutoffs_by": "k", "group_by": "g"}
    return sqlroc.to_sql("judge_cutoffs", rows, "y", "s", **keys, dialect=engine.dialect)


@pytest.mark.parametrize("kind", KEYS)
def test_keys_of_different_types_match(engine, kind):
    query = judged(engine, *tables(engine, *KEYS[kind]))
    if engine.dialect == "bigquery" and MOMENT in KEYS[kind]:
        with pytest.raises(engine.error, match="sqlroc: cutoffs has no row for the group 2026"):
            engine.run(query)
    else:
        assert engine.run(query).select("threshold", "tp").rows() == [(0.1, 3), (0.3, 2), (0.5, 1)]


@pytest.mark.xdist_group("postgres")
@pytest.mark.parametrize("types", [("text", "varchar(20)"), ("varchar(20)", "text"), ("char(9)", "text")])
def test_postgres_hashes_any_two_types_of_text(postgres, types):
    rows, cutoffs = tables(postgres, ["web", "shop"], pl.String, pl.String)
    for table, kind in zip(['"my scores"', "cutoffs"], types, strict=True):
        postgres.con.execute(f"ALTER TABLE shop.{table} ALTER k TYPE {kind}")
    query = judged(postgres, rows, cutoffs)
    assert postgres.run(query)["tp"].to_list() == [3, 2, 1]
    with postgres.con.transaction(force_rollback=True):
        postgres.con.execute("SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off")
        assert "Hash Cond: (ARRAY" in str(postgres.con.execute(f"EXPLAIN {query}").fetchall())
        views = {"prefix": "keyed", "group_by": "k", "cutoffs": cutoffs}
        statements = sqlroc.to_sql("views", rows, "y", "s", **views, dialect="postgres")
        postgres.con.execute(statements.replace("BEGIN;", "").replace("COMMIT", ""))
        assert postgres.run("SELECT tp FROM keyed_deployed ORDER BY threshold")["tp"].to_list() == [3, 2, 1]


@pytest.mark.xdist_group("trino")
def test_trino_hashes_keys_of_different_types(trino):
    ((plan,),) = trino.execute(f"EXPLAIN {judged(trino, *tables(trino, *KEYS['doubles']))}")
    assert "LeftJoin[criteria = (" in plan
