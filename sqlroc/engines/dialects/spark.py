"""Spark SQL."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, sources
from sqlroc.engines.translation import DISTRIBUTED_FILES, DISTRIBUTED_PASSES, Dialect
from sqlroc.errors import SqlrocError


def broadcast_totals(chain: Chain) -> None:
    """Left to itself, Spark shuffles all rows to join them with a few totals.

    >>> sql = 'WITH a AS (SELECT g, x FROM "t"), b AS (SELECT g, sum(x) AS n FROM a GROUP BY g)'
    >>> sql += " SELECT x / n FROM a JOIN b USING (g)"
    >>> Chain.show(broadcast_totals, sql, "spark")
    a: SELECT g, x FROM `t`
    b: SELECT g, SUM(x) AS n FROM a GROUP BY g
    result: SELECT /*+ BROADCAST(b) */ x / n FROM a JOIN b USING (g)
    """
    large = chain.large_steps()
    for _, select in chain.selects():
        first, *joined = sources(select) or [exp.null()]
        small = [each.alias_or_name for each in joined if each.name in chain.steps and each.name not in large]
        if first.name in large and small:
            select.set("hint", exp.Hint(expressions=[exp.func("BROADCAST", *small)]))


def refuse_variables(chain: Chain) -> None:
    """Spark fills in ${...} even inside a quoted name.

    >>> Chain.show(refuse_variables, 'SELECT "a${b}"')
    Traceback (most recent call last):
    sqlroc.errors.SqlrocError: sqlroc: Spark would take part of the name 'a${b}' for a variable. Rename it in a view.
    """

    def refuse(name: exp.Identifier) -> None:
        if "${" in name.name:
            raise SqlrocError(f"Spark would take part of the name {name.name!r} for a variable. Rename it in a view.")

    chain.replace(exp.Identifier, refuse)


SPARK = Dialect(
    "spark",
    macro_files=(*DISTRIBUTED_FILES, "lambdas.sql", "spark.sql"),
    passes=(*DISTRIBUTED_PASSES, broadcast_totals, refuse_variables),
)
