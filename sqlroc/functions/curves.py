"""Curves and tables over the thresholds."""

from collections.abc import Iterable
from typing import Literal, Unpack

import polars as pl

from sqlroc.functions.arguments import Cost, Data, Key, Options, Outcome, Outcomes, Scores, declared


@declared()
def roc_points(
    data: Data,
    label: Outcomes,
    score: Scores,
    max_points: int | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The ROC curve: the origin, then a point for each distinct score, or at most `max_points` of them.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        max_points: The most points to keep of each curve, both ends among them.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each point, from flagging nothing to flagging everything.

        - point, threshold: The point's number from 0, and the score to flag from.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - fpr, tpr: The false and true positive rates.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> roc_points(rows, "ill", "p")["tpr"].to_list()
    [0.0, 0.5, 0.5, 1.0, 1.0]
    """


@declared()
def cost_curve(
    data: Data,
    label: Outcomes,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    max_points: int | None = None,
    *,
    thresholds: Iterable[float] | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Total cost, mean cost and profit at every threshold. Thinning keeps the cheapest point.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        max_points: The most points to keep of each curve; at least 3, for both ends and the cheapest.
        thresholds: The thresholds to cost, in place of every score.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each point, from flagging nothing to flagging everything.

        - point, threshold: The point's number from 0, and the score to flag from.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - total_cost, mean_cost: The cost of all labelled rows, and per row.
        - profit: Minus the total cost.
    """


@declared()
def cost_ratio_curves(
    data: Data,
    label: Outcomes,
    score: Scores,
    max_points: int = 100,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """A cost curve for each of ten ratios, where a false positive costs 1 and a false negative that much.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        max_points: The most points to keep of each curve; at least 3, for both ends and the cheapest.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each ratio and point.

        - cost_ratio: The cost of a miss: 0.1, 0.2, 0.5, 1, 2, ..., 100.
        - point, threshold: The point's number from 0, and the score to flag from.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - total_cost, mean_cost: The cost of all labelled rows, and per row.
        - profit: Minus the total cost.
    """


@declared()
def pr_points(
    data: Data,
    label: Outcomes,
    score: Scores,
    max_points: int | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The precision-recall curve, on the points of `roc_points`.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        max_points: The most points to keep of each curve, both ends among them.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each point, from flagging nothing to flagging everything.

        - point, threshold: The point's number from 0, and the score to flag from.
        - precision, recall: Precision is null at the first point.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
    """


@declared()
def gains_table(
    data: Data,
    label: Outcomes,
    score: Scores,
    bins: int = 10,
    *,
    edges: Iterable[float] | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Gain and lift from the highest scores down, in bins of equal size. Tied scores stay in one bin.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        bins: The number of bins.
        edges: The scores at which fixed bands begin, in place of `bins`. A last band holds the rest.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each bin that has rows.

        - bin, threshold: The bin's number from 1, and the score that flags it and the bins before it.
        - n, n_pos: The rows and the positives in this bin alone.
        - flag_rate, gain: The shares of all rows and of all positives, up to and including this bin.
        - lift, ks: Gain over flag rate, and tpr - fpr, at that threshold.
        - bin_lift: This bin's rate of positives over that of all rows.
        - pos_rate: This bin's rate of positives.
    """


@declared()
def decision_curve(
    data: Data,
    label: Outcomes,
    score: Scores,
    thresholds: Iterable[float] | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Net benefit at each threshold, by default 0.01 to 0.99, beside that of flagging everyone.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        thresholds: The probabilities to flag from. Scores must lie in [0, 1].
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each threshold.

        - threshold: The probability to flag from.
        - net_benefit: The model's. It helps where this is above both 0 and the next column.
        - net_benefit_all: That of flagging everyone.
    """


@declared(stacks_scores_as="model", duckdb_only="a convex hull is found by recursion")
def roc_hull(
    data: Data,
    label: Outcome,
    score: Scores,
    model: Key | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The convex hull over several score columns, or over the values of `model`: which is best, and where.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
        score: The score column, or a list of them for one hull on the rows that all of them scored.
        model: The column that names each row's model, where one score column holds several models.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each vertex of the hull.

        - model, threshold: The model and the cutoff that reach it.
        - fpr, tpr: The false and true positive rates.
        - cost_ratio_low, cost_ratio_high: The range of cost_fn / cost_fp in which it is cheapest; null is no bound.
    """


@declared()
def roc_average(
    data: Data,
    label: Outcomes,
    score: Scores,
    fold: Key,
    method: Literal["vertical", "threshold"] = "vertical",
    steps: int = 100,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The mean ROC curve over folds, with standard deviations.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        fold: The column that names each row's fold.
        method: "vertical" averages tpr at evenly spaced fpr; "threshold" averages both at the same thresholds.
        steps: The number of steps along the curve, which has at most one point more.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each point of the mean curve.

        - point, threshold: The point's number from 0, and its threshold, which is null for "vertical".
        - fpr, fpr_sd, tpr, tpr_sd: The mean false and true positive rates, each with its standard deviation.
        - n_folds: The folds averaged. Those with one class are left out.
    """
