"""Intervals and tests, from the formulas that docs/uncertainty.md names."""

from dataclasses import replace

import numpy as np
from scipy import stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy
from oracles.intervals import (
    adjusted_n,
    audited_size,
    critical_z,
    hidden_weight,
    is_sampled,
    kish,
    share,
    typical_weights,
    wilson_ends,
)


def placements(rows):
    """The share of the other class that each row is ranked rightly against, ties counting half."""

    def below(members):
        twice = rows.passed(members, rows.rank) + rows.passed(members, np.nextafter(rows.rank, np.inf))
        return ratio(twice / 2, rows.w @ members)

    return np.where(rows.y, below(~rows.y), 1 - below(rows.y))


def delong(rows, values, cluster, weight_kind):
    """The mean placement, its standard error (Obuchowski's for clusters), and each class's variance and size."""
    if not rows.has_both_classes:
        return np.nan, np.nan, np.full(2, np.nan), np.full(2, np.nan)
    mean, classes = np.average(values, weights=rows.w * rows.y), (rows.y, ~rows.y)
    if weight_kind == "frequency" and not cluster:
        sizes = np.array([tidy(rows.w @ members) for members in classes])
        squares = np.array([(rows.w * members) @ (values - mean) ** 2 for members in classes])
        variances = squares / sizes / np.where(sizes > 1, sizes - 1, np.nan)
        return mean, np.sqrt(variances.sum()), variances, sizes
    units = rows.of(cluster).astype(int) if cluster else np.arange(len(values))
    pos, neg = (np.bincount(units, rows.w * members * (values - mean)) / (rows.w @ members) for members in classes)
    n = np.array([len(np.unique(each)) for each in (units[rows.y], units[~rows.y], units)])
    terms = ratio(n, n - 1) * [pos @ pos, neg @ neg, 2 * pos @ neg]
    sizes = np.array([kish(np.bincount(units, rows.w * members)) for members in classes])
    return mean, np.sqrt(np.maximum(terms.sum(), 0)), terms[:2], sizes


def cluster_evidence(rows, values, cluster, weight_kind):
    """Bell and McCaffrey's standard error, its degrees of freedom, and the classes' sizes after the design effect."""
    mean, by_rows, _, row_sizes = delong(rows, values, None, weight_kind)
    sizes = delong(rows, values, cluster, weight_kind)[3]
    if not sizes.min() > 2 - 1e-9:
        return np.nan, np.nan, sizes
    units, residuals = rows.of(cluster).astype(int), 0
    for members in rows.y, ~rows.y:
        shares = rows.w * members / (rows.w @ members)
        residuals += np.bincount(units, shares * (values - mean)) / np.sqrt(1 - np.bincount(units, shares))
    se = np.linalg.norm(residuals)
    effect = max(se / by_rows, 1) ** 2 if by_rows > 1e-12 else np.inf
    return se, sizes.min() - 1, np.maximum(sizes, row_sizes / effect)


def least_size(rows, sizes, hidden):
    return audited_size(np.array([rows.w @ rows.y, rows.w @ ~rows.y]), np.array(sizes), hidden).min()


def hidden_variance(rows, hidden):
    return (hidden / (min(rows.w @ rows.y, rows.w @ ~rows.y) + hidden) / 3) ** 2 if hidden else 0


def area_rows(rows, area, se, sizes, weight_kind):
    """The number of rows on which a rate would be as sure as this AUC."""
    hidden = hidden_weight(rows, weight_kind)
    return adjusted_n(area, se**2 + hidden_variance(rows, hidden), least_size(rows, sizes, hidden))


def area_interval(area, se, n, level, method):
    if method == "delong":
        return np.clip(area + critical_z(level) * se * np.array([-1, 1]), 0, 1)
    return wilson_ends(area, n, level)


@oracle({}, {"method": "delong"}, ANY_SCALE | {"cluster": "patient", "level": 0.8})
def auc_ci(rows, level=0.95, cluster=None, weight_kind=None, method="adjusted"):
    area, se, _, sizes = delong(rows, placements(rows), cluster, weight_kind)
    error = se
    if cluster and method == "adjusted":
        error, df, sizes = cluster_evidence(rows, placements(rows), cluster, weight_kind)
        error *= stats.t.ppf((1 + level) / 2, df) / critical_z(level)
    low, high = area_interval(area, se, area_rows(rows, area, error, sizes, weight_kind), level, method)
    return {"auc": area, "se": se, "ci_low": low, "ci_high": high} | rows.sizes


@oracle({}, ANY_SCALE | {"level": 0.8})
def average_precision_ci(rows, level=0.95, weight_kind=None):
    y, w, cuts = rows.y, rows.w, rows.rank
    spread = w * w if is_sampled(weight_kind) else w
    seen = [members.sum() if is_sampled(weight_kind) else tidy(w @ members) for members in (y, ~y)]
    tp, fp = rows.flagged(y, cuts), rows.flagged(~y, cuts)
    area = ratio((w * y) @ (tp / (tp + fp)), w @ y)
    if min(seen) <= 1:
        return {"average_precision": area} | dict.fromkeys(["se", "ci_low", "ci_high"]) | rows.sizes

    def over_positives(values, keys, side):
        """For each row, the sum over the positives whose key is under its own, or on the "right" at most its own."""
        order = np.argsort(keys)
        return np.r_[0, np.cumsum((values * y)[order])][np.searchsorted(keys[order], keys, side)]

    # The derivative of the area by each row's weight.
    up = tp / (tp + fp) - area + over_positives(w * fp / (tp + fp) ** 2, cuts, "right")
    down = over_positives(w * tp / (tp + fp) ** 2, cuts, "right")
    se = np.sqrt(spread @ np.where(y, up, down) ** 2) / (w @ y)
    tie = np.unique(cuts, return_inverse=True)[1]
    unit = ratio(np.bincount(tie, spread * y), np.bincount(tie, w * y))[tie]
    unseen = max((spread @ ~y) / (w @ ~y) - (spread @ y) / (w @ y), 0)
    others = np.maximum(tp - unit, 0) / (np.maximum(tp + fp - unit, unit) + unseen)
    hidden = hidden_weight(rows, weight_kind)
    lost, sizes = hidden / (w @ y + hidden), [(w @ members) ** 2 / (spread @ members) for members in (y, ~y)]
    n = adjusted_n(area, se**2 + (area * lost) ** 2, least_size(rows, sizes, hidden))
    low, high = (
        wilson_ends(np.average(others[y], weights=w[y]) * (1 - lost), n, level)[0],
        wilson_ends(area, n, level)[1],
    )
    return {"average_precision": area, "se": se, "ci_low": low, "ci_high": high} | rows.sizes


def paired(rows, lower_is_positive_a, lower_is_positive_b):
    """Each score's view of the rows that have both."""
    label = np.where(np.isnan(rows.columns["s"] + rows.columns["b"]), np.nan, rows.columns["y"])
    both = replace(rows, columns=rows.columns | {"y": label})
    return replace(both, score="s", lower=lower_is_positive_a), replace(both, score="b", lower=lower_is_positive_b)


def welch(variances, sizes):
    return variances.sum() ** 2 / (variances**2 / np.maximum(sizes - 1, 1)).sum() if variances.sum() > 1e-24 else 1


def difference_test(difference, se, df, widening, level):
    z = difference / se if not se < 1e-12 else 0 if abs(difference) < 1e-12 else np.nan
    margin = stats.t.ppf((1 + level) / 2, df) * se

    def reach(gap):
        return margin if margin < gap else widening + np.sqrt(widening**2 + margin**2 - 2 * widening * gap)

    low, high = np.clip(
        [difference - reach(max(2 * difference, 0)), difference + reach(max(-2 * difference, 0))], -1, 1
    )
    return {"difference": difference, "ci_low": low, "ci_high": high, "p_value": 2 * stats.t.sf(abs(z), df)}, z


@oracle({}, {"lower_is_positive_b": True, "method": "delong"}, {"cluster": "patient", "level": 0.8})
def compare_auc(
    rows, level=0.95, cluster=None, weight_kind=None, method="adjusted",
    lower_is_positive_a=False, lower_is_positive_b=False,
):  # fmt: skip
    a, b = paired(rows, lower_is_positive_a, lower_is_positive_b)
    gains = placements(a) - placements(b)
    difference, se, variances, sizes = delong(a, gains, cluster, weight_kind)
    if method == "delong":
        test, z = difference_test(difference, se, np.inf, 0, level)
    else:
        error, df = se, welch(variances, sizes) if se > 1e-12 else np.maximum(sizes.min() - 1, 1)
        if cluster:
            error, df, sizes = cluster_evidence(a, gains, cluster, weight_kind)
        k = sizes.min()
        variance = np.maximum(error**2 * (k + 3) / k, (0.7 / (k + 1)) ** 2)
        variance += hidden_variance(a, hidden_weight(a, weight_kind))
        test, z = difference_test(difference, np.sqrt(variance), df, critical_z(level) ** 2 / (8 * k), level)
    areas = {"auc_a": auc_ci(a)["auc"], "auc_b": auc_ci(b)["auc"]}
    return areas | test | {"se": se, "z": z, "n": a.w.sum(), "n_missing": a.n_missing}


def confusion_shares(rows, threshold, level, weight_kind, cluster=None, method="adjusted"):
    y, flagged = rows.y, rows.rank >= rows.turn(threshold)
    pos, neg = typical_weights(rows)
    everyone, right, heavier = np.ones(len(y), bool), flagged == y, max(pos, neg)
    # Which rows count, which of them are hits, and the weight of an unseen hit and of an unseen miss.
    rates = {
        "accuracy": (everyone, right, heavier, heavier), "precision": (flagged, y, pos, neg),
        "recall": (y, flagged, pos, pos), "specificity": (~y, ~flagged, neg, neg), "npv": (~flagged, ~y, neg, pos),
        "flag_rate": (everyone, flagged, heavier, heavier),
    }  # fmt: skip
    above, below, anywhere = (hidden_weight(rows, weight_kind, among) for among in (flagged, ~flagged, everyone))
    hidden = {
        "accuracy": (anywhere, anywhere), "precision": (above, above), "recall": (above, below),
        "specificity": (anywhere, anywhere), "npv": (below, below), "flag_rate": (anywhere, anywhere),
    }  # fmt: skip
    clusters = rows.of(cluster).astype(int) if cluster else None
    return {
        name: share(
            hits[among],
            rows.w[among],
            unseen,
            level,
            weight_kind,
            clusters[among] if cluster else None,
            method,
            hidden[name],
        )
        for name, (among, hits, *unseen) in rates.items()
    }


def class_correlation(rows, threshold, cluster):
    if not cluster or not rows.has_both_classes:
        return 0
    right, clusters = (rows.rank >= rows.turn(threshold)) == rows.y, rows.of(cluster).astype(int)
    u, v = (
        np.round(np.bincount(clusters, rows.w * each * (right - np.average(right, weights=rows.w * each))), 12)
        for each in (rows.y, ~rows.y)
    )
    return max(np.nan_to_num(ratio(u @ v, np.sqrt((u @ u) * (v @ v)))), 0)


def ratio_interval(top, bottom, shares, correlation, level):
    """`top` and `bottom` are functions of recall and of specificity."""
    fewest = np.min([each.rows for each in shares])
    if np.isnan(fewest):
        return ratio(top(shares[0].rate), bottom(shares[1].rate)), np.nan, np.nan

    def together(u, v):
        return np.exp(np.minimum(np.sqrt(u * u + v * v + 2 * correlation * u * v), 300))

    values, middles, errors, reaches, bounds = [], [], [], [], []
    for function, each in zip((top, bottom), shares, strict=True):
        padded = each.rows + 0.5 * (fewest == 0)
        middle = (padded * each.units)[0] / (padded @ each.units)
        slope = np.log(function(middle + 1e-30j)).imag * 1e30  # the complex-step derivative
        values.append(function(each.rate))
        middles.append(function(middle))
        errors.append(abs(slope) * middle * (1 - middle) * np.sqrt((1 / padded).sum()))
        bounds.append(function(np.array([each.low, each.high]))[:: 1 if slope > 0 else -1])
        ends = np.where(bounds[-1] > 0, bounds[-1], np.nan)
        reaches.append(abs(np.log(ratio(ends, values[-1]))))
    estimate, middle, span = ratio(*values), middles[0] / middles[1], together(*critical_z(level) * np.array(errors))
    lows, highs = [middle / span, estimate], [middle * span, estimate]
    if np.isnan(values).all() or not np.any(values):
        return np.nan, np.nan, np.nan
    lows += [ratio(bounds[0][0], bounds[1][1])] if np.isnan(estimate) else []
    highs += [ratio(bounds[0][1], bounds[1][0])] if estimate == 0 else []
    if fewest < 10 - 1e-9:
        lows.append(estimate / together(reaches[0][0], reaches[1][1]))
        highs.append(estimate * together(reaches[0][1], reaches[1][0]))
    return estimate, np.nanmin(lows), np.nanmax(highs)


@oracle(
    {}, {"method": "wilson"}, {"prevalence": 0.1}, ANY_SCALE | {"threshold": 0.25, "level": 0.8}, {"cluster": "patient"}
)
def confusion_ci(rows, threshold=0.5, level=0.95, weight_kind=None, cluster=None, prevalence=None, method="adjusted"):
    shares = confusion_shares(rows, threshold, level, weight_kind, cluster, method)
    figures = {name: each[:3] for name, each in shares.items()}
    both, correlation = (shares["recall"], shares["specificity"]), class_correlation(rows, threshold, cluster)
    for name, terms in {
        "lr_pos": (lambda r: r, lambda s: 1 - s),
        "lr_neg": (lambda r: 1 - r, lambda s: s),
        "dor": (lambda r: ratio(r, 1 - r), lambda s: ratio(1 - s, s)),
    }.items():
        figures[name] = ratio_interval(*terms, both, correlation, level)
    if prevalence:
        recall, specificity = (each.rate for each in both)

        def chances(if_positive, if_negative, ends):
            chance = ratio(prevalence * if_positive, prevalence * if_positive + (1 - prevalence) * if_negative)
            low, high = 1 - 1 / (1 + np.array(ends) * prevalence / (1 - prevalence))
            return np.array([chance, np.minimum(low, chance), np.maximum(high, chance)])

        figures["precision"] = chances(recall, 1 - specificity, figures["lr_pos"][1:])
        figures["npv"] = 1 - chances(1 - recall, specificity, figures["lr_neg"][1:])[[0, 2, 1]]
    names = ["estimate", "ci_low", "ci_high"]
    return {"metric": list(figures)} | columns_of([dict(zip(names, each, strict=True)) for each in figures.values()])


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

    def test(among):
        w, for_a = a.w[among & (by_a != by_b)], (by_a == y)[among & (by_a != by_b)]
        scale = w.sum() / (w @ w + 2 * hidden_weight(a, weight_kind) ** 2) if is_sampled(weight_kind) and len(w) else 1
        return mcnemar(scale * (w @ for_a), scale * (w @ ~for_a)) if among.any() else None

    tests = {"p_value": test(y | ~y), "p_value_pos": test(y), "p_value_neg": test(~y)}
    return {name: a.w @ members for name, members in cells.items()} | tests | {"n_missing": a.n_missing}
