"""Choosing a cutoff, and using it."""

import polars as pl

from sqlroc.functions.arguments import (
    Connection,
    Cost,
    Cutoffs,
    Data,
    Direction,
    Keys,
    Labels,
    Number,
    Objective,
    Outcome,
    Score,
    Scores,
    declared,
)


@declared(standalone=True)
def corner_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The threshold nearest to sensitivity = specificity = 1."""


@declared(standalone=True)
def best_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    maximize: Objective = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The threshold that maximises a metric under all of the constraints at once.

    `maximize` names a metric, or is your own: a function of the arrays (tp, fp, fn, tn), item by item.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> best_cutoff(rows, "ill", "p", "specificity", min_recall=0.95)["threshold"].item()
    0.4
    """


@declared()
def compare_cutoffs(
    data: Data,
    label: Outcome,
    score: Scores,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The cutoffs of the usual rules side by side, each with what it would cost."""


@declared()
def review_band(
    data: Data,
    label: Outcome,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_review: Cost,
    max_reviewed: float | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The cheapest pair of cutoffs when the rows between them go to a reviewer who decides rightly."""


@declared(keeps_rows=True)
def apply_cutoffs(
    data: Data,
    score: Score,
    cutoffs: Cutoffs,
    group_by: Keys = (),
    *,
    lower_is_positive: bool | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The rows of `data` with `threshold` and `flagged`, from the result of a cutoff function.

    The direction is that of the cutoffs. `lower_is_positive` is for a table of your own that does not record it.
    """


@declared(standalone=True)
def youden_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The threshold that maximises sensitivity + specificity - 1; of equal ones, that which flags fewest.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> youden_cutoff(rows, "ill", "p")["threshold"].item()
    0.9
    """


@declared(standalone=True)
def min_cost_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    max_flagged: float | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The cheapest threshold that flags at most `max_flagged` rows.

    Each cost is a number or a column; a gain is a negative cost.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> min_cost_cutoff(rows, "ill", "p", cost_fp=1, cost_fn=5).select("threshold", "total_cost").row(0)
    (0.4, 1.0)
    """
