"""The SQL's own formulas as Polars expressions, so that a frame needs no query and no formula is written again."""

from functools import cache

import polars as pl
import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import all_macros, parse, read_sql
from sqlroc.engines.constants import fields
from sqlroc.engines.scalars import Scalars


@cache
def formulas(selection: str) -> dict[str, pl.Expr]:
    """The expressions of a SELECT list, by name. A macro that gives a struct stands for its fields.

    >>> pl.DataFrame({"tp": [3], "fn": [1]}).select(**formulas("sqlroc_recall(tp, fn) AS recall")).item()
    0.75
    """
    scalars = Scalars([*all_macros(), *parse(read_sql("frames", "polars.sql"))])
    named: dict[str, exp.Expr] = {}
    for each in sqlglot.parse_one(f"SELECT {selection}", dialect="duckdb").expressions:
        value = scalars.expand(each.unalias())
        named |= fields(value) if isinstance(value, exp.Struct) else {each.alias_or_name: value}
    return {name: pl.sql_expr(value.sql("duckdb")).alias(name) for name, value in named.items()}


def evaluate(selection: str, columns: pl.DataFrame) -> pl.DataFrame:
    return columns.select(formulas(selection).values())
