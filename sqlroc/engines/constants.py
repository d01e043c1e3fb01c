"""Works out the parts of a query that depend only on its arguments. DuckDB computes them, with the real macros."""

# sqlglot's simplify is no substitute. It changes floating-point results (x + 0.1 = 0.3 becomes x = 0.2, and
# x * (y * z) loses its brackets), and it leaves casts, IN and CASE on constants as they are.

from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import all_macros
from sqlroc.catalog.quoting import literal
from sqlroc.database.connections import session

_CONSTANT = (exp.Literal, exp.Boolean, exp.Null, exp.Array, exp.Cast, exp.DataType, exp.Paren, exp.Neg)
_OPERATORS = (
    exp.EQ,
    exp.NEQ,
    exp.GT,
    exp.GTE,
    exp.LT,
    exp.LTE,
    exp.Is,
    exp.In,
    exp.Between,
    exp.Connector,
    exp.Not,
    exp.DPipe,
    exp.Add,
    exp.Sub,
)


def is_constant(node: exp.Expr) -> bool:
    return all(isinstance(each, _CONSTANT) for each in node.walk())


def value(node: exp.Expr) -> Any:
    return _evaluate(node.sql("duckdb"))


@lru_cache(maxsize=4096)
def _evaluate(expression: str) -> Any:
    with session(None) as con:
        return con.execute(f"SELECT {expression}").fetchall()[0][0]


def _as_node(expression: str) -> exp.Expr:
    return sqlglot.parse_one(literal(_evaluate(expression)), dialect="duckdb")


def call(name: str, arguments: list[exp.Expr]) -> exp.Expr | None:
    """The result of a macro on constant arguments; None where it must wait for rows."""
    is_ours = name != "sqlroc_fail" and any(macro.name == name for macro in all_macros())
    if not is_ours or not all(map(is_constant, arguments)):
        return None
    expression = f"{name}({', '.join(each.sql('duckdb') for each in arguments)})"
    return None if isinstance(_evaluate(expression), dict) else _as_node(expression)


def simplified(node: exp.Expr) -> exp.Expr:
    """The node, whose children are simplified already, without constant operations and dead branches."""
    if isinstance(node, _OPERATORS) and all(map(is_constant, node.iter_expressions())):
        return _as_node(node.sql("duckdb"))
    match node:
        case exp.Paren(this=exp.Literal() | exp.Boolean() | exp.Null() | exp.Column() | exp.Paren() as inner):
            return exp.Tuple(expressions=[inner]) if isinstance(node.parent, exp.GroupingSets) else inner
        case exp.And() | exp.Or():
            neutral = exp.Boolean(this=isinstance(node, exp.And))
            return node.right if node.left == neutral else node.left if node.right == neutral else node
        case exp.DPipe(
            this=exp.DPipe(expression=exp.Literal(is_string=True) as left),
            expression=exp.Literal(is_string=True) as right,
        ):
            return exp.DPipe(this=node.this.this.copy(), expression=exp.Literal.string(left.name + right.name))
        case exp.Bracket(this=exp.Struct() as struct, expressions=[exp.Literal() as key]):
            (field,) = (each for each in struct.expressions if each.this.name == key.name)
            return field.expression  # type: ignore[no-any-return]
        case exp.ArrayContains(this=exp.Array() as items):
            return node.expression.isin(*items.expressions)  # type: ignore[no-any-return]
        case exp.Case():
            return _without_dead_branches(node)
    return node


def _without_dead_branches(case: exp.Case) -> exp.Expr:
    live, default = [], case.args.get("default")
    for branch in case.args["ifs"]:
        if not is_constant(branch.this) or (case.this and not is_constant(case.this)):
            live.append(branch)
        elif value(case.this.eq(branch.this) if case.this else branch.this):
            default = branch.args["true"]
            break
    if not live:
        return default or exp.null()
    case.set("ifs", live)
    case.set("default", default)
    return case
