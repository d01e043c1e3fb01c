"""Where a model goes wrong."""

import numpy as np
from scipy import stats

from oracles.base import columns_of, oracle, ratio, tidy
from oracles.curves import equal_shares
from oracles.intervals import hidden_weight, is_sampled, wilson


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


def chance_of_worse(y, wrong, loss, w, spread, inside, hidden):
    """Three times the least one-sided p-value: of the misses, the false alarms, and the mean loss."""
    if inside.all():
        return None

    def size(members):
        return (w @ members) ** 2 / (spread @ members)

    p_values = [0.5]
    for sides in [(y & inside, y & ~inside), (~y & inside, ~y & ~inside)]:
        if all(each.any() for each in sides):
            (a, n_a), (b, n_b) = (
                (np.average(wrong, weights=w * each), min(size(each), w @ each / hidden if hidden else np.inf))
                for each in sides
            )
            table = np.array([[a * n_a, (1 - a) * n_a], [b * n_b, (1 - b) * n_b]]).clip(0)
            p_values += [stats.chi2_contingency(table).pvalue / 2] if a > b + 1e-12 else []
    means = [np.average(loss, weights=w * each) for each in (inside, ~inside)]
    variance = sum(
        (spread * each) @ (loss - mean) ** 2 / (w @ each) ** 2 * size(each) / (size(each) - 1)
        if size(each) > 1 + 1e-9
        else np.nan
        for each, mean in zip((inside, ~inside), means, strict=True)
    )
    p_values += [stats.norm.sf((means[0] - means[1]) / np.sqrt(variance))] if variance > 1e-24 else []
    return min(1, 3 * min(p_values))


@oracle(
    {"features": ["shop", "fold"], "min_rows": 1},
    {"features": ["shop", "fold"], "min_rows": 2, "cost_fp": 0.5, "cost_fn": "amount"},
    {"features": ["amount", "patient"], "threshold": 0.25, "min_rows": 4, "bins": 3, "level": 0.8},
)
def error_slices(
    rows, features, threshold=0.5, min_rows=30, weight_kind=None, bins=10, level=0.95, cost_fp=None, cost_fn=None
):
    y, w, flagged = rows.y, rows.w, rows.rank >= rows.turn(threshold)
    wrong, ranked, hidden = flagged != y, [], hidden_weight(rows, weight_kind)
    cells = {"tp": y & flagged, "fp": ~y & flagged, "fn": y & ~flagged, "tn": ~y & ~flagged}
    loss = wrong * (np.where(y, rows.of(cost_fn), rows.of(cost_fp)) if cost_fn else 1)
    for feature in sorted(features):
        for value, inside in slices(rows.of(feature), w, bins):
            if (inside.sum() if is_sampled(weight_kind) else tidy(w @ inside)) < min_rows:
                continue
            rate, low, high = wilson(wrong[inside], w[inside], level, weight_kind, hidden)
            elsewhere = ratio(w @ (wrong & ~inside), w @ ~inside)
            record = {
                "feature": feature, "value": value, "n": w @ inside, "error_rate": rate, "error_rate_low": low,
                "error_rate_high": high, "excess_errors": (rate - elsewhere) * (w @ inside),
                **{name: w @ (members & inside) for name, members in cells.items()},
            }  # fmt: skip
            excess = w @ (loss * inside) - (w @ inside) * ratio(w @ (loss * ~inside), w @ ~inside)
            record |= (
                {"total_cost": w @ (loss * inside), "excess_cost": excess}
                if cost_fn
                else dict.fromkeys(["total_cost", "excess_cost"])
            )
            record["recall"] = ratio(w @ (cells["tp"] & inside), w @ (y & inside))
            record["p_value"] = chance_of_worse(
                y, wrong, loss, w, w * w if is_sampled(weight_kind) else w, inside, hidden
            )
            key = round(-excess, 8) if cost_fn else round(elsewhere - low, 11)
            ranked.append((np.inf if np.isnan(elsewhere) else key, record))
    return columns_of([record for _, record in sorted(ranked, key=lambda pair: pair[0])])
