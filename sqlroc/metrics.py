"""The aggregate forms with scikit-learn's signature, on lists, arrays and Series. An undefined value is NaN.

>>> auc([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8])
0.75
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from sqlroc import expr
from sqlroc.catalog.declarations import DEFAULT_THRESHOLD
from sqlroc.data.arrays import as_frame
from sqlroc.data.frames import is_pandas
from sqlroc.errors import SqlrocError

__all__ = ["auc", "average_precision", "confusion_at", "ks_statistic", "min_cost_cutoff", "youden_cutoff"]


def auc(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None, lower_is_positive: bool = False
) -> float:
    """The area under the ROC curve.

    Args:
        y_true: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `y == "fraud"`.
        y_score: The scores, one for each row.
        sample_weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        The area, or NaN without both classes.
    """
    return _number(_evaluate(expr.auc, y_true, y_score, sample_weight, lower_is_positive))


def average_precision(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None, lower_is_positive: bool = False
) -> float:
    """The step-wise area under the precision-recall curve, or NaN without a positive. The arguments are `auc`'s."""
    return _number(_evaluate(expr.average_precision, y_true, y_score, sample_weight, lower_is_positive))


def ks_statistic(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None, lower_is_positive: bool = False
) -> float:
    """The Kolmogorov-Smirnov statistic, or NaN without both classes. The arguments are `auc`'s."""
    return _number(_evaluate(expr.ks_statistic, y_true, y_score, sample_weight, lower_is_positive))


def youden_cutoff(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None, lower_is_positive: bool = False
) -> float:
    """The threshold that maximises recall + specificity - 1. The arguments are `auc`'s.

    It is infinite to flag nothing, and NaN without both classes.
    """
    return _number(_evaluate(expr.youden_cutoff, y_true, y_score, sample_weight, lower_is_positive))


def min_cost_cutoff(
    y_true: ArrayLike,
    y_score: ArrayLike,
    cost_fp: float,
    cost_fn: float,
    *,
    sample_weight: ArrayLike | None = None,
    lower_is_positive: bool = False,
) -> float:
    """The cheapest threshold, when a false alarm costs `cost_fp` and a miss `cost_fn`. It is infinite to flag nothing.

    The other arguments are `auc`'s.
    """
    return _number(_evaluate(expr.min_cost_cutoff, y_true, y_score, sample_weight, lower_is_positive, cost_fp, cost_fn))


def confusion_at(
    y_true: ArrayLike,
    y_score: ArrayLike,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    sample_weight: ArrayLike | None = None,
    lower_is_positive: bool = False,
) -> dict[str, float]:
    """The columns of `sqlroc.confusion_at` by name, with NaN for an undefined one.

    Left out, `threshold` is 0.5, but only if all scores lie in [0, 1]. The other arguments are `auc`'s.
    """
    found = _evaluate(expr.confusion_at, y_true, y_score, sample_weight, lower_is_positive, threshold)
    return {field.name: _number(field) for field in found.struct.unnest()}


def _evaluate(
    form: Callable[..., pl.Expr], y_true: Any, y_score: Any, weights: Any, is_lower: bool, *own: float
) -> pl.Series:
    weight = None if weights is None else "sample_weight"
    given = {"y_true": y_true, "y_score": y_score} | ({weight: weights} if weight else {})
    rows = as_frame({name: _plain(values) for name, values in given.items()})
    try:
        return rows.select(form("y_true", "y_score", *own, weight=weight, lower_is_positive=is_lower)).to_series()
    except SqlrocError as error:  # Polars adds the expression, which the caller never wrote.
        raise SqlrocError(str(error).partition("\n\nThis error occurred")[0]) from None


def _plain(values: Any) -> Any:
    """scikit-learn also passes on a table of one column, and pandas' own arrays."""
    return np.asarray(values) if is_pandas(values, "DataFrame") or is_pandas(values, "ExtensionArray") else values


def _number(result: pl.Series) -> float:
    value: float | None = result.item()
    return math.nan if value is None else value
