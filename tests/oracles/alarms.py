"""Shifts of the scores, and the alarms on them and on the AUC."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special, stats

from oracles.base import ANY_SCALE, columns_of, oracle, ratio
from oracles.calibration import quantile_edges
from oracles.intervals import kish
from oracles.monitoring import FOLDS, parts
from oracles.uncertainty import area_rows, delong, placements

POOLED = {"across": "fold", "reference": [1, 2]}


def moderate_scores(frame, case):
    """The sum of the largest scores overflows."""
    return frame.with_columns(pl.col("x").clip(-1e6, 1e6))


def band_shares(part, base, bins, edges):
    """Both sides' shares of each band. The last band is that of the missing scores."""
    if edges:
        bands = [np.searchsorted(np.sort(edges), each.rank, side="right") for each in (part, base)]
    else:
        quantiles = quantile_edges(base.rank, base.w, bins)[1:-1]
        scores, tie = np.unique(base.rank, return_inverse=True)
        crowded = scores[np.bincount(tie, base.w) >= base.w.sum() / bins - 1e-9]
        bands = [2 * np.searchsorted(quantiles, each.rank) + np.isin(each.rank, crowded) for each in (part, base)]
    return (
        np.append(np.bincount(band, each.w, 2 * bins), each.n_missing) / each.weight.sum()
        for band, each in zip(bands, (part, base), strict=True)
    )


def psi_terms(p, q):
    p, q = np.where(p == 0, 1e-4, p), np.where(q == 0, 1e-4, q)
    return (p - q) * np.log(p / q)


def size_of(w, weight_kind):
    return w.sum() if weight_kind == "frequency" else kish(w)


def against_chance(part, base, ks, n_bands, weight_kind):
    n, m = (size_of(each.weight, weight_kind) for each in (part, base))
    empty = (m / (m + n)) ** (m / n_bands)
    noise = (1 - empty) * (n_bands - 1) * (1 / n + 1 / m) + empty * n_bands * psi_terms(0, 1 / n_bands) * (n_bands > 1)
    tails = [1]
    if len(part.w):
        tails = [stats.kstwobign.sf(ks / np.sqrt(sum(1 / size_of(each.w, weight_kind) for each in (part, base))))]
    lost, base_lost = n * part.n_missing / part.weight.sum(), m * base.n_missing / base.weight.sum()
    if lost + base_lost:
        # The binomial's tail, for counts that need not be whole.
        more, fewer, chance = (lost, base_lost, n) if lost * m > base_lost * n else (base_lost, lost, m)
        tails.append(2 * special.betainc(more, fewer + 1, chance / (n + m)))
    return {"psi_noise": noise, "p_value": min(1, len(tails) * min(tails))}


@oracle(
    FOLDS,
    POOLED,
    FOLDS | {"edges": [0.6, 0.25, 0.3]},
    FOLDS | ANY_SCALE | {"bins": 4},
    prepare=moderate_scores,
)
def score_stability(rows, across, reference, bins=10, edges=None, weight_kind=None):
    rows = replace(rows, columns=rows.columns | {"y": np.ones(len(rows.weight))}, lower=False)
    base, records = rows.where(np.isin(rows.columns[across], reference)), []
    for value, part in parts(rows, across).items():
        record = {across: value, "n": part.w.sum(), "n_missing": part.n_missing}
        record |= dict.fromkeys(["psi", "ks", "psi_noise", "p_value"])
        record["mean_score"] = ratio(part.w @ part.of(part.score), part.w.sum())
        if len(part.w) and len(base.w):
            ours, theirs = (each.flagged(1, rows.cuts) / each.w.sum() for each in (part, base))
            record["ks"] = np.abs(ours - theirs).max()
        if len(base.w):
            p, q = band_shares(part, base, bins, edges)
            record["psi"] = psi_terms(p, q).sum()
            if not np.isin(value, reference):
                record |= against_chance(part, base, record["ks"], np.count_nonzero(q), weight_kind)
        records.append(record)
    return columns_of(records)


def area_of(rows, weight_kind):
    """The AUC, the plain rows that it is as sure as, and its say in a mean."""
    area, se, _, sizes = delong(rows, placements(rows), None, weight_kind)
    return area, np.nan if np.isnan(se) else area_rows(rows, area, se, sizes, weight_kind), 1 / (1 / sizes).sum()


def has_fallen(recent, base, risk):
    def p_value(span):
        areas, sizes, says = np.transpose([each for each in recent[-span:] if not np.isnan(each[1])])
        says /= says.sum()
        angles = np.arccos(1 - 2 * np.clip([says @ areas, base[0]], 0, 1))
        return stats.norm.cdf(angles[0], angles[1], np.sqrt(says**2 @ (1 / sizes) + 1 / base[1]))

    return None if np.isnan(recent[-1][1] + base[1]) else min(map(p_value, (1, 3, 6))) < risk / 2


# At the default risk, no alarm would fire on these rows.
@oracle(FOLDS, POOLED | {"looks": 1, "level": 0.3}, FOLDS | {"reference": 1, "looks": 2, "level": 0.01})
def model_alarms(rows, across, reference, looks=24, level=0.95, weight_kind=None):
    base, risk = area_of(rows.where(np.isin(rows.columns[across], reference)), weight_kind), (1 - level) / looks
    shifts, recent, records = score_stability(rows, across, reference, weight_kind=weight_kind), [], []
    for index, (value, part) in enumerate(parts(rows, across).items()):
        if value > np.max(reference):
            shift = {name: column[index] for name, column in shifts.items()}
            recent.append(area_of(part, weight_kind))
            records.append({
                across: value, "auc": recent[-1][0], "reference_auc": base[0],
                "auc_fell": has_fallen(recent, base, risk), "psi": shift["psi"],
                "scores_moved": None if shift["p_value"] is None else shift["p_value"] < risk,
                "missing_share": shift["n_missing"] / part.weight.sum(),
                "labelled_share": ratio(part.w.sum(), shift["n"]),
            })  # fmt: skip
    return columns_of(records)
