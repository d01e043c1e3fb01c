"""BigQuery."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, is_users, sources
from sqlroc.engines.rewrites import extremes_skip_nulls, joins_by_text
from sqlroc.engines.translation import DISTRIBUTED_FILES, DISTRIBUTED_PASSES, Dialect


def plain_windows(chain: Chain) -> None:
    """BigQuery partitions by no FLOAT64, and in a window it sorts NULL below every value.

    >>> Chain.show(plain_windows, "SELECT sum(x) OVER (PARTITION BY g ORDER BY s NULLS LAST) FROM a", "bigquery")
    result: SELECT SUM(x) OVER (PARTITION BY CAST(g AS STRING) ORDER BY (s) IS NULL, s) FROM a
    """

    def rewrite(window: exp.Window) -> None:
        window.set("partition_by", [exp.cast(key, "TEXT") for key in window.args.get("partition_by") or []])
        order, frame = window.args.get("order"), window.args.get("spec")
        has_offset = frame and frame.text("kind") == "RANGE" and frame.find(exp.Literal)  # allows one key only
        keys = []
        for key in order.expressions if order else []:
            own_rule = {"desc": key.args.get("desc"), "nulls_first": not key.args.get("desc")}
            if bool(key.args.get("nulls_first")) != own_rule["nulls_first"] and not has_offset:
                keys.append(exp.Ordered(this=exp.paren(key.this).is_(exp.null()), **own_rule))
            keys.append(exp.Ordered(this=key.this, **own_rule))
        if order:
            order.set("expressions", keys)

    chain.replace(exp.Window, rewrite)


def distinct_names(chain: Chain) -> None:
    """Where a table and a column have one name, BigQuery takes the table.

    >>> Chain.show(distinct_names, "WITH total AS (SELECT 1 AS total) SELECT total.total FROM total")
    total: SELECT 1 AS total
    result: SELECT total_row.total FROM total AS total_row
    """
    columns = {name for query in chain.steps.values() for name in query.named_selects}
    for _, select in chain.selects():
        for source in sources(select):
            old = source.alias_or_name
            if old in columns or is_users(source):
                alias = "sqlroc_table" if is_users(source) else f"{old}_row"
                source.set("alias", exp.TableAlias(this=exp.to_identifier(alias)))
                for column in [each for each in select.find_all(exp.Column) if each.table == old]:
                    column.set("table", exp.to_identifier(source.alias))


# Without common_key_types: in an outer join, each side of the equality may read one table only.
BIGQUERY = Dialect(
    "bigquery",
    macro_files=(*DISTRIBUTED_FILES, "bigquery.sql"),
    passes=(*DISTRIBUTED_PASSES, extremes_skip_nulls, joins_by_text, plain_windows, distinct_names),
)
