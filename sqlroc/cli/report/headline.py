"""The cutoff that the report recommends, and the costs behind it, in words."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.presentation import ALARMS, about, amount, counted, name

EXPECTED_COST = "sqlroc_expected_total_cost"


@dataclass
class Recommendation:
    score: str
    row: dict[str, Any]  # of Evaluation.cutoffs


def recommend(overall: Evaluation, cutoffs: pl.DataFrame) -> Recommendation | None:
    """The cutoff that should cost least of any model's, if they scored the same rows; else the best ranking one's."""
    request = overall.request
    rows = presentation.recommended(overall, cutoffs).drop_nulls("threshold")
    best = overall.matching(rows, overall.best_curves()) if len(request.scores) > 1 else rows
    if request.costs and not presentation.rows_differ(overall):
        best = pl.concat([best, rows]).sort(
            EXPECTED_COST if request.has_intervals else "total_cost", maintain_order=True
        )
    if best.is_empty():
        return None
    row = best.row(0, named=True)
    return Recommendation(row["model"] if len(request.scores) > 1 else request.scores[0], row)


def decision(overall: Evaluation, chosen: Recommendation | None) -> str:
    if chosen is None:
        return "No cutoff can be recommended."
    row, request = chosen.row, overall.request
    if not row["flag_rate"]:
        return f"Flag nothing: no cutoff of {name(chosen.score)} does better. That {_seen(overall, row)}."
    side = "less" if chosen.score in request.lower_is_positive else "more"
    rule = f"Flag where {name(chosen.score)} is {presentation.threshold(row['threshold'])} or {side}."
    if not _looks_ahead(row):
        return f"{rule} On these rows, that {_seen(overall, row)}."
    price = (
        f"cost about {about(row[EXPECTED_COST])}"
        if request.costs
        else f"flag {_percentage(1 - row['sqlroc_expected_specificity'])} of the negatives"
    )
    finds = f"find {_percentage(row['sqlroc_expected_recall'])} of the positives"
    return f"{rule} On {'as many ' * bool(request.costs)}new rows, expect it to {finds} and {price}."


def outcome_seen(overall: Evaluation, chosen: Recommendation | None) -> str:
    """Where the headline itself does not give it."""
    if chosen is None or not _looks_ahead(chosen.row):
        return ""
    return f"On the rows that chose it, it {_seen(overall, chosen.row)}."


def _looks_ahead(row: dict[str, Any]) -> bool:
    """Flagging nothing does the same on any rows."""
    return bool(row["flag_rate"]) and row.get("sqlroc_expected_recall") is not None


def _percentage(share: float) -> str:
    """With enough digits that a few errors do not look like none."""
    nearest_end = min(share, 1 - share)
    return f"{share:.{0 if nearest_end < 1e-6 or nearest_end >= 0.1 else 1 if nearest_end >= 0.001 else 4}%}"


def _seen(overall: Evaluation, row: dict[str, Any]) -> str:
    misses = f"misses {amount(row['fn'])} of {amount(row['tp'] + row['fn'])} {counted(overall, 'positives')}"
    alarms = f"{amount(row['fp'])} false alarm{'' if row['fp'] == 1 else 's'}"
    if not overall.request.costs:
        return f"{misses} and raises {alarms}"
    if overall.labelling is None:
        return f"{misses}, raises {alarms} and costs {amount(row['total_cost'])}"
    cost = about(row["sqlroc_estimated_cost"])
    return f"{misses} and raises {alarms} among the labelled rows, and costs about {cost} on all scored rows"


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
    # Small groups' own cutoffs look much cheaper than they will be, so only the cost to expect can be compared.
    if not (request.group_by and request.has_intervals):
        return stated
    own = evaluation.of_score(cutoffs, chosen.score).filter(sqlroc_rule="cheapest")
    if not is_complete and (own["sqlroc_share"] == 0).any():  # A group without labels would seem to cost nothing.
        return stated
    groups, total = " and ".join(map(name, request.group_by)), about(float(own[EXPECTED_COST].sum()))
    return f"{stated} With a cutoff of its own for each {groups}, expect a cost of about {total}."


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
