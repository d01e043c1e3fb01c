"""PostgreSQL."""

from typing import TypeGuard

from sqlglot import exp

from sqlroc.engines.chain import Chain, bracketed, is_users, sources
from sqlroc.engines.rewrites import common_key_types, inert_text, plain_numbers
from sqlroc.engines.translation import Dialect


def hashable_joins(chain: Chain) -> None:
    """PostgreSQL joins on IS NOT DISTINCT FROM row by row. Arrays compare NULLs alike, and it can hash them.

    >>> Chain.show(hashable_joins, "SELECT x FROM a JOIN b ON a.g IS NOT DISTINCT FROM b.g", "postgres")
    result: SELECT x FROM a JOIN b ON ARRAY[a.g] = ARRAY[b.g]
    """
    chain.replace(exp.NullSafeEQ, lambda match: exp.array(match.left).eq(exp.array(match.right)))


def own_functions(chain: Chain) -> None:
    """It has no TRY_CAST, but what CAST rejects is refused anyway. It takes even 1e0 for a slow NUMERIC.

    >>> Chain.show(own_functions, "SELECT TRY_CAST(x AS INT), approx_count_distinct(x), 1e0")
    result: SELECT CAST(x AS INT), COUNT(DISTINCT x), CAST(1e0 AS DOUBLE)
    """

    def as_double(number: exp.Literal) -> exp.Expr | None:
        return exp.cast(number.copy(), "DOUBLE") if number.is_number and "e" in number.name else None

    def series(unnest: exp.Unnest) -> exp.Expr | None:
        (items,) = unnest.expressions
        return exp.Table(this=items, alias=unnest.args["alias"]) if isinstance(items, exp.GenerateSeries) else None

    chain.replace(exp.Unnest, series)
    chain.replace(exp.TryCast, lambda cast: exp.Cast(this=cast.this, to=cast.to))
    chain.replace(exp.ApproxDistinct, lambda count: exp.Count(this=exp.Distinct(expressions=[count.this])))
    chain.replace(exp.Literal, as_double)


def compare_first(chain: Chain) -> None:
    """Moves a WHERE that a stand-in has marked to the scan, in copies of the steps, so that it runs before any check.

    >>> sql = 'WITH a AS (SELECT CASE WHEN ok THEN -s END AS score FROM "t")'
    >>> sql += " SELECT score FROM a WHERE /* sqlglot.meta compare_first */ score > 0"
    >>> Chain.show(compare_first, sql)
    a: SELECT CASE WHEN ok THEN -s END AS score FROM "t"
    a_again: SELECT CASE WHEN ok THEN -s END AS score FROM "t" WHERE (-s) > 0
    result: SELECT score FROM a_again AS a
    """
    for name, reader in chain.selects():
        if not reader.args.get("where") or not reader.args["where"].meta.get("compare_first"):
            continue
        wanted = reader.args.pop("where").this
        while (step := chain.steps.get(sources(reader)[0].name)) and _is_row_by_row(step):
            formulas = {each.alias_or_name: _unguarded(each.unalias()) for each in step.selects}
            for column in [each for each in wanted.find_all(exp.Column) if not each.find_ancestor(exp.Subquery)]:
                column.replace(bracketed(formulas[column.name].copy(), column))
            table = sources(reader)[0]
            name = chain.add(f"{table.name}_again", reader := step.copy(), before=name)
            table.replace(exp.table_(name, alias=table.alias_or_name))
        reader.where(wanted, copy=False)


def _is_row_by_row(step: exp.Query) -> TypeGuard[exp.Select]:
    return (
        isinstance(step, exp.Select) and len(sources(step)) == 1 and not step.find(exp.Group, exp.Window, exp.Subquery)
    )


def _unguarded(value: exp.Expr) -> exp.Expr:
    """x for CASE WHEN ... THEN x END."""
    match value:
        case exp.Case(args={"ifs": [only]}) if not value.args.get("default"):
            return only.args["true"]  # type: ignore[no-any-return]
    return value


def compute_once(chain: Chain) -> None:
    """PostgreSQL copies a column's formula to each use, unless its step has an OFFSET.

    It also stores a step that is read twice. For the rows, two scans in parallel are quicker than that.

    >>> sql = 'WITH a AS (SELECT CASE WHEN ok THEN s END AS score FROM "t") SELECT score * score FROM a'
    >>> Chain.show(compute_once, sql)
    a: SELECT CASE WHEN ok THEN s END AS score FROM "t" OFFSET '0'
    result: SELECT score * score FROM a
    """
    large = chain.large_steps()
    stored: set[str] = set()
    for name, select in chain.selects():
        if select.args.get("group") or select.find(exp.Window) or any(each.name in stored for each in sources(select)):
            stored.add(name)
        if any(each.find(exp.Subquery) for each in select.expressions) and any(map(is_users, sources(select))):
            # It checks the labels.
            chain.materialized[name] = True
        elif name in large and name not in stored:
            chain.materialized[name] = False
        has_formulas = any(each.find(exp.Case) for each in select.expressions)
        if has_formulas and select is chain.steps[name] and select is not chain.result:
            select.set("offset", exp.Offset(expression=exp.convert("0")))  # A bare 0 would stop parallel scans.


POSTGRES = Dialect(
    "postgres",
    macro_files=("warehouse.sql", "postgres.sql"),
    passes=(plain_numbers, inert_text, common_key_types, hashable_joins, own_functions, compare_first, compute_once),
    has_views=True,
)
