"""The aggregate forms in NumPy, for UDFs and Polars expressions. Each mirrors a kernel of sql/sweep/lists.sql."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sqlroc.udfs import kernels
from sqlroc.udfs.kernels import Points, Scores

POINT = pa.struct([(name, pa.float64()) for name in ("threshold", "tp", "fp")])


class Cases(NamedTuple):
    """One group's complete rows. A higher score is more positive, and weights are above 0, or None for all 1."""

    is_pos: NDArray[np.bool_]
    scores: Scores
    weights: Scores | None

    def total(self, amounts: Any = None) -> Any:
        """The weight of all rows or, given a truth or an amount for each, the weighted sum of those."""
        if self.weights is not None:
            return (self.weights if amounts is None else self.weights * amounts).sum()
        return (
            len(self.scores)
            if amounts is None
            else np.count_nonzero(amounts)
            if amounts.dtype == bool
            else amounts.sum()
        )

    def cells(self, flagged: NDArray[np.bool_]) -> list[Any]:
        """tp, fp, fn and tn."""
        return [self.total(members & side) for side in (flagged, ~flagged) for members in (self.is_pos, ~self.is_pos)]

    def sweep(self, kernel: Callable[[Scores, Scores], Points] = kernels.corners) -> tuple[Points, float, float]:
        """At least the kernel's points, and the sizes of the two classes."""
        if self.weights is None:
            (pos,), (neg,) = kernels.sorted_classes(self.is_pos, self.scores)
            return kernel(pos, neg), len(pos), len(neg)
        weights = self.weights.astype(float, copy=False)  # Products of whole weights could overflow.
        (pos, pos_weights), (neg, neg_weights) = kernels.sorted_classes(self.is_pos, self.scores, weights)
        points = kernels.weighed(kernel(pos, neg), pos_weights, neg_weights)
        return points, points.tp[-1].item(), kernels.running(neg_weights[::-1])[-1].item()


def auc(cases: Cases) -> float | None:
    at, n_pos, n_neg = cases.sweep()
    if not (twice_pairs := 2 * n_pos * n_neg):
        return None
    area = (twice_pairs - (at.pos * (2 * at.fp - at.neg)).sum().item()) / twice_pairs
    return float(area) if area >= 1e-14 else 0.0  # as in sqlroc_beyond_noise


def average_precision(cases: Cases) -> float | None:
    at, n_pos, _ = cases.sweep()
    return min(float((at.pos[1:] * (at.tp[1:] / (at.tp[1:] + at.fp[1:]))).sum()) / n_pos, 1) if n_pos else None


def ks(cases: Cases) -> float | None:
    at, n_pos, n_neg = cases.sweep()
    if not n_pos or not n_neg:
        return None
    return float(
        max((at.tp / n_pos - at.fp / n_neg).max(), ((at.fp - at.neg) / n_neg - (at.tp - at.pos) / n_pos).max())
    )


def youden(cases: Cases) -> float | None:
    at, n_pos, n_neg = cases.sweep()
    return _first_cheapest(at, n_pos, n_neg, float(n_pos), float(n_neg)) if n_pos and n_neg else None


def cheapest(cases: Cases, cost_fp: float, cost_fn: float) -> float | None:
    # Unless a false alarm is a gain, a point that adds only negatives cannot beat the one before it.
    at, n_pos, n_neg = cases.sweep(kernels.all_points if cost_fp < 0 else kernels.corners)
    return _first_cheapest(at, n_pos, n_neg, cost_fp, cost_fn) if n_pos or n_neg else None


def _first_cheapest(at: Points, n_pos: float, n_neg: float, cost_fp: float, cost_fn: float) -> float:
    loss = at.fp * cost_fp + (n_pos - at.tp) * cost_fn
    least = loss.min()
    size = abs(least) + n_neg * max(-cost_fp, 0) + n_pos * max(-cost_fn, 0)
    slack = min(1e-12 * size, 0.5) if size < 2**53 else 1e-12 * size
    return float(at.score[np.argmax(loss - least <= slack)])


def udf(measure: Callable[[Cases], float | None]) -> Callable[[pa.ChunkedArray], pa.Array]:
    return lambda lists: pa.array([cases and measure(cases) for cases in _each_group(lists)], pa.float64())


def cheapest_udf(lists: pa.ChunkedArray, costs_fp: pa.ChunkedArray, costs_fn: pa.ChunkedArray) -> pa.Array:
    groups = zip(_each_group(lists), costs_fp.to_numpy(), costs_fn.to_numpy(), strict=True)
    return pa.array([cases and cheapest(cases, *costs) for cases, *costs in groups], pa.float64())


def points_udf(lists: pa.ChunkedArray) -> pa.Array:
    groups = list(_each_group(lists))
    curves = [cases.sweep(kernels.all_points)[0] for cases in groups if cases is not None]
    lengths = iter(len(curve.score) for curve in curves)
    offsets = np.cumsum([0, *(0 if cases is None else next(lengths) for cases in groups)])
    columns = [np.concatenate([[], *(getattr(curve, name) for curve in curves)]) for name in ("score", "tp", "fp")]
    is_absent = pa.array([cases is None for cases in groups])
    return pa.LargeListArray.from_arrays(
        offsets, pa.StructArray.from_arrays(columns, fields=list(POINT)), mask=is_absent
    )


def _each_group(lists: pa.ChunkedArray) -> Iterator[Cases | None]:
    for chunk in lists.chunks:
        offsets: Any = chunk.offsets.to_numpy()
        fields = chunk.values.flatten()
        is_weighted = (fields[2].to_numpy(False) != 1).any()
        if is_weighted or fields[0].null_count or fields[1].null_count:
            is_complete = fields[2].to_numpy(False) > 0
            for each in fields[:2]:
                is_complete &= each.is_valid().to_numpy(False)
            offsets, fields = np.append(0, is_complete.cumsum())[offsets], [each.filter(is_complete) for each in fields]
        is_pos, scores, weights = (each.to_numpy(zero_copy_only=False) for each in fields)
        for is_present, rows in zip(chunk.is_valid().to_pylist(), map(slice, offsets, offsets[1:]), strict=True):
            yield Cases(is_pos[rows], scores[rows], weights[rows] if is_weighted else None) if is_present else None
