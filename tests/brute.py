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

    @property
    def counts(self):
        return [float(count) for count in self[1:]]


def n_flagged(frame, threshold):
    """The weight of the scored rows at or above the threshold, labelled or not."""
    return sum(exact(w) for s, w in frame.select("s", "w").rows() if s is not None and s >= threshold)


def n_scored(frame):
    return n_flagged(frame, -math.inf)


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


def corner(rows):
    return min(points(rows), key=lambda p: ratio(p.fn, p.tp + p.fn) ** 2 + ratio(p.fp, p.fp + p.tn) ** 2)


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


def metric(name, tp, fp, fn, tn):
    """For MCC, its square with its sign, which orders points alike and stays exact."""
    n, recall, specificity = tp + fp + fn + tn, ratio(tp, tp + fn), ratio(tn, tn + fp)
    both = None if recall is None or specificity is None else recall + specificity
    chance = ratio((tp + fp) * (tp + fn) + (tn + fp) * (tn + fn), n * n)
    determinant = tp * tn - fp * fn
    return {
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "f2": ratio(5 * tp, 5 * tp + fp + 4 * fn),
        "f0_5": ratio(5 * tp, 5 * tp + 4 * fp + fn),
        "accuracy": ratio(tp + tn, n),
        "balanced_accuracy": None if both is None else both / 2,
        "youden_j": None if both is None else both - 1,
        "mcc": ratio(determinant * abs(determinant), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "kappa": ratio(ratio(tp + tn, n) - chance, 1 - chance) if n else None,
        "precision": ratio(tp, tp + fp),
        "recall": recall,
        "specificity": specificity,
        "npv": ratio(tn, tn + fn),
    }[name]


def best(frame, maximize, max_flagged=math.inf, max_flag_rate=1, **minimums):
    rows = rows_of(frame)

    def is_feasible(p):
        return (
            metric(maximize, *p[1:]) is not None
            and n_flagged(frame, p.threshold) <= min(max_flagged, exact(max_flag_rate) * n_scored(frame))
            and all((metric(name.removeprefix("min_"), *p[1:]) or 0) >= exact(low) for name, low in minimums.items())
        )

    feasible = [p for p in points(rows) if is_feasible(p)]
    top = max((metric(maximize, *p[1:]) for p in feasible), default=None)
    optima = [p for p in feasible if metric(maximize, *p[1:]) == top]
    return next((p for p in optima if not any(q != p and q.fp <= p.fp and q.fn <= p.fn for q in optima)), None)


def band(frame, cost_fp, cost_review, max_reviewed=math.inf):
    """(cost, flag point, review point) of the cheapest pair, where a miss costs the row's amount."""
    rows = rows_of(frame)
    curve = points(rows)
    flagged = [n_flagged(frame, point.threshold) for point in curve]
    missed = [cost(rows, point.threshold, (0, "amount", 0, 0)) for point in curve]
    pairs = [
        (
            upper.fp * exact(cost_fp) + (lower.tp + lower.fp - upper.tp - upper.fp) * exact(cost_review) + missed[j],
            upper,
            lower,
        )
        for i, upper in enumerate(curve)
        for j, lower in enumerate(curve)
        if j >= i and flagged[j] - flagged[i] <= max_reviewed
    ]
    return min(pairs, key=lambda pair: pair[0])
