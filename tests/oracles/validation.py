"""A cutoff rule on rows that it has not seen."""

import numpy as np
import polars as pl
from scipy import stats

from oracles.base import Between, columns_of, oracle, rates
from oracles.curves import ROW_COSTS
from oracles.cutoffs import CUTOFF_COLUMNS, SURE, choose, context, countable, measure, outcome, unless_undefined
from oracles.intervals import hidden_weight, is_sampled, share, typical_weights

RESAMPLES = 150


def costs_among(arguments):
    return {name: value for name, value in arguments.items() if name.startswith("cost_")}


def savings(rows, cut, rule, maximize, costs):
    """The rule's loss at every cut, and what flagging takes off it for a weight of 1 of each row."""
    if rule == "min_cost":
        cost = {name: rows.of(costs.get(f"cost_{name}", 0)) for name in ("tp", "fp", "fn", "tn")}
        return rows.cost(rows.cuts, **costs), np.where(rows.y, cost["fn"] - cost["tp"], cost["tn"] - cost["fp"])

    def loss(counts):
        at = rates(**counts)
        return np.hypot(at["fpr"], at["fnr"]) if rule == "corner" else -at["youden_j" if rule == "youden" else maximize]

    def slope(flagged, passed):
        at = rows.counts(cut)
        fewer, more = (
            loss(at | {flagged: at[flagged] + moved, passed: at[passed] - moved})
            for moved in (-at[flagged] / 1000, at[passed] / 1000)
        )
        return (fewer - more) * 1000 / (at[flagged] + at[passed] or np.nan)

    return loss(rows.counts(rows.cuts)), np.where(rows.y, slope("tp", "fn"), slope("fp", "tn"))


def within_limits(rows, max_flagged=None, max_flag_rate=1, **own):
    at, flagged = rates(**rows.counts(rows.cuts)), rows.n_flagged(rows.cuts)
    allowed = flagged <= min(
        np.inf if max_flagged is None else max_flagged, max_flag_rate * rows.n_flagged(-np.inf) + 1e-9
    )
    for name in "recall", "specificity", "precision":
        allowed &= np.nan_to_num(at[name]) >= own.get(f"min_{name}", 0) - 1e-13
    return allowed & (rows.y.any() | (at["fp"] == 0))


def chances_of_a_flag(rows, cut, rule, weight_kind, **own):
    """For each row, from the odds of every cut with and without that row's own part in the loss."""
    flagged, unit = rows.rank >= cut, rows.w if is_sampled(weight_kind) else np.ones(len(rows.w))
    losses, saving = savings(rows, cut, rule, own.get("maximize", "f1"), costs_among(own))
    saving, turned = saving * unit, np.zeros(len(unit))
    sides = [(rows.w[side] / unit[side], abs(saving[side])) for side in (saving > 0, saving < 0)]
    if cut < np.inf and all(len(sizes) for _, sizes in sides):
        typical = [np.average(sizes, weights=copies * sizes) for copies, sizes in sides]
        saving_rows, wasting_rows = (
            copies @ sizes / each for (copies, sizes), each in zip(sides, typical, strict=True)
        )
        noise = sum(typical) / 12 * np.cbrt(saving_rows * wasting_rows / (saving_rows + wasting_rows))
        excess = (losses - losses[rows.cuts == cut]) / noise
        counts = within_limits(rows, **own) & (excess > -1e-3) & (excess < 50)
        cuts, odds = rows.cuts[counts], np.exp(-excess[counts])
        for row in np.flatnonzero(np.where(flagged, saving > 0, saving < 0) & counts.any()):
            agrees = (rows.rank[row] >= cuts) == flagged[row]
            without = odds * np.exp(~agrees * min(abs(saving[row]) / noise, 30))
            turned[row] = 1 - (without @ agrees / without.sum()) / (odds @ agrees / odds.sum())
    is_alone = rows.y & (rows.rank == cut) & (rows.w @ (rows.rank == cut) <= unit + 1e-9)
    if is_alone.any():
        turned[is_alone] = np.maximum(turned[is_alone], np.average(flagged[rows.y], weights=rows.w[rows.y]))
    return np.where(flagged, 1 - turned, turned)


def chosen_interval(rows, members, is_hit, hits, misses, unseen, weight_kind, hidden):
    """The counts to expect are given the units of those seen."""
    if not members.any():
        return np.nan, np.nan
    seen = share(is_hit[members], rows.w[members], (unseen, unseen), 0.95, weight_kind, hidden=hidden)
    in_rows = share(np.array([True, False]), np.array([hits, misses]) / seen.units, (1, 1), 0.95, "frequency")
    low, high = (end * seen.units[0] / (seen.units @ [end, 1 - end]) for end in in_rows[1:3])
    return min(low, seen[1]), max(high, seen[2])


def on_new_rows(rows, rule, weight_kind=None, **own):
    cut, costs = choose(rows, rule, **own), costs_among(own)
    ends = ["recall_low", "recall_high", "specificity_low", "specificity_high"]
    names = [*CUTOFF_COLUMNS.split(), "youden_j"]
    figures = dict.fromkeys([*names, *ends, "threshold", "total_cost", "mean_cost", "n_flagged"]) | context(rows)
    if np.isnan(cut):
        return figures
    flag, flagged = chances_of_a_flag(rows, cut, rule, weight_kind, **own), rows.rank >= cut
    parts = {"tp": rows.y * flag, "fp": ~rows.y * flag, "fn": rows.y * (1 - flag), "tn": ~rows.y * (1 - flag)}
    at = rates(**{name: rows.w @ part for name, part in parts.items()})
    if costs:
        total = sum(rows.w @ (part * rows.of(costs.get(f"cost_{name}", 0))) for name, part in parts.items())
        figures |= {"total_cost": total, "mean_cost": total / rows.w.sum()}
    pos, neg = typical_weights(rows)
    above, below, anywhere = (hidden_weight(rows, weight_kind, among) for among in (flagged, ~flagged, None))
    recall = chosen_interval(rows, rows.y, flagged, at["tp"], at["fn"], pos, weight_kind, (above, below))
    specificity = chosen_interval(rows, ~rows.y, ~flagged, at["tn"], at["fp"], neg, weight_kind, (anywhere, anywhere))
    figures |= dict(zip(ends, recall + specificity, strict=True)) | {name: at[name] for name in names}
    return figures | {"threshold": rows.turn(cut), "n_flagged": rows.n_flagged(cut)}


@oracle(
    {"fold": "fold"},
    {},
    {"rule": "corner", "cost_fp": 1, "cost_fn": 2},
    {"rule": "best", "min_recall": 0.6},
    {"rule": "min_cost", "max_flagged": 8, "max_flag_rate": 0.6} | ROW_COSTS,
    {"rule": "best", "maximize": "specificity", "min_recall": 0.5} | SURE,
    {"fold": "fold", "rule": "corner", "scheme": "earlier", "cost_fp": 1, "cost_fn": 2},
    {"fold": "fold", "rule": "best", "scheme": "earlier", "maximize": "precision", "min_recall": 0.7},
    {"fold": "fold", "rule": "min_cost", "max_flagged": 3, "max_flag_rate": 0.3} | ROW_COSTS,
    {"fold": "fold", "rule": "best", "maximize": "recall", "min_precision": 0.4} | SURE,
    {"fold": "fold", "rule": "best", "maximize": "specificity", "min_recall": 0.5, "max_flagged": 5000} | SURE,
    prepare=countable,
)
def validate_cutoff(rows, fold=None, rule="youden", scheme="others", max_flagged=None, **own):
    if fold is None:
        return on_new_rows(rows, rule, max_flagged=max_flagged, **own)
    folds, costs, records = rows.columns[fold], costs_among(own), []
    for each in np.unique(folds):
        training = rows.where(folds < each if scheme == "earlier" else folds != each)
        held_out = rows.where(folds == each)
        capacity = None if max_flagged is None else max_flagged * len(np.unique(training.columns[fold]))
        cut = choose(training, rule, max_flagged=capacity, **own)
        figures = outcome(held_out, cut) | {"youden_j": measure(held_out, cut, "youden")}
        figures["mean_cost"] = measure(held_out, cut, "min_cost", **costs) if costs else None
        records.append({"fold": each} | unless_undefined(cut, figures) | context(held_out))
    return columns_of(records)


def order_statistic(values, k, n):
    """Where the k-th of n more draws falls among these, but for one time in 50,000."""
    padded = np.r_[-np.inf, np.sort(values), np.inf]
    chances = np.cumsum(stats.betabinom.pmf(np.arange(len(values) + 1), len(values), k, n - k + 1))
    low, high = np.searchsorted(chances, [1e-5, 1 - 1e-5])
    return Between(padded[low], padded[high + 1])


def interval_end(percentile, inner, beyond):
    """The first of the scores `beyond` the percentile. It is NULL if none lies beyond the inner percentile."""
    low, high = (next(iter(beyond(cut)), cut) for cut in percentile[:2])
    nulls = {len(beyond(cut)) == 0 for cut in inner[:2]} | ({True} if high == np.inf else set())
    return Between(min(low, percentile.low), max(high, percentile.high), nulls)


def few_groups(frame, case):
    """Resampling is slow, and a mean over replicates needs enough of each class in most of them."""
    enough = frame.group_by("g").agg(least=pl.min_horizontal(pl.col("y").sum(), pl.col("y").not_().sum()))
    return frame.filter(pl.col("g").is_in(enough.drop_nulls().top_k(3, by=["least", "g"])["g"].to_list()))


@oracle(
    {"replicates": 20, "level": 0.5},
    {"rule": "corner", "level": 0.6, "seed": 1, "replicates": 200},
    {"rule": "best", "maximize": "precision", "min_recall": 0.7, "max_flag_rate": 0.8, "level": 0.6, "replicates": 200},
    {"rule": "min_cost", "replicates": 20, "level": 0.5} | ROW_COSTS,
    prepare=few_groups,
)
def bootstrap_cutoff(rows, rule="youden", replicates=2000, seed=0, level=0.95, weight_kind=None, **own):
    def judge(sample, cut):
        return measure(sample, cut, rule, own.get("maximize"), **costs_among(own))

    rng, thresholds, merits = np.random.default_rng(seed), [], []
    copies, unit = (np.ones(len(rows.weight)), rows.weight) if is_sampled(weight_kind) else (rows.weight, 1.0)
    for _ in range(RESAMPLES):
        # Each whole copy of a row, and the fraction that is left, is drawn by itself.
        whole, rest = np.divmod(copies, 1)
        left_out = rng.binomial(whole.astype(int), np.exp(-1))
        drawn, rest_drawn = times_drawn(rng, whole.astype(int) - left_out), rng.poisson(rest)
        cut = choose(rows.weighted((drawn + rest_drawn) * unit), rule, **own)
        if not np.isnan(cut):
            thresholds.append(cut)
            merits.append(judge(rows.weighted((left_out + rest * (rest_drawn == 0)) * unit), cut))
    cut, merits = choose(rows, rule, **own), np.array(merits)[~np.isnan(merits)]
    fixed = {"threshold": rows.turn(cut), "apparent": np.nan if np.isnan(cut) else judge(rows, cut)} | context(rows)
    fixed["n_flagged"] = 0 if np.isnan(cut) else rows.n_flagged(cut)
    count = stats.betabinom(replicates, len(thresholds) + 1, RESAMPLES - len(thresholds) + 1)
    fixed["n_replicates"] = Between(*count.ppf([1e-5, 1 - 1e-5]))

    def given_the_count(found):
        n = found["n_replicates"].item()
        if n == 0:
            return fixed | dict.fromkeys(["ci_low", "ci_high", "out_of_bag"])
        k = max(1, int((n + 1) * (1 - level) / 2))
        # A few replicates that happen to agree do not show that all would.
        variance = merits.var() + 1 / len(merits) ** 2
        error = 4.5 * np.sqrt(variance * (1 + RESAMPLES / replicates) / len(merits))
        is_heavy = rows.w >= hidden_weight(rows, weight_kind) / 2
        pos, neg, inner = rows.rank[rows.y & is_heavy], rows.rank[~rows.y], min(2 * k, n)
        loosest = interval_end(
            order_statistic(thresholds, k, n),
            order_statistic(thresholds, inner, n),
            lambda cut: pos[pos < cut][np.argsort(-pos[pos < cut])],
        )
        strictest = interval_end(
            order_statistic(thresholds, n + 1 - k, n),
            order_statistic(thresholds, n + 1 - inner, n),
            lambda cut: np.sort(neg[neg >= cut]),
        )
        ends = (
            [Between(-end.high, -end.low, end.nulls) for end in (strictest, loosest)]
            if rows.lower
            else (loosest, strictest)
        )
        return fixed | {
            "ci_low": ends[0],
            "ci_high": ends[1],
            "out_of_bag": Between(merits.mean() - error, merits.mean() + error),
        }

    return given_the_count


def times_drawn(rng, copies):
    """The sum of so many Poisson(1) draws, given that none is 0: a first arrival, then those in the time left."""
    first = -np.log1p(rng.random(copies.sum()) * np.expm1(-1))
    return np.bincount(np.repeat(np.arange(len(copies)), copies), 1 + rng.poisson(1 - first), len(copies))
