"""Stores this release's macros, and carries the views that need them along."""

from contextlib import suppress

import duckdb
from duckdb import DuckDBPyConnection

from sqlroc.catalog.macros import MARK, OUR_MACROS, all_macros, definitions, other_release
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.database import first_release
from sqlroc.database.dependents import Dependent, dependents, in_order
from sqlroc.database.recipes import Recipe
from sqlroc.errors import SqlrocError, explain

# It keeps a view's columns from when it was created, and refuses the view once they differ.
_IS_DUCKDB_1_4 = duckdb.__version__.startswith("1.4.")
_TWIN = f"Stands in for the stored view until sqlroc install. {MARK}"


def upgrade(con: DuckDBPyConnection) -> None:
    """Must come first in its transaction: an error ends that, so it starts afresh without a view that was broken."""
    ((database, home),) = con.execute("SELECT current_database(), current_schema()").fetchall()
    schemas = {home} | {schema for schema, _, _ in con.execute(OUR_MACROS).fetchall()}
    found = dependents(con)
    recipes = _recipes(con, [each for each in found if each.is_ours])
    reads = {each: recipes[each].tables if each in recipes else each.query for each in found}
    views = [each for each in in_order(reads) if each.is_view]
    comments = _column_comments(con)

    def use(schema: str) -> None:
        con.execute(f"USE {identifier(database, schema)}")

    def opens(view: Dependent) -> bool:
        use(view.schema)
        return _error_of(con, view) is None

    while True:
        unchanged_sql = " ".join(each.query for each in found if each not in recipes or each not in views)
        for schema in schemas:
            use(schema)
            store_macros(con)
            for macro in first_release.stand_ins():
                if f"{macro.name}(" in unchanged_sql:
                    con.execute(macro.statements())
        try:
            for view in views:
                use(view.schema)
                _create_again(con, view, recipes.get(view), comments.get((view.schema, view.name), {}))
            break
        except (duckdb.InterruptException, duckdb.FatalException):
            raise
        except duckdb.Error as error:
            con.rollback()
            if opens(view):
                raise SqlrocError(
                    f"the view {view.path} would break with this release's macros, so nothing was changed. "
                    f"Change or drop it first.\n{explain(str(error))}"
                ) from error
            views = [each for each in views if (each in recipes and reads[each] != reads[view]) or opens(each)]
            con.begin()
    use(home)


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


def _create_again(con: DuckDBPyConnection, view: Dependent, recipe: Recipe | None, comments: dict[str, str]) -> None:
    query, comment = (recipe.spec(con).query(recipe.view), recipe.comment()) if recipe else (view.query, view.comment)
    name = identifier(view.name)
    con.execute(f"CREATE OR REPLACE VIEW {name} {view.aliases}AS {query}")
    con.execute(f"COMMENT ON VIEW {name} IS {literal(comment)}")
    if comments:
        # DuckDB 1.4 finds a column by its name in the query, and not by the view's alias for it.
        shown, inner = con.sql(f"FROM {name}").columns, con.sql(query).columns
        for column, target in zip(shown, inner if _IS_DUCKDB_1_4 else shown, strict=True):
            if column in comments:
                con.execute(f"COMMENT ON COLUMN {name}.{identifier(target)} IS {literal(comments[column])}")


def _error_of(con: DuckDBPyConnection, view: Dependent) -> str | None:
    try:
        con.execute(f"DESCRIBE SELECT * FROM {view.path}").fetchall()
    except (duckdb.ProgrammingError, duckdb.OperationalError, duckdb.DataError) as error:
        return str(error)
    return None


def create_twins(con: DuckDBPyConnection) -> None:
    """Hides each stored view that DuckDB 1.4 refuses under the temporary macros behind a temporary copy."""
    if not _IS_DUCKDB_1_4 or con.execute(f"SELECT {other_release()}").fetchall() == [(False,)]:
        return
    for view in in_order({each: each.query for each in dependents(con)}):
        if view.is_view and view.schema == "main" and "view were altered" in (_error_of(con, view) or ""):
            with suppress(duckdb.BinderException):  # It stands on a view of another schema, which can have no twin.
                con.execute(f"CREATE TEMP VIEW {identifier(view.name)} {view.aliases}AS {view.query}")
                con.execute(f"COMMENT ON VIEW {identifier('temp', 'main', view.name)} IS {literal(_TWIN)}")


def drop_twins(con: DuckDBPyConnection) -> None:
    for (name,) in con.execute("SELECT view_name FROM duckdb_views() WHERE comment = ?", [_TWIN]).fetchall():
        con.execute(f"DROP VIEW {identifier('temp', 'main', name)}")
