"""The cutoff rules, each by trying every point of the curve."""

import numpy as np
import polars as pl
from scipy import stats

from oracles.base import ANY_SCALE, columns_of, oracle, rates, rates_at, ratio, tidy
from oracles.curves import ROW_COSTS

CUTOFF_COLUMNS = "tp fp fn tn recall specificity precision flag_rate"
METRICS = "f2 f0_5 accuracy balanced_accuracy mcc kappa youden_j precision recall specificity npv"
SURE = {"confidence": 0.8, "weight_kind": "frequency"}


def measure(rows, cuts, rule, maximize="f1", **costs):
    if rule == "min_cost":
        return ratio(rows.cost(cuts, **costs), rows.w.sum())
    at = rates(**rows.counts(cuts))
    return np.hypot(at["fpr"], at["fnr"]) if rule == "corner" else at["youden_j" if rule == "youden" else maximize]


def is_sure(at, confidence, min_recall, min_specificity, min_precision):
    """Which of the points pass the binomial tests."""
    alpha = (1 - confidence) / np.count_nonzero([min_recall, min_specificity, min_precision])
    tp, fp, fn, tn = (at[name] for name in ("tp", "fp", "fn", "tn"))
    passes = np.ones(len(tp), bool)
    for errors, n, least in [(fn, tp + fn, min_recall), (fp, fp + tn, min_specificity)]:
        passes &= (least == 0) | (stats.binom.cdf(errors, n, 1 - least) <= alpha * (1 + 1e-9))
    return passes & is_walked(tp, fp, min_precision, alpha) if min_precision else passes


def is_walked(tp, fp, least, alpha):
    """Which points a walk reaches before its first test of precision fails."""
    first, n = np.ceil(np.log(alpha) / np.log(least)), tp + fp
    starts = [first, *(first * 4**k for k in range(1, 20) if first * 4**k <= tp[-1])]
    ranks, allowed = np.ceil(first * 2 ** (np.arange(999) / 32)), alpha / len(starts) * (1 + 1e-9)
    chances, reached = stats.binom.cdf(fp, n, 1 - least), np.zeros(len(n), bool)
    for start in starts:
        for point in np.unique(np.searchsorted(n, ranks[ranks >= start], side="right") - 1):
            if least ** n[point] <= allowed:
                if chances[point] > allowed:
                    break
                reached[point] = True
    return reached


def countable(frame, case):
    """A guarantee needs whole weights."""
    return frame.with_columns(pl.col("w").ceil()) if "confidence" in case else frame


def choose(
    rows, rule, maximize="f1", min_recall=0, min_specificity=0, min_precision=0, max_flagged=None, max_flag_rate=1,
    confidence=None, weight_kind=None, **costs,
):  # fmt: skip
    """The cut that the rule takes, or NaN."""
    merit = measure(rows, rows.cuts, rule, maximize, **costs) * (-1 if rule in ("corner", "min_cost") else 1)
    at = rates(**rows.counts(rows.cuts))
    capacity = min(np.inf if max_flagged is None else max_flagged, tidy(max_flag_rate * rows.n_flagged(-np.inf)))
    allowed = ~np.isnan(merit) & (rows.n_flagged(rows.cuts) <= capacity)
    for name, least in [("recall", min_recall), ("specificity", min_specificity), ("precision", min_precision)]:
        allowed &= np.nan_to_num(at[name]) >= least - 1e-13
    if rule == "best" and not rows.y.any():
        allowed[1:] = False
    if confidence:
        allowed &= is_sure(at, confidence, min_recall, min_specificity, min_precision)
    if not allowed.any():
        return np.nan
    optima = allowed & np.isclose(merit, merit[allowed].max(), rtol=1e-12, atol=1e-14)
    if rule == "best":
        # Of those with the fewest false alarms, the last beats the others on misses.
        return rows.cuts[optima & (at["fp"] == at["fp"][optima].min())][-1]
    return rows.cuts[optima][0]


def outcome(rows, cut):
    """Without a cut, the figures of flagging nothing."""
    used = np.inf if np.isnan(cut) else cut
    return rates_at(rows, used, CUTOFF_COLUMNS) | {"threshold": rows.turn(cut), "n_flagged": rows.n_flagged(used)}


def context(rows):
    return {"n_missing": rows.n_missing, "lower_is_positive": rows.lower}


def unless_undefined(cut, figures):
    return dict.fromkeys(figures) if np.isnan(cut) else figures


@oracle({}, ANY_SCALE)
def youden_cutoff(rows):
    cut = choose(rows, "youden")
    return outcome(rows, cut) | context(rows) | {"youden_j": measure(rows, cut, "youden")}


@oracle({}, ANY_SCALE)
def corner_cutoff(rows):
    cut = choose(rows, "corner")
    return outcome(rows, cut) | context(rows) | {"distance": measure(rows, cut, "corner")}


@oracle(
    {"cost_fp": 1, "cost_fn": 3},
    ANY_SCALE | ROW_COSTS,
    ROW_COSTS | {"max_flag_rate": 0.2},
    ROW_COSTS | {"max_flagged": 5, "max_flag_rate": 0.5},
)
def min_cost_cutoff(rows, cost_fp, cost_fn, cost_tp=0, cost_tn=0, **capacities):
    costs = {"cost_fp": cost_fp, "cost_fn": cost_fn, "cost_tp": cost_tp, "cost_tn": cost_tn}
    cut = choose(rows, "min_cost", **capacities, **costs)
    figures = {"total_cost": rows.cost(cut, **costs), "mean_cost": measure(rows, cut, "min_cost", **costs)}
    return outcome(rows, cut) | context(rows) | unless_undefined(cut, figures)


@oracle(
    {},
    *(ANY_SCALE | {"maximize": name} for name in METRICS.split()),
    {"maximize": "specificity", "min_recall": 0.8},
    {"maximize": "recall", "max_flagged": 3},
    {"min_precision": 0.6, "min_specificity": 0.5, "max_flag_rate": 0.3},
    SURE | {"maximize": "recall", "min_precision": 0.45},
    SURE | {"min_recall": 0.3, "min_specificity": 0.3, "min_precision": 0.3},
    SURE | {"maximize": "specificity", "min_recall": 0.6, "min_specificity": 0.1},
    prepare=countable,
)
def best_cutoff(rows, maximize="f1", **limits):
    cut = choose(rows, "best", maximize, **limits)
    figures = outcome(rows, cut) | {"value": measure(rows, cut, "best", maximize)}
    return unless_undefined(cut, figures) | context(rows) | {"feasible": not np.isnan(cut)}


@oracle(
    {"cost_fp": 5, "cost_fn": 8, "cost_review": 1},
    {"cost_fp": 2, "cost_fn": 2, "cost_review": 0.5, "max_reviewed": 0},
    ANY_SCALE | {"cost_fp": 1.2, "cost_fn": "amount", "cost_review": 0.3, "max_reviewed": 4},
)
def review_band(rows, cost_fp, cost_fn, cost_review, max_reviewed=None):
    scores = rows.columns[rows.score]
    cuts = np.append(np.inf, np.unique(rows.turn(scores[~np.isnan(scores)]))[::-1])
    flagged = rows.n_flagged(cuts)
    reviews = rows.flagged(rows.of(cost_review), cuts)
    above, below = rows.cost(cuts, cost_fp, 0) - reviews, tidy(rows.cost(cuts, 0, cost_fn) + reviews)
    ends = np.searchsorted(flagged, tidy(flagged + (np.inf if max_reviewed is None else max_reviewed)), side="right")
    partners = np.array([start + below[start:end].argmin() for start, end in enumerate(ends)])
    costs = tidy(above + below[partners])
    flag = costs.argmin()
    review, labelled = partners[flag], rows.flagged(1, cuts)
    chosen = {"review_threshold": rows.turn(cuts[review]), "flag_threshold": rows.turn(cuts[flag])}
    chosen["total_cost"] = costs[flag]
    return {
        **(chosen if len(rows.w) else dict.fromkeys(chosen)), **context(rows),
        "n_pass": labelled[-1] - labelled[review], "n_review": labelled[review] - labelled[flag],
        "n_flag": labelled[flag], "n_flagged": flagged[flag], "n_reviewed": flagged[review] - flagged[flag],
    }  # fmt: skip


@oracle({}, ANY_SCALE | ROW_COSTS)
def compare_cutoffs(rows, **costs):
    rules = {"youden": "youden", "corner": "corner", "best_f1": "best"} | ({"min_cost": "min_cost"} if costs else {})
    records = []
    for name, rule in rules.items():
        cut = choose(rows, rule, **costs)
        figures = {"value": measure(rows, cut, rule, **costs), "total_cost": None, "mean_cost": None}
        if costs:
            figures |= {"total_cost": rows.cost(cut, **costs), "mean_cost": measure(rows, cut, "min_cost", **costs)}
        records.append({"rule": name} | outcome(rows, cut) | context(rows) | unless_undefined(cut, figures))
    return columns_of(records)


def threshold_of_group(g):
    return np.nan_to_num(g) % 4 / 4


def cutoffs_for(frame):
    groups = frame["g"].unique()
    return pl.DataFrame({"g": groups, "threshold": threshold_of_group(groups.cast(pl.Float64).to_numpy())})


@oracle({"cutoffs": cutoffs_for}, ANY_SCALE | {"cutoffs": cutoffs_for})
def apply_cutoffs(rows, cutoffs):
    scores, threshold = rows.columns[rows.score], threshold_of_group(rows.columns["g"])
    flagged = np.where(np.isnan(scores), np.nan, rows.turn(scores) >= rows.turn(threshold))
    return rows.columns | {"threshold": threshold, "flagged": flagged}
