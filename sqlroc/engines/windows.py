"""Windows that every engine can run, and that take no more than a bin of the rows through one task."""

from dataclasses import dataclass, field

from sqlglot import exp

from sqlroc.engines.chain import Chain, bracketed, sources

_OWN_PARTS = ("partition_by", "order", "spec")
_SPLITTER = 2**43 + 1  # makes bins that keep 10 of a DOUBLE's 53 binary digits
_NO_BIN = "3e290"  # stands for NULL in a join, and is beyond every bin of sqlroc_blind_bin
_WHOLE = ("UNBOUNDED", "UNBOUNDED")
_FROM_START = {"start": "UNBOUNDED", "start_side": "PRECEDING"}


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
        return _WHOLE
    frame = window.args.get("spec")
    return (frame.text("start").upper(), frame.text("end").upper() or "CURRENT ROW") if frame else ("UNBOUNDED", "")


def growing_frames(chain: Chain) -> None:
    """PostgreSQL and Spark add up a frame that shrinks anew for every row. In the opposite order it grows instead.

    >>> Chain.show(growing_frames, "SELECT sum(x) OVER (ORDER BY s ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)")
    result: SELECT SUM(x) OVER (ORDER BY s DESC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    """

    def turn(window: exp.Window) -> None:
        start, end = _frame(window)
        if start != "UNBOUNDED" and end == "UNBOUNDED":
            for key in window.args["order"].expressions:
                key.set("desc", not key.args.get("desc"))
                key.set("nulls_first", not key.args.get("nulls_first"))
            old = window.args["spec"].args
            until = {"end": old["start"], "end_side": old.get("start_side") and "PRECEDING"}
            window.set("spec", exp.WindowSpec(kind=old["kind"], **_FROM_START, **until))

    chain.replace(exp.Window, turn)


def spread_windows(chain: Chain) -> None:
    """A running sum over many rows becomes the total of the bins before, plus a window inside the bin.

    >>> sql = 'WITH a AS (SELECT g, s, x FROM "t") SELECT sum(x) OVER (PARTITION BY g ORDER BY s) FROM a'
    >>> Chain.show(spread_windows, sql)  # doctest: +NORMALIZE_WHITESPACE
    a: SELECT g, s, x FROM "t"
    result_bins: SELECT g AS spread0_key0, SQLROC_BLIND_BIN(s, 8796093022209) AS spread0_bin, SUM(x) AS total0 FROM
        a GROUP BY g, SQLROC_BLIND_BIN(s, 8796093022209)
    result_offsets: SELECT spread0_key0, spread0_bin, SUM(total0) OVER (PARTITION BY spread0_key0 ORDER BY
        spread0_bin ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS spread0_sum0 FROM result_bins
    result: SELECT COALESCE(spread0_sum0, 0) + COALESCE(SUM(x) OVER (PARTITION BY g, spread0_bin ORDER BY s), 0)
        FROM a JOIN result_offsets ON g IS NOT DISTINCT FROM spread0_key0 AND COALESCE(SQLROC_BLIND_BIN(s,
        8796093022209), 3e290) = COALESCE(spread0_bin, 3e290)
    """
    large = chain.large_steps()
    for name, select in chain.selects():
        by_partition: dict[tuple[exp.Expr, ...], list[exp.Window]] = {}
        if any(source.name in large for source in sources(select)) and not select.args.get("group"):
            for window in select.find_all(exp.Window):
                by_partition.setdefault(tuple(each.copy() for each in window.args["partition_by"]), []).append(window)
        if not by_partition:
            continue
        clauses = select.copy().args
        rows = exp.Select(**{key: clauses.get(key) for key in ("from_", "joins", "where")})
        for number, windows in enumerate(by_partition.values()):
            bins = _bins(chain, f"spread{number}", windows)
            for window in windows:
                window.replace(bracketed(bins.replacement(window), window))
            bins.join(chain, name, select, rows)


@dataclass
class _Bins:
    """The small table that stands in for most of some windows, which have one partition and one order."""

    prefix: str  # of its columns
    keys: dict[str, exp.Expr]
    score_bin: exp.Expr | None  # None where no window needs an order
    totals: dict[exp.Expr, str] = field(default_factory=dict)  # the aggregates of a bin, and their names
    sums: dict[exp.Expr, str] = field(default_factory=dict)  # the windows over those

    @property
    def column(self) -> exp.Column:
        return exp.column(f"{self.prefix}_bin")

    def replacement(self, window: exp.Window) -> exp.Expr:
        inside = window.copy()
        inside.append("partition_by", self.column)
        if _frame(window)[0] != "UNBOUNDED":  # only the rows that tie
            return inside
        aggregate = exp.Count(this=exp.Star()) if isinstance(window.this, exp.RowNumber) else window.this.copy()
        total = exp.column(self.totals.setdefault(aggregate, f"total{len(self.totals)}"))
        combined = (exp.Sum if isinstance(aggregate, exp.Count) else type(aggregate))(this=total)
        over_bins = exp.Window(this=combined, partition_by=[exp.column(alias) for alias in self.keys])
        if _frame(window) == _WHOLE:
            return self._sum(over_bins)
        assert isinstance(combined, exp.Sum)
        (direction,) = window.args["order"].expressions
        over_bins.set("order", exp.Order(expressions=[exp.Ordered(**direction.args | {"this": self.column})]))
        over_bins.set("spec", exp.WindowSpec(kind="ROWS", **_FROM_START, end="1", end_side="PRECEDING"))
        return exp.func("coalesce", self._sum(over_bins), "0") + exp.func("coalesce", inside, "0")

    def _sum(self, over_bins: exp.Window) -> exp.Column:
        return exp.column(self.sums.setdefault(over_bins, f"{self.prefix}_sum{len(self.sums)}"))

    def join(self, chain: Chain, name: str, select: exp.Select, rows: exp.Select) -> None:
        """Adds the table's steps, made from `rows`, and joins it to the step `name`."""
        keys = dict(self.keys)
        matches: list[exp.Expr] = [exp.NullSafeEQ(this=key, expression=exp.column(n)) for n, key in keys.items()]
        if self.score_bin:
            keys[self.column.name] = self.score_bin
            matches.append(exp.func("coalesce", self.score_bin, _NO_BIN).eq(exp.func("coalesce", self.column, _NO_BIN)))
        bins = rows.select(*(key.as_(n) for n, key in keys.items()), *(each.as_(n) for each, n in self.totals.items()))
        bins_step = chain.add(f"{name}_bins", bins.group_by(*(key.copy() for key in keys.values())), before=name)
        summed = exp.select(*keys, *(each.as_(n) for each, n in self.sums.items())).from_(bins_step)
        offsets = chain.add(f"{name}_offsets", summed, before=name)
        select.join(offsets, on=exp.and_(*matches), copy=False)
        if chain.is_grouped:  # Each group has bins of its own, and groups can be many.
            chain.large.add(offsets)


def _bins(chain: Chain, prefix: str, windows: list[exp.Window]) -> _Bins:
    keys = {f"{prefix}_key{n}": key.copy() for n, key in enumerate(windows[0].args["partition_by"])}
    order = {key.this.copy() for each in windows if _frame(each) != _WHOLE for key in each.args["order"].expressions}
    assert len(order) <= 1
    score_bin = chain.expand(exp.func("sqlroc_blind_bin", order.pop(), str(_SPLITTER))) if order else None
    return _Bins(prefix, keys, score_bin)
