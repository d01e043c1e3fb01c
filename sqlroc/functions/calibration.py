"""Whether scores are the probabilities that they claim to be."""

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from sqlroc.functions.arguments import Data, Options, Outcomes, Scores, Strategy, WeightKind, declared


@declared()
def calibration_table(
    data: Data,
    label: Outcomes,
    score: Scores,
    bins: int = 10,
    *,
    strategy: Strategy = "uniform",
    edges: Iterable[float] | None = None,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The mean score beside the observed rate of positives and its interval, in bins.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        bins: The number of bins. Scores must lie in [0, 1].
        strategy: Bins of equal width ("uniform"), or of equal rows ("quantile"), which suits rare outcomes.
        edges: Your own edges, in place of `bins` and `strategy`. 0 and 1 are always edges.
        level: The confidence level of the interval.
        weight_kind: What a weight means, as in `auc_ci`. With `weight`, the interval is null without it.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each bin that has rows. A score on an edge belongs to the bin below.

        - bin, n: The bin's number from 1, and its rows.
        - mean_score, observed_rate: Its mean score, and its share of positives.
        - bin_low, bin_high: Its edges; for quantiles, its lowest and highest score.
        - ci_low, ci_high: The interval of the observed rate.
    """


@declared(duckdb_only="its logistic fit takes an unknown number of rounds")
def calibration_summary(
    data: Data,
    label: Outcomes,
    score: Scores,
    bins: int = 10,
    strategy: Strategy = "quantile",
    weight_kind: WeightKind | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Whether the scores are the probabilities that they claim to be, in one row.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        bins, strategy: The bins of `ece`, as in `calibration_table`.
        weight_kind: What a weight means, as in `auc_ci`. With `weight`, the tests are null without it.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - observed_over_expected: The positives over the sum of the probabilities; 1 is right.
        - ece: The mean gap between a bin's score and its observed rate; 0 is right.
        - intercept: What to add to every score's log odds; 0 is right.
        - slope: The logistic fit on the log odds; 1 is right, and less means that the scores are too extreme.
        - spiegelhalter_z, p_value: Spiegelhalter's test, and its two-sided p-value.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
        - n_certain: Rows with a score of exactly 0 or 1, which the intercept and the slope leave out.
        - p_value_level: The two-sided test of observed against expected: are the scores too high or too low overall?
    """


@declared(duckdb_only="a convex hull is found by recursion")
def isotonic_calibration(
    data: Data,
    label: Outcomes,
    score: Scores,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The isotonic fit, which turns scores of any scale into probabilities.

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
        A row for each step of the fit, from the least likely up.

        - score_low, score_high: Its lowest and highest score.
        - probability, n: Its share of positives, and its rows.
    """
