"""Areas under the curves, and a model in one row."""

from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    AucMethod,
    Data,
    Options,
    Outcomes,
    Scores,
    WeightKind,
    declared,
)


@declared()
def auc(
    data: Data,
    label: Outcomes,
    score: Scores,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The area under the ROC curve: the chance that a positive outranks a negative, a tie counting half.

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

        - auc, gini: The area under the ROC curve, and 2 * auc - 1.
        - n_pos, n_neg: The numbers of positives and negatives.
        - n_missing: Rows left out for lack of a label or a score.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> auc(rows, "ill", "p")["auc"].item()
    0.75
    """


@declared()
def average_precision(
    data: Data,
    label: Outcomes,
    score: Scores,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The step-wise area under the precision-recall curve.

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

        - average_precision: The sum of each precision times the recall that its point adds.
        - n_pos, n_neg: The numbers of positives and negatives.
        - n_missing: Rows left out for lack of a label or a score.
    """


@declared()
def partial_auc(
    data: Data,
    label: Outcomes,
    score: Scores,
    max_fpr: float,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The area under the ROC curve up to a false positive rate: raw, and standardized (McClish).

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        max_fpr: The false positive rate at which the area ends.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - partial_auc: The area left of `max_fpr`.
        - standardized: The same on a scale where guessing is 0.5 and perfection 1.
        - n_pos, n_neg: The numbers of positives and negatives.
        - n_missing: Rows left out for lack of a label or a score.
    """


@declared()
def model_summary(
    data: Data,
    label: Outcomes,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    method: AucMethod = "adjusted",
    **options: Unpack[Options],
) -> pl.DataFrame:
    """A model's headline figures in one row, beside the accuracy of always guessing the larger class.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        threshold: Flag from this score on. Left out, it is 0.5 for scores in [0, 1]; otherwise its figures are null.
        level: The confidence level of the interval.
        weight_kind: What a weight means, as in `auc_ci`. With `weight`, the interval is null without it.
        method: "adjusted" holds on few rows too. "delong" is the plain method, as in pROC.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - auc, gini: The area under the ROC curve, and 2 * auc - 1.
        - ks: The Kolmogorov-Smirnov statistic.
        - average_precision: The step-wise area under the precision-recall curve.
        - brier, log_loss: Null where scores are not probabilities.
        - accuracy, baseline_accuracy, f1, precision, recall, specificity: As in `confusion_at`.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
        - n_pos, n_neg: The numbers of positives and negatives.
        - auc_se, auc_ci_low, auc_ci_high: The AUC's standard error and interval.
    """
