"""Scores read as probabilities."""

import numpy as np

from oracles.base import columns_of, oracle, ratio


@oracle({}, {"bins": 7})
def calibration_table(rows, bins=10):
    scores, edges = rows.of(rows.score), np.arange(bins + 1) / bins
    records = []
    for index in range(1, bins + 1):
        w = rows.w * (scores <= edges[index]) * ((scores > edges[index - 1]) | (index == 1))
        if w.any():
            means = {"mean_score": np.average(scores, weights=w), "observed_rate": np.average(rows.y, weights=w)}
            records.append({"bin": index, "n": w.sum(), "bin_low": edges[index - 1], "bin_high": edges[index]} | means)
    return columns_of(records)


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
