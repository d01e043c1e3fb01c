"""NumPy sorts and counts. Each group comes as two lists: the scores of its positives and of its negatives."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Counts = NDArray[Any]  # whole numbers, or sums of weights

WORTH_A_THREAD = 200_000


class Points(NamedTuple):
    """From the origin down: the rows at each score, and those at or above it."""

    score: Scores
    pos: Counts
    neg: Counts
    tp: Counts
    fp: Counts


def all_points(pos: Scores, neg: Scores) -> Points:
    scores = np.concatenate([neg, [np.inf], pos])
    down = scores.argsort(kind="stable")[::-1]  # A stable sort only has to merge the sorted runs.
    scores = scores[down]
    n_flagged = np.flatnonzero(np.append(scores[:-1] != scores[1:], True))
    tp = np.cumsum(down > len(neg), dtype=np.int64)[n_flagged]
    fp = n_flagged - tp
    return Points(scores[n_flagged], np.diff(tp, prepend=0), np.diff(fp, prepend=0), tp, fp)


def corners(pos: Scores, neg: Scores) -> Points:
    """The origin, the point of the highest score, and the points that add a positive."""
    top = neg[-1:] if not len(pos) or (len(neg) and neg[-1] > pos[-1]) else neg[:0]
    down = np.concatenate([[np.inf], top, pos[::-1]])
    ends = np.flatnonzero(np.append(down[:-1] != down[1:], True))
    scores, tp = down if len(ends) == len(down) else down[ends], ends
    tp[1:] -= len(top)
    below = _n_below(neg, scores)
    tied = np.zeros(len(scores), np.int64)
    if len(neg):
        at = np.flatnonzero(neg.take(below, mode="clip") == scores)
        tied[at] = neg.searchsorted(scores[at], side="right") - below[at]
    return Points(scores, np.diff(tp, prepend=0), tied, tp, np.subtract(len(neg), below, out=below))


def points_at(pos: Scores, neg: Scores, rising: Scores) -> Points:
    """The origin and the points of the given scores."""
    scores = np.append(np.inf, rising[::-1])
    tp, fp = (len(each) - each.searchsorted(scores) for each in (pos, neg))
    pos_above, neg_above = (len(each) - each.searchsorted(scores, side="right") for each in (pos, neg))
    return Points(scores, tp - pos_above, fp - neg_above, tp, fp)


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


def in_order(scores: Scores, *amounts: Counts) -> list[Counts]:
    """The scores from the lowest up, and then each of the rows' amounts in that order."""
    order = scores.argsort()
    return [each[order] for each in (scores, *amounts)]


def sorted_classes(is_pos: NDArray[np.bool_], scores: Scores, *amounts: Counts) -> list[list[Counts]]:
    """The positives and the negatives, each as `in_order` gives them."""

    def of_class(members: NDArray[np.bool_]) -> list[Counts]:
        chosen = [each.compress(members) for each in (scores, *amounts)]
        if amounts:
            return in_order(*chosen)
        chosen[0].sort()  # Without amounts to carry along, this is several times quicker.
        return chosen

    if len(scores) < WORTH_A_THREAD:
        return [of_class(is_pos), of_class(~is_pos)]
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(of_class, (is_pos, ~is_pos)))


def running(amounts: Counts) -> Counts:
    """The sums of none of the amounts, of the first, of the first two, and so on."""
    # Long sums of fractions need the extra digits, or noise would decide between equally good cutoffs.
    sums = np.append(0, amounts).cumsum(dtype=np.longdouble if amounts.dtype == float else np.int64)
    return sums.astype(amounts.dtype)


def weighed(points: Points, pos_weights: Counts, neg_weights: Counts) -> Points:
    """The points with their rows' weights in place of their numbers."""
    pos, neg = running(pos_weights[::-1]), running(neg_weights[::-1])
    tp, fp = pos[points.tp], neg[points.fp]
    return Points(points.score, tp - pos[points.tp - points.pos], fp - neg[points.fp - points.neg], tp, fp)
