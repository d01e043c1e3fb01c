"""Works out the parts of a query that depend only on its arguments. DuckDB computes them, with the real macros."""

import math
from decimal import Decimal
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from sqlroc.catalog.quoting import literal
from sqlroc.connections.sessions import session

_TYPES = ("double", "boolean", "bigint", "int", "text", "varchar", "array")


def is_constant(node: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type(*_TYPES) and is_constant(node.this)
    if isinstance(node, exp.Array | exp.Paren | exp.Neg):
        return all(map(is_constant, node.iter_expressions()))
    return isinstance(node, exp.Literal | exp.Boolean | exp.Null)


def is_null(node: exp.Expr) -> bool:
    return isinstance(node.this if isinstance(node, exp.Cast) else node, exp.Null)


def value(node: exp.Expr) -> Any:
    return _evaluate(node.sql("duckdb"))[0]


def evaluated(node: exp.Expr) -> exp.Expr:
    return _as_node(*_evaluate(node.sql("duckdb")))


@lru_cache(maxsize=16384)  # bounded, since the expressions hold the callers' own arguments
def _evaluate(expression: str) -> tuple[Any, str]:
    with session(None) as con:
        ((found, kind),) = con.execute(f"SELECT x, typeof(x) FROM (SELECT {expression} AS x)").fetchall()
    return found, kind


def _as_node(found: Any, kind: str = "DOUBLE") -> exp.Expr:
    match found:
        case None:  # Some engines take a bare NULL for text, or for an integer.
            return exp.cast(exp.null(), kind) if kind in ("DOUBLE", "BOOLEAN", "VARCHAR") else exp.null()
        case dict():
            return struct({name: _as_node(each) for name, each in found.items()})
        case list():
            return exp.Array(expressions=[_as_node(each) for each in found])
        case float() if not math.isfinite(found):
            return exp.cast(exp.Literal.string(repr(found).replace("inf", "Infinity").replace("nan", "NaN")), "DOUBLE")
        case float() | Decimal():  # The exponent makes it a DOUBLE.
            digits = repr(float(found))
            return sqlglot.parse_one(digits if "e" in digits else f"{digits}e0")
    return sqlglot.parse_one(literal(found), dialect="duckdb")


def struct(values: dict[str, exp.Expr]) -> exp.Struct:
    pairs = (exp.PropertyEQ(this=exp.to_identifier(name), expression=each) for name, each in values.items())
    return exp.Struct(expressions=list(pairs))


def fields(node: exp.Struct) -> dict[str, exp.Expr]:
    return {each.this.name: each.expression for each in node.expressions}
