"""Whether a model or its scores have changed by more than chance."""

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import (
    Connection,
    Data,
    Direction,
    Key,
    Keys,
    Number,
    Options,
    Outcomes,
    Reference,
    Scores,
    WeightKind,
    declared,
)


@declared(scores_may_be_groups=False)  # The reference must occur for each score, but not in each group.
def score_stability(
    data: Data,
    score: Scores,
    across: Key,
    reference: Reference,
    bins: int = 10,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    edges: Iterable[float] | None = None,
    weight_kind: WeightKind | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Whether the scores have moved away from those of the reference. It needs no label.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        score: The score column. A list compares models, and adds a leading `model` column.
        across: The column whose values, such as months or regions, are compared.
        reference: The value of it that the others are compared with, or a list of values, which are pooled.
        bins: The number of the reference's quantile bins for the PSI.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        edges: Fixed scores at which the PSI's bins begin, in place of `bins`.
        weight_kind: What a weight means, as in `auc_ci`. With `weight`, psi_noise and p_value are null without it.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each value, the reference too, which comes after the groups.

        - n, mean_score: The rows that have a score, and its mean.
        - psi: The population stability index, with missing scores as a bin.
        - ks: The two-sample Kolmogorov-Smirnov statistic.
        - n_missing: The rows that lack a score.
        - psi_noise: The PSI that chance alone gives at these sizes. It is null for the reference.
        - p_value: The test of whether the scores, or the share of missing ones, differ from the reference's.
    """


@declared(scores_may_be_groups=False)
def model_alarms(
    data: Data,
    label: Outcomes,
    score: Scores,
    across: Key,
    reference: Reference,
    looks: int = 24,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Whether the AUC has fallen or the scores have moved, allowing for being asked again in every period.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        across: The column of periods, such as months. Its values must sort by time.
        reference: The period that later ones are compared with, or a list of periods, which are pooled.
        looks, level: On a steady model, each alarm of a group stays silent for `looks` periods with the chance `level`.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each period after the reference, which comes after the groups.

        - auc, reference_auc: The period's AUC, and the reference's. Where labels depend on the score, it is null.
        - auc_fell: The alarm on the AUC of the last 1, 3 or 6 periods. It is null without labels to judge by.
        - psi, scores_moved: The population stability index, and the alarm on the scores.
        - missing_share, labelled_share: The share of rows without a score, and that of scored rows with a label.
    """
