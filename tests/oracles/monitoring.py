"""Deployed cutoffs, and one value of a column against the others."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import optimize, stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy
from oracles.confusion import confusion_at
from oracles.curves import ROW_COSTS
from oracles.cutoffs import context, cutoffs_for, outcome, threshold_of_group
from oracles.intervals import hidden_weight, kish, share
from oracles.uncertainty import (
    area_interval,
    confusion_shares,
    delong,
    difference_test,
    hidden_variance,
    least_size,
    placements,
    welch,
)

FOLDS = {"across": "fold", "reference": 2}
CUTOFFS_BY_FOLD = pl.DataFrame({"fold": [1, 2, 3], "threshold": [0.25, 0.5, 0.75]})


def parts(rows, across):
    return {value: rows.where(rows.columns[across] == value) for value in np.unique(rows.columns[across])}


def estimated_cost(decided, cutoffs_by, costs):
    """Every scored row costs the mean of the labelled rows that its cutoff decided alike."""
    owners = parts(decided, *cutoffs_by).values() if cutoffs_by else [decided]
    sides = [own.where(own.columns[own.score] == flag) for own in owners for flag in (0, 1)]
    return sum(side.weight.sum() * ratio(side.cost(1, **costs), side.w.sum()) for side in sides if len(side.weight))


@oracle({"cutoffs": cutoffs_for}, ANY_SCALE | ROW_COSTS | {"cutoffs": CUTOFFS_BY_FOLD, "cutoffs_by": ["fold"]})
def judge_cutoffs(rows, cutoffs, cutoffs_by=None, **costs):
    scores = rows.columns[rows.score]
    thresholds = rows.columns["fold"] / 4 if cutoffs_by else threshold_of_group(rows.columns["g"])
    flags = np.where(np.isnan(scores), np.nan, rows.turn(scores) >= rows.turn(thresholds))
    decided = replace(rows, columns=rows.columns | {rows.score: flags}, lower=False)
    cost = decided.cost(1, **costs) if costs and len(rows.w) else np.nan
    return confusion_at(decided, 1) | {
        "threshold": thresholds[0] if len(set(thresholds)) == 1 else None,
        "total_cost": cost,
        "mean_cost": ratio(cost, rows.w.sum()),
        "n_scored": decided.n_flagged(0),
        "n_flagged": decided.n_flagged(1),
        "labelled_share": ratio(rows.w.sum(), decided.n_flagged(0)),
        "estimated_cost": estimated_cost(decided, cutoffs_by, costs) if costs and len(rows.w) else None,
    }


def area_figure(rows, other, level, method, weight_kind, cluster):
    area, se, _, sizes = delong(rows, placements(rows), cluster, weight_kind)
    other_sizes = delong(other, placements(other), cluster, weight_kind)[3]
    hidden = hidden_weight(rows, weight_kind)
    k, other_k = least_size(rows, sizes, hidden), least_size(other, other_sizes, hidden_weight(other, weight_kind))
    added = (other_k / (k + other_k)) ** 1.5 / 2
    n = (area * (1 - area) + added / k) / (se**2 + hidden_variance(rows, hidden) + added / k**2)
    return area, *area_interval(area, se, n, level, method), n


def figures_of(rows, other, threshold, level, method, weight_kind, cluster):
    """For each metric: its estimate, the ends of its interval, and its number of plain rows."""
    figures = {"auc": area_figure(rows, other, level, method, weight_kind, cluster)}
    shares = confusion_shares(rows, threshold, level, weight_kind, cluster)
    labels, is_scored = rows.columns["y"], ~np.isnan(rows.columns[rows.score])
    w = [rows.weight[is_scored & kind] for kind in (labels == 1, labels == 0, np.isnan(labels))]
    heaviest = max((each @ each / each.sum() for each in w if len(each)), default=np.nan)
    flags = rows.turn(rows.columns[rows.score][is_scored]) >= rows.turn(threshold)
    shares["flag_rate"] = share(
        flags,
        rows.weight[is_scored],
        [heaviest, heaviest],
        level,
        weight_kind,
        rows.columns[cluster][is_scored].astype(int) if cluster else None,
        hidden=[hidden_weight(rows, weight_kind)] * 2,
    )
    for name in "recall", "specificity", "precision", "flag_rate":
        rate, low, high, counts, units = shares[name]
        n = counts @ units / (units @ [1 - rate, rate])
        figures |= {"fpr": (1 - rate, 1 - high, 1 - low, n)} if name == "specificity" else {name: (rate, low, high, n)}
    return figures


def pulls_of(rows, threshold, cluster, n_clusters):
    """For each metric: how far each cluster pulls it, and its effective number of clusters."""

    def pull(values, w, clusters):
        if not w.any():
            return np.zeros(n_clusters), 0
        totals = np.bincount(clusters, w * (values - np.average(values, weights=w)), n_clusters)
        return np.round(totals / w.sum(), 13), kish(np.bincount(clusters, w))

    y, flagged, clusters = rows.y, rows.rank >= rows.turn(threshold), rows.of(cluster).astype(int)
    pos, neg = (pull(np.nan_to_num(placements(rows)), rows.w * members, clusters) for members in (y, ~y))
    scores = rows.turn(rows.columns[rows.score])
    return {
        "auc": (pos[0] + neg[0], min(pos[1], neg[1])),
        "recall": pull(flagged, rows.w * y, clusters),
        "fpr": pull(flagged, rows.w * ~y, clusters),
        "precision": pull(y, rows.w * flagged, clusters),
        "flag_rate": pull(
            scores >= rows.turn(threshold), rows.weight * ~np.isnan(scores), rows.columns[cluster].astype(int)
        ),
    }


def correlation_of(ours, theirs):
    (u, v), fewest = (ours[0], theirs[0]), min(ours[1], theirs[1])
    return np.nan if fewest < 5 - 1e-9 else np.nan_to_num(ratio(u @ v, np.sqrt((u @ u) * (v @ v)))) * (1 - 5 / fewest)


def joint(a, b, correlation):
    return np.sqrt(a * a + b * b - 2 * correlation * a * b)


def two_rates(ours, theirs, correlation, yates):
    (a, a_low, a_high, n_a), (b, b_low, b_high, n_b) = ours, theirs
    table = np.array([[a * n_a, (1 - a) * n_a], [b * n_b, (1 - b) * n_b]]).clip(0)
    is_unknown, is_equal = np.isnan(table).any(), abs(a - b) < 1e-12
    chi2 = np.nan if is_unknown else 0 if is_equal else stats.chi2_contingency(table, yates).statistic
    p_value = stats.chi2.sf(chi2 * (1 / n_a + 1 / n_b) / joint(n_a**-0.5, n_b**-0.5, correlation) ** 2, 1)

    def ratio_end(end_a, end_b, side):
        """The ratio r at which the interval of a - r b just reaches 0."""
        if np.isnan(end_a + end_b + correlation) or (side > 0 and end_b < 1e-15):
            return np.nan
        if side < 0 and end_a < 1e-15:
            return 0
        return optimize.brentq(
            lambda r: a - r * b + side * joint(a - end_a, r * (end_b - b), correlation),
            0,
            1e12,
            xtol=1e-14,
            maxiter=500,
        )

    return {
        "estimate": a, "reference_estimate": b, "difference": a - b, "p_value": p_value,
        "ci_low": max(a - b - joint(a - a_low, b_high - b, correlation), -1),
        "ci_high": min(a - b + joint(a_high - a, b - b_low, correlation), 1),
        "ratio": ratio(a, b), "ratio_low": ratio_end(a_low, b_high, -1), "ratio_high": ratio_end(a_high, b_low, 1),
    }  # fmt: skip


def unpaired_delong(ours, theirs, level, weight_kind, cluster, correlation):
    areas, errors, _, sizes = zip(
        *(delong(each, placements(each), cluster, weight_kind) for each in (ours, theirs)), strict=True
    )
    variances = np.square(errors)
    return difference_test(
        areas[0] - areas[1], joint(*errors, correlation), welch(variances, np.sum(sizes, axis=1)), 0, level
    )[0]


@oracle(
    FOLDS,
    FOLDS | ANY_SCALE | {"method": "delong"},
    FOLDS | ANY_SCALE | {"threshold": 0.25, "level": 0.8},
    FOLDS | {"reference": [1, 3]},
    FOLDS | {"cluster": "patient", "method": "delong"},
    FOLDS | ANY_SCALE | {"reference": [1, 3], "threshold": 0.25, "cluster": "patient"},
)
def compare_groups(
    rows, across, reference, threshold=None, level=0.95, method="adjusted", weight_kind=None, cluster=None
):
    has_rates = threshold is not None or not np.any((rows.columns[rows.score] < 0) | (rows.columns[rows.score] > 1))
    threshold = 0.5 if threshold is None else threshold
    options = threshold, level, method, weight_kind, cluster
    base, records = rows.where(np.isin(rows.columns[across], reference)), []
    for value, part in parts(rows, across).items():
        if np.isin(value, reference):
            continue
        ours, theirs = figures_of(part, base, *options), figures_of(base, part, *options)
        if cluster:
            pulls = [pulls_of(each, threshold, cluster, int(rows.columns[cluster].max()) + 1) for each in (part, base)]
        for metric in ours if has_rates else ["auc"]:
            correlation = correlation_of(*(each[metric] for each in pulls)) if cluster else 0
            record = two_rates(ours[metric], theirs[metric], correlation, yates=metric != "auc")
            if (metric, method) == ("auc", "delong"):
                record |= unpaired_delong(part, base, level, weight_kind, cluster, correlation)
            records.append({across: value, "metric": metric, "n_missing": part.n_missing} | record)
    return columns_of(records)


def relaxed_optimum(channels, budget, costs):
    """The least cost if each channel could mix its cutoffs, by linear programming."""
    options = []
    for index, part in enumerate(channels):
        cost, n = part.cost(part.cuts, **costs), part.n_flagged(part.cuts)
        useful = (n <= budget) & (cost <= np.minimum.accumulate(cost))
        options += [(index, *each) for each in zip(cost[useful], n[useful], strict=True)]
    owners, cost, n = np.transpose(options)
    one_each = owners == np.arange(len(channels))[:, None]
    return optimize.linprog(cost, A_ub=[n], b_ub=[budget], A_eq=one_each, b_eq=np.ones(len(channels))).fun


@oracle(
    {"across": "fold", "max_flagged": 5, "cost_fp": 1, "cost_fn": 3},
    {"across": "fold", "max_flagged": 3} | ANY_SCALE | ROW_COSTS,
    {"across": "fold", "max_flagged": 900} | ROW_COSTS,
)
def share_budget(rows, across, max_flagged, **costs):
    """Any allocation will do that fits the budget and is no dearer than one cutoff for all."""
    channels = parts(rows, across)
    bound = relaxed_optimum(channels.values(), max_flagged, costs)

    def at_the_thresholds_of(found):
        records = []
        for (value, part), cut in zip(channels.items(), rows.turn(found["threshold"].to_numpy()), strict=True):
            assert cut in part.cuts if len(part.w) else np.isnan(cut)
            cost = part.cost(cut, **costs) if len(part.w) else np.nan
            prices = {"total_cost": cost, "mean_cost": ratio(cost, part.w.sum()), "cost_bound": bound}
            records.append({across: value} | outcome(part, cut) | context(part) | prices)
        pooled = rows.cost(rows.cuts, **costs)[rows.n_flagged(rows.cuts) <= max_flagged].min()
        assert tidy(found["n_flagged"].sum()) <= max_flagged
        assert tidy(found["total_cost"].sum()) <= pooled
        return columns_of(records)

    return at_the_thresholds_of
