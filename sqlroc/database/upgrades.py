"""Stores this release's macros, and carries the views that need them along."""

import duckdb
from duckdb import DuckDBPyConnection

from sqlroc.catalog.macros import OUR_MACROS, all_macros, definitions
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.connections import older_files, own_views
from sqlroc.connections.dependents import Dependent, dependents, in_order
from sqlroc.connections.own_views import IS_DUCKDB_1_4, WouldChange
from sqlroc.database import first_release
from sqlroc.database.recipes import Recipe
from sqlroc.errors import SqlrocError, explain


def upgrade(con: DuckDBPyConnection) -> None:
    """Must come first in its transaction: an error ends that, so it starts afresh without a view that was broken."""
    ((home,),) = con.execute("SELECT current_schema()").fetchall()
    schemas = {home} | {schema for schema, _, _ in con.execute(OUR_MACROS).fetchall()}
    found = dependents(con)
    recipes = _recipes(con, [each for each in found if each.is_ours])
    reads = {each: recipes[each].tables if each in recipes else each.query for each in found}
    views = [each for each in in_order(reads) if each.is_view]
    comments = _column_comments(con)
    with own_views.as_stored(con) as old:
        if not IS_DUCKDB_1_4:  # It prints the lambdas of an older file with an arrow.
            for each in con, old:
                each.execute("SET SESSION lambda_syntax = 'ENABLE_SINGLE_ARROW'")
        before = {view: own_views.stored_origins(old, view) for view in views if view not in recipes}
        while True:
            unchanged_sql = " ".join(each.query for each in found if each not in recipes or each not in views)
            for schema in schemas:
                own_views.use(con, schema)
                store_macros(con)
                for macro in older_files.stand_ins():
                    if f"{macro.name}(" in unchanged_sql:
                        con.execute(macro.statements())
            try:
                for view in views:
                    own_views.use(con, view.schema)
                    notes = comments.get((view.schema, view.name), {})
                    if recipe := recipes.get(view):
                        _create_again(con, view, recipe.spec(con).query(recipe.view), recipe.comment(), notes)
                    else:
                        _carry_along(con, old, view, before[view], notes)
                break
            except (duckdb.InterruptException, duckdb.FatalException):
                raise
            except (duckdb.Error, WouldChange) as error:
                con.rollback()
                working = [each for each in views if own_views.stored_origins(old, each)]
                if view in working:
                    raise SqlrocError(
                        f"the view {view.path} would break with this release's macros, so nothing was changed. "
                        f"Change or drop it first.\n{explain(str(error))}"
                    ) from error
                views = [each for each in views if (each in recipes and reads[each] != reads[view]) or each in working]
                con.begin()
    own_views.use(con, home)


def _carry_along(
    con: DuckDBPyConnection, old: DuckDBPyConnection, view: Dependent, before: dict[str, str], comments: dict[str, str]
) -> None:
    """A user's view is made again only if DuckDB 1.4 refuses it. DuckDB 2 notes its new columns on binding it."""
    if own_views.is_refused(con, view):
        _create_again(con, view, own_views.exact_query(old, view), view.comment, comments)
    own_views.check_columns(before, own_views.origins(con, view))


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
        for column, target in zip(shown, inner if IS_DUCKDB_1_4 else shown, strict=True):
            if column in comments:
                con.execute(f"COMMENT ON COLUMN {name}.{identifier(target)} IS {literal(comments[column])}")
