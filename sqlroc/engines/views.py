"""The BI views as CREATE VIEW statements."""

from typing import Any

from sqlglot import exp

from sqlroc.catalog import periods
from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.catalog.view_queries import ViewSpec
from sqlroc.engines.arguments import column, refuse_unknown, table_parts
from sqlroc.engines.calls import CUTOFFS, ROWS, cutoffs_table
from sqlroc.engines.labels import label_of
from sqlroc.engines.translation import Dialect, Query, Table, printed, translate
from sqlroc.errors import SqlrocError

_ARGUMENTS = [
    *("prefix", "positive", "negative", "group_by", "period", "weight", "weight_kind", "lower_is_positive"),
    *("threshold", "cost_fp", "cost_fn", "cutoffs", "cutoffs_by", "reference", "time_zone"),
]
_WHOLE_ROW = "sqlroc_source_row"
# A date, or a time without a zone, stays as it is written.
_CLOCK = (
    "CASE WHEN sqlroc_has_type({0}, 'timestamptz') "
    "THEN native.timezone({zone}, native.timezone('UTC', sqlroc_in_utc({0}))) ELSE sqlroc_in_utc({0}) END"
)


def view_statements(source: str, label: Any, score: Any, dialect: Dialect, given: dict[str, Any]) -> str:
    refuse_unknown("views", given, _ARGUMENTS)
    parts = table_parts("source", source)
    prefix = given.pop("prefix", None) or parts[-1]
    cutoffs = given.pop("cutoffs", None)
    spec = _spec(identifier(*parts), label, score, cutoffs is not None, given)
    if len(f"{prefix}_{max(spec.views, key=len)}".encode()) > 63:
        raise SqlrocError("PostgreSQL would cut the views' names off at 63 bytes. Give a shorter prefix.")
    # Without OR REPLACE, so that a view of the user's own is never lost.
    statements = [
        f"CREATE VIEW {identifier(f'{prefix}_{view}')} AS\n{printed(_select(spec, view, cutoffs, dialect), dialect)}"
        for view in spec.views
    ]
    return ";\n\n".join(["BEGIN", *statements, "COMMIT"])


def _spec(table: Sql, label: Any, score: Any, has_cutoffs: bool, given: dict[str, Any]) -> ViewSpec:
    for name in ("weight", "cost_fp", "cost_fn"):
        if (value := given.get(name)) is not None:
            given[name] = column(name, value) if isinstance(value, str) or name == "weight" else literal(value)
    given["group_by"] = listed(given.get("group_by"))
    given["cutoffs_by"] = given["group_by"] if given.get("cutoffs_by") is None else listed(given["cutoffs_by"])
    periods.check(given.get("period"), given.get("reference"))
    given["time_zone"] = periods.zone_named(given.get("time_zone"), given.get("period"))
    if (reference := given.pop("reference", None)) is not None:
        given["reference"] = list(map(str, periods.spanned(reference, given["period"][1])))
    labels = [given.pop(name, None) for name in ("positive", "negative")]
    return ViewSpec(
        Sql(f"{table} AS {_WHOLE_ROW}"),
        label_of(table, column("label", label), given.get("weight"), *labels),
        column("score", score),
        **given,
        row_columns={_WHOLE_ROW: identifier(_WHOLE_ROW)},
        clock=_CLOCK,
        cutoffs=Sql(CUTOFFS) if has_cutoffs else None,
        is_standalone=True,
    )


def _select(spec: ViewSpec, view: str, cutoffs: Any, dialect: Dialect) -> exp.Query:
    rows = Table(spec.source)
    made_up = {f"sqlroc_v_{name}": "1" for name in ("label", "score", "cost_fp", "cost_fn")}
    made_up |= {"sqlroc_v_weight": "2e0", f"sqlroc_g{len(spec.group_by)}": literal(next(iter(spec.reference), "1"))}
    for alias, value in spec.columns(view).items():
        rows.add(alias, value, made_up.get(alias, "'1'"))
    query = Query({ROWS: rows}, spec.body(view), is_weighted=spec.weight is not None)
    if spec.is_at_cutoffs(view):
        query.tables[CUTOFFS] = cutoffs_table(cutoffs, spec.cutoff_keys)
    select = translate(query, dialect)
    if view == "errors":  # The source's columns are not known here, so its row travelled as one value.
        shown = [each for each in select.expressions if each.alias_or_name not in spec.group_by]
        (row,) = (each for each in shown if each.alias_or_name == _WHOLE_ROW)
        opened = exp.Dot(this=exp.paren(row.unalias()), expression=exp.Star())
        select.set("expressions", [opened if each is row else each for each in shown])
    return select
