"""Users' own metrics. One UDF serves them all, because a UDF cannot be replaced or safely dropped."""

import inspect
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from sqlroc.catalog.quoting import Sql
from sqlroc.errors import wrong_kind

Cells = NDArray[np.float64]
Metric = Callable[[Cells, Cells, Cells, Cells], ArrayLike]

_metrics: dict[int, Metric] = {}
_numbers = itertools.count()


def udf(
    number: pa.ChunkedArray, tp: pa.ChunkedArray, fp: pa.ChunkedArray, fn: pa.ChunkedArray, tn: pa.ChunkedArray
) -> pa.Array:
    metric = _metrics[number[0].as_py()]
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.asarray(metric(tp.to_numpy(), fp.to_numpy(), fn.to_numpy(), tn.to_numpy()), dtype=np.float64)
    if values.shape != (len(number),):
        raise ValueError(
            f"sqlroc: a metric must give one number for each item of its arrays, not shape {values.shape}."
        )
    return pa.array(values, mask=~np.isfinite(values))


def keep(metric: Metric) -> Sql:
    """The metric as an SQL expression of tp, fp, fn and tn, for the life of the process."""
    return _expression(_add(metric))


@contextmanager
def borrow(metric: Metric) -> Iterator[Sql]:
    number = _add(metric)
    try:
        yield _expression(number)
    finally:
        del _metrics[number]


def _add(metric: Metric) -> int:
    try:
        with suppress(ValueError):  # Compiled functions have no signature.
            inspect.signature(metric).bind("tp", "fp", "fn", "tn")
    except TypeError:
        raise wrong_kind("the metric", metric, "a function of the four arrays (tp, fp, fn, tn)") from None
    number = next(_numbers)
    _metrics[number] = metric
    return number


def _expression(number: int) -> Sql:
    return Sql(f"sqlroc_udf_metric({number}, tp::DOUBLE, fp::DOUBLE, fn::DOUBLE, tn::DOUBLE)")
