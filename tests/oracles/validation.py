"""A cutoff rule on rows that it has not seen."""

import numpy as np
import polars as pl
from scipy import stats

from oracles.base import Between, columns_of, oracle
from oracles.curves import ROW_COSTS
from oracles.cutoffs import SURE, choose, context, countable, measure, outcome, unless_undefined
from oracles.intervals import hidden_weight, is_sampled

RESAMPLES = 150


def costs_among(arguments):
    return {name: value for name, value in arguments.items() if name.startswith("cost_")}


@oracle(
    {"fold": "fold"},
    {"fold": "fold", "rule": "corner", "scheme": "earlier", "cost_fp": 1, "cost_fn": 2},
    {"fold": "fold", "rule": "best", "scheme": "earlier", "maximize": "precision", "min_recall": 0.7},
    {"fold": "fold", "rule": "min_cost", "max_flagged": 3, "max_flag_rate": 0.3} | ROW_COSTS,
    {"fold": "fold", "rule": "best", "maximize": "recall", "min_precision": 0.4} | SURE,
    {"fold": "fold", "rule": "best", "maximize": "specificity", "min_recall": 0.5, "max_flagged": 5000} | SURE,
    prepare=countable,
)
def validate_cutoff(rows, fold, rule="youden", scheme="others", max_flagged=None, **own):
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
