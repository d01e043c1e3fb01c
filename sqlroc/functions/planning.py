"""How large a study must be."""

from typing import Literal, Unpack

import polars as pl

from sqlroc.functions.arguments import DEFAULT_THRESHOLD, Data, Options, Outcomes, Scores, WeightKind, declared


@declared()
def labels_needed(
    data: Data,
    label: Outcomes,
    score: Scores,
    width: float,
    metric: Literal["auc", "recall", "specificity", "precision"] = "auc",
    threshold: float = DEFAULT_THRESHOLD,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """From a pilot, how many labelled rows like these it takes for an interval of a given width.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        width: The wanted distance between the interval's ends: 0.1 is about 0.05 to each side.
        metric: "auc", "recall", "specificity" or "precision".
        threshold: For the last three, flag from this score on. Left out, it is 0.5, and scores must be in [0, 1].
        level: The confidence level of the interval.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group. Its figures are null where the pilot has no interval.

        - n: The rows to label in all, the pilot's included, drawn in the same way as the pilot's.
        - n_pos, n_neg: The positives and negatives among them.
        - width_now: The width of the pilot's own interval.
    """
