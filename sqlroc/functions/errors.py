"""Where a model goes wrong."""

from typing import Any, Unpack

import polars as pl

from sqlroc.catalog.names import listed, name_of
from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    Connection,
    Cost,
    Data,
    Direction,
    Keys,
    Labels,
    Options,
    Outcomes,
    Scores,
    WeightKind,
    declared,
)


@declared(keeps_rows=True)
def misclassified(
    data: Data,
    label: Outcomes,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The wrong rows of `data`, with `error_type` and `margin`, worst first.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        Each wrong row of `data`, with its own columns and then these.

        - error_type: "false_positive" or "false_negative".
        - margin: The score's distance from the threshold.
    """


def _features_by_name(arguments: dict[str, Any]) -> None:
    """The macro drops repeated names and orders tied slices by name, but it is given aliases."""
    features = listed(arguments["features"])
    once = {each if isinstance(each, str) else id(each): each for each in features}
    arguments["features"] = sorted(once.values(), key=name_of)


@declared(lists_names_in="feature", completed_by=_features_by_name)
def error_slices(
    data: Data,
    label: Outcomes,
    score: Scores,
    features: Keys,
    threshold: float = DEFAULT_THRESHOLD,
    min_rows: int = 30,
    weight_kind: WeightKind | None = None,
    *,
    bins: int = 10,
    level: float = 0.95,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """The errors by each value or range of the `features`; the slices most surely worse than the rest come first.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true outcomes: booleans, 0 and 1, yes and no, or any labels with `positive`.
            With several scores, it may be a list with a column for each.
        score: The score column. A list compares models, and adds a leading `model` column.
        features: The column or columns to slice by, one at a time.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        min_rows: Slices with fewer rows are left out.
        weight_kind: Needed with `weight`: "frequency" if it counts rows seen, "sampling" if a row stands for others,
            or "downsampled" if it does and every positive was kept.
        bins: A number or date with more values than this is cut into ranges of equal size.
        level: The confidence level of the interval.
        cost_fp, cost_fn: The cost of a false alarm and of a miss, each a number or a column. Slices then rank by cost.
        positive, negative: The label or labels of each class. Give `negative` if several other labels occur.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive. With several scores, it may be a list.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each slice.

        - feature, value, n: The column's name, the slice's value or range as text, and its rows.
        - tp, fp, fn, tn: True positives, false positives, false negatives and true negatives.
        - error_rate, error_rate_low, error_rate_high: The share of wrong rows, and its Wilson interval.
        - excess_errors: The errors beyond the rate of the other rows.
        - recall: The share of the slice's positives that are found.
        - total_cost, excess_cost: Given costs, that of its errors, and what lies beyond the other rows' cost per row.
        - p_value: How easily chance would make one slice this much worse than the other rows.
    """
