"""Windows that every engine can run, and that take no more than a bin of the rows through one task."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, bracketed, sources

_OWN_PARTS = ("partition_by", "order", "spec")
_SPLITTER = 2**43 + 1  # bins of ten binary digits


def write_out_windows(select: exp.Select) -> None:
    """Each named window in full, which Spark needs."""
    named: dict[str, exp.Window] = {}
    definitions = select.args.pop("windows", None) or []
    for window in [*definitions, *select.find_all(exp.Window)]:
        if base := named.get(window.text("alias")):
            inherited = base.copy().args
            window.set("alias", None)
            for part in _OWN_PARTS:
                window.set(part, window.args.get(part) or inherited.get(part))
        if isinstance(window.this, exp.Identifier):
            named[window.name] = window


def _frame(window: exp.Window) -> tuple[str, str]:
    """Where a frame begins and ends, such as ("UNBOUNDED", "CURRENT ROW")."""
    if not window.args.get("order"):
        return "UNBOUNDED", "UNBOUNDED"
    frame = window.args.get("spec")
    return (frame.text("start").upper(), frame.text("end").upper() or "CURRENT ROW") if frame else ("UNBOUNDED", "")


def growing_frames(chain: Chain) -> None:
    """PostgreSQL and Spark add up a frame that shrinks anew for every row. In the opposite order it grows instead."""

    def turn(window: exp.Window) -> None:
        start, end = _frame(window)
        if start != "UNBOUNDED" and end == "UNBOUNDED":
            for key in window.args["order"].expressions:
                key.set("desc", not key.args.get("desc"))
                key.set("nulls_first", not key.args.get("nulls_first"))
            old = window.args["spec"].args
            end = {"end": old["start"], "end_side": old.get("start_side") and "PRECEDING"}
            window.set("spec", exp.WindowSpec(kind=old["kind"], start="UNBOUNDED", start_side="PRECEDING", **end))

    chain.replace(exp.Window, turn)


def spread_windows(chain: Chain) -> None:
    """A running sum over many rows becomes the total of the bins before, plus a window inside the bin."""
    large = chain.large_steps()
    for name, select in chain.selects():
        if any(source.name in large for source in sources(select)) and not select.args.get("group"):
            by_partition: dict[tuple[exp.Expr, ...], list[exp.Window]] = {}
            for window in select.find_all(exp.Window):
                by_partition.setdefault(tuple(each.copy() for each in window.args["partition_by"]), []).append(window)
            rows = exp.Select(**{key: select.copy().args.get(key) for key in ("from_", "joins", "where")})
            for number, (partition, windows) in enumerate(by_partition.items()):
                _spread(chain, name, select, rows.copy(), list(partition), windows, f"spread{number}")


def _spread(
    chain: Chain,
    name: str,
    select: exp.Select,
    rows: exp.Select,
    partition: list[exp.Expr],
    windows: list[exp.Window],
    prefix: str,
) -> None:
    keys = {f"{prefix}_key{n}": key for n, key in enumerate(partition)}
    groups = [exp.column(alias) for alias in keys]
    matches: list[exp.Expr] = [exp.NullSafeEQ(this=key, expression=exp.column(alias)) for alias, key in keys.items()]
    bin_column = exp.column(f"{prefix}_bin")
    if running := [window for window in windows if _frame(window) != ("UNBOUNDED", "UNBOUNDED")]:
        (sorted_by,) = {key.this.copy() for window in running for key in window.args["order"].expressions}
        keys[bin_column.name] = score_bin = chain.expand(exp.func("sqlroc_blind_bin", sorted_by, str(_SPLITTER)))
        matches.append(exp.func("coalesce", score_bin, "3e290").eq(exp.func("coalesce", bin_column, "3e290")))
    totals: dict[exp.Expr, str] = {}
    offsets: dict[exp.Expr, str] = {}
    for window in windows:
        inside = window.copy()
        inside.append("partition_by", bin_column.copy())
        if _frame(window)[0] != "UNBOUNDED":  # only the rows that tie
            window.replace(inside)
            continue
        aggregate = exp.Count(this=exp.Star()) if isinstance(window.this, exp.RowNumber) else window.this.copy()
        total = exp.column(totals.setdefault(aggregate, f"total{len(totals)}"))
        combined = (exp.Sum if isinstance(aggregate, exp.Count) else type(aggregate))(this=total)
        over_bins = exp.Window(this=combined, partition_by=[each.copy() for each in groups])
        is_running = any(window is each for each in running)
        if is_running:
            (direction,) = window.args["order"].copy().expressions
            direction.set("this", bin_column.copy())
            before = {"start": "UNBOUNDED", "start_side": "PRECEDING", "end": "1", "end_side": "PRECEDING"}
            over_bins.set("order", exp.Order(expressions=[direction]))
            over_bins.set("spec", exp.WindowSpec(kind="ROWS", **before))
        value: exp.Expr = exp.column(offsets.setdefault(over_bins, f"{prefix}_sum{len(offsets)}"))
        if is_running:
            assert isinstance(combined, exp.Sum)
            value = exp.Add(this=exp.func("coalesce", value, "0"), expression=exp.func("coalesce", inside, "0"))
        window.replace(bracketed(value, window))
    bins = rows.select(*(key.as_(alias) for alias, key in keys.items()), *(each.as_(n) for each, n in totals.items()))
    bins_step = chain.add(f"{name}_bins", bins.group_by(*(key.copy() for key in keys.values())), before=name)
    summed = exp.select(*keys, *(each.as_(alias) for each, alias in offsets.items())).from_(bins_step)
    select.join(chain.add(f"{name}_offsets", summed, before=name), on=exp.and_(*matches), copy=False)
