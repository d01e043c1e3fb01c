"""After a cutoff ships: how it does, and how groups and periods differ."""

from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    AucMethod,
    Connection,
    Cost,
    Cutoffs,
    Data,
    Key,
    Keys,
    Labels,
    Number,
    Options,
    Outcomes,
    Reference,
    Scores,
    WeightKind,
    declared,
)


@declared()
def judge_cutoffs(
    data: Data,
    label: Outcomes,
    score: Scores,
    cutoffs: Cutoffs,
    cutoffs_by: Keys | None = None,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: bool | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """How deployed cutoffs do. Each row is judged at its own, and the groups may be others, such as months.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, each at its own rows of `cutoffs`, and adds a column `model`.
        cutoffs: The result of a cutoff function, or your own table with `threshold`, in any form that `data` takes.
        cutoffs_by: The column or columns by which the cutoffs were chosen; by default `group_by`.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. It must not contradict the cutoffs.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group, also where no label has come yet.

        - threshold: The cutoff, or null where several apply.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
        - accuracy, error_rate, baseline_accuracy: The baseline is always guessing the larger class.
        - precision, recall, specificity: The shares right among flagged rows, positives and negatives.
        - fpr, fnr, npv: False positive rate, false negative rate and negative predictive value.
        - f1, balanced_accuracy, mcc, kappa: The last two are Matthews' correlation and Cohen's kappa.
        - lr_pos, lr_neg: The positive and negative likelihood ratios.
        - youden_j: Recall + specificity - 1.
        - prevalence, flag_rate: The shares of rows that are positive, and that are flagged.
        - total_cost, mean_cost: Given costs, that of all labelled rows, and per row.
        - n_scored, n_flagged: The rows that have a score, and those that are flagged, labelled or not.
        - labelled_share: The share of the scored rows that have a label.
        - estimated_cost: Given costs, that of all scored rows: chart this one. Each side of each cutoff is estimated
          from its own labels. It is null if a side has rows but no label.
    """


@declared(scores_may_be_groups=False)  # The reference must occur for each score, but not in each group.
def compare_groups(
    data: Data,
    label: Outcomes,
    score: Scores,
    across: Key,
    reference: Reference,
    threshold: float = DEFAULT_THRESHOLD,
    level: float = 0.95,
    method: AucMethod = "adjusted",
    weight_kind: WeightKind | None = None,
    cluster: Key | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Whether the model does worse on one value of `across` than on the reference: for drift, and for fairness.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        across: The column whose values, such as months or regions, are compared.
        reference: The value of it that the others are compared with, or a list of values, which are pooled.
        threshold: Flag from this score on. Left out, it is 0.5 for scores in [0, 1]; others give the AUC alone.
        level: The confidence level of the intervals.
        method: "adjusted" holds on few rows too. With "delong", the AUC's test is pROC's.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        cluster: The column that names each row's patient, customer or other cluster, which may occur in several
            values of `across`. With fewer than five clusters, the intervals and the test are null.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        For each other value, which comes after the groups, a row for auc, recall, fpr, precision and flag_rate.

        - metric, estimate, reference_estimate: Its name, its value here, and its value in the reference.
        - difference, ci_low, ci_high: This value's minus the reference's, and its interval.
        - p_value: The two-sided, unpaired test.
        - ratio, ratio_low, ratio_high: This value's over the reference's, and its interval.
        - n_missing: This value's rows that lack a label or a score. The flag rate needs only the score.
    """
