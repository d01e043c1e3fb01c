"""Whether scores are the probabilities that they claim to be."""

import polars as pl

from sqlroc.functions.arguments import Connection, Data, Direction, Keys, Labels, Number, Outcome, Scores, declared


@declared()
def calibration_table(
    data: Data,
    label: Outcome,
    score: Scores,
    bins: int = 10,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The mean score beside the observed rate of positives, in bins of equal width over [0, 1].

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
        score: The score column. A list compares models, and adds a leading `model` column.
        bins: The number of bins. Scores must lie in [0, 1].
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each bin that has rows. A score on an edge belongs to the bin below.

        - bin, n: The bin's number from 1, and its rows.
        - mean_score, observed_rate: Its mean score, and its share of positives.
        - bin_low, bin_high: Its edges.
    """
