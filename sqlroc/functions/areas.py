"""Areas under the curves, and a model in one row."""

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


@declared(standalone=True)
def auc(
    data: Data,
    label: Outcome,
    score: Scores,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The area under the ROC curve: the chance that a positive outranks a negative, a tie counting half.

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> auc(rows, "ill", "p")["auc"].item()
    0.75
    """


@declared(standalone=True)
def average_precision(
    data: Data,
    label: Outcome,
    score: Scores,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The step-wise area under the precision-recall curve."""


@declared()
def partial_auc(
    data: Data,
    label: Outcome,
    score: Scores,
    max_fpr: float,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The area under the ROC curve up to a false positive rate: raw, and standardized (McClish)."""


@declared(standalone=True)
def model_summary(
    data: Data,
    label: Outcome,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """A model's headline figures in one row, beside the accuracy of always guessing the larger class."""
