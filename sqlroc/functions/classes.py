"""More than two classes."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from sqlroc.catalog.names import listed
from sqlroc.functions.arguments import (
    Class,
    Connection,
    Data,
    Keys,
    Label,
    Number,
    Numbers,
    declared,
)


def _classes_from_names(arguments: dict[str, Any]) -> None:
    if arguments["classes"] is None:
        arguments["scores"] = scores = listed(arguments["scores"])
        arguments["classes"] = [score.meta.output_name() if isinstance(score, pl.Expr) else score for score in scores]


@declared(standalone=True)
def confusion_matrix(
    data: Data,
    actual: Class,
    predicted: Class,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The confusion matrix of any number of classes: a row for each pair, empty cells included."""


@declared()
def class_report(
    data: Data,
    actual: Class,
    predicted: Class,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Precision, recall and F1 of each class, then their macro, weighted and micro averages."""


@declared(completed_by=_classes_from_names)
def multiclass_auc(
    data: Data,
    label: Class,
    scores: Numbers,
    classes: Iterable[Label] | None = None,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: bool = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The macro, weighted and Hand-Till AUC, from a score column for each class. `classes` defaults to their names."""
