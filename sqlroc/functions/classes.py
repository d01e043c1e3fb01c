"""More than two classes."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from sqlroc.catalog.names import listed, name_of
from sqlroc.errors import SqlrocError
from sqlroc.functions.arguments import Class, Connection, Data, Keys, Label, Number, Numbers, declared


def _classes_from_names(arguments: dict[str, Any]) -> None:
    if arguments.get("classes") is not None:
        arguments["classes"] = listed(arguments["classes"])
    elif isinstance(arguments["scores"], str | pl.Expr):
        raise SqlrocError("scores is one column, so give `classes`: the class of each item of its lists.")
    else:
        arguments["scores"] = scores = listed(arguments["scores"])
        arguments["classes"] = list(map(name_of, scores))


@declared()
def confusion_matrix(
    data: Data,
    actual: Class,
    predicted: Class,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The confusion matrix of any number of classes: a row for each pair, empty cells included.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        actual, predicted: The columns of the true and the predicted class.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each pair of classes.

        - actual, predicted, n: The pair, and its rows.
        - share_of_actual: Their share of the actual class.
        - n_missing: Rows left out for lack of either class.
    """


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
    """Precision, recall and F1 of each class, then their macro, weighted and micro averages.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        actual, predicted: The columns of the true and the predicted class.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        A row for each class, then one for each average.

        - class: Null in the row of an average.
        - average: "macro", "weighted" or "micro"; null in the row of a class.
        - support: The rows that truly have the class, or all rows for an average.
        - precision, recall, f1: The class against the rest. An average leaves out classes where the rate is undefined.
        - accuracy: The class against the rest, or the overall accuracy for an average.
        - n_missing: Rows left out for lack of either class.
    """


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
    """The macro, weighted and Hand-Till AUC, from a score column for each class. `classes` defaults to their names.

    Args:
        data: A Polars, pandas or Arrow table, a DuckDB relation, a file's path, or a table's name with `con`.
        label: The column of true classes.
        scores: A score column for each class, or one column of lists or a two-dimensional array.
        classes: The class of each score column, in the same order.
        group_by: The column or columns to group by. They come before the result's own columns.
        weight: A column of row weights. A weight of 3 acts as three rows.
        lower_is_positive: Whether a low score speaks for its class.
        con: Your own DuckDB connection, for its tables or its settings.

    Returns:
        One row for each group.

        - macro, weighted: The mean AUC of each class against the rest: plain, and by class size.
        - hand_till: The mean AUC over pairs of classes.
        - n, n_missing: Rows counted, and rows left out for lack of a label or a score.
    """
