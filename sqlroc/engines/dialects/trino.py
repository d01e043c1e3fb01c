"""Trino, which Athena runs too."""

from sqlglot import exp

from sqlroc.engines.chain import Chain
from sqlroc.engines.rewrites import common_key_types, extremes_skip_nulls, joins_by_text
from sqlroc.engines.translation import DISTRIBUTED_FILES, DISTRIBUTED_PASSES, Dialect

_MOST_ITEMS = 254  # that Trino takes in ARRAY[...]


def long_lists_as_text(chain: Chain) -> None:
    """A list that is too long for Trino is split from a text.

    >>> Chain.show(long_lists_as_text, f"SELECT {list(range(300))}", "trino")  # doctest: +ELLIPSIS
    result: SELECT CAST(SPLIT('0,1,2,...,299', ',') AS ARRAY(DOUBLE))
    """

    def split(numbers: exp.Array) -> exp.Expr | None:
        if len(numbers.expressions) <= _MOST_ITEMS:
            return None
        text = ",".join(each.name if isinstance(each, exp.Cast) else each.sql() for each in numbers.expressions)
        return exp.cast(exp.Split(this=exp.convert(text), expression=exp.convert(",")), "ARRAY<DOUBLE>")

    chain.replace(exp.Array, split)


TRINO = Dialect(
    "trino",
    macro_files=(*DISTRIBUTED_FILES, "lambdas.sql", "trino.sql"),
    passes=(*DISTRIBUTED_PASSES, extremes_skip_nulls, common_key_types, joins_by_text, long_lists_as_text),
)
