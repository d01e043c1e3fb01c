"""Runs a macro on several scores at once, stacked as one more group, so that it is planned once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import duckdb
import polars as pl

from sqlroc.catalog.quoting import Sql
from sqlroc.data.sources import Source

PLACE = "sqlroc_place"  # a score's place in the caller's list
MOST_ROWS = 200_000  # With more, a plan for each score costs less than the extra group does.
MOST_STACKED = 2_000_000  # the rows of one call, which bounds its memory

Arguments = Mapping[str, Any]
_COLUMNS = {"label": Sql("sqlroc_stacked_label"), "score": Sql("sqlroc_stacked_score")}


def run(
    call: Callable[[Arguments, str], pl.DataFrame], shared: Arguments, each: list[Arguments], source: Source
) -> pl.DataFrame | None:
    """The results for the arguments of `each` score, in order and led by PLACE. None if each needs its own call.

    `call` takes the arguments that differ from the `shared` ones, and the query of the rows.
    """
    try:
        n_rows = _count(source)
        if not 0 < n_rows <= MOST_ROWS or _is_in_transaction(source):
            return None
        stacks = list(_stacks(each, source, MOST_STACKED // n_rows))
        if len(stacks) == len(each):
            return None
        result = pl.concat(call(_changes(stack, shared), _rows(stack, source)) for stack in stacks)
    except duckdb.InterruptException:
        raise
    except duckdb.Error:  # A call for each score raises it again, and can say whose it is.
        return None
    # A group without rows has no result, where a call without groups may have one.
    return result.sort(PLACE, maintain_order=True) if result[PLACE].n_unique() == len(each) else None


def _count(source: Source) -> int:
    if source.frame is not None:
        return source.frame.height
    return len(source.con.sql(source.query).limit(MOST_ROWS + 1))


def _is_in_transaction(source: Source) -> bool:
    """There an error ends all work, so no second call could say whose it is."""
    first, second = (source.con.execute("SELECT txid_current()").fetchall() for _ in range(2))
    return first == second


def _stacks(each: list[Arguments], source: Source, most: int) -> Iterator[dict[int, Arguments]]:
    """Scores, by place, that point one way and whose columns have the same types, so stacking changes no value."""
    types = [
        source.con.sql(f"SELECT {', '.join(own[name] for own in each)} FROM ({source.query})").types
        for name in _COLUMNS
        if name in each[0]
    ]
    alike = defaultdict(list)
    for place, own in enumerate(each):
        alike[own.get("lower_is_positive"), *(str(column[place]) for column in types)].append(place)
    for places in alike.values():
        for start in range(0, len(places), most):
            yield {place: each[place] for place in places[start : start + most]}


def _rows(stack: dict[int, Arguments], source: Source) -> str:
    stacked = [
        f"unnest([{', '.join(own[name] for own in stack.values())}]) AS {alias}"
        for name, alias in _COLUMNS.items()
        if name in stack[min(stack)]
    ]
    return f"SELECT *, unnest({list(stack)}) AS {PLACE}, {', '.join(stacked)} FROM ({source.query})"


def _changes(stack: dict[int, Arguments], shared: Arguments) -> Arguments:
    changes: dict[str, Any] = {name: _COLUMNS.get(name, value) for name, value in stack[min(stack)].items()}
    changes |= {name: [PLACE, *shared[name]] for name in ("group_by", "cutoffs_by") if name in shared}
    if "cutoffs" in changes:
        tables = (own["cutoffs"].with_columns(pl.lit(place).alias(PLACE)) for place, own in stack.items())
        changes["cutoffs"] = pl.concat(tables)
    return changes
