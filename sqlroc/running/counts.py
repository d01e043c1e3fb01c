"""One group's table of counts, as sql/sweep/README.md describes it, from NumPy's sorts."""

from collections.abc import Callable
from functools import reduce
from typing import Any, Literal

import numpy as np
import polars as pl

from sqlroc.running.formulas import evaluate
from sqlroc.running.groups import Group, Unusual
from sqlroc.udfs import kernels
from sqlroc.udfs.kernels import Points, Scores

Counts = dict[str, Any]  # each column as an array, or as one value for all of the points

# Weights and per-row costs must follow their scores through the sort. On more rows, DuckDB's bins are quicker.
MOST_WEIGHTED_ROWS = 2_000_000
IS_KEPT = "sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, max_points) AS is_kept"


def table(groups: list[Counts], names: Any = None, *, nan_to_null: bool = False) -> pl.DataFrame:
    """The groups' counts, one after the other."""
    lengths = [len(each["score"]) for each in groups]

    def column(name: str) -> Any:
        values = [each[name] for each in groups]
        if np.ndim(values[0]) == 0:
            return np.repeat(values, lengths)
        return values[0] if len(values) == 1 else np.concatenate(values)

    return pl.DataFrame({name: column(name) for name in names or groups[0]}, nan_to_null=nan_to_null)


def at(counts: Counts, points: Any) -> Counts:
    return {name: column[points] if np.ndim(column) else column for name, column in counts.items()}


def of(group: Group, needed: Literal["corners", "all"] | int) -> Counts:
    """At least the corners, or all points, or at least those that thinning to so many would keep."""
    (is_pos, scores, weights), costs = group.cases, group.costs
    kernel = kernels.corners if needed == "corners" else kernels.all_points
    if weights is not None or any(map(np.ndim, costs.values())):
        if len(scores) > MOST_WEIGHTED_ROWS and needed != "all":
            raise Unusual
        return _weighed(group, kernel)
    (pos,), (neg,) = kernels.sorted_classes(is_pos, scores)
    near = _near_thinned(pos, neg, needed) if isinstance(needed, int) else None
    counts = _with_passed(near or kernel(pos, neg), len(pos), len(neg))
    if costs:
        parts = (counts[name.removeprefix("cost_")] * cost for name, cost in costs.items() if cost or name == "cost_fp")
        counts["total_cost"] = reduce(np.add, parts)
    return counts


def n_flagged(group: Group, counts: Counts) -> Any:
    """Capacities count the unlabelled rows too."""
    _, scores, weights = group.unlabelled
    if not len(scores):
        return counts["tp"] + counts["fp"]
    scores, weights = kernels.in_order(scores, np.ones(len(scores), np.int64) if weights is None else weights)
    reached = len(scores) - scores.searchsorted(counts["score"])
    return counts["tp"] + counts["fp"] + kernels.running(weights[::-1])[reached]


def _weighed(group: Group, kernel: Callable[[Scores, Scores], Points]) -> Counts:
    """The kernel counts rows, and running sums turn those numbers into weights and costs."""
    (is_pos, scores, weights), costs = group.cases, group.costs
    amounts = [np.ones(len(scores), np.int64) if weights is None else weights]
    if costs:
        by_class = (costs["cost_tp"], costs["cost_fp"]), (costs["cost_fn"], costs["cost_tn"])
        amounts += [amounts[0] * np.where(is_pos, *each) for each in by_class]
    pos, neg = kernels.sorted_classes(is_pos, scores, *amounts)
    rows = kernel(pos[0], neg[0])
    # What is passed is summed by itself, since a subtraction would leave noise in an empty cell.
    fn, tn = kernels.running(pos[1])[::-1][rows.tp], kernels.running(neg[1])[::-1][rows.fp]
    counts = kernels.weighed(rows, pos[1], neg[1])._asdict() | {"fn": fn, "tn": tn, "n_pos": fn[0], "n_neg": tn[0]}
    if costs:
        counts["total_cost"] = sum(
            kernels.running(if_flagged[::-1])[flagged] + kernels.running(if_passed)[::-1][flagged]
            for (_, _, if_flagged, if_passed), flagged in ((pos, rows.tp), (neg, rows.fp))
        )
    return counts


def _with_passed(points: Points, n_pos: int, n_neg: int) -> Counts:
    return points._asdict() | {"fn": n_pos - points.tp, "tn": n_neg - points.fp, "n_pos": n_pos, "n_neg": n_neg}


def _near_thinned(pos: Scores, neg: Scores, max_points: int) -> Points | None:
    """As in sql/sweep/bins.sql: count at the edges of bins, and open those that thinning would keep."""
    step = int(np.sqrt((len(pos) + len(neg)) / max_points))  # There are then as many edges as opened scores.
    edges = np.unique(np.concatenate([pos[::step], neg[::step]])) if step >= 5 else pos[:0]
    if len(edges) < max_points:
        return None
    bins = _with_passed(kernels.points_at(pos, neg, edges), len(pos), len(neg))
    bins |= {"pos": np.diff(bins["tp"], prepend=0), "neg": np.diff(bins["fp"], prepend=0)}
    is_open = evaluate(IS_KEPT, table([bins | {"n_points": len(edges) + 1, "max_points": max_points}])).to_series()
    opened = np.flatnonzero(is_open.to_numpy()[1:]) + 1
    # Above its lowest score, a bin holds fewer than `step` rows of each class.
    nearby = [
        scores.take(np.add.outer(len(scores) - 1 - bins[flagged][opened - 1], -np.arange(step)), mode="clip").ravel()
        for scores, flagged in ((pos, "tp"), (neg, "fp"))
        if len(scores)
    ]
    return kernels.points_at(pos, neg, np.unique(np.concatenate([edges[-max_points:], bins["score"][opened], *nearby])))
