"""The confusion matrix, at one threshold or many."""

from collections.abc import Iterable

import polars as pl

from sqlroc.catalog.quoting import macro_call
from sqlroc.database.connections import session
from sqlroc.errors import translated_errors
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
    declared,
)


@declared(standalone=True)
def confusion_at(
    data: Data,
    label: Outcome,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The confusion matrix and its metrics. A score equal to the threshold is flagged.

    The threshold may be left out only where all scores lie in [0, 1].

    >>> rows = pl.DataFrame({"ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.4, 0.2]})
    >>> confusion_at(rows, "ill", "p", 0.4).select("tp", "fp", "fn", "tn").row(0)
    (2, 1, 0, 1)
    """


@declared(standalone=True)
def threshold_sweep(
    data: Data,
    label: Outcome,
    score: Scores,
    thresholds: Iterable[float] | None = None,
    *,
    max_points: int | None = None,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The columns of `confusion_at` at every distinct score, or at each listed threshold."""


def threshold_grid(steps: int, low: float = 0, high: float = 1) -> list[float]:
    """Evenly spaced thresholds from `low` to `high`, equal to the decimals that you would type.

    >>> threshold_grid(4, high=0.4)
    [0.0, 0.1, 0.2, 0.3, 0.4]
    """
    with translated_errors(), session(None) as con:
        return list(
            con.execute(f"SELECT {macro_call('threshold_grid', [steps], {'low': low, 'high': high})}").fetchall()[0][0]
        )
