"""The everyday functions on a frame, without a query: NumPy counts, and Polars evaluates the macros' formulas.

Each reader follows the SQL of its function. It gives the result's rows, and how many of them each group has.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from sqlroc.running import counts
from sqlroc.running.formulas import evaluate, formulas
from sqlroc.running.groups import Group, Unusual, each_of
from sqlroc.running.series import ask
from sqlroc.udfs import aggregates

Arguments = Mapping[str, Any]
Result = tuple[pl.DataFrame, list[int] | int]

CELLS = "tp, fp, fn, tn"
CONFUSION = f"sqlroc_confusion(threshold, {CELLS}, n_missing)"
LIMITS = {"min_recall": 0, "min_specificity": 0, "min_precision": 0, "max_flagged": None, "max_flag_rate": 1}
EXACT_PRODUCTS = 2**52  # Whole counts decide ties exactly, which a DOUBLE can do up to here.


def auc(groups: list[Group], _: Arguments) -> Result:
    return evaluate(
        "area AS auc, sqlroc_gini(area) AS gini, n_pos, n_neg, n_missing", _areas(groups, aggregates.auc)
    ), 1


def average_precision(groups: list[Group], _: Arguments) -> Result:
    return _areas(groups, aggregates.average_precision).rename({"area": "average_precision"}), 1


def _areas(groups: list[Group], area: Callable[[aggregates.Cases], float | None]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "area": pl.Series(each_of(groups, lambda group: area(group.cases)), dtype=pl.Float64),
            "n_pos": np.array([group.cases.total(group.cases.is_pos) for group in groups]),
            "n_neg": np.array([group.cases.total(~group.cases.is_pos) for group in groups]),
            "n_missing": np.array([group.n_missing for group in groups]),
        }
    )


def confusion_at(groups: list[Group], arguments: Arguments) -> Result:
    threshold = arguments.get("threshold", 0.5)
    if threshold is None or np.isnan(threshold := float(threshold)):
        raise Unusual

    def cells(group: Group) -> counts.Counts:
        scores, sign = group.cases.scores, -1 if group.is_lower else 1
        if (
            "threshold" not in arguments
            and len(scores)
            and not all(0 <= sign * end <= 1 for end in (scores.min(), scores.max()))
        ):
            raise Unusual
        flagged = scores >= sign * (ask("sqlroc_cut", threshold, True, False) if group.is_float else threshold)
        totals = dict(zip(CELLS.split(", "), group.cases.cells(flagged), strict=True))
        return totals | {"threshold": threshold, "n_missing": group.n_missing, "score": [threshold]}

    return evaluate(CONFUSION, counts.table(each_of(groups, cells))), 1


def roc_points(groups: list[Group], arguments: Arguments) -> Result:
    return _curves(groups, arguments, f"sqlroc_roc_point(point, threshold, {CELLS})")


def pr_points(groups: list[Group], arguments: Arguments) -> Result:
    rates = 'sqlroc_precision(tp, fp) AS "precision", sqlroc_recall(tp, fn) AS recall'
    return _curves(groups, arguments, f"point, threshold, {rates}, {CELLS}")


def threshold_sweep(groups: list[Group], arguments: Arguments) -> Result:
    if "thresholds" in arguments:
        raise Unusual
    return _curves(groups, arguments, CONFUSION, first=1)


def _curves(groups: list[Group], arguments: Arguments, selection: str, first: int = 0) -> Result:
    if (max_points := arguments.get("max_points")) is not None:
        ask("sqlroc_check_max_points", max_points, 2)
    curves = each_of(groups, lambda group: counts.of(group, int(max_points) if max_points else "all"))
    if max_points:
        marked = [each | {"n_points": len(each["score"]), "max_points": int(max_points)} for each in curves]
        kept = _of_each_point(counts.IS_KEPT, marked)
        curves = [counts.at(curve, np.flatnonzero(is_kept)) for curve, is_kept in zip(curves, kept, strict=True)]
    for group, curve in zip(groups, curves, strict=True):
        curve["threshold"] = 0 - curve["score"] if group.is_lower else curve["score"]
        curve |= {"point": np.arange(len(curve["score"])), "n_missing": group.n_missing}
    curves = [counts.at(curve, slice(first, None)) for curve in curves]
    return evaluate(selection, counts.table(curves, _read_by(selection))), [len(curve["score"]) for curve in curves]


def youden_cutoff(groups: list[Group], _: Arguments) -> Result:
    curves = each_of(groups, lambda group: counts.of(group, "corners"))
    if any(int(curve["n_pos"]) * int(curve["n_neg"]) > EXACT_PRODUCTS for curve in curves):
        raise Unusual
    picks = _pick(groups, curves, "sqlroc_youden_loss(fp, fn, tp + fn, fp + tn)", "loss")
    return _cutoffs(picks, f"sqlroc_youden_j({CELLS}) AS youden_j"), 1


def corner_cutoff(groups: list[Group], _: Arguments) -> Result:
    curves = each_of(groups, lambda group: counts.of(group, "corners"))
    return _cutoffs(_pick(groups, curves, f"sqlroc_corner_distance({CELLS})", "loss"), "loss AS distance"), 1


def min_cost_cutoff(groups: list[Group], arguments: Arguments) -> Result:
    limits, names = _limits(arguments)

    def priced(group: Group) -> counts.Counts:
        cases, costs = group.cases, group.costs
        # Unless a false alarm can save something, a point that adds only negatives cannot beat the one before it.
        curve = counts.of(group, "all" if np.any(costs["cost_fp"] < costs["cost_tn"]) else "corners")
        applies = {name: cases.is_pos == (name in ("cost_tp", "cost_fn")) for name in costs if np.any(costs[name] < 0)}
        gains = sum(cases.total(rows * np.maximum(-costs[name], 0)) for name, rows in applies.items())
        return _with_limits(group, curve, limits) | {"all_gains": float(gains)}

    capacity = f"sqlroc_capacity({names['max_flagged']}, {names['max_flag_rate']}, n_scored)" if limits else "NULL"
    loss = f"CASE WHEN tp + fp + fn + tn > 0 THEN sqlroc_cost_loss(total_cost, n_flagged, {capacity}) END"
    picks = _pick(groups, each_of(groups, priced), loss, "sqlroc_cost_magnitude(loss, all_gains)")
    return _cutoffs(picks, "loss AS total_cost, sqlroc_ratio(loss, n_pos + n_neg) AS mean_cost"), 1


def best_cutoff(groups: list[Group], arguments: Arguments) -> Result:
    metric = arguments["maximize"]
    if not isinstance(metric, str) or "confidence" in arguments:
        raise Unusual
    ask("sqlroc_check_metric", metric)
    ask("sqlroc_check_weight_kind", arguments.get("weight_kind"), 1)
    limits, names = _limits(arguments)
    curves = each_of(groups, lambda group: _with_limits(group, counts.of(group, "corners"), limits))
    given = ", ".join(f"'{name}': {value}" for name, value in names.items())
    loss = f"sqlroc_best_loss('{metric}', {{{given}}}, {CELLS}, n_flagged, n_scored)"
    picks = _pick(groups, curves, loss, "greatest(abs(loss), 1)", fewest_misses=True)
    if picks["loss"].has_nulls():  # Where nothing is feasible there are no counts to report.
        picks = picks.with_columns(pl.when(pl.col("loss").is_not_null()).then(pl.col(*CELLS.split(", "), "n_flagged")))
    return _cutoffs(picks, "0 - loss AS value, loss IS NOT NULL AS feasible"), 1


def _limits(arguments: Arguments) -> tuple[dict[str, float], dict[str, str]]:
    """The limits that bind, and SQL for each limit. The others are written as constants, and so cost nothing."""
    given = {name: arguments.get(name, default) for name, default in LIMITS.items()}
    ask("sqlroc_check_limits", *given.values())
    binding = {name: float(value) for name, value in given.items() if value != LIMITS[name]}
    return binding, {name: name if name in binding else "0" if LIMITS[name] == 0 else "NULL" for name in LIMITS}


def _with_limits(group: Group, curve: counts.Counts, limits: dict[str, float]) -> counts.Counts:
    if not limits:
        return curve
    n_scored = curve["n_pos"] + curve["n_neg"] + group.unlabelled.total()
    return curve | limits | {"n_flagged": counts.n_flagged(group, curve), "n_scored": n_scored}


def _pick(
    groups: list[Group], curves: list[counts.Counts], loss: str, magnitude: str, *, fewest_misses: bool = False
) -> pl.DataFrame:
    """As sqlroc_pick: each group's first point of least loss, or its origin where no loss is defined."""
    losses = _of_each_point(f"{loss} AS loss", curves)
    least = [counts.at(curve, [0]) | {"loss": np.fmin.reduce(own)} for curve, own in zip(curves, losses, strict=True)]
    slacks = _of_each_point(f"sqlroc_slack({magnitude}) AS slack", least)
    picks = []
    for group, curve, own, best, slack in zip(groups, curves, losses, least, slacks, strict=True):
        ties = np.flatnonzero(own <= best["loss"] + slack)
        if fewest_misses and len(ties):
            ties = ties[curve["fp"][ties] == curve["fp"][ties[0]]][::-1]
        pick = counts.at(curve | {"loss": own}, ties[:1] if len(ties) else [0])
        pick |= {"n_flagged": counts.n_flagged(group, pick), "n_missing": group.n_missing}
        pick["chosen"] = pick["score"] if len(ties) else np.array([np.nan])
        picks.append(pick | {"is_float": group.is_float, "is_lower": group.is_lower})
    return counts.table(picks, nan_to_null=True)


def _cutoffs(picks: pl.DataFrame, measures: str) -> pl.DataFrame:
    is_float = "is_float" if picks["is_float"].any() else "false"
    ending = f"sqlroc_cutoff_columns({CELLS}), sqlroc_cutoff_ending(n_missing, n_flagged, is_lower)"
    return evaluate(f"sqlroc_cutoff(chosen, {is_float}, is_lower) AS threshold, {measures}, {ending}", picks)


def _of_each_point(selection: str, curves: list[counts.Counts]) -> list[Any]:
    """One formula's values on each curve, with NaN for NULL."""
    values = evaluate(selection, counts.table(curves, _read_by(selection))).to_series().to_numpy()
    return np.split(values, np.cumsum([len(curve["score"]) for curve in curves[:-1]], dtype=int))


def _read_by(selection: str) -> list[str]:
    return list({name: None for each in formulas(selection).values() for name in each.meta.root_names()})


READERS: dict[str, Callable[[list[Group], Arguments], Result]] = {
    reader.__name__: reader
    for reader in (
        auc, average_precision, confusion_at, roc_points, pr_points, threshold_sweep,
        youden_cutoff, corner_cutoff, min_cost_cutoff, best_cutoff,
    )
}  # fmt: skip
