"""Choosing a cutoff, and using it."""

from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import (
    Connection,
    Cost,
    Cutoffs,
    Data,
    Key,
    Keys,
    Objective,
    Options,
    Outcomes,
    Score,
    Scores,
    WeightKind,
    declared,
)


@declared()
def corner_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The threshold nearest to sensitivity = specificity = 1.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The score to flag from; null for a group with one class.
        - distance: How far its point lies from that corner.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
    """


@declared()
def best_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    maximize: Objective = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    *,
    confidence: float | None = None,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The threshold that maximises a metric under all of the constraints at once.

    `maximize` names a metric, or is your own: a function of the arrays (tp, fp, fn, tn), item by item.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        maximize: Your function, or one of f1, f2, f0_5, accuracy, balanced_accuracy, mcc, kappa, youden_j, precision,
            recall, specificity and npv.
        min_recall, min_specificity, min_precision: The lowest rates to accept.
        max_flagged: The most rows of a group to flag, labelled or not.
        max_flag_rate: The largest share of the scored rows to flag, labelled or not.
        confidence: The probability, such as 0.95, with which the three minimums must hold on new rows.
        weight_kind: With `confidence`, "frequency" says that whole weights count rows seen, and "downsampled" that
            every positive was kept, which allows a guarantee of recall.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The score to flag from. It is infinite where flagging nothing is best.
        - value: The metric at that threshold.
        - feasible: Whether any threshold meets the constraints. If not, the threshold and its figures are null.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> best_cutoff(rows, "ill", "p", "specificity", min_recall=0.95)["threshold"].item()
    0.4
    """


@declared()
def compare_cutoffs(
    data: Data,
    label: Outcomes,
    score: Scores,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The cutoffs of the usual rules side by side, each with what it would cost.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each rule.

        - rule: "youden", "corner", "best_f1" and, given costs, "min_cost".
        - threshold: The score to flag from. It is infinite where flagging nothing is best.
        - value: The rule's own measure: J, the distance, F1 or the mean cost.
        - total_cost, mean_cost: The cost of all labelled rows, and per row; null without costs.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
    """


@declared()
def review_band(
    data: Data,
    label: Outcomes,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_review: Cost,
    max_reviewed: float | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The cheapest pair of cutoffs when the rows between them go to a reviewer who decides rightly.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_review: The cost of one review, a number or a column.
        max_reviewed: The most rows of a group to review, labelled or not.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - review_threshold, flag_threshold: Rows are reviewed from the first, and flagged from the second.
        - n_pass, n_review, n_flag: The labelled rows that are passed, reviewed and flagged.
        - total_cost: The cost of the errors and the reviews.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
        - n_reviewed: The scored rows that are reviewed, labelled or not.
    """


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

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        score: The score column.
        cutoffs: A table with one `threshold` for each group, in any form that `data` takes.
        group_by: The column or columns by which the cutoffs were chosen.
        lower_is_positive: Whether low scores mean positive. It must not contradict the cutoffs.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        Each row of `data`, in order, with its own columns and then these.

        - threshold: The cutoff of the row's group.
        - flagged: Whether the score reaches it; null without a score.
    """


@declared()
def youden_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The threshold that maximises sensitivity + specificity - 1; of equal ones, that which flags fewest.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The score to flag from; infinite to flag nothing, and null for a group with one class.
        - youden_j: Recall + specificity - 1.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> youden_cutoff(rows, "ill", "p")["threshold"].item()
    0.9
    """


@declared()
def min_cost_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    max_flagged: float | None = None,
    *,
    max_flag_rate: float = 1,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The cheapest threshold that flags at most `max_flagged` rows.

    Each cost is a number or a column; a gain is a negative cost.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        max_flagged: The most rows of a group to flag, labelled or not.
        max_flag_rate: The largest share of the scored rows to flag, labelled or not.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The score to flag from. It is infinite where flagging nothing is best.
        - total_cost, mean_cost: The cost of all labelled rows, and per row.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> min_cost_cutoff(rows, "ill", "p", cost_fp=1, cost_fn=5).select("threshold", "total_cost").row(0)
    (0.4, 1.0)
    """


@declared(duckdb_only="a convex hull is found by recursion")
def share_budget(
    data: Data,
    label: Outcomes,
    score: Scores,
    across: Key,
    max_flagged: float,
    cost_fp: Cost,
    cost_fn: Cost,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """A cutoff for each value of `across`, which together flag at most `max_flagged` rows and cost little.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        across: The column whose values, such as channels, share the budget.
        max_flagged: The most rows to flag in all of them together, labelled or not.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each value of `across`, which comes after the groups.

        - threshold: The score to flag from. It is infinite where this value gets none of the budget.
        - total_cost, mean_cost: The cost of this value's labelled rows, and per row.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
        - cost_bound: A total over all of the values that no allocation can beat.
    """
