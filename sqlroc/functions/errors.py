"""Where a model goes wrong."""

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    Connection,
    Data,
    Direction,
    Keys,
    Labels,
    Number,
    Outcome,
    Scores,
    WeightKind,
    declared,
)


@declared(keeps_rows=True)
def misclassified(
    data: Data,
    label: Outcome,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The wrong rows of `data`, with `error_type` and `margin`, worst first."""


@declared(lists_names_in="feature")
def error_slices(
    data: Data,
    label: Outcome,
    score: Scores,
    features: Keys,
    threshold: float = DEFAULT_THRESHOLD,
    min_rows: int = 30,
    weight_kind: WeightKind | None = None,
    *,
    bins: int = 10,
    level: float = 0.95,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The errors by each value or range of the `features`; the slices most surely worse than the rest come first."""
