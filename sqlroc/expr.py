"""The aggregate forms as Polars expressions, for select, group_by, over, group_by_dynamic and lazy queries.

>>> rows = pl.DataFrame({"shop": [1, 1, 2, 2], "ill": [1, 0, 1, 0], "p": [0.9, 0.6, 0.1, 0.2]})
>>> rows.group_by("shop", maintain_order=True).agg(auc("ill", "p")).rows()
[(1, 1.0), (2, 0.0)]
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from sqlroc.catalog.declarations import DEFAULT_THRESHOLD, constant
from sqlroc.errors import wrong_kind
from sqlroc.running.everyday import CONFUSION
from sqlroc.running.formulas import formulas
from sqlroc.running.series import ask, cases_of
from sqlroc.udfs import aggregates
from sqlroc.udfs.aggregates import Cases

__all__ = ["auc", "average_precision", "confusion_at", "ks_statistic", "min_cost_cutoff", "youden_cutoff"]

Column = str | pl.Expr

_CELLS = ["threshold", "tp", "fp", "fn", "tn", "n_missing"]


def auc(label: Column, score: Column, *, weight: Column | None = None, lower_is_positive: bool = False) -> pl.Expr:
    """The area under the ROC curve.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        An expression named `auc`. It is null without both classes.
    """
    return _number(aggregates.auc, label, score, weight, lower_is_positive).alias("auc")


def average_precision(
    label: Column, score: Column, *, weight: Column | None = None, lower_is_positive: bool = False
) -> pl.Expr:
    """The step-wise area under the precision-recall curve.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        An expression named `average_precision`. It is null without a positive.
    """
    return _number(aggregates.average_precision, label, score, weight, lower_is_positive).alias("average_precision")


def ks_statistic(
    label: Column, score: Column, *, weight: Column | None = None, lower_is_positive: bool = False
) -> pl.Expr:
    """The Kolmogorov-Smirnov statistic between the two classes' scores.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        An expression named `ks_statistic`. It is null without both classes.
    """
    return _number(aggregates.ks, label, score, weight, lower_is_positive).alias("ks_statistic")


def youden_cutoff(
    label: Column, score: Column, *, weight: Column | None = None, lower_is_positive: bool = False
) -> pl.Expr:
    """The threshold that maximises recall + specificity - 1.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        An expression named `youden_cutoff`. It is infinite to flag nothing, and null without both classes.
    """
    return _cutoff(aggregates.youden, label, score, weight, lower_is_positive).alias("youden_cutoff")


def min_cost_cutoff(
    label: Column,
    score: Column,
    cost_fp: float,
    cost_fn: float,
    *,
    weight: Column | None = None,
    lower_is_positive: bool = False,
) -> pl.Expr:
    """The cheapest threshold, for constant costs.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        cost_fp, cost_fn: The cost of a false alarm and of a miss.
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        An expression named `min_cost_cutoff`. It is infinite to flag nothing.
    """
    given = {"cost_fp": cost_fp, "cost_fn": cost_fn}
    costs = [ask("sqlroc_constant_cost", name, constant(name, cost, [float])) for name, cost in given.items()]
    found = _cutoff(lambda cases: aggregates.cheapest(cases, *costs), label, score, weight, lower_is_positive)
    return found.alias("min_cost_cutoff")


def confusion_at(
    label: Column,
    score: Column,
    threshold: float = DEFAULT_THRESHOLD,
    *,
    weight: Column | None = None,
    lower_is_positive: bool = False,
) -> pl.Expr:
    """The confusion matrix and its metrics at one threshold.

    Args:
        label: The true outcomes: booleans, 0 and 1, or yes and no. For others, give `pl.col("y") == "fraud"`.
        score: The scores.
        threshold: Flag from this score on. Left out, it is 0.5, but only if all scores lie in [0, 1].
        weight: The rows' weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether low scores mean positive.

    Returns:
        A struct expression named `confusion_at`, with the columns of `sqlroc.confusion_at` as its fields.
    """
    ask("sqlroc_check_threshold", "threshold", constant("threshold", threshold, [float]))
    sign = -1 if lower_is_positive else 1

    def cells(cases: Cases, missing: float, score_type: pl.DataType) -> dict[str, float] | None:
        if not len(cases.scores) and not missing:
            return None
        if threshold is DEFAULT_THRESHOLD and len(cases.scores):
            for end in float(cases.scores.min()), float(cases.scores.max()):
                if not 0 <= sign * end <= 1:
                    ask("sqlroc_check_scale", "threshold", True, end, lower_is_positive)
        # As in SQL, the threshold is rounded as the scores were.
        rounded = pl.Series([float(threshold)]).cast(score_type if score_type.is_float() else pl.Float64).item()
        flagged = cases.scores >= sign * (rounded if np.isfinite(rounded) else threshold)
        return dict(zip(_CELLS, map(float, [threshold, *cases.cells(flagged), missing]), strict=True))

    counted = _aggregate(cells, pl.Struct(dict.fromkeys(_CELLS, pl.Float64)), label, score, weight, lower_is_positive)
    metrics = formulas(CONFUSION)
    measured = counted.map_batches(
        lambda each: pl.select(
            pl.when(each.is_not_null()).then(each.struct.unnest().select(**metrics).to_struct())
        ).to_series(),
        pl.Struct(dict.fromkeys(metrics, pl.Float64)),
        is_elementwise=True,
    )
    count_type = pl.Int64 if weight is None else pl.dtype_of(_column("weight", weight) // pl.lit(1, pl.Int64))
    return measured.struct.with_fields(pl.field(name).cast(count_type) for name in [*_CELLS[1:], "n"]).alias(
        "confusion_at"
    )


def _number(measure: Callable[[Cases], float | None], *arguments: Any) -> pl.Expr:
    return _aggregate(lambda cases, *_: measure(cases), pl.Float64(), *arguments)


def _cutoff(
    choose: Callable[[Cases], float | None], label: Column, score: Column, weight: Column | None, is_lower: bool
) -> pl.Expr:
    def threshold(cases: Cases, _: float, score_type: pl.DataType) -> float | None:
        """As in sqlroc_cutoff."""
        if (chosen := choose(cases)) is None:
            return None
        chosen = min(chosen, float(str(np.float32(chosen)))) if score_type in (pl.Float32, pl.Float16) else chosen
        return 0 - chosen if is_lower else chosen

    return _aggregate(threshold, pl.Float64(), label, score, weight, is_lower)


def _aggregate(
    measure: Callable[[Cases, float, pl.DataType], Any],
    result_type: pl.DataType,
    label: Column,
    score: Column,
    weight: Column | None,
    lower_is_positive: bool,
) -> pl.Expr:
    ask("sqlroc_check_flag", "lower_is_positive", constant("lower_is_positive", lower_is_positive, [bool]))
    columns = [
        _column("label", label),
        _column("score", score),
        *([] if weight is None else [_column("weight", weight)]),
    ]

    def of_one_group(series: Sequence[pl.Series]) -> pl.Series:
        labels, scores, weights = series[0], series[1], None if weight is None else series[2]
        return pl.Series(
            [measure(*cases_of(labels, scores, weights, lower_is_positive), scores.dtype)], dtype=result_type
        )

    return pl.map_batches(columns, of_one_group, result_type, returns_scalar=True)


def _column(argument: str, column: object) -> pl.Expr:
    if isinstance(column, str):
        return pl.selectors.by_name(column).as_expr()
    if not isinstance(column, pl.Expr):
        raise wrong_kind(argument, column, "a column name or a Polars expression")
    return column
