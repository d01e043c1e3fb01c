"""What an argument can be. A signature's annotations say so, and all of sqlroc reads it from there."""

import functools
import inspect
from collections.abc import Callable, Iterable
from datetime import date
from typing import Annotated, Any, Literal, ParamSpec, TypeAlias, TypedDict

import numpy as np
import polars as pl
import pyarrow as pa

from sqlroc import metrics
from sqlroc.catalog.declarations import DEFAULT_THRESHOLD, Role, declare
from sqlroc.connections.sessions import Connection
from sqlroc.data.frames import is_pandas
from sqlroc.data.labels import Label, Labels
from sqlroc.data.sources import Column, Data
from sqlroc.errors import SqlrocError
from sqlroc.running.calls import call
from sqlroc.udfs.own_metrics import Metric

__all__ = ["DEFAULT_THRESHOLD", "Connection", "Data", "Label", "Labels"]

# Values of the row. In SQL they are expressions.
Outcome: TypeAlias = Annotated[Column, Role.OUTCOME]
Outcomes: TypeAlias = Annotated[Column | Iterable[Column], Role.OUTCOME]
Class: TypeAlias = Annotated[Column, Role.CLASS]
Score: TypeAlias = Annotated[Column, Role.SCORE]
Scores: TypeAlias = Annotated[Column | Iterable[Column], Role.SCORE]
Number: TypeAlias = Annotated[Column, Role.NUMBER]
Numbers: TypeAlias = Annotated[Column | Iterable[Column], Role.NUMBERS]
Cost: TypeAlias = Annotated[float | Column, Role.COST]

# Columns that tell rows apart, and tables. In SQL they are names in quotes.
Key: TypeAlias = Annotated[Column, Role.KEY]
Keys: TypeAlias = Annotated[Column | Iterable[Column], Role.KEYS]
Cutoffs: TypeAlias = Annotated[Data, Role.TABLE]

# Any other annotation is that of a constant.
Objective: TypeAlias = Annotated[str | Metric, Role.METRIC]
Reference: TypeAlias = str | float | bool | date | Iterable[str | date] | Iterable[float]
Direction: TypeAlias = bool | Iterable[bool]
WeightKind: TypeAlias = Literal["frequency", "sampling", "downsampled"]
AucMethod: TypeAlias = Literal["adjusted", "delong"]
Strategy: TypeAlias = Literal["uniform", "quantile"]
Rule: TypeAlias = Literal["youden", "corner", "min_cost", "best"]

Parameters = ParamSpec("Parameters")


class Options(TypedDict, total=False):
    """The keywords that most functions share. `declared` writes them out in the signature that `help` shows."""

    positive: Labels | None
    negative: Labels | None
    group_by: Keys
    weight: Number | None
    lower_is_positive: Direction
    con: Connection | None


_DEFAULTS = {"group_by": (), "lower_is_positive": False}
_OPTIONS = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name), annotation=kind)
    for name, kind in Options.__annotations__.items()
]


def declared(**traits: Any) -> Callable[[Callable[Parameters, pl.DataFrame]], Callable[Parameters, pl.DataFrame]]:
    """Makes a signature call the table macro of its name. `traits` are the fields of `Declaration`."""

    def decorate(signature: Callable[Parameters, pl.DataFrame]) -> Callable[Parameters, pl.DataFrame]:
        parameters = inspect.signature(signature)
        *own, last = parameters.parameters.values()
        if last.kind is last.VAR_KEYWORD:
            parameters = vars(signature)["__signature__"] = parameters.replace(parameters=own + _OPTIONS)
        declaration = declare(signature, **traits)

        @functools.wraps(signature)
        def function(*positional: Parameters.args, **named: Parameters.kwargs) -> pl.DataFrame:
            _refuse_arrays(signature.__name__, positional, named)
            try:
                given = parameters.bind(*positional, **named)
            except TypeError as error:
                raise TypeError(f"{signature.__name__}() {error}") from None
            given.apply_defaults()
            return call(declaration, given.arguments)

        return function

    return decorate


def _refuse_arrays(name: str, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
    """A call in scikit-learn's style may even fit the signature, as `confusion_at(y, p, 0.5)` does."""
    data, label, *_ = (*positional, "", "")
    is_array = isinstance(data, list | tuple | np.ndarray | pl.Series | pa.Array | pa.ChunkedArray)
    if "y_true" in named or ((is_array or is_pandas(data, "Series")) and not isinstance(label, str)):
        twin = f"use sqlroc.metrics.{name}(y, p, ...), or " if name in metrics.__all__ else ""
        raise SqlrocError(
            f"sqlroc.{name} takes a table and the names of its columns. "
            f'For arrays, {twin}give them names: {{"y": y, "p": p}} is such a table.'
        )
