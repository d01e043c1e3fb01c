"""The confusion matrix, at one threshold or many."""

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from sqlroc.catalog.declarations import constant
from sqlroc.catalog.quoting import macro_call
from sqlroc.connections.sessions import session
from sqlroc.errors import translated_errors
from sqlroc.functions.arguments import DEFAULT_THRESHOLD, Data, Options, Outcomes, Scores, declared


@declared()
def confusion_at(
    data: Data,
    label: Outcomes,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The confusion matrix and its metrics. A score equal to the threshold is flagged.

    The threshold may be left out only where all scores lie in [0, 1].

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The score to flag from.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
        - accuracy, error_rate, baseline_accuracy: The baseline is always guessing the larger class.
        - precision, recall, specificity: The shares right among flagged rows, positives and negatives.
        - fpr, fnr, npv: False positive rate, false negative rate and negative predictive value.
        - f1, balanced_accuracy, mcc, kappa: The last two are Matthews' correlation and Cohen's kappa.
        - lr_pos, lr_neg: The positive and negative likelihood ratios.
        - youden_j: Recall + specificity - 1.
        - prevalence, flag_rate: The shares of rows that are positive, and that are flagged.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> confusion_at(rows, "ill", "p", 0.4).select("tp", "fp", "fn", "tn").row(0)
    (2, 1, 0, 1)
    """


@declared()
def threshold_sweep(
    data: Data,
    label: Outcomes,
    score: Scores,
    thresholds: Iterable[float] | None = None,
    *,
    max_points: int | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The columns of `confusion_at` at every distinct score, or at each listed threshold.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        thresholds: The thresholds to use, such as a `threshold_grid`. By default, every distinct score.
        max_points: Thins the distinct scores as in `roc_points`. Leave it out when you list `thresholds`.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each threshold, from the one that flags fewest.

        - threshold: The score to flag from.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
        - accuracy, error_rate, baseline_accuracy: The baseline is always guessing the larger class.
        - precision, recall, specificity: The shares right among flagged rows, positives and negatives.
        - fpr, fnr, npv: False positive rate, false negative rate and negative predictive value.
        - f1, balanced_accuracy, mcc, kappa: The last two are Matthews' correlation and Cohen's kappa.
        - lr_pos, lr_neg: The positive and negative likelihood ratios.
        - youden_j: Recall + specificity - 1.
        - prevalence, flag_rate: The shares of rows that are positive, and that are flagged.
    """


def threshold_grid(steps: int, low: float = 0, high: float = 1) -> list[float]:
    """Evenly spaced thresholds from `low` to `high`, equal to the decimals that you would type.

    Args:
        steps: The number of equal steps.
        low, high: The first and the last threshold.

    Returns:
        A list of `steps + 1` thresholds.

    >>> threshold_grid(4, high=0.4)
    [0.0, 0.1, 0.2, 0.3, 0.4]
    """
    for name, value in {"steps": steps, "low": low, "high": high}.items():
        constant(name, value, [float])
    with translated_errors(), session(None) as con:
        return list(
            con.execute(f"SELECT {macro_call('threshold_grid', [steps], {'low': low, 'high': high})}").fetchall()[0][0]
        )
