"""A model's figures where some rows have no label."""

from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    Cost,
    Data,
    Key,
    Options,
    Outcomes,
    Reference,
    Scores,
    WeightKind,
    declared,
)


@declared(
    duckdb_only="its steps build on a kept copy of the rows, without which it would scan the source dozens of times",
    scores_may_be_groups=False,
)
def estimate_performance(
    data: Data,
    label: Outcomes,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    across: Key | None = None,
    reference: Reference | None = None,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The figures of all scored rows, where labels are late or were sampled by score.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes, which is null where none is known. A list pairs with that of `score`.
        score: The score column. A list compares models, and adds a leading `model` column.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        across: A column, such as the month, whose values each get their own estimates.
        reference: The value of it whose labels stand in where another has none. A list of values is pooled.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column.
        cost_tp, cost_tn: The cost of a true positive and of a true negative. A gain is a negative cost.
        level: The confidence level of the intervals.
        weight_kind: What `weight` means, as in `auc_ci`. With `weight`, the intervals are null without it.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        For each group and value of `across`, a row for n_pos, recall, precision, auc and, given costs, total_cost.

        - metric, estimate: The figure, and its estimate. That is null where neither labels nor a reference give one.
        - ci_low, ci_high: Where the figure of these rows will lie once all of their labels are known.
        - labelled_share: The share of the scored rows that have a label.
        - basis: "labels", or "reference" if the estimate assumes that the model is as good as it was there.
    """
