"""Creates the views that BI tools read."""

from collections.abc import Iterable

import sqlglot

from sqlroc.catalog import periods
from sqlroc.catalog.macros import MARK
from sqlroc.catalog.names import find, listed, listing, loose, refuse_clashes
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.catalog.view_queries import MONITORING_VIEWS, ViewSpec
from sqlroc.connections.sessions import Connection
from sqlroc.data.labels import Labels, label_lists
from sqlroc.data.sources import column_types, stored_tables, table_name
from sqlroc.database.recipes import Recipe, column_or_number
from sqlroc.database.storage import Database, upgraded
from sqlroc.errors import SqlrocError, wrong_kind

_EXISTING = """
    SELECT replace(table_type, 'BASE ', ''), coalesce(table_comment, '') FROM information_schema.tables
    WHERE table_catalog = current_database() AND table_schema = current_schema() AND lower(table_name) = lower(?)
"""


def create_views(
    con_or_path: Database,
    source: str,
    label: str,
    score: str,
    *,
    prefix: str | None = None,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: str | Iterable[str] = (),
    period: tuple[str, str] | None = None,
    time_zone: str | None = None,
    weight: str | None = None,
    weight_kind: str | None = None,
    lower_is_positive: bool = False,
    threshold: float | None = None,
    cost_fp: float | str | None = None,
    cost_fn: float | str | None = None,
    cutoffs: str | None = None,
    reference: periods.Reference | None = None,
    materialize: bool = False,
    replace: bool = False,
) -> list[str]:
    """Create <prefix>_summary, _roc, _pr, _sweep, _cutoffs, _costs, _gains, _calibration and _errors, and name them.

    It is one transaction, which also installs the macros. `materialize` stores tables in place of live views.
    It replaces an earlier call's views of this prefix and source, and drops those that are no longer asked for.

    Args:
        con_or_path: A DuckDB connection, or the path of a database file.
        source: The name of a stored table or view in that database.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
        score: The score column.
        prefix: How the views' names begin; by default with the source's name.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        period: A date or timestamp column and "day", "week", "month", "quarter" or "year". Adds the group `period`.
        time_zone: Where periods begin if that column is a TIMESTAMPTZ, such as "Europe/Berlin"; by default in UTC.
        weight: A column of row weights. A weight of 3 acts as three rows.
        weight_kind: What a weight means, as in `auc_ci`. With `weight`, intervals and _alarms need it.
        lower_is_positive: Whether low scores mean positive.
        threshold: Flag from this score on, in _summary, _errors and _change. Left out, they use `cutoffs`, or else
            0.5 for scores in [0, 1].
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column. Give both or neither.
        cutoffs: The name of a stored table of deployed cutoffs. Adds the view _deployed.
        reference: The period to compare the others with, as any day of it; or a range, "2026-01..2026-06", or a list,
            whose periods are pooled. Adds _stability, _change and _alarms.
        materialize: Store tables, which another call refreshes.
        replace: Replace the views of this prefix even if they were made from another source.

    Returns:
        The names of the views or tables.
    """
    groups = listed(group_by)
    for argument, name in [
        ("source", source),
        ("label", label),
        ("score", score),
        ("cutoffs", cutoffs or ""),
        *(("group_by", each) for each in groups),
    ]:
        if not isinstance(name, str):
            raise wrong_kind(argument, name, "a name in the database")
    periods.check(period, reference)
    starts = periods.spanned(reference, period[1]) if period and reference is not None else []
    time_zone = periods.zone_named(time_zone, period)
    with upgraded(con_or_path) as con:
        parts = _stored_source(con, source)
        table = identifier(*parts)
        types = column_types(con, table)

        def real(name: str) -> str:
            return list(types)[find(name, list(types))]

        def real_or_number(given: float | str | None) -> float | str | None:
            return real(given) if isinstance(given, str) else given

        groups = [real(name) for name in groups]
        if odd := [name for name in groups if "[" in types[name] or types[name].startswith(("STRUCT", "MAP"))]:
            raise SqlrocError(
                f"the group column {odd[0]!r} is nested, which BI tools cannot show. Group by a plain column."
            )
        if period and not types[real(period[0])].startswith(("DATE", "TIMESTAMP")):
            raise SqlrocError(
                f"the period column {period[0]!r} must be a date or a timestamp. Cast it first. If it has offsets, "
                "cast it to TIMESTAMPTZ, and name their zone in time_zone= (--time-zone)."
            )
        weight = real(weight) if isinstance(weight, str) else weight
        positives, negatives = label_lists(
            con, f"FROM {table}", identifier(real(label)), column_or_number(weight), positive, negative
        )
        recipe = Recipe(
            view="errors",
            source=parts,
            label=real(label),
            score=real(score),
            positive=positives,
            negative=negatives,
            group_by=groups,
            period=period and (real(period[0]), *period[1:]),
            time_zone=time_zone,
            weight=weight,
            weight_kind=weight_kind,
            lower_is_positive=lower_is_positive,
            threshold=threshold,
            cost_fp=real_or_number(cost_fp),
            cost_fn=real_or_number(cost_fn),
            shown=[name for name in types if name not in groups],
            reference=list(map(str, starts)) or None,
        )
        if cutoffs is not None:
            recipe.cutoffs = _stored_source(con, cutoffs)
            recipe.cutoffs_by = _cutoff_keys(con, recipe, list(types))
            recipe.cutoffs_model = _cutoffs_model(con, recipe)
        spec = recipe.spec(con)
        _check_rows(con, spec)
        prefix = parts[-1] if prefix is None else prefix
        names = {f"{prefix}_{view}": view for view in spec.views}
        for name in names:
            if obstacle := _drop_earlier(con, name, parts, replace):
                raise SqlrocError(obstacle)
        for view in MONITORING_VIEWS:  # One that is not asked for again would stay beside the others, out of date.
            _drop_earlier(con, f"{prefix}_{view}", parts, replace)
        for name, view in names.items():
            _create(con, name, spec.query(view), "TABLE" if materialize else "VIEW", recipe.of_view(view).comment())
    return list(names)


def _stored_source(con: Connection, source: str) -> list[str]:
    """The parts of the source's name, without its database's, which would break the views in a renamed file."""
    found = table_name(con, source)
    if found is None:
        raise SqlrocError(
            f"there is no stored table or view {source!r}; views cannot stand on a temporary one. "
            f"The tables are: {listing(stored_tables(con))}."
        )
    parts = [part.name for part in sqlglot.to_table(found, dialect="duckdb").parts]
    ((database,),) = con.execute("SELECT current_database()").fetchall()
    if len(parts) > 1 and parts[0].lower() == database.lower():
        return parts[1:]
    schemas = con.execute(
        "SELECT lower(schema_name) FROM duckdb_schemas() WHERE database_name = ?", [database]
    ).fetchall()
    if len(parts) > 2 or (len(parts) == 2 and (parts[0].lower(),) not in schemas):
        raise SqlrocError(f"{source!r} is in another database, which readers of this one would lack. Copy it in first.")
    return parts


def _cutoff_keys(con: Connection, recipe: Recipe, available: list[str]) -> list[str]:
    """The source's columns that the cutoffs were chosen by: all that they share, but for a cutoff's own figures."""
    table = identifier(*recipe.cutoffs or [])
    columns = [name.lower() for name in column_types(con, table)]
    if "threshold" not in columns:
        raise SqlrocError(f"the cutoffs {table} have no column 'threshold'. Store a cutoff function's result there.")
    contrary = f"FROM {table} WHERE lower_is_positive <> {literal(bool(recipe.lower_is_positive))}"
    if "lower_is_positive" in columns and con.execute(contrary).fetchall():
        advice = "Leave it out" if recipe.lower_is_positive else "Give it here too"
        raise SqlrocError(f"the cutoffs {table} differ in lower_is_positive (--lower-is-positive). {advice}.")
    ((figures,),) = con.execute("SELECT sqlroc_cutoff_figures()").fetchall()
    surely_keys = {*columns[: columns.index("threshold")], *(name.lower() for name in recipe.group_by)}
    keys = [name for name in columns if name in surely_keys or name not in figures]
    return [name for name in available if name.lower() in keys]


def _cutoffs_model(con: Connection, recipe: Recipe) -> str | None:
    """The score's name as the cutoffs' column `model` has it, unless they have none or rows are matched on it."""
    table = identifier(*recipe.cutoffs or [])
    if "model" not in map(str.lower, column_types(con, table)) or "model" in map(str.lower, recipe.cutoffs_by):
        return None
    query = f"SELECT DISTINCT CAST(model AS VARCHAR) FROM {table} WHERE model IS NOT NULL ORDER BY 1 ASC"
    models: list[str] = [model for (model,) in con.execute(query).fetchall()]
    if loose(recipe.score) not in map(loose, models):
        raise SqlrocError(
            f"the cutoffs {table} have no row for the model {recipe.score!r}, only for {listing(models)}. "
            "To use one model's cutoffs for another score, keep its rows and drop the column `model`."
        )
    return models[find(recipe.score, models, kind="model")]


def _check_rows(con: Connection, spec: ViewSpec) -> None:
    """Fails now where a view would fail later in the dashboard."""
    costs = f"{spec.cost_fp or 0}, {spec.cost_fn or 0}, 0, 0"
    arguments = f"{spec.label}, {spec.score}, [], {spec.weight or 1}, {literal(spec.lower_is_positive)}, {costs}"
    con.execute(
        f"WITH sqlroc_predictions AS (FROM {spec.source}) "
        f"SELECT count(*) FROM sqlroc_cost_input('sqlroc_predictions', {arguments}) WHERE {spec.checks}"
    ).fetchall()
    if spec.cutoffs:
        con.execute(f"SELECT count(*) FROM ({spec.query('deployed')})").fetchall()
    if spec.reference:
        period, starts = spec.keys["period"], ", ".join(map(literal, spec.reference))
        ((is_there, first, last),) = con.execute(
            f"SELECT bool_or({period} IN ({starts})), min({period}), max({period}) FROM {spec.source}"
        ).fetchall()
        if not is_there:
            span = " to ".join(sorted({spec.reference[0], spec.reference[-1]}))
            raise SqlrocError(f"no row lies in the reference, {span}. The periods run from {first} to {last}.")


def _drop_earlier(con: Connection, name: str, source: list[str], replace: bool) -> str | None:
    """Drops the view or table of this name, or says why it must stay."""
    for kind, comment in con.execute(_EXISTING, [name]).fetchall():
        if not comment.endswith(MARK):
            return f"{name!r} exists, and sqlroc did not make it. Choose another prefix (--prefix)."
        earlier = Recipe.from_comment(comment)
        if not replace and (earlier is None or _full_name(con, earlier.source) != _full_name(con, source)):
            origin = ".".join(earlier.source) if earlier else "a source that it does not record"
            return (
                f"{name!r} was made from {origin}. Choose another prefix (--prefix) for the views of "
                f"{'.'.join(source)}, or give replace=True (--replace)."
            )
        con.execute(f"DROP {kind} {identifier(name)}")
    return None


def _full_name(con: Connection, parts: list[str]) -> list[str]:
    ((schema,),) = con.execute("SELECT current_schema()").fetchall()
    return [part.lower() for part in [schema, *parts][-2:]]


def _create(con: Connection, name: str, query: str, kind: str, comment: str) -> None:
    refuse_clashes([row[0].lower() for row in con.execute(f"DESCRIBE {query}").fetchall()])
    con.execute(f"CREATE {kind} {identifier(name)} AS {query}")
    con.execute(f"COMMENT ON {kind} {identifier(name)} IS {literal(comment)}")
