"""Where a model goes wrong."""

import numpy as np

from oracles.base import columns_of, oracle, ratio, tidy
from oracles.curves import equal_shares
from oracles.intervals import wilson


@oracle({}, {"threshold": 0.25})
def misclassified(rows, threshold=0.5):
    wrong = np.flatnonzero((rows.rank >= rows.turn(threshold)) != rows.y)
    columns = {name: rows.of(name) for name in rows.columns}
    columns["error_type"] = np.where(rows.y, "false_negative", "false_positive")
    columns["margin"] = np.abs(rows.of(rows.score) - threshold)

    def worst_first(found):
        """Equally bad rows may come in any order."""
        place = {row: index for index, row in enumerate(found["id"])}
        order = sorted(wrong, key=lambda row: (-columns["margin"][row], place.get(columns["id"][row], -1)))
        return {name: values[order] for name, values in columns.items()}

    return worst_first


def slices(values, w, bins):
    """The name and the rows of each slice, in the order of the values."""
    if values.dtype == object:
        return [(each, values == each) for each in sorted(set(values), key=lambda each: (each is None, each))]
    distinct, index = np.unique(values, return_inverse=True)
    bin_of = equal_shares(np.bincount(index, w), bins) if len(distinct) > bins else np.arange(len(distinct))
    members = [bin_of[index] == each for each in np.unique(bin_of)]
    return [(" to ".join(map(str, sorted({values[each].min(), values[each].max()}))), each) for each in members]


@oracle(
    {"features": ["shop", "fold"], "min_rows": 1},
    {"features": ["amount", "patient"], "threshold": 0.25, "min_rows": 4, "bins": 3, "level": 0.8},
)
def error_slices(rows, features, threshold=0.5, min_rows=30, weight_kind=None, bins=10, level=0.95):
    y, w, flagged = rows.y, rows.w, rows.rank >= rows.turn(threshold)
    wrong, ranked = flagged != y, []
    cells = {"tp": y & flagged, "fp": ~y & flagged, "fn": y & ~flagged, "tn": ~y & ~flagged}
    for feature in sorted(features):
        for value, inside in slices(rows.of(feature), w, bins):
            if (inside.sum() if weight_kind == "sampling" else tidy(w @ inside)) < min_rows:
                continue
            rate, low, high = wilson(wrong[inside], w[inside], level, weight_kind)
            elsewhere = ratio(w @ (wrong & ~inside), w @ ~inside)
            record = {
                "feature": feature, "value": value, "n": w @ inside, "error_rate": rate, "error_rate_low": low,
                "error_rate_high": high, "excess_errors": (rate - elsewhere) * (w @ inside),
                **{name: w @ (members & inside) for name, members in cells.items()},
            }  # fmt: skip
            ranked.append((np.inf if np.isnan(elsewhere) else round(elsewhere - low, 11), record))
    return columns_of([record for _, record in sorted(ranked, key=lambda pair: pair[0])])
