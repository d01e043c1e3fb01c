"""Turns a DuckDB query over sqlroc's macros into one that stands alone on an engine."""

from collections.abc import Callable
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro, all_macros, parse, read_sql
from sqlroc.catalog.names import refuse_clashes
from sqlroc.catalog.quoting import literal
from sqlroc.engines import columns, rewrites
from sqlroc.engines.chain import Chain, branches
from sqlroc.engines.inlining import Inliner

Pass = Callable[[Chain], None]

PASSES: tuple[Pass, ...] = (
    columns.spell_out,
    rewrites.complete_windows,
    columns.prune,
    rewrites.bigint_points,
)


@dataclass(frozen=True)
class Dialect:
    name: str  # also sqlglot's name for it
    macro_files: tuple[str, ...]  # in sql/engines; each one's macros replace DuckDB's and those of the files before
    passes: tuple[Pass, ...] = ()  # run after PASSES
    has_views: bool = False


def translate(query: str, dialect: Dialect, *, weighted: bool, real_names: dict[str, str]) -> str:
    """`real_names` renames columns of the result."""
    chain = _inlined(query, dialect, weighted)
    for rewrite in (*PASSES, *dialect.passes):
        rewrite(chain)
    for select in branches(chain.result):
        select.set("expressions", [_renamed(each, real_names) for each in select.expressions])
    refuse_clashes([name.lower() for name in chain.result.named_selects])
    final = chain.as_query()
    return final.sql(dialect.name, pretty=True, max_text_width=110, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _inlined(query: str, dialect: Dialect, weighted: bool) -> Chain:
    replacements = [macro for name in dialect.macro_files for macro in parse(read_sql("engines", name))]
    replacements.append(Macro("sqlroc_is_weighted", "", False, literal(weighted)))
    if not weighted:
        replacements.append(Macro("sqlroc_has_weight", "weight", False, "true"))
    inliner = Inliner([*all_macros(), *replacements])
    last = inliner.add("sqlroc_final", sqlglot.parse_one(query, dialect="duckdb"), {})
    return Chain(inliner.steps, last, weighted)


def _renamed(projection: exp.Expr, real_names: dict[str, str]) -> exp.Expr:
    name = projection.alias_or_name
    return exp.alias_(projection.unalias(), real_names[name], quoted=True) if name in real_names else projection
