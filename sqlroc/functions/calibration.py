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
    """The mean score beside the observed rate of positives, in bins of equal width over [0, 1]."""
