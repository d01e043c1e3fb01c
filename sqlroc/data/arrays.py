"""Arrays and Series, in a mapping or in place of a column's name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from sqlroc.data.frames import from_pandas, is_pandas
from sqlroc.errors import SqlrocError, wrong_kind


def as_frame(columns: Mapping[Any, Any]) -> pl.DataFrame:
    series = [_as_series(str(name), values) for name, values in columns.items()]
    if len({len(each) for each in series}) > 1:
        lengths = ", ".join(f"{each.name!r} has {len(each):,}" for each in series)
        raise SqlrocError(f"the arrays differ in length: {lengths}. Give each one value for every row.")
    indexed = [values for values in columns.values() if is_pandas(values, "Series")]
    for values in indexed[1:]:
        _check_order(indexed[0], values)
    return pl.DataFrame(series)


def as_columns(argument: str, value: Any, data: Any) -> Any:
    """The argument, with each array in it as an expression. One without a name takes the argument's."""
    if isinstance(value, list | tuple):
        return [as_columns(f"{argument}_{place}", each, data) for place, each in enumerate(value, start=1)]
    if not (isinstance(value, np.ndarray | pl.Series | pa.Array | pa.ChunkedArray) or is_pandas(value, "Series")):
        return value
    if not isinstance(data, pl.DataFrame | pa.Table | pa.RecordBatch) and not is_pandas(data, "DataFrame"):
        raise wrong_kind(argument, value, "a column's name, unless data is a frame in memory or a mapping of arrays")
    series = _as_series(str(getattr(value, "name", None) or argument), value)
    if len(series) != len(data):
        raise SqlrocError(
            f"{argument} has {len(series):,} values, but data has {len(data):,} rows. Give one for each row."
        )
    if is_pandas(value, "Series") and is_pandas(data, "DataFrame"):
        _check_order(data, value)
    return pl.lit(series)


def _check_order(first: Any, second: Any) -> None:
    """pandas would match such rows by their labels, and sqlroc by their places."""
    if not first.index.equals(second.index) and first.index.isin(second.index).all():
        raise SqlrocError(
            "two pandas objects have the same index in different orders. Align them with reindex(), "
            "or pass .to_numpy() to match the rows by position."
        )


def _as_series(name: str, values: Any) -> pl.Series:
    if is_pandas(values, "Series"):
        return from_pandas(name, values).alias(name)
    if isinstance(values, np.ma.MaskedArray):
        values = pa.array(values.data, mask=np.ma.getmaskarray(values))
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values.ravel()
    if isinstance(values, np.ndarray) and values.dtype == object:
        values = values.tolist()
    if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise wrong_kind(name, values, "an array with one value for each row")
    try:
        return pl.Series(name, pa.array(values) if isinstance(values, list | tuple) else values)
    except (pa.ArrowException, TypeError) as error:
        raise SqlrocError(f"column {name!r} mixes types ({error}). Convert it to one type.") from error
