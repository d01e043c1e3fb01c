"""Brings pandas and Arrow tables to Polars, and Polars' types to those that DuckDB can scan."""

import re
from collections.abc import Callable, Mapping
from datetime import timezone
from typing import TYPE_CHECKING, Any

import polars as pl
import pyarrow as pa

from sqlroc.errors import SqlrocError

if TYPE_CHECKING:
    import pandas

# Types that do not survive a trip through DuckDB, and what stands in for them.
_STAND_INS: dict[object, pl.DataType] = {
    pl.Float16: pl.Float32(),
    pl.Categorical: pl.String(),
    pl.Enum: pl.String(),
    pl.Duration: pl.Int64(),
    pl.Null: pl.Int64(),
    pl.Int128: pl.Decimal(38, 0),
    pl.UInt128: pl.Decimal(38, 0),
}

# Polars knows zones by name only. These keep an offset that is no whole number of hours.
_ZONE_AT = {
    "+03:30": "Asia/Tehran",
    "+04:30": "Asia/Kabul",
    "+05:30": "Asia/Kolkata",
    "+05:45": "Asia/Kathmandu",
    "+06:30": "Asia/Yangon",
    "+09:30": "Australia/Darwin",
}


def is_pandas(value: object, kind: str) -> bool:
    """Asks the value and not the module, which DuckDB or Arrow may be halfway through importing in another thread."""
    return any(each.__name__ == kind and each.__module__.split(".")[0] == "pandas" for each in type(value).__mro__)


def zone_name(zone: str) -> str:
    """A name for Arrow's time zone, which may be an offset such as +01:00. UTC stands in for an offset without one."""
    if not zone.startswith(("+", "-")):
        return zone
    is_whole = re.fullmatch(r"[+-]\d\d:00", zone) and -12 <= int(zone[:3]) <= 14 and int(zone[:3])
    return f"Etc/GMT{-int(zone[:3]):+}" if is_whole else _ZONE_AT.get(zone, "UTC")


def stand_ins(dtypes: Mapping[str, pl.DataType]) -> dict[str, pl.DataType]:
    if pl.Object in dtypes.values():
        raise SqlrocError("a column holds Python objects. Convert it to numbers or text.")
    return {name: _STAND_INS[kind.base_type()] for name, kind in dtypes.items() if kind.base_type() in _STAND_INS}


def as_polars(data: Any, needed: Callable[[list[str]], list[int]]) -> pl.DataFrame | pl.LazyFrame:
    """`needed` gives the positions of the columns to convert, from the names of all."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data
    if isinstance(data, pa.Table | pa.RecordBatch):
        table = pa.table(data.select(needed(data.schema.names)))
        for at, field in enumerate(table.schema):
            if pa.types.is_timestamp(field.type) and field.type.tz:
                named = pa.timestamp(field.type.unit, zone_name(field.type.tz))
                table = table.set_column(at, field.name, table[at].cast(named))
        return pl.DataFrame(table).cast({name: pl.Enum(order) for name, order in _arrow_orders(table).items()})
    if is_pandas(data, "DataFrame"):
        if levels := [name for name in data.index.names if name is not None and name not in data.columns]:
            data = data.reset_index(levels)
        names = [str(name) for name in data.columns]
        return pl.DataFrame({names[at]: from_pandas(names[at], data.iloc[:, at]) for at in needed(names)})
    raise SqlrocError(
        f"data is a {type(data).__name__}, but must be a Polars, pandas or Arrow table, a mapping of arrays, "
        "a DuckDB relation, a file path or, with con=, a table name."
    )


def _arrow_orders(table: pa.Table) -> dict[str, list[str]]:
    """The values of each ordered dictionary of text, which Polars would take for an unordered one."""
    return {
        field.name: column.combine_chunks().dictionary.to_pylist()
        for field, column in zip(table.schema, table.columns, strict=True)
        if pa.types.is_dictionary(field.type) and field.type.ordered and "string" in str(field.type.value_type)
    }


def from_pandas(name: str, column: "pandas.Series") -> pl.Series:
    """Periods and intervals, which Polars lacks, become text. They and ordered categories keep their order."""
    import pandas

    lacked = pandas.PeriodDtype | pandas.IntervalDtype
    if isinstance(column.dtype, pandas.DatetimeTZDtype) and (offset := column.dtype.tz.utcoffset(None)) is not None:
        column = column.dt.tz_convert(zone_name(str(timezone(offset)).removeprefix("UTC") or "UTC"))
    if isinstance(column.dtype, lacked):
        column = column.astype("category")
    if isinstance(column.dtype, pandas.CategoricalDtype):
        categories = column.cat.categories
        has_own_order = categories.inferred_type == "string" or not categories.is_monotonic_increasing
        if isinstance(categories.dtype, lacked) or (column.cat.ordered and has_own_order):
            texts = [str(category) for category in categories]
            return pl.Series([*texts, None], dtype=pl.Enum(texts)).gather(column.cat.codes.to_numpy("int64"))
    try:
        return pl.Series(column, nan_to_null=True)
    except pa.ArrowException as error:
        raise SqlrocError(f"column {name!r} mixes types ({error}). Convert it to one type.") from error
