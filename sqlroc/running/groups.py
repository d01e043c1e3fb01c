"""A frame's rows as NumPy arrays, one model's group at a time. It takes only what is plainly right."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import polars as pl

from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql
from sqlroc.connections.sessions import session
from sqlroc.data import frames
from sqlroc.data.labels import label_expression
from sqlroc.data.sources import lend
from sqlroc.errors import SqlrocError
from sqlroc.running import series
from sqlroc.udfs.aggregates import Cases
from sqlroc.udfs.kernels import WORTH_A_THREAD, Scores

Result = TypeVar("Result")

MOST_GROUPS = 20_000  # Each takes some tens of microseconds in Python, so beyond this DuckDB is quicker.
MOST_LABELS = 100
COSTS = ("cost_tp", "cost_fp", "cost_fn", "cost_tn")
_SORTED_AS_IN_SQL = (pl.String, pl.Boolean, pl.Date, pl.Datetime, pl.Enum, pl.Categorical)


class Unusual(Exception):
    """The input needs the macros: for their checks and messages, for a rare type, or for their speed."""


@dataclass
class Group:
    cases: Cases  # the rows that have a label and a score
    unlabelled: Cases  # those that have only a score
    n_missing: float
    costs: Mapping[str, Any]  # each a number, or an array that goes with `cases`
    is_float: bool
    is_lower: bool


def split(
    columns: dict[str, pl.Series], arguments: Mapping[str, Any], models: Sequence[Any], classes: Sequence[Any]
) -> tuple[pl.DataFrame, list[Group]]:
    """The groups' keys in order, and each model's groups in that order. `classes` are positive= and negative=."""
    keys, weight = arguments["group_by"], arguments.get("weight")
    if weight:
        _expect(columns[weight].dtype not in (pl.Int128, pl.UInt128) and series.are_weights(columns[weight]))
        if columns[weight].min() == 0:
            columns = pl.DataFrame(columns).filter(columns[weight] > 0).to_dict()
    n_rows = len(columns[models[0].score])
    _expect(n_rows > 0)
    values, ends = pl.DataFrame(), [n_rows]
    if keys:
        _expect(all(columns[key].dtype.is_integer() or columns[key].dtype in _SORTED_AS_IN_SQL for key in keys))
        rest = [name for name in columns if name not in keys]
        lists = pl.DataFrame(columns).group_by(keys).agg(*rest).sort(keys, nulls_last=True)
        _expect(lists.height <= MOST_GROUPS)
        values, ends = lists.select(keys), lists[rest[0]].list.len().cum_sum().to_list()
        columns = {name: lists[name].explode() for name in rest}
    weights = (
        columns[weight].cast(pl.Int64 if columns[weight].dtype.is_integer() else pl.Float64).to_numpy()
        if weight
        else None
    )
    costs = {name: _cost(arguments[name], columns) for name in COSTS if name in arguments}
    labels = {name: _truths(columns[name], *classes) for name in {model.label for model in models}}
    stretches = [slice(*each) for each in pairwise([0, *ends])]
    return values, [
        group
        for each in models
        for group in _groups(labels[each.label], columns[each.score], each.lower_is_positive, weights, costs, stretches)
    ]


def each_of(groups: list[Group], work: Callable[[Group], Result]) -> list[Result]:
    """NumPy sorts outside Python's lock, so groups that are large enough share the cores."""
    n_rows = sum(len(group.cases.scores) for group in groups)
    if len(groups) == 1 or n_rows < WORTH_A_THREAD * max(1, len(groups) / 200):
        return list(map(work, groups))
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        return list(threads.map(work, groups))


def _groups(
    labels: tuple[Any, Any], score: pl.Series, is_lower: bool, weights: Any, costs: dict[str, Any], parts: list[slice]
) -> list[Group]:
    _expect(score.dtype != pl.Float16 and (score.dtype == pl.Boolean or series.are_exact(score)))
    is_pos, is_labelled = labels
    scores: Scores = score.cast(pl.Float64).to_numpy()  # A missing score is NaN here.
    scores = 0 - scores if is_lower else scores
    has_gaps = is_labelled is not None or score.has_nulls()

    def cases(rows: Any) -> Cases:
        return Cases(is_pos[rows], scores[rows], None if weights is None else weights[rows])

    def group(part: slice) -> Group:
        complete, unlabelled, missing = part, slice(0), slice(0)
        if has_gaps:
            is_scored = ~np.isnan(scores[part])
            is_complete = is_scored if is_labelled is None else is_scored & is_labelled[part]
            masks = is_complete, is_scored & ~is_complete, ~is_complete
            complete, unlabelled, missing = (part.start + np.flatnonzero(each) for each in masks)
        own_costs = {name: cost[complete] if np.ndim(cost) else cost for name, cost in costs.items()}
        n_missing = cases(missing).total()
        return Group(cases(complete), cases(unlabelled), n_missing, own_costs, score.dtype == pl.Float32, is_lower)

    return list(map(group, parts))


def _cost(cost: Any, columns: dict[str, pl.Series]) -> Any:
    if isinstance(cost, Sql):
        _expect(series.are_exact(columns[cost]) and not columns[cost].has_nulls())
        return columns[cost].cast(pl.Float64).to_numpy()
    _expect(cost is not None and np.isfinite(float(cost)))
    return float(cost)


def _truths(label: pl.Series, positive: Any, negative: Any) -> tuple[Any, Any]:
    """Whether each row is positive, and whether it has a label. The second is None where all have one."""
    if positive is None and negative is None:
        is_pos = series.truths(label)
    else:
        _expect(not label.dtype.is_nested() and not label.dtype.is_object())
        distinct = label.unique().drop_nulls().sort()
        _expect(0 < len(distinct) <= MOST_LABELS)
        classes = (
            each if each is None or np.isscalar(each) or callable(each) else (*listed(each),)
            for each in (positive, negative)
        )
        is_pos = label.is_in(distinct.filter(_are_positive((*distinct,), label.dtype, *classes)).implode())
    if is_pos is None:
        raise Unusual
    if not is_pos.has_nulls():
        return is_pos.to_numpy(), None
    return is_pos.fill_null(False).to_numpy(), is_pos.is_not_null().to_numpy()


@lru_cache(maxsize=256, typed=True)
def _are_positive(labels: tuple[Any, ...], kind: pl.DataType, positive: Any, negative: Any) -> list[bool]:
    """The macros judge the few distinct labels."""
    rows = pl.DataFrame({"label": labels}, {"label": kind})
    with session(None) as con, ExitStack() as cleanup:
        view = lend(con, rows.cast(pl.Schema(frames.stand_ins(rows.schema))), cleanup)
        try:
            is_pos = label_expression(con, f"FROM {view}", Sql("label"), None, positive, negative)
        except SqlrocError:
            raise Unusual from None  # It is raised again where its score is known.
        return [truth for (truth,) in con.execute(f"SELECT {is_pos} FROM {view}").fetchall()]


def _expect(is_usual: bool) -> None:
    if not is_usual:
        raise Unusual
