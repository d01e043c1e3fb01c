"""Finds the views and macros of the current database that need sqlroc's macros."""

import re
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from sqlroc.catalog.macros import MARK, OUR_MACROS
from sqlroc.catalog.quoting import Sql, identifier

_NAMES = r'(?:"[^"]*"|[^"])+?'
_VIEW = re.compile(rf'CREATE VIEW (?:"[^"]*"|[^" ])+ (?P<aliases>\({_NAMES}\) )?AS (?P<query>.*);\s*', flags=re.DOTALL)
_DEFINITIONS = f"""
    SELECT schema_name, view_name, true, sql, comment FROM duckdb_views()
    WHERE database_name = current_database() AND NOT internal
    UNION ALL
    SELECT schema_name, function_name, false, string_agg(macro_definition, ' '), NULL FROM duckdb_functions()
    WHERE database_name = current_database() AND NOT internal AND NOT ends_with(coalesce(comment, ''), '{MARK}')
    GROUP BY ALL
"""


@dataclass(frozen=True)
class Dependent:
    schema: str
    name: str
    is_view: bool
    query: str
    aliases: str  # a view's own names for its columns, in brackets
    comment: str | None

    @property
    def is_ours(self) -> bool:
        return (self.comment or "").endswith(MARK)

    @property
    def path(self) -> Sql:
        return identifier(self.schema, self.name)

    def is_named_in(self, sql: str) -> bool:
        spellings = {self.name, identifier(self.name)[1:-1], self.name.replace("'", "''")}
        return bool(re.search(rf"(?<!\w)({'|'.join(map(re.escape, spellings))})(?!\w)", sql, re.IGNORECASE))


def dependents(con: DuckDBPyConnection, macros: set[str] | None = None) -> list[Dependent]:
    """Those that need these macros, by default all that sqlroc stored, also by way of one another."""
    if macros is None:
        macros = {name for _, name, _ in con.execute(OUR_MACROS).fetchall()}
    rest = []
    for schema, name, is_view, sql, comment in con.execute(_DEFINITIONS).fetchall():
        view = _VIEW.fullmatch(sql) if is_view else None
        query, aliases = (view["query"], view["aliases"] or "") if view else (sql or "", "")
        rest.append(Dependent(schema, name, is_view, query, aliases, comment))
    found: list[Dependent] = []
    new = [each for each in rest if macros & set(re.findall(r'(\w+)"?\(', each.query.lower()))]
    while new:
        found += new
        rest = [each for each in rest if each not in new]
        new = [each for each in rest if any(needed.is_named_in(each.query) for needed in new)]
    return found


def in_order(reads: dict[Dependent, str]) -> list[Dependent]:
    """Each after those that its SQL names. graphlib would refuse the false cycle of a column named like a view."""
    waiting, ordered = list(reads), []

    def place(dependent: Dependent) -> None:
        if dependent in waiting:
            waiting.remove(dependent)
            for needed in [each for each in waiting if each.is_named_in(reads[dependent])]:
                place(needed)
            ordered.append(dependent)

    for dependent in reads:
        place(dependent)
    return ordered
