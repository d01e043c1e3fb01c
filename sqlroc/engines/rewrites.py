"""Passes for every engine, which keep a result's values as they are."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, branches


def complete_windows(chain: Chain) -> None:
    """Each named window in full, which Spark needs, and none with a frame that shrinks.

    PostgreSQL and Spark add such a frame up anew for every row. In the opposite order it grows instead.
    """
    for select in (select for query in chain.steps.values() for select in branches(query)):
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


def bigint_points(chain: Chain) -> None:
    """Spark's row number is an INT."""
    cast_to_bigint(chain.result, {"point"})


def cast_to_bigint(query: exp.Query, names: set[str]) -> None:
    for select in branches(query):
        for projection in list(select.expressions):
            if (name := projection.alias_or_name) in names:
                projection.replace(exp.cast(projection.unalias(), "BIGINT").as_(name))
