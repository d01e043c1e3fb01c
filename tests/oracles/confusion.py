"""The confusion matrix at given thresholds."""

import numpy as np

from oracles.base import ANY_SCALE, oracle, rates_at, thinned

COLUMNS = """tp fp fn tn n accuracy error_rate baseline_accuracy precision recall specificity fpr fnr npv f1
    balanced_accuracy mcc kappa lr_pos lr_neg youden_j prevalence flag_rate"""


@oracle({}, ANY_SCALE | {"threshold": 0.25})
def confusion_at(rows, threshold=0.5):
    return {"threshold": threshold, "n_missing": rows.n_missing} | rates_at(rows, rows.turn(threshold), COLUMNS)


@oracle({"thresholds": [0.25, -np.inf, 1, 0, np.inf, 0.3]}, ANY_SCALE, {"max_points": 6})
def threshold_sweep(rows, thresholds=None, max_points=None):
    if thresholds is not None:
        return confusion_at(rows, rows.turn(np.unique(rows.turn(thresholds))[::-1]))
    # The origin counts among max_points, but is not shown.
    fits = max_points is None or len(rows.cuts) <= max_points
    return thinned(confusion_at(rows, rows.turn(rows.cuts[1:])), None if fits else max_points - 1, ends=[-1])
