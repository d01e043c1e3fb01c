"""NumPy sorts and counts. Each group comes as two lists: the scores of its positives and of its negatives."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Counts = NDArray[Any]  # whole numbers, or sums of weights
Result = TypeVar("Result")

WORTH_A_THREAD = 200_000


class Points(NamedTuple):
    """From the origin down: the rows at each score, and those at or above it."""

    score: Scores
    pos: Counts
    neg: Counts
    tp: Counts
    fp: Counts


def each_group(
    kernel: Callable[[Scores, Scores], Result], positives: pa.ChunkedArray, negatives: pa.ChunkedArray
) -> list[Result]:
    """The kernel's result on each group's sorted scores."""
    groups = list(zip(_lists(positives), _lists(negatives), strict=True))
    if sum(len(pos) + len(neg) for pos, neg in groups) < WORTH_A_THREAD * max(1, len(groups) / 200):
        return [kernel(np.sort(pos), np.sort(neg)) for pos, neg in groups]
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        if len(groups) == 1:
            return [kernel(*threads.map(np.sort, groups[0]))]
        return list(threads.map(lambda group: kernel(*map(np.sort, group)), groups))


def _lists(column: pa.ChunkedArray) -> Iterator[Scores]:
    for chunk in column.chunks:
        values, offsets = chunk.values.to_numpy(), chunk.offsets.to_numpy().tolist()
        yield from (values[offsets[row] : offsets[row + 1]] for row in range(len(chunk)))


def all_points(pos: Scores, neg: Scores) -> Points:
    scores = np.concatenate([neg, [np.inf], pos])
    down = scores.argsort(kind="stable")[::-1]  # A stable sort only has to merge the sorted runs.
    scores = scores[down]
    n_flagged = np.flatnonzero(np.append(scores[:-1] != scores[1:], True))
    tp = np.cumsum(down > len(neg), dtype=np.int64)[n_flagged]
    fp = n_flagged - tp
    return Points(scores[n_flagged], np.diff(tp, prepend=0), np.diff(fp, prepend=0), tp, fp)


def corners(pos: Scores, neg: Scores) -> Points:
    """The origin and the points that add a positive."""
    down = np.concatenate([[np.inf], pos[::-1]])
    tp = np.flatnonzero(np.append(down[:-1] != down[1:], True))
    scores = down if len(tp) == len(down) else down[tp]
    below = _n_below(neg, scores)
    tied = np.zeros(len(scores), np.int64)
    if len(neg):
        at = np.flatnonzero(neg.take(below, mode="clip") == scores)
        tied[at] = neg.searchsorted(scores[at], side="right") - below[at]
    return Points(scores, np.diff(tp, prepend=0), tied, tp, np.subtract(len(neg), below, out=below))


def _n_below(neg: Scores, scores: Scores) -> Counts:
    """For falling scores. Each stretch of them searches only its own stretch of negatives, which stays in the cache."""
    below, size = np.empty(len(scores), np.int64), 4096

    def search(start: int) -> None:
        keys = scores[start : start + size][::-1]
        first, last = neg.searchsorted(keys[[0, -1]])
        np.add(neg[first:last].searchsorted(keys), first, out=below[start : start + size][::-1])

    starts = range(0, len(scores), size)
    if len(scores) < WORTH_A_THREAD:
        list(map(search, starts))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            list(threads.map(search, starts))
    return below


def sorted_classes(is_pos: NDArray[np.bool_], scores: Scores) -> tuple[Scores, Scores]:
    def of_class(members: NDArray[np.bool_]) -> Scores:
        chosen = scores.compress(members)
        chosen.sort()
        return chosen

    if len(scores) < WORTH_A_THREAD:
        return of_class(is_pos), of_class(~is_pos)
    with ThreadPoolExecutor(2) as threads:
        pos, neg = threads.map(of_class, (is_pos, ~is_pos))
    return pos, neg


def weighted_points(is_pos: NDArray[np.bool_], scores: Scores, weights: Scores) -> Points:
    down = scores.argsort()[::-1]
    scores = np.append(np.inf, scores[down])
    ends = np.flatnonzero(np.append(scores[:-1] != scores[1:], True))
    is_pos, weights = is_pos[down], weights[down]
    # Long sums of fractions need the extra digits, or noise would decide between equally good cutoffs.
    tp, fp = (
        np.append(0, weights * members).cumsum(dtype=np.longdouble)[ends].astype(float) for members in (is_pos, ~is_pos)
    )
    return Points(scores[ends], np.diff(tp, prepend=0), np.diff(fp, prepend=0), tp, fp)
