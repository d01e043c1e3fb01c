"""Areas and the summary, by scikit-learn."""

import numpy as np
from sklearn import metrics

from oracles.base import ANY_SCALE, oracle, rates_at
from oracles.uncertainty import auc_ci


def by_sklearn(metric, rows, **options):
    """On dense ranks, since scikit-learn subtracts scores, which overflows for the largest."""
    return metric(rows.y, np.unique(rows.rank, return_inverse=True)[1], sample_weight=rows.w, **options)


@oracle({}, ANY_SCALE)
def auc(rows):
    area = by_sklearn(metrics.roc_auc_score, rows) if rows.has_both_classes else np.nan
    return {"auc": area, "gini": 2 * area - 1} | rows.sizes


@oracle({}, ANY_SCALE)
def average_precision(rows):
    area = by_sklearn(metrics.average_precision_score, rows) if rows.y.any() else None
    return {"average_precision": area} | rows.sizes


@oracle({"max_fpr": 0.25}, {"max_fpr": 1}, ANY_SCALE | {"max_fpr": 0.07})
def partial_auc(rows, max_fpr):
    scaled = by_sklearn(metrics.roc_auc_score, rows, max_fpr=max_fpr) if rows.has_both_classes else np.nan
    guessing = max_fpr**2 / 2
    return {"partial_auc": guessing + (2 * scaled - 1) * (max_fpr - guessing), "standardized": scaled} | rows.sizes


@oracle({}, ANY_SCALE | {"method": "delong"}, ANY_SCALE | {"threshold": 0.25, "level": 0.8})
def model_summary(rows, threshold=None, level=0.95, weight_kind=None, method="adjusted"):
    scores = rows.of(rows.score)
    are_chances = len(scores) > 0 and scores.min() >= 0 and scores.max() <= 1
    cut = rows.turn(0.5 if threshold is None else threshold)
    at_threshold = rates_at(rows, cut, "accuracy f1 precision recall specificity")
    if threshold is None and not are_chances:
        at_threshold = dict.fromkeys(at_threshold)
    losses = {"brier": None, "log_loss": None}
    if are_chances:
        chance = 1 - scores if rows.lower else scores
        losses["brier"] = np.average((chance - rows.y) ** 2, weights=rows.w)
        losses["log_loss"] = metrics.log_loss(rows.y, chance, sample_weight=rows.w, labels=[False, True])
    interval = auc_ci(rows, level, weight_kind=weight_kind, method=method)
    return {
        **auc(rows), **average_precision(rows), **at_threshold, **losses, **rates_at(rows, cut, "n baseline_accuracy"),
        "ks": np.abs(rates_at(rows, rows.cuts, "youden_j")["youden_j"]).max(),
        **{f"auc_{name}": interval[name] for name in ("se", "ci_low", "ci_high")},
    }  # fmt: skip
