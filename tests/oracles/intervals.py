"""Intervals for a rate, from the formulas of docs/uncertainty.md."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from oracles.base import ratio


class Share(NamedTuple):
    rate: float
    low: float
    high: float
    rows: np.ndarray  # the hits and the misses, in effective rows
    units: np.ndarray  # the weight of one such row


def is_sampled(weight_kind):
    return weight_kind in ("sampling", "downsampled")


def hidden_weight(rows, weight_kind, among=None):
    """In an audit, the typical weight of the rows `among`, or of all if there are none. Otherwise 0."""
    if weight_kind != "sampling" or all(len(set(rows.w[members])) < 2 for members in (rows.y, ~rows.y)):
        return 0
    w = rows.w[among] if among is not None and among.any() else rows.w
    return w @ w / w.sum()


def audited_size(total, size, hidden):
    return np.minimum(size, (total + hidden) ** 2 / (total**2 / size + hidden**2)) if hidden else size


def critical_z(level):
    return stats.norm.ppf((1 + level) / 2)


def kish(w):
    return w.sum() ** 2 / (w @ w)


def adjusted_n(rate, variance, k):
    return (rate * (1 - rate) + 0.5 / k) / (variance + 0.5 / k**2)


def wilson_ends(rate, n, level):
    """The two rates from which this one lies z standard errors away."""
    if np.isnan(rate + n):
        return np.nan, np.nan
    spread = critical_z(level) ** 2 / n
    return np.sort(np.roots([1 + spread, -2 * rate - spread, rate**2]))


def effective_n(hits, w, weight_kind):
    if not is_sampled(weight_kind):
        return w.sum()
    rate = np.average(hits, weights=w)
    return kish(w) if hits.all() or not hits.any() else rate * (1 - rate) / np.sum((w * (hits - rate) / w.sum()) ** 2)


def wilson(hits, w, level, weight_kind, hidden=0):
    if not len(w):
        return np.nan, np.nan, np.nan
    rate = np.average(hits, weights=w)
    n = effective_n(hits, w, weight_kind)
    if hidden:
        hit, miss = ((w**2 @ each + 2 * hidden**2) / (w @ each + 2 * hidden) for each in (hits, ~hits))
        n = w.sum() / (miss if not hits.any() else hit if hits.all() else hit * (1 - rate) + miss * rate)
    return rate, *wilson_ends(rate, n, level)


def typical_weights(rows):
    pos, neg = (ratio(rows.w**2 @ members, rows.w @ members) for members in (rows.y, ~rows.y))
    return (neg if np.isnan(pos) else pos), (pos if np.isnan(neg) else neg)


def design_effect(hits, w, weight_kind, clusters):
    rate, n = np.average(hits, weights=w), len(np.unique(clusters))
    spread = w * w if is_sampled(weight_kind) else w
    by_rows = adjusted_n(rate, spread @ (hits - rate) ** 2 / w.sum() ** 2, w.sum() ** 2 / spread.sum())
    variance = ratio(n, n - 1) * np.sum(np.bincount(clusters, w * (hits - rate)) ** 2) / w.sum() ** 2
    return np.maximum(by_rows / adjusted_n(rate, variance, kish(np.bincount(clusters, w))), 1)


def share(hits, w, unseen, level, weight_kind, clusters=None, method="adjusted", hidden=(0, 0)):
    if not len(w):
        return Share(np.nan, np.nan, np.nan, np.full(2, np.nan), np.full(2, np.nan))
    totals, unseen, hidden = np.array([w @ hits, w @ ~hits]), np.maximum(unseen, hidden), np.array(hidden)
    units = np.full(2, w.sum() / effective_n(hits, w, weight_kind))
    if is_sampled(weight_kind) and method == "adjusted":
        units = (np.array([w**2 @ hits, w**2 @ ~hits]) + unseen**2 + hidden**2) / (totals + unseen + hidden)
    if clusters is not None:
        units *= design_effect(hits, w, weight_kind, clusters)
    rows = totals / units

    def least(side):
        rate, few = rows[side] / rows.sum(), np.maximum(1, np.floor(rows[side] + 0.125))
        poisson = rate * stats.gamma.ppf(1 - level, few) / few if few <= 3 and method == "adjusted" else 1
        in_rows = np.minimum(wilson_ends(rate, rows.sum(), level)[0], poisson)
        return in_rows * units[side] / (in_rows * units[side] + (1 - in_rows) * units[1 - side])

    return Share(totals[0] / totals.sum(), least(0), 1 - least(1), rows, units)
