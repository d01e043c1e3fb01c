"""Curves, and tables along them."""

from itertools import pairwise

import numpy as np
import polars as pl

from oracles.base import ANY_SCALE, columns_of, oracle, rates_at, ratio, thinned

ROW_COSTS = {"cost_fp": 0.4, "cost_fn": "amount", "cost_tp": -0.2, "cost_tn": 0.1}


def points(rows, names="", cuts=None):
    cuts = rows.cuts if cuts is None else cuts
    place = {"point": np.arange(len(cuts)), "threshold": rows.turn(cuts)}
    return place | rates_at(rows, cuts, f"tp fp fn tn {names}")


@oracle({"max_points": 10}, ANY_SCALE | {"max_points": 2}, ANY_SCALE)
def roc_points(rows, max_points=None):
    curve = points(rows, "fpr recall")
    curve["tpr"] = curve.pop("recall")
    return thinned(curve, max_points)


@oracle({}, ANY_SCALE | {"max_points": 5})
def pr_points(rows, max_points=None):
    return thinned(points(rows, "precision recall"), max_points)


@oracle(
    {"cost_fp": 1, "cost_fn": 3, "max_points": 3},
    ANY_SCALE | ROW_COSTS,
    ROW_COSTS | {"thresholds": [0.25, 0.9, 0.5]},
    ROW_COSTS | {"max_points": 6},
)
def cost_curve(rows, cost_fp, cost_fn, cost_tp=0, cost_tn=0, max_points=None, thresholds=None):
    cuts = np.unique(rows.turn(thresholds))[::-1] if thresholds else rows.cuts
    cost = rows.cost(cuts, cost_fp, cost_fn, cost_tp, cost_tn) if len(rows.w) else np.full(len(cuts), np.nan)
    curve = points(rows, cuts=cuts) | {"total_cost": cost, "mean_cost": ratio(cost, rows.w.sum()), "profit": -cost}
    return thinned(curve, max_points, keep=[cost.argmin()])


@oracle({}, ANY_SCALE | {"max_points": 4})
def cost_ratio_curves(rows, max_points=100):
    def of_each_ratio(found):
        curves = []
        for each in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100):
            curve = cost_curve(rows, 1, each, max_points=max_points)
            curve = curve(found.filter(cost_ratio=each)) if callable(curve) else curve
            curves.append(curve | {"cost_ratio": np.full(len(curve["point"]), each)})
        return {name: np.concatenate([curve[name] for curve in curves]) for name in curves[0]}

    return of_each_ratio


def equal_shares(sizes, bins):
    """The bin, from 1, in which each of these runs of rows begins."""
    hundredths = np.round(sizes * 100).astype(int)
    return (np.cumsum(hundredths) - hundredths) * bins // hundredths.sum() + 1


@oracle({}, {"edges": [0.25, 0.9, 0.5]}, ANY_SCALE | {"bins": 4})
def gains_table(rows, bins=10, edges=None):
    if not len(rows.w):
        return {}
    everywhere = rows.counts(rows.cuts)
    bin_of = equal_shares(np.diff(everywhere["tp"] + everywhere["fp"]), bins)
    cuts = np.array([rows.cuts[1:][bin_of == each].min() for each in np.unique(bin_of)])
    if edges:
        starts = np.append(np.unique(rows.turn(edges))[::-1], -np.inf)
        bin_of = 1 + (rows.rank[:, None] < starts).sum(axis=1)
        cuts = starts[np.unique(bin_of) - 1]
    at = rates_at(rows, cuts, "tp fp flag_rate recall fpr prevalence")
    n, n_pos = np.diff(at["tp"] + at["fp"], prepend=0), np.diff(at["tp"], prepend=0)
    return {
        "bin": np.unique(bin_of), "threshold": rows.turn(cuts), "n": n, "n_pos": n_pos, "flag_rate": at["flag_rate"],
        "gain": at["recall"], "lift": at["recall"] / at["flag_rate"], "ks": at["recall"] - at["fpr"],
        "bin_lift": ratio(n_pos / n, at["prevalence"]), "pos_rate": n_pos / n,
    }  # fmt: skip


def stack_models(frame, case):
    if "model" not in case:
        return frame
    both = frame.drop_nulls(["s", "b"])
    return pl.concat([both.with_columns(s=name, source=pl.lit(name)) for name in ("s", "b")])


@oracle(ANY_SCALE, {"model": "source"}, prepare=stack_models)
def roc_hull(rows, model=None):
    names = np.unique(rows.columns[model]) if model else [None]
    if not rows.has_both_classes:
        undefined = dict.fromkeys(["fpr", "tpr", "cost_ratio_low", "cost_ratio_high"])
        return {"model": names[0], "threshold": rows.turn(np.inf)} | undefined
    owners = {}
    for name in names:
        own = rows.where(rows.columns[model] == name) if model else rows
        curve = points(own)
        fp, tp = (np.round(100 * curve[count]).astype(int).tolist() for count in ("fp", "tp"))
        for point, threshold in zip(zip(fp, tp, strict=True), curve["threshold"], strict=True):
            owners.setdefault(point, {"model": name, "threshold": threshold})
    hull = []
    for x, y in sorted(owners):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    n_neg, n_pos = hull[-1]
    if hull[-2][1] == n_pos:
        hull.pop()
    # Two vertices cost the same where the false alarms between them are worth the misses.
    ties = [None, *((x1 - x0) / (y1 - y0) for (x0, y0), (x1, y1) in pairwise(hull)), None]
    return columns_of(
        [
            owners[x, y] | {"fpr": x / n_neg, "tpr": y / n_pos, "cost_ratio_low": low, "cost_ratio_high": high}
            for (x, y), (low, high) in zip(hull, pairwise(ties), strict=True)
        ]
    )


def height_at(rows, fpr):
    """The curve's recall at each false positive rate; the top, where it is upright."""
    x, y = rates_at(rows, rows.cuts, "fpr recall").values()
    left = np.searchsorted(x, fpr + 1e-13, side="right") - 1
    right = np.minimum(left + 1, len(x) - 1)
    return y[left] + np.nan_to_num(ratio(fpr - x[left], x[right] - x[left])) * (y[right] - y[left])


@oracle({"fold": "fold", "steps": 20}, ANY_SCALE | {"fold": "fold", "method": "threshold", "steps": 8})
def roc_average(rows, fold, method="vertical", steps=100):
    folds = [rows.where(rows.columns[fold] == each) for each in np.unique(rows.columns[fold])]
    folds = [each for each in folds if each.has_both_classes]
    if not folds:
        return dict.fromkeys(["point", "threshold", "fpr", "fpr_sd", "tpr", "tpr_sd"]) | {"n_folds": 0}
    if method == "vertical":
        grid = np.arange(steps + 1) / steps
        samples = [(grid, height_at(each, grid)) for each in folds]
    else:
        samples = [list(rates_at(each, rows.cuts, "fpr recall").values()) for each in folds]
    fpr, tpr = np.mean(samples, axis=0)
    fpr_sd, tpr_sd = np.std(samples, axis=0, ddof=1) if len(folds) > 1 else (None, None)
    curve = {"point": np.arange(len(fpr)), "fpr": fpr, "fpr_sd": fpr_sd, "tpr": tpr, "tpr_sd": tpr_sd}
    curve["n_folds"] = len(folds)
    if method == "vertical":
        return curve | {"threshold": None}
    return thinned(curve | {"threshold": rows.turn(rows.cuts)}, steps + 1)
