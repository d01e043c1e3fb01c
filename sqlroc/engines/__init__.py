"""Standalone SQL for other engines, made from the same macros."""

from typing import Any
from unicodedata import normalize

import sqlglot

from sqlroc.catalog.declarations import DECLARED, Declaration, Role
from sqlroc.catalog.macros import table_macro
from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql, identifier, literal, macro_call
from sqlroc.database.connections import session
from sqlroc.database.view_queries import ViewSpec
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.translation import Dialect, translate
from sqlroc.errors import SqlrocError, translated_errors, wrong_kind
from sqlroc.running.labels import Labels, label_texts, unless_weightless

VIEWS = ["summary", "roc", "pr", "sweep", "cutoffs", "costs", "gains"]
_VIEW_ARGUMENTS = [
    "prefix",
    "group_by",
    "period",
    "weight",
    "weight_kind",
    "lower_is_positive",
    "threshold",
    "cost_fp",
    "cost_fn",
]


def to_sql(function: str, source: str, label: str, score: str, *, dialect: str, **arguments: Any) -> str:
    """One standalone SELECT for `dialect`: 'duckdb', 'postgres' or 'spark'.

    Args:
        function: The function's name, or "views" for the CREATE VIEW statements of `create_views`.
        source: The table's name, which may have a schema.
        label: The column of true outcomes; for `confusion_matrix`, of actual classes.
        score: The score column; for `confusion_matrix`, that of predicted classes.
        dialect: "duckdb", "postgres" or "spark".
        **arguments: The Python function's other arguments, by name, such as `group_by` or `cost_fp`.

    Returns:
        The SQL text. The query gives the columns of the Python function.

    >>> print(to_sql("auc", "shop.orders", "is_fraud", "p", dialect="postgres")[:104])
    WITH sqlroc_predictions AS (
      SELECT
        "is_fraud" AS sqlroc_v_label,
        "p" AS sqlroc_v_score
      FROM
    """
    if dialect not in DIALECTS:
        raise SqlrocError(f"dialect is {dialect!r}, but must be one of {', '.join(DIALECTS)}.")
    if function not in [*standalone_functions(), "views"]:
        raise SqlrocError(
            f"{function!r} has no standalone form. These have: {', '.join(standalone_functions())}, and views."
        )
    with translated_errors():
        parts = _table_parts(source)
        table = identifier(*parts)
        positive, negative = arguments.pop("positive", None), arguments.pop("negative", None)
        if function != "views" and positive is not None and not DECLARED[function].having(Role.OUTCOME):
            raise SqlrocError(f"{function} takes no positive label.")
        truth = _label(table, _column("label", label), _column("weight", arguments.get("weight")), positive, negative)
        if function == "views":
            return _views(table, parts[-1], truth, _column("score", score), DIALECTS[dialect], arguments)
        return _select(DECLARED[function], table, truth, score, DIALECTS[dialect], arguments)


def standalone_functions() -> list[str]:
    return sorted(name for name, function in DECLARED.items() if function.standalone)


def _table_parts(source: str) -> list[str]:
    """A name that does not parse as schema.table, such as one with a space, is taken whole."""
    try:
        parts = [part.name for part in sqlglot.to_table(source, dialect="duckdb").parts]
    except (sqlglot.errors.SqlglotError, ValueError):
        parts = []
    return parts if ".".join(parts).replace('"', "") == source.replace('"', "") else source.split(".")


def _column(argument: str, name: Any) -> Any:
    if name is not None and not isinstance(name, str):
        raise wrong_kind(argument, name, "a column name")
    return None if name is None else identifier(name)


def _cost(given: Any) -> Any:
    return identifier(given) if isinstance(given, str) else None if given is None else literal(given)


def _label(table: Sql, column: Sql, weight: Sql | None, positive: Labels | None, negative: Labels | None) -> Sql:
    """As labels.label_expression, but the query itself looks at the labels, each time that it runs."""
    if positive is None:
        if negative is not None:
            raise SqlrocError("negative= (--negative) needs positive= (--positive) as well.")
        return column
    column = unless_weightless(column, weight)
    with session(None) as con:
        texts = [label_texts(con, positive), label_texts(con, negative)]
    # Not every engine can compose accents.
    texts = [list(dict.fromkeys(normalize(form, text) for text in each for form in ("NFC", "NFD"))) for each in texts]
    column = _folded(column, "".join([*texts[0], *texts[1]]))
    positives, negatives = map(literal, texts)
    text = f"sqlroc_label_text({column})"
    checks, truth = (
        f"sqlroc_check_positive_occurs(text, {positives})",
        f"label_among({column}, {positives}, {negatives})",
    )
    if negative is None:
        checks += f" AND sqlroc_check_one_other(text, {positives}) AND sqlroc_check_no_nan(text)"
        truth = f"list_contains({positives}, {text})"
    return Sql(f"CASE WHEN (SELECT {checks} FROM (SELECT {text} AS text FROM {table}) AS labels) THEN {truth} END")


def _folded(column: Sql, letters: str) -> Sql:
    """The column with these letters in lower case. Under the C collation, PostgreSQL's lower() knows only ASCII."""
    pairs = {
        upper: each for each in letters if not each.isascii() and len(upper := each.upper()) == 1 and upper != each
    }
    if not pairs:
        return column
    return macro_call("translate", [Sql(f"CAST({column} AS VARCHAR)"), "".join(pairs), "".join(pairs.values())], {})


def _refuse_unknown(function: str, arguments: dict[str, Any], allowed: list[str]) -> None:
    if unknown := [name for name in arguments if name not in allowed]:
        raise SqlrocError(
            f"{function} has no argument {unknown[0]!r} in standalone SQL. It takes: {', '.join(allowed)}."
        )


def _select(function: Declaration, table: Sql, label: Sql, score: str, dialect: Dialect, given: dict[str, Any]) -> str:
    first, second, *others = function.roles
    withheld = {*function.having(Role.KEY), *function.duckdb_only}
    _refuse_unknown(function.name, given, [name for name in others if name not in withheld])
    if absent := [name for name in table_macro(function.name).required[3:] if name not in given]:
        raise SqlrocError(f"{function.name} needs {' and '.join(absent)}.")
    columns: dict[str, Sql] = {}
    groups: dict[str, str] = {}

    def alias(column: Any, reading: str, argument: str) -> str:
        name = f"sqlroc_g{len(groups)}" if reading == "key" else f"sqlroc_v_{argument}"
        columns[name] = column if isinstance(column, Sql) else _column(argument, column)
        if reading == "key":
            groups[name] = column
        return name

    arguments = function.bind({first: label, second: score, **given}, alias)
    if "thresholds" in arguments:  # Other engines want one type in a list.
        arguments["thresholds"] = [each if each is None else float(each) for each in arguments["thresholds"]]
    call = function.call("sqlroc_predictions", arguments)
    # A weight other than 1 makes the macro ask for weight_kind.
    made_up = ", ".join(f"{2 if name == 'sqlroc_v_weight' else 1} AS {name}" for name in columns)
    _try_arguments(f"WITH sqlroc_predictions AS (SELECT {made_up}) FROM {call}")
    selection = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    query = f"WITH sqlroc_predictions AS (SELECT {selection} FROM {table}) FROM {call}"
    return translate(query, dialect, weighted="weight" in arguments, real_names=groups)


def _try_arguments(query: str) -> None:
    """Runs the real macro on one made-up row, so that a bad argument fails now and not on the engine."""
    with session(None) as con:
        con.execute(query).fetchall()


def _views(table: Sql, name: str, label: Sql, score: Sql, dialect: Dialect, arguments: dict[str, Any]) -> str:
    if not dialect.has_views:
        able = " or ".join(each.name for each in DIALECTS.values() if each.has_views)
        raise SqlrocError(f"views are printed for the dialect {able}. In DuckDB, create them with `sqlroc views`.")
    _refuse_unknown("views", arguments, _VIEW_ARGUMENTS)
    prefix = arguments.pop("prefix", None) or name
    arguments |= {cost: _cost(arguments.get(cost)) for cost in ("cost_fp", "cost_fn")}
    arguments |= {"group_by": listed(arguments.get("group_by")), "weight": _column("weight", arguments.get("weight"))}
    spec = ViewSpec(table, label, score, **arguments, in_utc="sqlroc_in_utc({})")
    _try_arguments(f"SELECT {spec.checks}")
    if len(f"{prefix}_{max(VIEWS, key=len)}".encode()) > 63:
        raise SqlrocError("PostgreSQL would cut the views' names off at 63 bytes. Give a shorter prefix.")
    # Without OR REPLACE, so that a view of the user's own is never lost.
    statements = [
        f"CREATE VIEW {identifier(f'{prefix}_{view}')} AS\n"
        + translate(spec.query(view), dialect, weighted=spec.weight is not None, real_names={})
        for view in VIEWS
    ]
    return ";\n\n".join(["BEGIN", *statements, "COMMIT"])
