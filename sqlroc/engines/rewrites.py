"""Rewrites that keep a result as it is, but spare an engine quadratic work or a single task."""

from sqlglot import exp

from sqlroc.engines.inlining import Steps, branches, sources


def complete_windows(steps: Steps) -> None:
    """Each named window in full, which Spark needs, and none with a frame that shrinks.

    PostgreSQL and Spark add such a frame up anew for every row. In the opposite order it grows instead.
    """
    for select in (select for query in steps.values() for select in branches(query)):
        windows = {window.name: window for window in select.args.get("windows") or []}
        for window in windows.values():
            if base := windows.get(window.text("alias")):
                window.set("alias", None)
                window.set("partition_by", [key.copy() for key in base.args["partition_by"]])
                window.set("order", base.args["order"].copy())
            frame = window.args.get("spec")
            if frame and frame.text("start_side").upper() == "FOLLOWING":
                (key,) = window.args["order"].expressions
                key.set("desc", not key.args.get("desc"))
                growing = {
                    "start": "UNBOUNDED",
                    "start_side": "PRECEDING",
                    "end": frame.args["start"],
                    "end_side": "PRECEDING",
                }
                window.set("spec", exp.WindowSpec(kind="ROWS", **growing))


def hashable_joins(steps: Steps) -> None:
    """PostgreSQL joins on IS NOT DISTINCT FROM row by row. Arrays compare NULLs alike, and it can hash them."""
    for join in (join for query in steps.values() for join in query.find_all(exp.Join)):
        for equality in list(join.find_all(exp.NullSafeEQ)):
            equality.replace(exp.array(equality.left).eq(exp.array(equality.right)))


def totals_by_join(steps: Steps) -> Steps:
    """On Spark, a window over a whole group is one task. A GROUP BY and a join are spread over many."""
    rewritten: Steps = {}
    for name, query in steps.items():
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
    return rewritten
