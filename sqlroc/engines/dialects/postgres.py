"""PostgreSQL."""

from sqlglot import exp

from sqlroc.engines.chain import Chain
from sqlroc.engines.rewrites import cast_to_bigint
from sqlroc.engines.translation import Dialect

_COUNTS = {"tp", "fp", "fn", "tn", "n", "n_pos", "n_neg", "n_missing", "n_flagged"}


def hashable_joins(chain: Chain) -> None:
    """PostgreSQL joins on IS NOT DISTINCT FROM row by row. Arrays compare NULLs alike, and it can hash them."""
    for join in (join for query in chain.steps.values() for join in query.find_all(exp.Join)):
        for equality in list(join.find_all(exp.NullSafeEQ)):
            equality.replace(exp.array(equality.left).eq(exp.array(equality.right)))


def plain_casts(chain: Chain) -> None:
    """PostgreSQL has no TRY_CAST. On a user's column CAST will do, since what it rejects is refused anyway."""
    for cast in [cast for query in chain.steps.values() for cast in query.find_all(exp.TryCast)]:
        if isinstance(cast.this, exp.Column) and cast.this.this.quoted:
            cast.replace(exp.cast(cast.this, cast.to))


def bigint_counts(chain: Chain) -> None:
    """PostgreSQL's sum of integers is a NUMERIC."""
    if not chain.weighted:
        cast_to_bigint(chain.result, _COUNTS)


def fence_subqueries(chain: Chain) -> None:
    """PostgreSQL would copy the subquery that checks the labels to each use of the label."""
    chain.materialized |= {name for name, step in chain.steps.items() if step.find(exp.Subquery)}


POSTGRES = Dialect(
    "postgres",
    macro_files=("standalone.sql", "warehouse.sql", "postgres.sql"),
    passes=(hashable_joins, plain_casts, bigint_counts, fence_subqueries),
    has_views=True,
)
