"""Spark SQL."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, sources
from sqlroc.engines.translation import DISTRIBUTED_FILES, DISTRIBUTED_PASSES, Dialect
from sqlroc.errors import SqlrocError


def broadcast_totals(chain: Chain) -> None:
    """Left to itself, Spark shuffles all rows to join them with a few totals."""
    large = chain.large_steps()
    # The bins of many groups can be too many to send to every task.
    is_grouped = any(name.startswith("sqlroc_grp_") for step in chain.steps.values() for name in step.named_selects)
    for _, select in chain.selects():
        first, *joined = sources(select) or [exp.null()]
        small = [
            each.alias_or_name
            for each in joined
            if each.name in chain.steps and each.name not in large and not (is_grouped and "_offsets" in each.name)
        ]
        if first.name in large and small:
            select.set("hint", exp.Hint(expressions=[exp.func("BROADCAST", *small)]))


def refuse_variables(chain: Chain) -> None:
    def refuse(name: exp.Identifier) -> None:
        if "${" in name.name:
            raise SqlrocError(f"Spark would take part of the name {name.name!r} for a variable. Rename it in a view.")

    chain.replace(exp.Identifier, refuse)


SPARK = Dialect(
    "spark",
    macro_files=(*DISTRIBUTED_FILES, "lambdas.sql", "spark.sql"),
    passes=(*DISTRIBUTED_PASSES, broadcast_totals, refuse_variables),
)
