"""Curves and tables over the thresholds."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

from sqlroc.functions.arguments import (
    Connection,
    Cost,
    Data,
    Direction,
    Key,
    Keys,
    Labels,
    Number,
    Outcome,
    Scores,
    declared,
)


@declared(standalone=True)
def roc_points(
    data: Data,
    label: Outcome,
    score: Scores,
    max_points: int | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The ROC curve: the origin, then a point for each distinct score, or at most `max_points` of them.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> roc_points(rows, "ill", "p")["tpr"].to_list()
    [0.0, 0.5, 0.5, 1.0, 1.0]
    """


@declared(standalone=True)
def cost_curve(
    data: Data,
    label: Outcome,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    max_points: int | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Total cost, mean cost and profit at every threshold. Thinning keeps the cheapest point."""


@declared()
def cost_ratio_curves(
    data: Data,
    label: Outcome,
    score: Scores,
    max_points: int = 100,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """A cost curve for each of ten ratios, where a false positive costs 1 and a false negative that much."""


@declared(standalone=True)
def pr_points(
    data: Data,
    label: Outcome,
    score: Scores,
    max_points: int | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The precision-recall curve, on the points of `roc_points`."""


@declared(standalone=True)
def gains_table(
    data: Data,
    label: Outcome,
    score: Scores,
    bins: int = 10,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Gain and lift from the highest scores down, in bins of equal size. Tied scores stay in one bin."""


@declared()
def decision_curve(
    data: Data,
    label: Outcome,
    score: Scores,
    thresholds: Iterable[float] | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Net benefit at each threshold, by default 0.01 to 0.99, beside that of flagging everyone."""


@declared(stacks_scores_as="model")
def roc_hull(
    data: Data,
    label: Outcome,
    score: Scores,
    model: Key | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The convex hull over several score columns, or over the values of `model`: which is best, and where."""


@declared()
def roc_average(
    data: Data,
    label: Outcome,
    score: Scores,
    fold: Key,
    method: Literal["vertical", "threshold"] = "vertical",
    steps: int = 100,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The mean ROC curve over folds, with standard deviations."""
