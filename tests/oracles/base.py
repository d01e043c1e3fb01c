"""What the oracles share: their register, one group's rows, and sums over them."""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

ORACLES = {}
ANY_SCALE = {"score": "x"}


class Oracle(NamedTuple):
    answer: Callable
    cases: tuple
    prepare: Callable


class Between(NamedTuple):
    """The range of a random figure."""

    low: float
    high: float
    nulls: Set = frozenset([False])  # whether it may be NULL, and whether it may not


def oracle(*cases, prepare=lambda frame, case: frame):
    """Registers an oracle with the arguments to try. The first and the last set also run on the large input."""

    def register(answer):
        ORACLES[answer.__name__] = Oracle(answer, cases, prepare)
        return answer

    return register


def tidy(total):
    """Weights and costs have few decimals, so rounding gives their sums exactly."""
    return np.round(total, 6)


def ratio(part, whole):
    return part / np.where(whole == 0, np.nan, whole)


def columns_of(records):
    return {name: [record[name] for record in records] for name in records[0]} if records else {}


@dataclass
class Rows:
    """One group. `y`, `rank` and `w` are of the rows with a label and a score; a higher rank is more positive."""

    columns: dict
    weight: np.ndarray
    score: str = "s"
    lower: bool = False

    def where(self, keep):
        return replace(self, columns={k: v[keep] for k, v in self.columns.items()}, weight=self.weight[keep])

    def weighted(self, weight):
        return replace(self, weight=weight).where(weight > 0)

    def turn(self, values):
        """From scores to ranks, and back."""
        return np.multiply(values, -1.0 if self.lower else 1.0)

    def of(self, column):
        """A column or a constant, for each complete row."""
        return self.columns[column][self.complete] if isinstance(column, str) else np.full(len(self.w), column)

    @cached_property
    def complete(self):
        return ~np.isnan(self.columns["y"]) & ~np.isnan(self.columns[self.score])

    @cached_property
    def y(self):
        return self.of("y") == 1

    @cached_property
    def rank(self):
        return self.turn(self.of(self.score))

    @cached_property
    def w(self):
        return self.weight[self.complete]

    @cached_property
    def cuts(self):
        """The ranks of the curve's points, from flagging nothing to flagging everything."""
        return np.append(np.inf, np.unique(self.rank)[::-1])

    @property
    def has_both_classes(self):
        return self.y.any() and not self.y.all()

    @property
    def n_missing(self):
        return self.weight[~self.complete].sum()

    @property
    def sizes(self):
        return {"n_pos": self.w @ self.y, "n_neg": self.w @ ~self.y, "n_missing": self.n_missing}

    def flagged(self, values, cuts):
        return sum_from(self.rank, self.w * values, cuts)

    def passed(self, values, cuts):
        return sum_from(-self.rank, self.w * values, np.negative(cuts), strictly=True)

    def n_flagged(self, cuts):
        scored = ~np.isnan(self.columns[self.score])
        return sum_from(self.turn(self.columns[self.score][scored]), self.weight[scored], cuts)

    def counts(self, cuts):
        tp, fp = self.flagged(self.y, cuts), self.flagged(~self.y, cuts)
        return {"tp": tp, "fp": fp, "fn": tidy(self.w @ self.y - tp), "tn": tidy(self.w @ ~self.y - fp)}

    def cost(self, cuts, cost_fp, cost_fn, cost_tp=0, cost_tn=0):
        if_flagged = np.where(self.y, self.of(cost_tp), self.of(cost_fp))
        if_passed = np.where(self.y, self.of(cost_fn), self.of(cost_tn))
        return tidy(self.flagged(if_flagged, cuts) + self.passed(if_passed, cuts))


def sum_from(ranks, values, cuts, strictly=False):
    """For each cut, the sum of the values that rank at or above it."""
    order = np.argsort(ranks)
    tails = np.append(np.cumsum(values[order][::-1])[::-1], 0)
    return tidy(tails[np.searchsorted(ranks[order], cuts, side="right" if strictly else "left")])


def rates(tp, fp, fn, tn):
    n, recall, specificity = tp + fp + fn + tn, ratio(tp, tp + fn), ratio(tn, tn + fp)
    fpr, fnr = ratio(fp, fp + tn), ratio(fn, tp + fn)
    by_chance = (tp + fp) * (tp + fn) + (tn + fp) * (tn + fn)
    return {
        "tp": tp, "fp": fp, "fn": fn, "tn": tn, "n": n, "recall": recall, "specificity": specificity,
        "fpr": fpr, "fnr": fnr, "precision": ratio(tp, tp + fp), "npv": ratio(tn, tn + fn),
        "accuracy": ratio(tp + tn, n), "error_rate": ratio(fp + fn, n),
        "baseline_accuracy": ratio(np.maximum(tp + fn, fp + tn), n),
        "f1": ratio(2 * tp, 2 * tp + fp + fn), "f2": ratio(5 * tp, 5 * tp + fp + 4 * fn),
        "f0_5": ratio(5 * tp, 5 * tp + 4 * fp + fn),
        "balanced_accuracy": (recall + specificity) / 2, "youden_j": recall - fpr,
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "kappa": ratio(n * (tp + tn) - by_chance, tidy(n * n - by_chance)),
        "lr_pos": ratio(recall, fpr), "lr_neg": ratio(fnr, specificity),
        "prevalence": ratio(tp + fn, n), "flag_rate": ratio(tp + fp, n),
    }  # fmt: skip


def rates_at(rows, cuts, names):
    every = rates(**rows.counts(cuts))
    return {name: every[name] for name in names.split()}


def thinned(curve, max_points, keep=(), ends=(0, -1)):
    """Any real points in order will do: both ends and `keep` among them, and all of them where they fit."""
    thresholds = curve["threshold"]
    if max_points is None or len(thresholds) <= max_points:
        return curve

    def at_the_points_of(found):
        chosen = np.flatnonzero(np.isin(thresholds, found["threshold"].to_numpy()))
        assert len(chosen) == found.height <= max_points
        assert set(thresholds[[*ends, *keep]]) <= set(found["threshold"]), "an end or the cheapest point is missing"
        kept = {name: values[chosen] if np.ndim(values) else values for name, values in curve.items()}
        return kept | ({"point": np.arange(len(chosen))} if "point" in curve else {})

    return at_the_points_of
