"""The report's table of the slices where the recommended model goes most wrong."""

from typing import Any

import polars as pl

import sqlroc
from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.presentation import TextTable, amount, counted, name, rate
from sqlroc.cli.report.headline import Recommendation

MOST_SLICES = 10
CHANCE = 0.05  # of showing any slice that is no worse than the rest


def worst(overall: Evaluation, chosen: Recommendation | None) -> tuple[list[TextTable], list[str]]:
    """The table, if there is one, and notes on why not. Only the user can tell which columns are safe to show."""
    request, features = overall.request, overall.request.slice_columns
    if not features:
        return [], []
    if not request.has_intervals:
        return [], ["The worst slices need --weight-kind too."]
    if chosen is None:
        return [], ["The worst slices are those of the recommended cutoff, and there is none."]
    threshold = overall.given_thresholds.get(chosen.score, chosen.row["threshold"])
    own: dict[str, Any] = {"features": list(features), "threshold": threshold, "weight_kind": request.weight_kind}
    found = overall.run(sqlroc.error_slices, scores=[chosen.score], **own, **request.costs)
    excess = "excess_cost" if request.costs else "excess_errors"
    beyond_chance = found.filter(pl.col(excess) > 0, pl.col("p_value") * found.height < CHANCE)
    if beyond_chance.is_empty():
        return [], ["No slice is worse than the other rows by more than chance explains."]
    cells = {
        counted(overall, "rows"): (amount, "n"),
        counted(overall, "fp"): (amount, "fp"),
        counted(overall, "fn"): (amount, "fn"),
    }
    cells |= {"recall": (rate, "recall"), "error rate": (rate, "error_rate")}
    cells |= {counted(overall, "cost"): (amount, "total_cost")} if request.costs else {}
    cells[counted(overall, excess.replace("_", " "))] = (amount, excess)
    rows = [
        [name(features[row["feature"]]), name(row["value"]), *(show(row[column]) for show, column in cells.values())]
        for row in beyond_chance.sort(excess, descending=True, maintain_order=True).head(MOST_SLICES).to_dicts()
    ]
    judged = f"{name(chosen.score)} at {presentation.threshold(threshold)}"
    title = f"Worst slices ({judged}; only those that chance does not explain)"
    return [TextTable(title, ["column", "value", *cells], rows, 2)], []
