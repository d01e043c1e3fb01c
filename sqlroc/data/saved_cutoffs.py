"""Reads `cutoffs` from anything that `data` may be, so that they flag the rows that they flagged before saving."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

from sqlroc.connections.sessions import Connection
from sqlroc.data import arrays, frames
from sqlroc.data.files import cells, paths
from sqlroc.data.labels import NUMBER_TYPE
from sqlroc.data.sources import Needs, Source, open_source
from sqlroc.errors import PREFIX, SqlrocError, translated_errors, wrong_kind


def read(cutoffs: Any, con: Connection | None) -> pl.DataFrame | None:
    """The keys of a text file stay text, since only the rows can say what they are."""
    if cutoffs is None or isinstance(cutoffs, pl.DataFrame):
        return cutoffs
    is_stored = isinstance(cutoffs, str | os.PathLike | duckdb.DuckDBPyRelation)
    is_frame = isinstance(cutoffs, pl.LazyFrame | pa.Table | pa.RecordBatch) or frames.is_pandas(cutoffs, "DataFrame")
    if not (is_stored or is_frame or isinstance(cutoffs, Mapping)):
        raise wrong_kind(
            "cutoffs", cutoffs, "a table, a mapping of arrays, a file's path or, with con=, a table's name"
        )
    try:
        with translated_errors():
            if is_frame:
                return frames.as_polars(cutoffs, lambda names: list(range(len(names)))).lazy().collect()
            if is_stored:
                return _read_stored(cutoffs, con)
            return arrays.as_frame(cutoffs) if np.ndim(cutoffs.get("threshold", [])) else pl.DataFrame([dict(cutoffs)])
    except SqlrocError as error:
        raise SqlrocError(f"in cutoffs, {str(error).removeprefix(PREFIX)}") from error


def _read_stored(cutoffs: Any, con: Connection | None) -> pl.DataFrame:
    needs = Needs(whole=True, as_text=True)
    threshold = needs.add("threshold", "number")
    with open_source(cutoffs, needs, con) as source:
        table: pl.DataFrame = source.con.sql(source.query).pl()
    if isinstance(cutoffs, str | os.PathLike) and paths.KINDS["JSON"].intersection(
        Path(os.fspath(cutoffs).lower()).suffixes
    ):
        _check_json(table[threshold].to_list())
    return table.drop(threshold).rename(source.rest)


def _check_json(thresholds: list[float | None]) -> None:
    numbers = [each for each in thresholds if each is not None]
    if None in thresholds or not thresholds:  # A row of nulls alone is read as no row.
        raise SqlrocError(
            "a threshold is null. JSON cannot hold the infinity that flags nothing, and most programs write null for "
            "it. Save the cutoffs as CSV or Parquet."
        )
    if all(round(each, 10) == each for each in numbers) and any(round(each, 8) != each for each in numbers):
        raise SqlrocError(
            "the thresholds look rounded to 10 decimals, as pandas' to_json does, so they may flag other rows than "
            "they did. Save the cutoffs as CSV or Parquet."
        )


def with_keys_typed(cutoffs: pl.DataFrame, keys: Mapping[str, str], source: Source) -> pl.DataFrame:
    """Keys that are text get the type that they have in the rows. `keys` are the columns' names, by alias."""
    for alias in (alias for alias in keys if cutoffs[alias].dtype == pl.String):
        kind = str(source.con.sql(f"SELECT {alias} FROM ({source.query})").types[0])
        if kind != "VARCHAR" and not kind.startswith(("ENUM", "UUID")):
            cutoffs = cutoffs.with_columns(_typed(cutoffs[alias], kind, keys[alias], source.con).alias(alias))
    return cutoffs


def _typed(texts: pl.Series, kind: str, name: str, con: Connection) -> pl.Series:
    value = f"TRY_CAST(text AS {kind})"
    # A cast would round 1.5 to the group 2, and cut noon to that day's group.
    if kind == "DATE":
        value = f"CASE WHEN {value} = TRY_CAST(text AS TIMESTAMP) THEN {value} END"
    elif kind != "FLOAT" and re.match(NUMBER_TYPE, kind):
        value = f"CASE WHEN sqlroc_double({value}) IS NOT DISTINCT FROM TRY_CAST(text AS DOUBLE) THEN {value} END"
    is_missing = texts.str.contains(cells.MISSING)
    if kind in ("FLOAT", "DOUBLE"):  # There, NaN is a group of its own.
        is_missing &= texts.str.to_lowercase() != "nan"
    present = pl.select(pl.when(~is_missing).then(texts)).to_series()
    query = f"SELECT {value} FROM (SELECT unnest(CAST(? AS VARCHAR[])) AS text)"
    values: pl.Series = con.sql(query, params=[present.to_list()]).pl().to_series()
    if strays := present.filter(values.is_null()).drop_nulls().to_list():
        raise SqlrocError(
            f"cutoffs has {strays[0]!r} in the column {name!r}, which is of type {kind} in the rows. "
            "Give the column one type in both."
        )
    return values
