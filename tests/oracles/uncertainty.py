"""Intervals and tests, from the formulas that docs/uncertainty.md names."""

from dataclasses import replace

import numpy as np
from scipy import stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy


def placements(rows):
    """The share of the other class that each row is ranked rightly against, ties counting half."""

    def below(members):
        twice = rows.passed(members, rows.rank) + rows.passed(members, np.nextafter(rows.rank, np.inf))
        return ratio(twice / 2, rows.w @ members)

    return np.where(rows.y, below(~rows.y), 1 - below(rows.y))


def mean_and_error(rows, values, cluster, weight_kind):
    """DeLong's standard error of the mean placement, and Obuchowski's for clusters."""
    if not rows.has_both_classes:
        return np.nan, np.nan
    mean, classes = np.average(values, weights=rows.w * rows.y), (rows.y, ~rows.y)
    if weight_kind == "frequency" and not cluster:
        sizes = [tidy(rows.w @ members) for members in classes]
        if min(sizes) <= 1:
            return mean, np.nan
        squares = [(rows.w * members) @ (values - mean) ** 2 for members in classes]
        return mean, np.sqrt(sum(total / n / (n - 1) for total, n in zip(squares, sizes, strict=True)))
    units = rows.of(cluster).astype(int) if cluster else np.arange(len(values))
    pos, neg = (np.bincount(units, rows.w * members * (values - mean)) / (rows.w @ members) for members in classes)
    n = np.array([len(np.unique(each)) for each in (units[rows.y], units[~rows.y], units)])
    return mean, np.sqrt(np.maximum(ratio(n, n - 1) @ [pos @ pos, neg @ neg, 2 * pos @ neg], 0))


def normal_interval(mean, se, level, least):
    low, high = np.clip(mean + stats.norm.ppf((1 + level) / 2) * se * np.array([-1, 1]), least, 1)
    return {"se": se, "ci_low": low, "ci_high": high}


@oracle({}, ANY_SCALE | {"cluster": "patient", "level": 0.8})
def auc_ci(rows, level=0.95, cluster=None, weight_kind=None):
    area, se = mean_and_error(rows, placements(rows), cluster, weight_kind)
    return {"auc": area} | normal_interval(area, se, level, 0) | rows.sizes


def paired(rows, lower_is_positive_a, lower_is_positive_b):
    """Each score's view of the rows that have both."""
    label = np.where(np.isnan(rows.columns["s"] + rows.columns["b"]), np.nan, rows.columns["y"])
    both = replace(rows, columns=rows.columns | {"y": label})
    return replace(both, score="s", lower=lower_is_positive_a), replace(both, score="b", lower=lower_is_positive_b)


@oracle({}, {"lower_is_positive_b": True}, {"cluster": "patient", "level": 0.8})
def compare_auc(rows, level=0.95, cluster=None, weight_kind=None, lower_is_positive_a=False, lower_is_positive_b=False):
    a, b = paired(rows, lower_is_positive_a, lower_is_positive_b)
    difference, se = mean_and_error(a, placements(a) - placements(b), cluster, weight_kind)
    z = difference / se if not se < 1e-12 else 0 if abs(difference) < 1e-12 else np.nan
    return {
        "auc_a": auc_ci(a)["auc"], "auc_b": auc_ci(b)["auc"], "difference": difference, "z": z,
        "p_value": 2 * stats.norm.sf(abs(z)), "n": a.w.sum(), "n_missing": a.n_missing,
        **normal_interval(difference, se, level, -1),
    }  # fmt: skip


def wilson(hits, w, level, weight_kind):
    """The weighted share of hits, and the two rates from which it lies z standard errors away."""
    if not len(w):
        return np.nan, np.nan, np.nan
    rate, n = np.average(hits, weights=w), w.sum()
    if weight_kind == "sampling":
        variance = np.sum((w * (hits - rate) / n) ** 2)
        n = n**2 / (w @ w) if hits.all() or not hits.any() else rate * (1 - rate) / variance
    spread = stats.norm.ppf((1 + level) / 2) ** 2 / n
    return rate, *np.sort(np.roots([1 + spread, -2 * rate - spread, rate**2]))


@oracle({}, ANY_SCALE | {"threshold": 0.25, "level": 0.8})
def confusion_ci(rows, threshold=0.5, level=0.95, weight_kind=None):
    flagged = rows.rank >= rows.turn(threshold)
    among = {"accuracy": rows.w > 0, "precision": flagged, "recall": rows.y, "specificity": ~rows.y, "npv": ~flagged}
    figures = [wilson((flagged == rows.y)[each], rows.w[each], level, weight_kind) for each in among.values()]
    names = ["estimate", "ci_low", "ci_high"]
    return {"metric": list(among)} | columns_of([dict(zip(names, each, strict=True)) for each in figures])


def mcnemar(a, b):
    if a + b <= 10_000 and abs(a - round(a)) + abs(b - round(b)) < 1e-9:
        return stats.binomtest(round(a), round(a + b)).pvalue if a + b else 1
    return stats.chi2.sf(max(abs(a - b) - 1, 0) ** 2 / (a + b), 1)


@oracle({}, {"threshold_a": 0.25, "threshold_b": 0.6, "lower_is_positive_b": True})
def swap_set(
    rows, threshold_a=0.5, threshold_b=0.5, weight_kind=None, lower_is_positive_a=False, lower_is_positive_b=False
):
    a, b = paired(rows, lower_is_positive_a, lower_is_positive_b)
    y, by_a, by_b = a.y, a.rank >= a.turn(threshold_a), b.rank >= b.turn(threshold_b)
    cells = {
        "both_right": (by_a == y) & (by_b == y), "both_wrong": (by_a != y) & (by_b != y),
        "only_a_right": (by_a == y) & (by_b != y), "only_b_right": (by_a != y) & (by_b == y),
        "pos_newly_flagged": y & by_b & ~by_a, "neg_newly_flagged": ~y & by_b & ~by_a,
        "pos_no_longer_flagged": y & by_a & ~by_b, "neg_no_longer_flagged": ~y & by_a & ~by_b,
    }  # fmt: skip
    sums, w = {name: a.w @ members for name, members in cells.items()}, a.w[by_a != by_b]
    kish = w.sum() / (w @ w) if weight_kind == "sampling" and len(w) else 1
    p_value = mcnemar(kish * sums["only_a_right"], kish * sums["only_b_right"]) if len(y) else None
    return sums | {"p_value": p_value, "n_missing": a.n_missing}
