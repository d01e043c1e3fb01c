"""Turns a DuckDB query over sqlroc's macros into one that stands alone on an engine."""

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro, all_macros, parse, read_sql
from sqlroc.catalog.names import refuse_clashes
from sqlroc.catalog.quoting import literal
from sqlroc.engines import columns, rewrites
from sqlroc.engines.inlining import Inliner, branches

# The files of sql/engines whose macros replace DuckDB's.
DIALECTS = {
    "duckdb": ["standalone"],
    "postgres": ["standalone", "warehouse", "postgres"],
    "spark": ["standalone", "warehouse", "spark"],
}
COUNTS = {"tp", "fp", "fn", "tn", "n", "n_pos", "n_neg", "n_missing", "n_flagged"}


def translate(query: str, dialect: str, *, weighted: bool, real_names: dict[str, str]) -> str:
    """`real_names` renames columns of the result."""
    replacements = [macro for name in DIALECTS[dialect] for macro in parse(read_sql("engines", f"{name}.sql"))]
    replacements.append(Macro("sqlroc_is_weighted", "", False, literal(weighted)))
    if not weighted:
        replacements.append(Macro("sqlroc_has_weight", "weight", False, "true"))
    inliner = Inliner([*all_macros(), *replacements])
    last = inliner.add("sqlroc_final", sqlglot.parse_one(query, dialect="duckdb"), {})
    steps = inliner.steps
    columns.spell_out(steps)
    rewrites.complete_windows(steps)
    steps = columns.prune(steps, last)
    if dialect == "postgres":
        rewrites.hashable_joins(steps)
    if dialect == "spark":
        steps = rewrites.totals_by_join(steps)

    final = steps.pop(last)
    # PostgreSQL's sum of integers is a NUMERIC, and Spark's row number an INT.
    whole = {"point"} | (COUNTS if dialect == "postgres" and not weighted else set())
    for select in branches(final):
        select.set("expressions", [_finished(each, real_names, whole) for each in select.expressions])
    refuse_clashes([name.lower() for name in final.named_selects])
    for name, step in steps.items():
        # PostgreSQL would copy the subquery that checks the labels to each use of the label.
        is_fenced = dialect == "postgres" and step.find(exp.Subquery) is not None
        final.with_(name, as_=step, materialized=is_fenced or None, copy=False)
    return final.sql(dialect, pretty=True, max_text_width=110, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _finished(projection: exp.Expr, real_names: dict[str, str], whole: set[str]) -> exp.Expr:
    name = projection.alias_or_name
    if name in real_names:
        return exp.alias_(projection.unalias(), real_names[name], quoted=True)
    return exp.cast(projection.unalias(), "BIGINT").as_(name) if name in whole else projection
