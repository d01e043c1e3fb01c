"""estimate_performance, row by row, as docs/uncertainty.md describes it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio, tidy
from oracles.curves import ROW_COSTS


@dataclass(eq=False)
class Stratum:
    n: float
    rate: float
    cost: float
    label_sd: float
    cost_sd: float


def strata_of(band, is_flagged, y, w, cost):
    """The stratum of each band that has one which covers it."""
    found = {}
    for side in np.flatnonzero(is_flagged), np.flatnonzero(~is_flagged):
        labels = np.array([tidy(w[(band == each) & ~np.isnan(y)].sum()) for each in side])
        if not labels.any():
            continue
        above = tidy(labels.cumsum() - labels)
        numbers, stretches = np.minimum(above, above[labels > 0].max()) // 10, (labels > 0).cumsum()
        for number in np.unique(numbers):
            inside = np.isin(band, side[numbers == number])
            seen = inside & ~np.isnan(y)
            n, means = w[seen].sum(), [np.average(each[seen], weights=w[seen]) for each in (y, cost)]
            scatter = [w[seen] @ (each[seen] - mean) ** 2 for each, mean in zip((y, cost), means, strict=True)]
            stratum = Stratum(n, *means, *(np.sqrt(each / (n - 1)) if n > 1 + 1e-9 else None for each in scatter))
            for place in np.flatnonzero(numbers == number):
                gap = w[np.isin(band, side[(stretches == stretches[place]) & (labels == 0)])].sum()
                if labels[place] or (1 - gap / w[inside].sum()) ** n > 1e-6:
                    found[side[place]] = stratum
    return found


def pair_auc(order, pos, neg):
    """By pairs of the distinct values of `order`."""
    _, tie = np.unique(order, return_inverse=True)
    pos, neg = np.bincount(tie, pos), np.bincount(tie, neg)
    return ratio(pos @ (neg.cumsum() - neg / 2), pos.sum() * neg.sum() * (tidy(neg.sum()) > 0))


def interval(value, slopes, sds, w, evidence, n_pos, is_ratio, z, unit):
    """For the hidden rows."""
    ends = []
    for direction in -1, 1:
        variance = covariance = at_stake = jolt = pos_jolt = 0
        for stratum in dict.fromkeys(evidence):
            own = np.array([each is stratum for each in evidence])
            hidden, label_sd = w[own].sum(), 0.5 if stratum.label_sd is None else stratum.label_sd
            variance += w[own] @ sds[own] ** 2 + (w[own] @ sds[own]) ** 2 / stratum.n
            covariance += (1 + hidden / stratum.n) * label_sd * (w[own] @ sds[own])
            rarer = 1 if stratum.rate <= 0.5 + 1e-9 else -1
            stake = max(direction * rarer * (w[own] @ slopes[own]), 0)
            at_stake += stake
            jolt += stake * stake * (1 / hidden + 1 / stratum.n)
            pos_jolt += stake * rarer * (1 + hidden / stratum.n)
        jolt, pos_jolt = (each / at_stake if at_stake else 0 for each in (jolt, pos_jolt))
        spread = unit * variance + (z * unit * jolt / 2) ** 2
        reach = direction * (z * z * unit * jolt / 2 + z * np.sqrt(spread))
        together = unit * covariance + direction * (z * unit / 2) ** 2 * jolt * pos_jolt
        growth = reach * together / (spread * n_pos) if is_ratio and spread else 0
        ends.append(value + reach / max(1 + growth, 1e-9))
    return ends


def typical(stakes, w, y):
    sizes = [ratio(w[each] @ stakes[each] ** 2, w[each] @ abs(stakes[each])) for each in (w > 0, y == 1)]
    return np.sign(tidy(w @ stakes)) * np.nan_to_num(sizes).max()


def fewer_labels(frame, case):
    """A third of the rows lose their label, and in every other group so do all of the third fold."""
    is_late = (pl.col("id") % 3 == 0) | ((pl.col("fold") == 3) & (pl.col("g") % 2 == 0))
    return frame.with_columns(y=pl.when(~is_late.fill_null(False)).then("y"))


@oracle(
    {},
    ANY_SCALE | {"threshold": 0.25, "level": 0.8},
    ROW_COSTS | {"across": "fold", "reference": 2, "threshold": 0.4},
    prepare=fewer_labels,
)
def estimate_performance(rows, threshold=0.5, across=None, reference=None, level=0.95, weight_kind=None, **costs):
    scored = rows.where(~np.isnan(rows.columns[rows.score]))
    y, w, rank = scored.columns["y"], scored.weight, scored.turn(scored.columns[rows.score])
    distinct, tie = np.unique(-rank, return_inverse=True)
    reached = np.floor(128 * np.cbrt(np.bincount(tie, w).cumsum() / w.sum()) + 1e-7) if len(w) else distinct
    edges = np.union1d(distinct[np.diff(reached, prepend=0) > 0], [-rows.turn(threshold)])
    band, is_flagged = edges.searchsorted(-rank), edges <= -rows.turn(threshold)
    flagged, is_known = is_flagged[band], ~np.isnan(y)
    prices = [costs.get(f"cost_{cell}", 0) for cell in ("tp", "fp", "fn", "tn")]
    tp, fp, fn, tn = (scored.columns[each] if isinstance(each, str) else each for each in prices)
    cost = np.where(flagged, np.where(y == 1, tp, fp), np.where(y == 1, fn, tn)) * 1.0
    every = [rows.columns[each] if isinstance(each, str) else each + 0 * rows.weight for each in prices]
    stakes = [
        typical(every[a] - every[b], rows.weight, np.where(rows.complete, rows.columns["y"], 0))
        for a, b in ((0, 1), (2, 3))
    ]
    unit = rows.weight @ rows.weight / rows.weight.sum() if weight_kind in ("sampling", "downsampled") else 1
    part = scored.columns[across] if across else np.zeros(len(y))

    def strata(value):
        return strata_of(band[part == value], is_flagged, *(each[part == value] for each in (y, w, cost)))

    records = []
    for value in np.unique(rows.columns[across]) if across else [0]:
        own, here = strata(value), part == value
        usable = (strata(reference) if across else {}) | own
        evidence = np.array([usable.get(each) for each in band], dtype=object)
        hidden, seen, lacking = here & ~is_known, here & is_known, np.array([each is None for each in evidence], bool)
        rate, mean_cost, label_sd, cost_sd = (
            np.array([getattr(each, name, np.nan) for each in evidence], float)
            for name in ("rate", "cost", "label_sd", "cost_sd")
        )
        pos = np.where(here, w * np.where(is_known, y, rate), 0)
        n, n_pos, n_flagged, found = w @ here, pos.sum(), w @ (here & flagged), pos[flagged].sum()
        share = ratio(w @ seen, n)
        known = [w[seen] * (y[seen] == each) for each in (1, 0)]
        untied = np.nan_to_num(pair_auc(rank[seen], *known) - pair_auc(-band[seen], *known))
        area = np.clip(pair_auc(-band, pos, w * here - pos) + share * untied, 0, 1)
        sizes = np.bincount(band, w * here, len(edges))
        below = (sizes[::-1].cumsum()[::-1] - sizes / 2)[band]
        figures = {
            "n_pos": (n_pos, np.ones(len(y)), w[seen] @ y[seen], w[seen] @ y[seen] + w @ hidden),
            "recall": (ratio(found, n_pos), ratio(flagged - ratio(found, n_pos), n_pos), 0, 1),
            "precision": (ratio(found, n_flagged), ratio(np.ones(len(y)), n_flagged), 0, 1),
            "auc": (area, ratio(below - n_pos - area * (n - 2 * n_pos), n_pos * (n - n_pos)), 0, 1),
            "total_cost": (w[here] @ np.where(is_known, cost, mean_cost)[here], np.where(flagged, *stakes), None, None),
        }
        for metric, (estimate, slopes, *limits) in list(figures.items())[: 5 if costs else 4]:
            counted = hidden & (flagged | (metric != "precision"))
            record = dict.fromkeys(["estimate", "ci_low", "ci_high", "basis"])
            if n and not lacking[counted].any() and not np.isnan(estimate):
                sds = slopes * np.nan_to_num(label_sd, nan=0.5)
                sds = np.where(np.isnan(cost_sd), abs(slopes) / 2, cost_sd) if metric == "total_cost" else sds
                given = [each[counted] for each in (slopes, sds, w, evidence)]
                ends = interval(
                    estimate, *given, n_pos, metric in ("recall", "auc"), stats.norm.isf((1 - level) / 2), unit
                )
                low, high = ends if metric == "total_cost" else np.clip(ends, *limits)
                low, high = (None, None) if unit > 1 and not hidden.any() else (low, high)
                basis = "labels" if set(band[counted]) <= own.keys() else "reference"
                record = {"estimate": estimate, "ci_low": low, "ci_high": high, "basis": basis}
            records.append(({across: value} if across else {}) | {"metric": metric, "labelled_share": share} | record)
    return columns_of(records)
