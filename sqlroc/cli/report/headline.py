"""The cutoff that the report recommends, and the costs behind it, in words."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.presentation import ALARMS, about, amount, counted, name


@dataclass
class Recommendation:
    score: str
    row: dict[str, Any]  # of Evaluation.cutoffs


def recommend(overall: Evaluation, cutoffs: pl.DataFrame) -> Recommendation | None:
    """The cheapest cutoff of any model, if they scored the same rows; otherwise that of the best ranking one."""
    request = overall.request
    rows = cutoffs.filter(sqlroc_rule="cheapest" if request.costs else "Youden").drop_nulls("threshold")
    best = overall.matching(rows, overall.best_curves()) if len(request.scores) > 1 else rows
    if request.costs and not presentation.rows_differ(overall):
        best = pl.concat([best, rows]).sort("total_cost", maintain_order=True)
    if best.is_empty():
        return None
    row = best.row(0, named=True)
    return Recommendation(row["model"] if len(request.scores) > 1 else request.scores[0], row)


def decision(overall: Evaluation, chosen: Recommendation | None) -> str:
    if chosen is None:
        return "No cutoff can be recommended."
    row, request = chosen.row, overall.request
    outcome = f"misses {amount(row['fn'])} of {amount(row['tp'] + row['fn'])} {counted(overall, 'positives')}"
    alarms = f"{amount(row['fp'])} false alarm{'' if row['fp'] == 1 else 's'}"
    if not request.costs:
        outcome += f" and raises {alarms}"
    elif overall.labelling is None:
        outcome += f", raises {alarms} and costs {amount(row['total_cost'])}"
    else:
        cost = about(row["sqlroc_estimated_cost"])
        outcome += f" and raises {alarms} among the labelled rows, and costs about {cost} on all scored rows"
    if not row["flag_rate"]:
        return f"Flag nothing: no cutoff of {name(chosen.score)} does better. That {outcome}."
    side = "less" if chosen.score in request.lower_is_positive else "more"
    return f"Flag where {name(chosen.score)} is {presentation.threshold(row['threshold'])} or {side}. That {outcome}."


def assumptions(
    evaluation: Evaluation, cutoffs: pl.DataFrame, chosen: Recommendation | None, idle_cost: float | None
) -> str:
    """`idle_cost` is that of flagging nothing."""
    request = evaluation.request
    if not request.costs:
        if chosen is None:
            return "No costs were given."
        row = chosen.row
        odds = amount((row["fp"] + row["tn"]) / (row["tp"] + row["fn"]))
        return f"No costs were given, so this is Youden's cutoff. It takes a miss to be as bad as {odds} false alarms."
    fp, fn = (
        f"its row's {name(cost)}" if isinstance(cost, str) else f"{cost:,.15g}" for cost in request.costs.values()
    )
    stated = f"Costs assumed: a false alarm costs {fp}, and a miss costs {fn}."
    if chosen is None:
        return stated
    is_complete = evaluation.labelling is None
    if chosen.row["flag_rate"] and idle_cost is not None:
        idle = amount(idle_cost) if is_complete else f"about {about(idle_cost / chosen.row['sqlroc_share'])}"
        stated += f" Flagging nothing would cost {idle}."
    if not request.group_by:
        return stated
    own = evaluation.of_score(cutoffs, chosen.score).filter(sqlroc_rule="cheapest")
    if is_complete:
        total = amount(float(own["total_cost"].sum()))
    elif (own["sqlroc_share"] == 0).any():  # A group without labels would seem to cost nothing.
        return stated
    else:
        total = f"about {about(float(own['sqlroc_estimated_cost'].sum()))}"
    return (
        f"{stated} With a cutoff of its own for each {' and '.join(map(name, request.group_by))}, the cost is {total}."
    )


def cautions(evaluation: Evaluation, overall: Evaluation, chosen: Recommendation | None) -> list[str]:
    """What the headline, which takes all rows together, leaves out."""
    if chosen is None:
        return []
    found = []
    if (tests := overall.results.get("compare_auc")) is not None:
        found += [
            f"{name(row['model'])} may rank as well as {name(row['best'])}: chance could explain the gap in their AUC."
            for row in tests.filter(pl.col("p_value") >= 0.05).to_dicts()
        ]
    alarms = evaluation.results.get("model_alarms")
    if alarms is not None and evaluation.of_score(alarms, chosen.score).filter(pl.any_horizontal(*ALARMS)).height:
        found.append(
            "The recommended cutoff is for all periods together. Some raised an alarm: see the charts over time."
        )
    return found
