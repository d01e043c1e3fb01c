"""Intervals, tests, and whether a cutoff holds on new rows."""

from typing import Literal, Unpack

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    AucMethod,
    Connection,
    Cost,
    Data,
    Key,
    Keys,
    Labels,
    Number,
    Options,
    Outcome,
    Outcomes,
    Rule,
    Scores,
    WeightKind,
    declared,
)


@declared()
def auc_ci(
    data: Data,
    label: Outcomes,
    score: Scores,
    level: float = 0.95,
    cluster: Key | None = None,
    weight_kind: WeightKind | None = None,
    *,
    method: AucMethod = "adjusted",
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The AUC with its interval. Give `cluster` where several rows come from one patient or customer.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        level: The confidence level of the interval.
        cluster: The column that names each row's patient, customer or other cluster.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        method: "adjusted" holds on few rows too. "delong" is the plain method, as in pROC.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - auc, se: The area under the ROC curve, and its standard error.
        - ci_low, ci_high: The interval.
        - n_pos, n_neg: The numbers of positives and negatives.
        - n_missing: Rows left out for lack of a label or a score.
    """


@declared()
def average_precision_ci(
    data: Data,
    label: Outcomes,
    score: Scores,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The average precision with its interval.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        level: The confidence level of the interval.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - average_precision, se: The step-wise area under the precision-recall curve, and its standard error.
        - ci_low, ci_high: The interval.
        - n_pos, n_neg: The numbers of positives and negatives.
        - n_missing: Rows left out for lack of a label or a score.
    """


@declared()
def compare_auc(
    data: Data,
    label: Outcome,
    score_a: Number,
    score_b: Number,
    level: float = 0.95,
    cluster: Key | None = None,
    weight_kind: WeightKind | None = None,
    *,
    method: AucMethod = "adjusted",
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive_a: bool = False,
    lower_is_positive_b: bool = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The paired test of `auc_a - auc_b`, on the rows that have both scores.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
        score_a, score_b: The score columns of the two models.
        level: The confidence level of the interval.
        cluster: The column that names each row's patient, customer or other cluster.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        method: "adjusted" holds on few rows too. "delong" is the plain method, as in pROC.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive_a, lower_is_positive_b: Whether low scores mean positive, for each model.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - auc_a, auc_b, difference: Each model's AUC, and a's minus b's.
        - se, ci_low, ci_high: The standard error and the interval of the difference.
        - z, p_value: The test statistic, and its two-sided p-value.
        - n: Rows counted.
        - n_missing: Rows left out for lack of a label or either score.
    """


@declared()
def confusion_ci(
    data: Data,
    label: Outcomes,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    *,
    cluster: Key | None = None,
    prevalence: float | None = None,
    method: Literal["adjusted", "wilson"] = "adjusted",
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The rates, likelihood ratios and odds ratio at one threshold, each with its interval.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        level: The confidence level of the interval.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        cluster: The column that names each row's patient, customer or other cluster.
        prevalence: Give precision and npv at this share of positives, in place of that of the rows.
        method: "adjusted" holds after few errors and under sampling weights too. "wilson" is the plain method.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each of accuracy, precision, recall, specificity, npv, flag_rate, lr_pos, lr_neg and dor.

        - metric, estimate: Its name and its value.
        - ci_low, ci_high: Its interval.
    """


@declared()
def swap_set(
    data: Data,
    label: Outcome,
    score_a: Number,
    score_b: Number,
    threshold_a: float = DEFAULT_THRESHOLD,
    threshold_b: float = DEFAULT_THRESHOLD,
    weight_kind: WeightKind | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive_a: bool = False,
    lower_is_positive_b: bool = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """What changes if model b replaces model a, with McNemar's test.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
        score_a, score_b: The score columns of the two models.
        threshold_a, threshold_b: Each model's threshold. Left out, it is 0.5, but only for scores in [0, 1].
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive_a, lower_is_positive_b: Whether low scores mean positive, for each model.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group, on the rows that have both scores.

        - both_right, only_a_right, only_b_right, both_wrong: The rows, by which model gets them right.
        - p_value: McNemar's test of whether the two are right equally often.
        - pos_newly_flagged, neg_newly_flagged: The positives and negatives that only b flags.
        - pos_no_longer_flagged, neg_no_longer_flagged: Those that only a flags.
        - n_missing: Rows left out for lack of a label or either score.
        - p_value_pos, p_value_neg: The test on the positives alone (recall), and on the negatives (specificity).
    """


@declared()
def validate_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    fold: Key | None = None,
    rule: Rule = "youden",
    scheme: Literal["others", "earlier"] = "others",
    *,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    maximize: str = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    confidence: float | None = None,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The threshold that a rule chooses, and the figures to expect of it on new rows.

    Given `fold`, it gives for each fold the threshold that the rule chooses on the other or earlier folds, and how it
    does on this one.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        fold: The column that names each row's fold, if any.
        rule: "youden", "corner", "min_cost" (needs costs) or "best" (takes `maximize` and the limits).
        scheme: Choose on the "others", or on the "earlier" folds, which sort before this one.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        maximize: The metric of the rule "best", named as in `best_cutoff`.
        min_recall, min_specificity, min_precision: The lowest rates to accept.
        max_flagged: The most rows to flag, labelled or not. With folds, it is for one fold.
        max_flag_rate: The largest share of the scored rows to flag, labelled or not.
        confidence: The probability, such as 0.95, with which the three minimums must hold on new rows.
        weight_kind: "frequency" says that weights count rows seen, "sampling" that a row stands for many, and
            "downsampled" also that every positive was kept. Weights need it without `fold`, and with `confidence`.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each group, whose counts, rates and costs are those to expect on as many new rows. Given `fold`, a
        row for each fold. One with nothing to choose from has nulls.

        - fold: The fold, if one was given.
        - threshold: The threshold that was chosen on all rows, or without this fold.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - recall, specificity, precision, flag_rate: The rates on labelled rows.
        - youden_j: Recall + specificity - 1.
        - total_cost, mean_cost: Given costs, that of all rows, which comes only without `fold`, and that per row.
        - recall_low, recall_high, specificity_low, specificity_high: Without `fold`, the ends of 95% intervals.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
    """


@declared(duckdb_only="its draws come from DuckDB's hash")
def bootstrap_cutoff(
    data: Data,
    label: Outcomes,
    score: Scores,
    rule: Rule = "youden",
    replicates: int | None = None,
    seed: int = 0,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    *,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    maximize: str = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """A rule's threshold with a bootstrap interval, and its apparent and out-of-bag value.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        rule: "youden", "corner", "min_cost" (needs costs) or "best" (takes `maximize` and the limits).
        replicates: How many times to resample the rows. By default 2,000, falling to 200 on large groups.
        seed: The seed of the draws.
        level: The confidence level of the interval.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        maximize: The metric of the rule "best", named as in `best_cutoff`.
        min_recall, min_specificity, min_precision: The lowest rates to accept.
        max_flagged: The most rows of a group to flag, labelled or not.
        max_flag_rate: The largest share of the scored rows to flag, labelled or not.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - threshold: The rule's choice on all rows.
        - ci_low, ci_high: Its percentile interval. An end that the rows cannot bound is null.
        - apparent: The rule's measure (J, distance, mean cost or the metric) on the rows that chose the threshold.
        - out_of_bag: Its mean on the rows that each replicate left out.
        - n_replicates: The replicates in which the rule found a threshold.
        - n_missing: Rows left out for lack of a label or a score.
        - n_flagged: The scored rows that are flagged, labelled or not.
        - lower_is_positive: The direction, which `apply_cutoffs` reads.
    """
