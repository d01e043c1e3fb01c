"""More ways to choose a cutoff, and its use on new rows."""

import polars as pl

from sqlroc.calls import Columns, Cost, Direction, call
from sqlroc.labels import Labels
from sqlroc.own_metrics import Metric
from sqlroc.sources import Column, Data
from sqlroc.storage import Connection


def corner_cutoff(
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
    """The threshold nearest to sensitivity = specificity = 1."""
    return call("corner_cutoff", locals())


def best_cutoff(
    data: Data,
    label: Column,
    score: Columns,
    maximize: str | Metric = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The threshold that maximises a metric under all of the constraints at once.

    `maximize` names a metric, or is your own: a function of the arrays (tp, fp, fn, tn), item by item.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> best_cutoff(rows, "ill", "p", "specificity", min_recall=0.95)["threshold"].item()
    0.4
    """
    return call("best_cutoff", locals())


def compare_cutoffs(
    data: Data,
    label: Column,
    score: Columns,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The cutoffs of the usual rules side by side, each with what it would cost."""
    return call("compare_cutoffs", locals())


def review_band(
    data: Data,
    label: Column,
    score: Columns,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_review: Cost,
    max_reviewed: float | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Columns = (),
    weight: Column | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The cheapest pair of cutoffs when the rows between them go to a reviewer who decides rightly."""
    return call("review_band", locals())


def apply_cutoffs(
    data: Data,
    score: Column,
    cutoffs: pl.DataFrame,
    group_by: Columns = (),
    *,
    lower_is_positive: bool | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The rows of `data` with `threshold` and `flagged`, from the result of a cutoff function.

    The direction is that of the cutoffs. `lower_is_positive` is for a table of your own that does not record it.
    """
    return call("apply_cutoffs", locals())
