"""Answers by brute force in exact fractions, sharing nothing with the product."""

import math
from fractions import Fraction
from typing import NamedTuple


def exact(number):
    """The decimal that was meant, such as 1/10 for 0.1."""
    return Fraction(str(number))


class Row(NamedTuple):
    y: bool
    s: float
    w: Fraction
    amount: Fraction


class Point(NamedTuple):
    threshold: float
    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction


def n_flagged(frame, threshold):
    """The weight of the scored rows at or above the threshold, labelled or not."""
    return sum(exact(w) for s, w in frame.select("s", "w").rows() if s is not None and s >= threshold)


def rows_of(frame):
    present = frame.drop_nulls(["y", "s"]).select("y", "s", "w", "amount").rows()
    return [Row(y, s, exact(w), exact(amount)) for y, s, w, amount in present if w]


def at(rows, threshold):
    cells = [(True, True), (False, True), (True, False), (False, False)]
    return Point(threshold, *(sum(row.w for row in rows if (row.y, row.s >= threshold) == cell) for cell in cells))


def points(rows):
    return [at(rows, threshold) for threshold in [math.inf, *sorted({row.s for row in rows}, reverse=True)]]


def ratio(part, whole):
    return Fraction(part) / whole if whole else None


def has_both_classes(rows):
    return len({row.y for row in rows}) == 2


def auc(rows):
    pairs = [(a, b) for a in rows if a.y for b in rows if not b.y]
    wins = sum(a.w * b.w * Fraction((a.s > b.s) + (a.s >= b.s), 2) for a, b in pairs)
    return ratio(wins, sum(a.w * b.w for a, b in pairs))


def youden(rows):
    """max() and min() return the first of equal points, which flags fewest."""
    return max(points(rows), key=lambda p: ratio(p.tp, p.tp + p.fn) - ratio(p.fp, p.fp + p.tn))


def cost(rows, threshold, costs):
    """`costs` is (fp, fn, tp, tn), each a number or 'amount'."""
    position = {(False, True): 0, (True, False): 1, (True, True): 2, (False, False): 3}
    prices = [costs[position[row.y, row.s >= threshold]] for row in rows]
    return sum(
        row.w * (row.amount if price == "amount" else exact(price)) for row, price in zip(rows, prices, strict=True)
    )


def cheapest(rows, costs, max_flagged=math.inf, frame=None):
    allowed = [point for point in points(rows) if frame is None or n_flagged(frame, point.threshold) <= max_flagged]
    return min(allowed, key=lambda point: cost(rows, point.threshold, costs))
