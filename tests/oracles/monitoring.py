"""Deployed cutoffs, and one value of a column against the others."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import optimize, stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy
from oracles.confusion import confusion_at
from oracles.curves import ROW_COSTS
from oracles.cutoffs import context, cutoffs_for, outcome, threshold_of_group
from oracles.intervals import hidden_weight, share
from oracles.uncertainty import area_interval, area_rows, confusion_shares, delong, difference_test, placements, welch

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


def figures_of(rows, threshold, level, method, weight_kind):
    """For each metric: its estimate, the ends of its interval, and its number of plain rows."""
    area, se, _, sizes = delong(rows, placements(rows), None, weight_kind)
    n = area_rows(rows, area, se, sizes, weight_kind)
    figures = {"auc": (area, *area_interval(area, se, n, level, method), n)}
    shares = confusion_shares(rows, threshold, level, weight_kind)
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
        hidden=[hidden_weight(rows, weight_kind)] * 2,
    )
    for name in "recall", "specificity", "precision", "flag_rate":
        rate, low, high, counts, units = shares[name]
        n = counts @ units / (units @ [1 - rate, rate])
        figures |= {"fpr": (1 - rate, 1 - high, 1 - low, n)} if name == "specificity" else {name: (rate, low, high, n)}
    return figures


def two_rates(ours, theirs):
    (a, a_low, a_high, n_a), (b, b_low, b_high, n_b) = ours, theirs
    table = np.array([[a * n_a, (1 - a) * n_a], [b * n_b, (1 - b) * n_b]]).clip(0)
    p_value = np.nan if np.isnan(table).any() else 1 if abs(a - b) < 1e-12 else stats.chi2_contingency(table).pvalue

    def ratio_end(end_a, end_b, side):
        """The ratio r at which the interval of a - r b just reaches 0."""
        if np.isnan(end_a + end_b) or (side > 0 and end_b < 1e-15):
            return np.nan
        if side < 0 and end_a < 1e-15:
            return 0
        return optimize.brentq(
            lambda r: a - r * b + side * np.hypot(a - end_a, r * (b - end_b)), 0, 1e12, xtol=1e-14, maxiter=500
        )

    return {
        "estimate": a, "reference_estimate": b, "difference": a - b, "p_value": p_value,
        "ci_low": a - b - np.hypot(a - a_low, b_high - b), "ci_high": a - b + np.hypot(a_high - a, b - b_low),
        "ratio": ratio(a, b), "ratio_low": ratio_end(a_low, b_high, -1), "ratio_high": ratio_end(a_high, b_low, 1),
    }  # fmt: skip


def unpaired_delong(ours, theirs, level, weight_kind):
    areas, errors, _, sizes = zip(
        *(delong(each, placements(each), None, weight_kind) for each in (ours, theirs)), strict=True
    )
    variances = np.square(errors)
    return difference_test(
        areas[0] - areas[1], np.sqrt(variances.sum()), welch(variances, np.sum(sizes, axis=1)), 0, level
    )[0]


@oracle(FOLDS, FOLDS | ANY_SCALE | {"method": "delong"}, FOLDS | ANY_SCALE | {"threshold": 0.25, "level": 0.8})
def compare_groups(rows, across, reference, threshold=None, level=0.95, method="adjusted", weight_kind=None):
    options = 0.5 if threshold is None else threshold, level, method, weight_kind
    has_rates = threshold is not None or not np.any((rows.columns[rows.score] < 0) | (rows.columns[rows.score] > 1))
    base = rows.where(rows.columns[across] == reference)
    theirs, records = figures_of(base, *options), []
    for value, part in parts(rows, across).items():
        for metric, ours in figures_of(part, *options).items():
            if value != reference and (has_rates or metric == "auc"):
                record = {across: value, "metric": metric, "n_missing": part.n_missing} | two_rates(
                    ours, theirs[metric]
                )
                is_delong = (metric, method) == ("auc", "delong")
                records.append(record | (unpaired_delong(part, base, level, weight_kind) if is_delong else {}))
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
