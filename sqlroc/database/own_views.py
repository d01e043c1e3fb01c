"""Keeps what a user's own view gives, where the macros under it gain columns."""

import json
import re
from typing import Any

from duckdb import DuckDBPyConnection

from sqlroc.database.dependents import Dependent

_QUOTED_OR_FRACTION = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])(?P<fraction>\d+\.\d+)(?![\w.])""")


def origins(con: DuckDBPyConnection, view: Dependent) -> dict[str, str]:
    """Each of the view's columns, with its name in the view's query."""
    shown = con.sql(f"FROM {view.path}").columns
    return dict(zip(shown, con.sql(view.query).columns if view.aliases else shown, strict=True))


def displaced(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The columns whose name may pass to a new one: by its position, or because DuckDB numbers the second of a name."""
    numbered = {re.sub(r"[_:]\d+$", "", name).lower() for name in after if name not in before}
    return [name for name in before if after.get(name, before[name]) != before[name] or name.lower() in numbered]


def exact_query(con: DuckDBPyConnection, view: Dependent) -> str | None:
    """SQL for the same view, or None if there is no telling. `con` must have the macros that the view was made with.

    DuckDB 1.4 prints the DOUBLE 2.5e0 as 2.5, which reads back as a DECIMAL. The view's plan still knows which it was.
    """
    query = view.query
    ends = [found.end() for found in _QUOTED_OR_FRACTION.finditer(query) if found["fraction"]]
    if not ends:
        return query
    wanted = _constants(con, f"FROM {view.path}")
    if not wanted:
        return None

    def mismatches(sql: str) -> int:
        found = _constants(con, sql)
        return sum(a != b for a, b in zip(found, wanted, strict=True)) if len(found) == len(wanted) else len(wanted)

    fewest = mismatches(query)
    while fewest and ends:
        end = ends.pop()
        as_double = f"{query[:end]}e0{query[end:]}"
        if (count := mismatches(as_double)) < fewest:
            query, fewest = as_double, count
    return None if fewest else query


def _constants(con: DuckDBPyConnection, query: str) -> list[str]:
    """The typed values in the query's plan. There are none if DuckDB cannot write the plan out, as for a CSV file."""
    values = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if "is_null" in node:
            values.append(repr(node))
        return node

    ((plan,),) = con.execute("SELECT json_serialize_plan(?::VARCHAR)", [query]).fetchall()
    json.loads(plan, object_hook=note)
    return values
