"""Curves, areas and tables over the thresholds."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

from sqlroc.calls import DEFAULT_THRESHOLD, Columns, Cost, Direction, WeightKind, call
from sqlroc.connections import session
from sqlroc.errors import translated_errors
from sqlroc.labels import Labels
from sqlroc.quoting import macro_call
from sqlroc.sources import Column, Data
from sqlroc.storage import Connection


def threshold_sweep(
    data: Data,
    label: Column,
    score: Columns,
    thresholds: Iterable[float] | None = None,
    *,
    max_points: int | None = None,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The columns of `confusion_at` at every distinct score, or at each listed threshold."""
    return call("threshold_sweep", locals())


def threshold_grid(steps: int, low: float = 0, high: float = 1) -> list[float]:
    """Evenly spaced thresholds from `low` to `high`, equal to the decimals that you would type.

    >>> threshold_grid(4, high=0.4)
    [0.0, 0.1, 0.2, 0.3, 0.4]
    """
    with translated_errors(), session(None) as con:
        return list(
            con.execute(f"SELECT {macro_call('threshold_grid', [steps], {'low': low, 'high': high})}").fetchall()[0][0]
        )


def cost_curve(
    data: Data,
    label: Column,
    score: Columns,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    max_points: int | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Total cost, mean cost and profit at every threshold. Thinning keeps the cheapest point."""
    return call("cost_curve", locals())


def cost_ratio_curves(
    data: Data,
    label: Column,
    score: Columns,
    max_points: int = 100,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """A cost curve for each of ten ratios, where a false positive costs 1 and a false negative that much."""
    return call("cost_ratio_curves", locals())


def pr_points(
    data: Data,
    label: Column,
    score: Columns,
    max_points: int | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The precision-recall curve, on the points of `roc_points`."""
    return call("pr_points", locals())


def average_precision(
    data: Data,
    label: Column,
    score: Columns,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The step-wise area under the precision-recall curve."""
    return call("average_precision", locals())


def partial_auc(
    data: Data,
    label: Column,
    score: Columns,
    max_fpr: float,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The area under the ROC curve up to a false positive rate: raw, and standardized (McClish)."""
    return call("partial_auc", locals())


def gains_table(
    data: Data,
    label: Column,
    score: Columns,
    bins: int = 10,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Gain and lift from the highest scores down, in bins of equal size. Tied scores stay in one bin."""
    return call("gains_table", locals())


def calibration_table(
    data: Data,
    label: Column,
    score: Columns,
    bins: int = 10,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The mean score beside the observed rate of positives, in bins of equal width over [0, 1]."""
    return call("calibration_table", locals())


def decision_curve(
    data: Data,
    label: Column,
    score: Columns,
    thresholds: Iterable[float] | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Net benefit at each threshold, by default 0.01 to 0.99, beside that of flagging everyone."""
    return call("decision_curve", locals())


def roc_hull(
    data: Data,
    label: Column,
    score: Columns,
    model: Column | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The convex hull over several score columns, or over the values of `model`: which is best, and where."""
    return call("roc_hull", locals())


def roc_average(
    data: Data,
    label: Column,
    score: Columns,
    fold: Column,
    method: Literal["vertical", "threshold"] = "vertical",
    steps: int = 100,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The mean ROC curve over folds, with standard deviations."""
    return call("roc_average", locals())


def model_summary(
    data: Data,
    label: Column,
    score: Columns,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """A model's headline figures in one row, beside the accuracy of always guessing the larger class."""
    return call("model_summary", locals())
