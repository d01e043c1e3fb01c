"""The report's table of the slices where the best model goes most wrong."""

from typing import Any

import polars as pl

import sqlroc
from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.presentation import TextTable, amount, counted, interval, name, rate

MOST_SLICES = 10


def worst(evaluation: Evaluation) -> tuple[list[TextTable], list[str]]:
    """The table, if there is one, and notes on why not. Only the user can tell which columns are safe to show."""
    request, summary = evaluation.request, evaluation.results["model_summary"]
    if not request.slice_by:
        return [], []
    if "auc_ci" not in evaluation.results:
        return [], ["The worst slices need --weight-kind too."]
    score = request.scores[0]
    if len(request.scores) > 1:
        means = evaluation.ranking.group_by("model", maintain_order=True).agg(pl.col("auc").mean())
        best = means["auc"].arg_max()
        if best is None:
            return [], ["The worst slices are those of the best model, and there is none. Give one --score."]
        score = means["model"][best]
        summary = summary.filter(model=score)
    threshold = _threshold(evaluation, score, summary)
    if threshold is None:
        return [], ["The worst slices need a --threshold."]
    features = request.slice_columns
    own: dict[str, Any] = {"features": list(features), "threshold": threshold, "weight_kind": request.weight_kind}
    found = evaluation.run(sqlroc.error_slices, scores=[score], group_by=[], **own).filter(pl.col("excess_errors") > 0)
    rows = [
        [
            *(
                name(features[row["feature"]]),
                name(row["value"]),
                amount(row["n"]),
                amount(row["fp"]),
                amount(row["fn"]),
            ),
            *(
                rate(row["error_rate"]),
                interval(row["error_rate_low"], row["error_rate_high"]),
                f"{row['excess_errors']:,.1f}",
            ),
        ]
        for row in found.head(MOST_SLICES).iter_rows(named=True)
    ]
    title = (
        f"Worst slices ({name(score)} at {presentation.threshold(threshold)}; of many slices, some look bad by chance)"
    )
    if not rows:
        return [], ["No slice is both large enough to show and worse than the other rows."]
    size, fp, fn, excess = (counted(evaluation, noun) for noun in ("rows", "fp", "fn", "excess errors"))
    return [TextTable(title, ["column", "value", size, fp, fn, "error rate", "95% interval", excess], rows, 2)], []


def _threshold(evaluation: Evaluation, score: str, summary: pl.DataFrame) -> float | None:
    """One for all groups: the given one, else the cheapest, else 0.5 for probabilities, else Youden's."""
    request = evaluation.request
    if score in evaluation.given_thresholds:
        return evaluation.given_thresholds[score]
    if not request.costs and not summary.filter(pl.col("n") > 0)["brier"].has_nulls():
        return 0.5
    rule = sqlroc.min_cost_cutoff if request.costs else sqlroc.youden_cutoff
    chosen: float | None = evaluation.run(rule, scores=[score], group_by=[], **request.costs)["threshold"].item()
    return chosen
