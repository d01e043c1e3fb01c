"""Plans, by searching for the size at which the interval has the wanted width."""

import numpy as np
from scipy import optimize

from oracles.base import ANY_SCALE, oracle
from oracles.intervals import adjusted_n, hidden_weight, wilson_ends
from oracles.uncertainty import auc_ci, confusion_shares, delong, hidden_variance, least_size, placements


def area_widths(rows, level, weight_kind):
    """The pilot's width, and that of so many times its rows."""
    area, se, _, sizes = delong(rows, placements(rows), None, weight_kind)
    now = auc_ci(rows, level, weight_kind=weight_kind)

    hidden = hidden_weight(rows, weight_kind)

    def grown(times):
        variance = se**2 / times + hidden_variance(rows, hidden) / times**2
        return np.ptp(wilson_ends(area, adjusted_n(area, variance, least_size(rows, sizes, hidden) * times), level))

    return now["ci_high"] - now["ci_low"], grown


def rate_widths(share, level):
    def grown(times):
        ends = wilson_ends(share.rows[0] / share.rows.sum(), times * share.rows.sum(), level)
        return np.ptp(ends * share.units[0] / (ends * share.units[0] + (1 - ends) * share.units[1]))

    return share.high - share.low, grown


@oracle(
    ANY_SCALE | {"width": 0.1},
    {"width": 0.2, "metric": "recall"},
    {"width": 0.3, "metric": "specificity"},
    ANY_SCALE | {"width": 0.05, "metric": "precision", "threshold": 0.25, "level": 0.8},
)
def labels_needed(rows, width, metric="auc", threshold=0.5, level=0.95, weight_kind=None):
    if metric == "auc":
        now, grown = area_widths(rows, level, weight_kind)
    else:
        now, grown = rate_widths(confusion_shares(rows, threshold, level, weight_kind)[metric], level)
    if np.isnan(now):
        return dict.fromkeys(["n", "n_pos", "n_neg", "width_now"])
    times = np.exp(optimize.brentq(lambda power: grown(np.exp(power)) - width, -15, 15, xtol=1e-13))
    labels = rows.w if weight_kind == "frequency" else np.ones(len(rows.w))
    n_pos, n_neg = (np.ceil(times * (labels @ members)) for members in (rows.y, ~rows.y))
    return {"n": n_pos + n_neg, "n_pos": n_pos, "n_neg": n_neg, "width_now": now}
