"""Spark SQL."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, Steps, sources
from sqlroc.engines.translation import Dialect


def totals_by_join(chain: Chain) -> None:
    """On Spark, a window over a whole group is one task. A GROUP BY and a join are spread over many."""
    rewritten: Steps = {}
    for name, query in chain.steps.items():
        for window in list(query.find_all(exp.Window)):
            if window.args.get("partition_by") and not window.args.get("order"):
                totals = f"{name}_totals"
                assert isinstance(query, exp.Select)
                assert totals not in rewritten
                keys = {f"total_key_{index}": key for index, key in enumerate(window.args["partition_by"])}
                (source,) = sources(query)
                step = exp.select(*(key.as_(alias) for alias, key in keys.items()), window.this.as_("group_total"))
                rewritten[totals] = step.from_(source.copy()).group_by(*(key.copy() for key in keys.values()))
                matches = [exp.NullSafeEQ(this=key.copy(), expression=exp.column(alias)) for alias, key in keys.items()]
                query.join(totals, on=exp.and_(*matches), copy=False)
                # Left to itself, Spark may shuffle the rows by group for this join.
                query.set("hint", exp.Hint(expressions=[exp.func("BROADCAST", totals)]))
                window.replace(exp.column("group_total"))
        rewritten[name] = query
    chain.steps = rewritten


SPARK = Dialect("spark", macro_files=("standalone.sql", "warehouse.sql", "spark.sql"), passes=(totals_by_join,))
