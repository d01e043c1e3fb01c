"""Polars Series as the cases of the aggregate forms. What is not plainly right goes through the macros' own checks."""

from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from sqlroc.catalog.quoting import macro_call
from sqlroc.connections.sessions import session
from sqlroc.data import frames
from sqlroc.data.sources import lend
from sqlroc.errors import SqlrocError, translated_errors
from sqlroc.udfs.aggregates import Cases


@lru_cache(maxsize=1024, typed=True)
def ask(macro: str, *constants: Any) -> Any:
    """A scalar macro's value, or its error."""
    with translated_errors(), session(None) as con:
        return con.execute(f"SELECT {macro_call(macro, constants, {})}").fetchall()[0][0]


def cases_of(
    label: pl.Series, score: pl.Series, weight: pl.Series | None, lower_is_positive: bool
) -> tuple[Cases, float]:
    """Also the weight of the rows that lack a label or a score."""
    if len(label) != len(score):
        label, score = _filled(label=label, score=score)
    if weight is not None:
        rows = _filled(label=label, score=score, weight=weight)
        if not are_weights(rows["weight"]):
            rows = _checked(rows)
        label, score, weight = rows.filter(rows["weight"] > 0)
    is_pos = truths(label)
    if is_pos is None or not (score.dtype == pl.Boolean or are_exact(score)):
        is_pos, score, _ = _checked(pl.select(label=label, score=score, weight=1))
    missing: float = 0
    weight = None if weight is None else weight.cast(pl.Float64)
    if is_pos.has_nulls() or score.has_nulls():
        is_complete = is_pos.is_not_null() & score.is_not_null()
        missing = float((~is_complete if weight is None else weight.filter(~is_complete)).sum())
        is_pos, score = is_pos.filter(is_complete), score.filter(is_complete)
        weight = None if weight is None else weight.filter(is_complete)
    scores = np.asarray(score.to_numpy(), dtype=np.float64)
    weights = None if weight is None else weight.to_numpy()
    return Cases(is_pos.to_numpy(), 0 - scores if lower_is_positive else scores, weights), missing


def _filled(**columns: pl.Series) -> pl.DataFrame:
    """A constant fills its column."""
    if len({len(column) for column in columns.values()} - {1}) > 1:
        lengths = " and ".join(f"{name} has {len(column):,}" for name, column in columns.items())
        raise SqlrocError(f"the columns differ in their number of values: {lengths}. Filter them all alike.")
    return pl.select((pl.lit(each).first() if len(each) == 1 else each).alias(name) for name, each in columns.items())


def are_exact(numbers: pl.Series) -> bool:
    if numbers.dtype.is_float():
        return bool(numbers.is_finite().all())
    return numbers.dtype.is_integer() and bool((numbers.cast(pl.Float64).abs() < 2**53).all())


def are_weights(weights: pl.Series) -> bool:
    if not are_exact(weights) or weights.has_nulls():
        return False
    lightest, heaviest = ask("sqlroc_lightest"), ask("sqlroc_heaviest", weights.dtype.is_integer())
    return bool(((weights == 0) | weights.cast(pl.Float64).is_between(lightest, heaviest)).all())


def truths(label: pl.Series) -> pl.Series | None:
    if label.dtype == pl.Boolean:
        return label
    if label.dtype.is_integer() or label.dtype.is_float():
        is_one = label == 1
        return is_one if (is_one | (label == 0)).all() else None
    if label.dtype in (pl.String, pl.Categorical, pl.Enum):
        texts = label.cast(pl.String)
        meanings = {text: ask("sqlroc_truth", text) for text in texts.drop_nulls().unique().head(20)}
        is_pos = texts.replace_strict(meanings, default=None, return_dtype=pl.Boolean)
        return is_pos if is_pos.null_count() == label.null_count() else None
    return None


def _checked(rows: pl.DataFrame) -> pl.DataFrame:
    with translated_errors(), session(None) as con, ExitStack() as cleanup:
        view = lend(con, rows.cast(pl.Schema(frames.stand_ins(rows.schema))), cleanup)
        call = f"sqlroc_input('{view}', label, score, [], weight, false)"
        checked: pl.DataFrame = con.sql(f"SELECT is_pos AS label, score, weight FROM {call}").pl()
        return checked
