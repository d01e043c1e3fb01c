"""Trino, which Athena runs too."""

from sqlglot import exp

from sqlroc.engines.chain import Chain
from sqlroc.engines.rewrites import extremes_skip_nulls, inert_text, joins_by_text, plain_numbers, replace_everywhere
from sqlroc.engines.translation import Dialect
from sqlroc.engines.windows import spread_windows


def long_lists_as_text(chain: Chain) -> None:
    """Trino takes at most 254 items in ARRAY[...]."""

    def split(numbers: exp.Array) -> exp.Expr | None:
        if len(numbers.expressions) <= 254:
            return None
        text = ",".join(each.name if isinstance(each, exp.Cast) else each.sql() for each in numbers.expressions)
        return exp.cast(exp.Split(this=exp.convert(text), expression=exp.convert(",")), "ARRAY<DOUBLE>")

    chain.replace(exp.Array, split)


TRINO = Dialect(
    "trino",
    macro_files=("warehouse.sql", "distributed.sql", "lambdas.sql", "trino.sql"),
    passes=(spread_windows, plain_numbers, inert_text, replace_everywhere, extremes_skip_nulls, joins_by_text, long_lists_as_text),
)
