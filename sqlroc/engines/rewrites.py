"""Rewrites that keep a result as it is, but spare an engine quadratic work or a single task."""

from sqlglot import exp

from sqlroc.engines.inlining import Steps, branches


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


def broadcast_totals(steps: Steps) -> None:
    """Left to itself, Spark shuffles all of a group's rows to one task to join them with that group's one row."""
    for select in (select for query in steps.values() for select in branches(query)):
        by_group = [
            exp.func("BROADCAST", join.this.alias_or_name)
            for join in select.args.get("joins") or []
            if (keys := join.args.get("on")) and all(key.name.startswith("grp") for key in keys.find_all(exp.Column))
        ]
        if by_group:
            select.set("hint", exp.Hint(expressions=by_group))
