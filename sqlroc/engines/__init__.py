"""Standalone SQL for other engines, made from the same macros."""

from collections.abc import Sequence
from typing import Any

from sqlroc.catalog.declarations import DECLARED
from sqlroc.catalog.macros import table_macro
from sqlroc.engines.calls import function_query
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.translation import printed, translate
from sqlroc.engines.views import view_statements
from sqlroc.errors import SqlrocError, translated_errors


def to_sql(
    function: str,
    source: str,
    label: str | None = None,
    score: str | Sequence[str] | None = None,
    *,
    dialect: str,
    **arguments: Any,
) -> str:
    """One standalone SELECT for another engine.

    Args:
        function: The function's name, or "views" for the CREATE VIEW statements of `create_views`.
        source: The table's name, which may have a schema.
        label: The column of true outcomes, or of actual classes. `score_stability` takes none.
        score: The column of scores, or of predicted classes. A list gives `score_a` and `score_b`, or `scores`.
        dialect: "duckdb", "postgres", "spark", "trino" or "bigquery".
        **arguments: The Python function's other arguments, by name, such as `group_by` or `cost_fp`.

    Returns:
        The SQL text. The query gives the columns of the Python function.

    >>> print(to_sql("auc", "shop.orders", "is_fraud", "p", dialect="trino"))  # doctest: +ELLIPSIS
    WITH sqlroc_predictions AS (
      SELECT
        "is_fraud" AS sqlroc_v0,
        "p" AS sqlroc_v1
      FROM "shop"."orders"
    ...
    """
    if dialect not in DIALECTS:
        raise SqlrocError(f"dialect is {dialect!r}, but must be one of {', '.join(DIALECTS)}.")
    engine = DIALECTS[dialect]
    if function == "views" and not engine.has_views:
        able = " or ".join(each.name for each in DIALECTS.values() if each.has_views)
        raise SqlrocError(f"views are printed for the dialect {able}. In DuckDB, create them with `sqlroc views`.")
    if function != "views" and function not in standalone_functions():
        raise SqlrocError(_refusal(function))
    with translated_errors():
        if function == "views":
            return view_statements(source, label, score, engine, arguments)
        return printed(translate(function_query(DECLARED[function], source, label, score, arguments), engine), engine)


def standalone_functions() -> list[str]:
    public = [function for function in DECLARED.values() if table_macro(function.name).is_public]
    return sorted(function.name for function in public if not function.duckdb_only and not function.keeps_rows)


def _refusal(name: str) -> str:
    function = DECLARED.get(name)
    if name == "ks_statistic":
        return "ks_statistic is an aggregate of DuckDB's. In standalone SQL it is the column ks of model_summary."
    if function and function.keeps_rows:
        return (
            f"{name} has no standalone SQL, since it gives the source's own rows. Compare the score with the threshold."
        )
    if function and function.duckdb_only:
        return (
            f"{name} has no standalone SQL, since {function.duckdb_only}. Run it in DuckDB on the rows that it needs."
        )
    return f"{name!r} is no function with standalone SQL. These are: {', '.join(standalone_functions())}, and views."
