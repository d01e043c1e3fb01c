"""Lets the views of an older release open under this release's temporary macros."""

from contextlib import suppress

from duckdb import DuckDBPyConnection

from sqlroc.catalog.macros import MARK, Macro, all_macros, other_release
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.connections import own_views
from sqlroc.connections.dependents import Dependent, dependents, in_order
from sqlroc.connections.own_views import DOES_NOT_OPEN, IS_DUCKDB_1_4, WouldChange

_TWIN = f"Stands in for the stored view until sqlroc install. {MARK}"

_OPTIONS = "group_by := [], weight := 1, lower_is_positive := false"
_PASSED_ON = "group_by := group_by, weight := weight, lower_is_positive := lower_is_positive"
_STAND_INS = [
    Macro("sqlroc_double", "x", False, "TRY_CAST(x AS DOUBLE)"),
    Macro("sqlroc_label_among", "label, positives, negatives", False, "label_among(label, positives, negatives)"),
    Macro(
        "sqlroc_plain_youden_cutoff",
        f"source, label, score, {_OPTIONS}",
        True,
        f"FROM youden_cutoff(source, label, score, {_PASSED_ON})",
    ),
    Macro(
        "sqlroc_plain_min_cost_cutoff",
        f"source, label, score, cost_fp, cost_fn, {_OPTIONS}",
        True,
        f"FROM min_cost_cutoff(source, label, score, cost_fp, cost_fn, {_PASSED_ON})",
    ),
]


def stand_ins() -> list[Macro]:
    """Macros in place of the internal ones of 0.1.0 that are gone, for the views that have not been made again."""
    current = {macro.name for macro in all_macros()}
    return [macro for macro in _STAND_INS if macro.name not in current]


def create_twins(con: DuckDBPyConnection) -> None:
    """Hides each stored view that DuckDB 1.4 refuses under the temporary macros behind a temporary copy."""
    if not IS_DUCKDB_1_4 or con.execute(f"SELECT {other_release()}").fetchall() == [(False,)]:
        return
    with own_views.as_stored(con) as old:
        for view in in_order({each: each.query for each in dependents(con)}):
            # Without a twin a view keeps DuckDB's error, as does one that stands on a view of another schema.
            with suppress(WouldChange, *DOES_NOT_OPEN):
                if view.is_view and view.schema == "main" and own_views.is_refused(con, view):
                    _create_twin(con, old, view)


def _create_twin(con: DuckDBPyConnection, old: DuckDBPyConnection, view: Dependent) -> None:
    query = own_views.exact_query(old, view)
    after = own_views.origins(con, view, f"({query}) AS sqlroc_twin {view.aliases}")
    own_views.check_columns(own_views.stored_origins(old, view), after)
    con.execute(f"CREATE TEMP VIEW {identifier(view.name)} {view.aliases}AS {query}")
    con.execute(f"COMMENT ON VIEW {identifier('temp', 'main', view.name)} IS {literal(_TWIN)}")


def drop_twins(con: DuckDBPyConnection) -> None:
    for (name,) in con.execute("SELECT view_name FROM duckdb_views() WHERE comment = ?", [_TWIN]).fetchall():
        con.execute(f"DROP VIEW {identifier('temp', 'main', name)}")
