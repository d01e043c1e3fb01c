"""Scores read as probabilities."""

import numpy as np
from scipy import optimize, special, stats
from sklearn.isotonic import isotonic_regression

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy
from oracles.intervals import hidden_weight, is_sampled, share, typical_weights

EPSILON = np.finfo(float).eps


def quantile_edges(scores, w, bins):
    """Each edge is the score of the row at its place, as with np.percentile on whole weights."""
    order = np.argsort(scores)
    places = max(w.sum() - min(w @ w / w.sum(), 1), 0) * np.arange(bins + 1) / bins
    rows = np.searchsorted(tidy(np.cumsum(w[order])), places + 1e-9, side="right")
    return np.append(scores[order][np.minimum(rows[:-1], len(w) - 1)], 1)


@oracle({}, {"bins": 7, "level": 0.8}, {"edges": [0.6, 0.25, 0.1]}, {"strategy": "quantile", "bins": 4})
def calibration_table(rows, bins=10, strategy="uniform", edges=None, level=0.95, weight_kind=None):
    scores, records = rows.of(rows.score), []
    if not len(scores):
        return {}
    edges = np.unique([0, *edges, 1]) if edges else np.arange(bins + 1) / bins
    if strategy == "quantile":
        edges = quantile_edges(scores, rows.w, bins)
    for index in range(1, len(edges)):
        inside = (scores <= edges[index]) & ((scores > edges[index - 1]) | (index == 1))
        if inside.any():
            w = rows.w[inside]
            hidden = [hidden_weight(rows, weight_kind, inside)] * 2
            rate, low, high, *_ = share(rows.y[inside], w, typical_weights(rows), level, weight_kind, hidden=hidden)
            ends = (
                (scores[inside].min(), scores[inside].max()) if strategy == "quantile" else edges[index - 1 : index + 1]
            )
            records.append({
                "bin": index, "n": w.sum(), "mean_score": np.average(scores[inside], weights=w), "observed_rate": rate,
                "bin_low": ends[0], "bin_high": ends[1], "ci_low": low, "ci_high": high,
            })  # fmt: skip
    return columns_of(records)


def logistic_line(x, y, w):
    """The intercept at a slope of 1, and the free slope, each as the root of its score equation."""

    def intercept(slope):
        return optimize.brentq(lambda a: w @ (y - special.expit(a + slope * x)), -1e6, 1e6, xtol=1e-14, maxiter=500)

    def score(slope):
        return (w * x) @ (y - special.expit(intercept(slope) + slope * x))

    if x[y].min() >= x[~y].max() or x[~y].min() >= x[y].max():
        return intercept(1), None
    bound = next(each for each in 2.0 ** np.arange(14) if score(-each) > 0 > score(each))
    return intercept(1), optimize.brentq(score, -bound, bound, xtol=1e-14)


@oracle({}, {"bins": 3, "strategy": "uniform"})
def calibration_summary(rows, bins=10, strategy="quantile", weight_kind=None):
    y, w, p = rows.y, rows.w, 1 - rows.of(rows.score) if rows.lower else rows.of(rows.score)
    table = {name: np.array(each) for name, each in calibration_table(rows, bins, strategy).items()}
    ece = None
    if table:
        claimed = 1 - table["mean_score"] if rows.lower else table["mean_score"]
        ece = np.average(abs(claimed - table["observed_rate"]), weights=table["n"])
    logits = np.log(np.maximum(p, EPSILON) / np.maximum(1 - p, EPSILON))
    fitted = ~np.isin(rows.of(rows.score), [0, 1])
    intercept, slope = logistic_line(logits[fitted], y[fitted], w[fitted]) if len(set(y[fitted])) == 2 else (None, None)
    pos, neg = typical_weights(rows) if is_sampled(weight_kind) else (1, 1)

    def z_of(emphasis):
        variance = w @ (emphasis**2 * (p * pos * (1 - p) ** 2 + (1 - p) * neg * p**2))
        if hidden := hidden_weight(rows, weight_kind):
            variance = max(variance, w**2 @ (emphasis**2 * p * (1 - p))) + hidden**2 / 2
        return ratio(w @ ((y - p) * emphasis), np.sqrt(variance))

    z = z_of(1 - 2 * p)
    return {
        "observed_over_expected": ratio(w @ y, w @ p), "ece": ece, "intercept": intercept, "slope": slope,
        "spiegelhalter_z": z, "p_value": 2 * stats.norm.sf(abs(z)), "n": w.sum(), "n_missing": rows.n_missing,
        "n_certain": w[~fitted].sum(), "p_value_level": 2 * stats.norm.sf(abs(z_of(1))),
    }  # fmt: skip


@oracle({}, ANY_SCALE)
def isotonic_calibration(rows):
    if not len(rows.w):
        return {}
    ranks, tie = np.unique(rows.rank, return_inverse=True)
    w = np.bincount(tie, rows.w)
    fit = isotonic_regression(np.bincount(tie, rows.w * rows.y) / w, sample_weight=w)
    steps = np.split(np.arange(len(fit)), np.flatnonzero(np.diff(fit) > 1e-12) + 1)
    scores = rows.turn(ranks)
    return {
        "score_low": [scores[step].min() for step in steps],
        "score_high": [scores[step].max() for step in steps],
        "probability": [fit[step[0]] for step in steps],
        "n": [w[step].sum() for step in steps],
    }


@oracle({}, {"thresholds": [0.25, 0.9, 0.5]})
def decision_curve(rows, thresholds=None):
    cuts = np.unique(rows.turn(thresholds or np.arange(1, 100) / 100))[::-1]
    chance = 1 - rows.turn(cuts) if rows.lower else cuts
    odds, at, n = chance / (1 - chance), rows.counts(cuts), rows.w.sum()
    return {
        "threshold": rows.turn(cuts),
        "net_benefit": ratio(at["tp"] - odds * at["fp"], n),
        "net_benefit_all": ratio(rows.w @ rows.y - odds * (rows.w @ ~rows.y), n),
    }
