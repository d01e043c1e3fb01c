"""Stores this release's macros, and carries the views that need them along."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb
from duckdb import DuckDBPyConnection

from sqlroc.catalog.macros import MARK, OUR_MACROS, all_macros, definitions, other_release
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.database import first_release, own_views
from sqlroc.database.dependents import Dependent, dependents, in_order
from sqlroc.database.recipes import Recipe
from sqlroc.errors import SqlrocError, explain
from sqlroc.interrupts import adopt

# It keeps a view's columns from when it was created, and refuses the view once they differ.
_IS_DUCKDB_1_4 = duckdb.__version__.startswith("1.4.")
_TWIN = f"Stands in for the stored view until sqlroc install. {MARK}"
_DOES_NOT_OPEN = (duckdb.ProgrammingError, duckdb.OperationalError, duckdb.DataError)


class _WouldChange(Exception):
    """A view would open, and give something else."""


def upgrade(con: DuckDBPyConnection) -> None:
    """Must come first in its transaction: an error ends that, so it starts afresh without a view that was broken."""
    ((home,),) = con.execute("SELECT current_schema()").fetchall()
    schemas = {home} | {schema for schema, _, _ in con.execute(OUR_MACROS).fetchall()}
    found = dependents(con)
    recipes = _recipes(con, [each for each in found if each.is_ours])
    reads = {each: recipes[each].tables if each in recipes else each.query for each in found}
    views = [each for each in in_order(reads) if each.is_view]
    comments = _column_comments(con)
    with _as_stored(con) as old:
        if not _IS_DUCKDB_1_4:  # It prints the lambdas of an older file with an arrow.
            for each in con, old:
                each.execute("SET SESSION lambda_syntax = 'ENABLE_SINGLE_ARROW'")
        before = {view: _origins(old, view) for view in views if view not in recipes}
        while True:
            unchanged_sql = " ".join(each.query for each in found if each not in recipes or each not in views)
            for schema in schemas:
                _use(con, schema)
                store_macros(con)
                for macro in first_release.stand_ins():
                    if f"{macro.name}(" in unchanged_sql:
                        con.execute(macro.statements())
            try:
                for view in views:
                    _use(con, view.schema)
                    notes = comments.get((view.schema, view.name), {})
                    if recipe := recipes.get(view):
                        _create_again(con, view, recipe.spec(con).query(recipe.view), recipe.comment(), notes)
                    else:
                        _carry_along(con, old, view, before[view], notes)
                break
            except (duckdb.InterruptException, duckdb.FatalException):
                raise
            except (duckdb.Error, _WouldChange) as error:
                con.rollback()
                working = [each for each in views if _origins(old, each)]
                if view in working:
                    raise SqlrocError(
                        f"the view {view.path} would break with this release's macros, so nothing was changed. "
                        f"Change or drop it first.\n{explain(str(error))}"
                    ) from error
                views = [each for each in views if (each in recipes and reads[each] != reads[view]) or each in working]
                con.begin()
    _use(con, home)


def _carry_along(
    con: DuckDBPyConnection, old: DuckDBPyConnection, view: Dependent, before: dict[str, str], comments: dict[str, str]
) -> None:
    """A user's view is made again only if DuckDB 1.4 refuses it. DuckDB 2 notes its new columns on binding it."""
    if _is_refused(con, view):
        _create_again(con, view, _exact_query(old, view), view.comment, comments)
    _check_columns(before, own_views.origins(con, view))


def _exact_query(old: DuckDBPyConnection, view: Dependent) -> str:
    _use(old, view.schema)
    if query := own_views.exact_query(old, view):
        return query
    raise _WouldChange("DuckDB 1.4 cannot copy its numbers exactly. With DuckDB 2 the upgrade needs no copy.")


def _check_columns(before: dict[str, str], after: dict[str, str]) -> None:
    if names := own_views.displaced(before, after):
        raise _WouldChange(f"A new column would take the name {names[0]!r}. List the columns in place of the *.")


@contextmanager
def _as_stored(con: DuckDBPyConnection) -> Iterator[DuckDBPyConnection]:
    """A second connection, which sees the stored macros: neither temporary ones nor those of an upgrade under way."""
    ((database,),) = con.execute("SELECT current_database()").fetchall()
    with adopt(con.cursor()) as old:
        old.execute(f"USE {identifier(database)}")
        yield old


def _use(con: DuckDBPyConnection, schema: str) -> None:
    ((database,),) = con.execute("SELECT current_database()").fetchall()
    con.execute(f"USE {identifier(database, schema)}")


def _origins(old: DuckDBPyConnection, view: Dependent) -> dict[str, str]:
    """Empty for a view that does not open."""
    _use(old, view.schema)
    with suppress(*_DOES_NOT_OPEN):
        return own_views.origins(old, view)
    return {}


def store_macros(con: DuckDBPyConnection) -> None:
    current = {(macro.name, macro.is_table) for macro in all_macros()}
    drop_macros(con, macros_here(con) - current)
    con.execute(definitions())


def macros_here(con: DuckDBPyConnection) -> set[tuple[str, bool]]:
    """Ours in the current schema: the name, and whether it is a table macro."""
    stored = con.execute(f"{OUR_MACROS} AND schema_name = current_schema()").fetchall()
    return {(name, is_table) for _, name, is_table in stored}


def drop_macros(con: DuckDBPyConnection, macros: set[tuple[str, bool]]) -> None:
    for name, is_table in macros:
        con.execute(f"DROP MACRO {'TABLE ' if is_table else ''}{identifier(name)}")


def _recipes(con: DuckDBPyConnection, views: list[Dependent]) -> dict[Dependent, Recipe]:
    recipes = {view: recipe for view in views if (recipe := Recipe.from_comment(view.comment or ""))}
    for schema in {view.schema for view in views}:
        old = [view for view in views if view.schema == schema and view not in recipes]
        recovered = first_release.recover(con, {view.name: view.query for view in old})
        recipes |= {view: recovered[view.name] for view in old}
    return recipes


def _column_comments(con: DuckDBPyConnection) -> dict[tuple[str, str], dict[str, str]]:
    query = """
        SELECT schema_name, table_name, map(list(column_name), list(comment)) FROM duckdb_columns()
        WHERE database_name = current_database() AND comment IS NOT NULL GROUP BY ALL"""
    return {(schema, name): comments for schema, name, comments in con.execute(query).fetchall()}


def _create_again(
    con: DuckDBPyConnection, view: Dependent, query: str, comment: str | None, comments: dict[str, str]
) -> None:
    name = identifier(view.name)
    con.execute(f"CREATE OR REPLACE VIEW {name} {view.aliases}AS {query}")
    con.execute(f"COMMENT ON VIEW {name} IS {literal(comment)}")
    if comments:
        # DuckDB 1.4 finds a column by its name in the query, and not by the view's alias for it.
        shown, inner = con.sql(f"FROM {name}").columns, con.sql(query).columns
        for column, target in zip(shown, inner if _IS_DUCKDB_1_4 else shown, strict=True):
            if column in comments:
                con.execute(f"COMMENT ON COLUMN {name}.{identifier(target)} IS {literal(comments[column])}")


def _is_refused(con: DuckDBPyConnection, view: Dependent) -> bool:
    """Whether DuckDB 1.4 finds that the view's columns have changed."""
    if not _IS_DUCKDB_1_4:
        return False
    try:
        con.execute(f"DESCRIBE SELECT * FROM {view.path}").fetchall()
    except duckdb.BinderException as error:
        return any(words in str(error) for words in ("view were altered", "columns available but"))
    return False


def create_twins(con: DuckDBPyConnection) -> None:
    """Hides each stored view that DuckDB 1.4 refuses under the temporary macros behind a temporary copy."""
    if not _IS_DUCKDB_1_4 or con.execute(f"SELECT {other_release()}").fetchall() == [(False,)]:
        return
    with _as_stored(con) as old:
        for view in in_order({each: each.query for each in dependents(con)}):
            # Without a twin a view keeps DuckDB's error, as does one that stands on a view of another schema.
            with suppress(_WouldChange, *_DOES_NOT_OPEN):
                if view.is_view and view.schema == "main" and _is_refused(con, view):
                    _create_twin(con, old, view)


def _create_twin(con: DuckDBPyConnection, old: DuckDBPyConnection, view: Dependent) -> None:
    query = _exact_query(old, view)
    shown = con.sql(f"FROM ({query}) AS sqlroc_twin {view.aliases}").columns
    inner = con.sql(view.query).columns if view.aliases else shown
    _check_columns(_origins(old, view), dict(zip(shown, inner, strict=True)))
    con.execute(f"CREATE TEMP VIEW {identifier(view.name)} {view.aliases}AS {query}")
    con.execute(f"COMMENT ON VIEW {identifier('temp', 'main', view.name)} IS {literal(_TWIN)}")


def drop_twins(con: DuckDBPyConnection) -> None:
    for (name,) in con.execute("SELECT view_name FROM duckdb_views() WHERE comment = ?", [_TWIN]).fetchall():
        con.execute(f"DROP VIEW {identifier('temp', 'main', name)}")
