"""Checks of what `to_sql` is given."""

from collections.abc import Collection
from typing import Any

import sqlglot

from sqlroc.catalog.quoting import Sql, identifier
from sqlroc.errors import SqlrocError, wrong_kind

_OPTIONS = {name: f"--{name.replace('_', '-')} ..." for name in ("label", "actual", "predicted", "cost_fp", "cost_fn")}
_OPTIONS |= dict.fromkeys(("score", "score_a", "score_b", "scores"), "--score ...")


def table_parts(argument: str, name: Any) -> list[str]:
    """A name that does not parse as schema.table, such as one with a space, is taken whole."""
    if not isinstance(name, str):
        raise wrong_kind(argument, name, "the name of a table on the engine")
    try:
        parts = [part.name for part in sqlglot.to_table(name, dialect="duckdb").parts]
    except (sqlglot.errors.SqlglotError, ValueError):
        parts = []
    return parts if ".".join(parts).replace('"', "") == name.replace('"', "") else name.split(".")


def column(argument: str, name: Any) -> Sql:
    if not isinstance(name, str):
        raise wrong_kind(argument, name, "a column name")
    return identifier(name)


def refuse_unknown(function: str, given: Collection[str], allowed: Collection[str]) -> None:
    if unknown := [name for name in given if name not in allowed]:
        raise SqlrocError(f"{function} has no argument {unknown[0]!r}. It takes: {', '.join(allowed)}.")


def refuse_absent(function: str, given: dict[str, Any], required: Collection[str]) -> None:
    if absent := [name for name in required if name not in given]:
        options = " ".join(_OPTIONS.get(name, f"--set {name}=...") for name in absent)
        raise SqlrocError(f"{function} needs {' and '.join(absent)}. On the command line, add {options}")
