"""Trino, which Athena runs too."""

from sqlroc.engines.rewrites import extremes_skip_nulls, inert_text, joins_by_text, plain_numbers, replace_everywhere
from sqlroc.engines.translation import Dialect
from sqlroc.engines.windows import spread_windows

TRINO = Dialect(
    "trino",
    macro_files=("warehouse.sql", "distributed.sql", "lambdas.sql", "trino.sql"),
    passes=(spread_windows, plain_numbers, inert_text, replace_everywhere, extremes_skip_nulls, joins_by_text),
)
