"""Turns a DuckDB query over sqlroc's macros into one that stands alone on an engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro, all_macros, parse, read_sql
from sqlroc.catalog.names import refuse_clashes
from sqlroc.catalog.quoting import literal
from sqlroc.connections.sessions import session
from sqlroc.engines.chain import Chain
from sqlroc.engines.inlining import Inliner
from sqlroc.engines.pruning import prune
from sqlroc.engines.rewrites import inert_text, native_calls, plain_numbers, replace_everywhere
from sqlroc.engines.windows import growing_frames, spread_windows

Pass = Callable[[Chain], None]

SHARED_FILES = ("standalone.sql", "sweep.sql", "distributions.sql")
SHARED_PASSES: tuple[Pass, ...] = (prune, growing_frames, native_calls)

# For the engines that spread a query over many machines.
DISTRIBUTED_FILES = ("warehouse.sql", "distributed.sql")
DISTRIBUTED_PASSES: tuple[Pass, ...] = (spread_windows, plain_numbers, inert_text, replace_everywhere)


@dataclass(frozen=True)
class Dialect:
    name: str  # also sqlglot's name for it
    macro_files: tuple[str, ...]  # in sql/engines; each one's macros replace DuckDB's and those of the files before
    passes: tuple[Pass, ...] = ()
    has_views: bool = False


@dataclass
class Table:
    """A table of the user's, read under plain aliases."""

    name: str
    columns: dict[str, str] = field(default_factory=dict)  # the SQL of each alias
    made_up: dict[str, str] = field(default_factory=dict)  # a value for each alias, to try the query on

    def add(self, alias: str, column: str, made_up: str) -> str:
        self.columns[alias], self.made_up[alias] = column, made_up
        return alias


@dataclass
class Query:
    tables: dict[str, Table]  # by the name under which `body` reads each
    body: str  # further CTEs, each after a comma, and the SELECT
    real_names: dict[str, str] = field(default_factory=dict)  # the user's name for each alias of a key
    is_weighted: bool = False

    def text(self, *, made_up: bool = False) -> str:
        steps = []
        for step, table in self.tables.items():
            values = (f"{sql} AS {alias}" for alias, sql in (table.made_up if made_up else table.columns).items())
            steps.append(f"{step} AS (SELECT {', '.join(values)}{'' if made_up else f' FROM {table.name}'})")
        return f"WITH {', '.join(steps)}\n{self.body}"


def translate(query: Query, dialect: Dialect) -> exp.Query:
    types = _tried(query)
    chain = _inlined(query, dialect)
    result = chain.result
    # An engine's own sum may be a decimal, and its row number an INT. DuckDB's follow the type of the weights.
    casts = {} if dialect.name == "duckdb" else types
    result.set("expressions", [_finished(each, casts, query.real_names) for each in result.expressions])
    refuse_clashes([name.lower() for name in result.named_selects])
    for rewrite in (*SHARED_PASSES, *dialect.passes):
        rewrite(chain)
    return chain.as_query()


def printed(query: exp.Expr, dialect: Dialect) -> str:
    return query.sql(dialect.name, pretty=True, max_text_width=110, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _tried(query: Query) -> dict[str, str]:
    """The result's types. The real macro runs on a made-up row, so a bad argument fails now and not on the engine."""
    with session(None) as con:
        result = con.execute(query.text(made_up=True))
        result.fetchall()
        return {name: str(kind) for name, kind, *_ in result.description or []}


@cache
def _stand_ins(dialect: Dialect) -> tuple[Macro, ...]:
    return tuple(macro for name in (*SHARED_FILES, *dialect.macro_files) for macro in parse(read_sql("engines", name)))


def _inlined(query: Query, dialect: Dialect) -> Chain:
    is_weighted = Macro("sqlroc_is_weighted", "", False, literal(query.is_weighted))
    inliner = Inliner([*all_macros(), *_stand_ins(dialect), is_weighted], query.real_names)
    inliner.add("sqlroc_final", sqlglot.parse_one(query.text(), dialect="duckdb"), {})
    return inliner.chain


def _finished(projection: exp.Expr, types: dict[str, str], real_names: dict[str, str]) -> exp.Expr:
    name, value = projection.alias_or_name, projection.unalias()
    if types.get(name) in ("BIGINT", "DOUBLE"):
        return exp.cast(value, types[name]).as_(name)
    is_users = name in real_names or (isinstance(projection, exp.Alias) and projection.args["alias"].quoted)
    return value.as_(real_names.get(name, name), quoted=True) if is_users else projection
