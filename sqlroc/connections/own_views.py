"""Keeps what a user's own view gives, where the macros under it gain columns."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from sqlroc.catalog.quoting import identifier
from sqlroc.connections.dependents import Dependent
from sqlroc.interrupts import adopt

_QUOTED_OR_FRACTION = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])(?P<fraction>\d+\.\d+)(?![\w.])""")

# It keeps a view's columns from when it was created, and refuses the view once they differ.
IS_DUCKDB_1_4 = duckdb.__version__.startswith("1.4.")
DOES_NOT_OPEN = (duckdb.ProgrammingError, duckdb.OperationalError, duckdb.DataError)


class WouldChange(Exception):
    """A view would open, and give something else."""


def origins(con: DuckDBPyConnection, view: Dependent, rows: str | None = None) -> dict[str, str]:
    """Each of the view's columns, with its name in the view's query. `rows` stands in for the stored view."""
    shown = con.sql(f"FROM {rows or view.path}").columns
    return dict(zip(shown, con.sql(view.query).columns if view.aliases else shown, strict=True))


@contextmanager
def as_stored(con: DuckDBPyConnection) -> Iterator[DuckDBPyConnection]:
    """A second connection, which sees the stored macros: neither temporary ones nor those of an upgrade under way."""
    ((database,),) = con.execute("SELECT current_database()").fetchall()
    with adopt(con.cursor()) as old:
        old.execute(f"USE {identifier(database)}")
        yield old


def use(con: DuckDBPyConnection, schema: str) -> None:
    ((database,),) = con.execute("SELECT current_database()").fetchall()
    con.execute(f"USE {identifier(database, schema)}")


def stored_origins(old: DuckDBPyConnection, view: Dependent) -> dict[str, str]:
    """Empty for a view that does not open."""
    use(old, view.schema)
    with suppress(*DOES_NOT_OPEN):
        return origins(old, view)
    return {}


def is_refused(con: DuckDBPyConnection, view: Dependent) -> bool:
    """Whether DuckDB 1.4 finds that the view's columns have changed."""
    if not IS_DUCKDB_1_4:
        return False
    try:
        con.execute(f"DESCRIBE SELECT * FROM {view.path}").fetchall()
    except duckdb.BinderException as error:
        return any(words in str(error) for words in ("view were altered", "columns available but"))
    return False


def check_columns(before: dict[str, str], after: dict[str, str]) -> None:
    """A column's name may pass to a new one: by its position, or because DuckDB numbers the second of a name."""
    numbered = {re.sub(r"[_:]\d+$", "", name).lower() for name in after if name not in before}
    for name in before:
        if after.get(name, before[name]) != before[name] or name.lower() in numbered:
            raise WouldChange(f"A new column would take the name {name!r}. List the columns in place of the *.")


def exact_query(con: DuckDBPyConnection, view: Dependent) -> str:
    """SQL for the same view. `con` must have the macros that the view was made with.

    DuckDB 1.4 prints the DOUBLE 2.5e0 as 2.5, which reads back as a DECIMAL. The view's plan still knows which it was.
    """
    use(con, view.schema)
    query = view.query
    ends = [found.end() for found in _QUOTED_OR_FRACTION.finditer(query) if found["fraction"]]
    if not ends:
        return query
    wanted = _constants(con, f"FROM {view.path}")

    def mismatches(sql: str) -> int:
        found = _constants(con, sql)
        return sum(a != b for a, b in zip(found, wanted, strict=True)) if len(found) == len(wanted) else len(wanted)

    fewest = mismatches(query)
    while fewest and ends:
        end = ends.pop()
        as_double = f"{query[:end]}e0{query[end:]}"
        if (count := mismatches(as_double)) < fewest:
            query, fewest = as_double, count
    if fewest or not wanted:
        raise WouldChange("DuckDB 1.4 cannot copy its numbers exactly. With DuckDB 2 the upgrade needs no copy.")
    return query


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
