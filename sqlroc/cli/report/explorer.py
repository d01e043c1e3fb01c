"""The report's charts, and the stops of its slider."""

from typing import Any

import altair as alt
import polars as pl

import sqlroc
from sqlroc import plot
from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.formats import finite
from sqlroc.plot.drawing import Chart

MOST_CURVES = 20
STOPS_IN_ALL = 4000
FIGURES = [
    "threshold",
    "tp",
    "fp",
    "fn",
    "tn",
    "recall",
    "specificity",
    "precision",
    "accuracy",
    "fpr",
    "flag_rate",
    "total_cost",
]


def data(evaluation: Evaluation, cutoffs: pl.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """What page.js draws, and notes on what it leaves out."""
    request, summary = evaluation.request, evaluation.results["model_summary"]
    filled = summary.filter(pl.col("n") > 0)
    shown = filled.filter(pl.col("n").rank("ordinal", descending=True) <= MOST_CURVES)
    most = f"the most {presentation.counted(evaluation, 'rows')}"
    notes = [f"The charts show the {shown.height} curves with {most}, of {summary.height:,}."] * (
        shown.height < filled.height
    )

    def of_shown(rows: pl.DataFrame) -> pl.DataFrame:
        return evaluation.matching(rows, shown)

    cutoffs = of_shown(cutoffs)
    spread = of_shown(evaluation.run(sqlroc.roc_points, max_points=min(1000, STOPS_IN_ALL // shown.height)))
    wanted = pl.concat(rows.select(*evaluation.key_columns(), "threshold") for rows in (spread, cutoffs))
    stops = evaluation.confusion_at_cutoffs(wanted)
    curves = stops.select(*evaluation.key_columns(), pl.int_range(pl.len()).alias("point"), *FIGURES, tpr="recall")
    marked = cutoffs.filter(pl.col("sqlroc_rule").is_in(["Youden", "cheapest"]))
    rules = {rule: rows.drop("sqlroc_rule") for (rule,), rows in marked.group_by("sqlroc_rule", maintain_order=True)}
    charts: dict[str, Chart] = {
        "roc": plot.roc(curves, rules) + _pointer("fpr", "recall"),
        "pr": plot.pr(curves, rules) + _pointer("recall", "precision"),
        "gains": plot.gains(of_shown(evaluation.run(sqlroc.gains_table))),
    }
    probabilities = [
        score
        for score in request.scores
        if (summary.filter(model=score) if len(request.scores) > 1 else summary)
        .filter(pl.col("n") > 0)["brier"]
        .is_not_null()
        .all()
    ]
    binning: dict[str, Any] = {"strategy": "quantile", "weight_kind": request.weight_kind}
    if (
        probabilities
        and not (bins := of_shown(evaluation.run(sqlroc.calibration_table, scores=probabilities, **binning))).is_empty()
    ):
        score = pl.col("model") if len(request.scores) > 1 else pl.lit(request.scores[0])
        is_turned = score.is_in(request.lower_is_positive)
        bins = bins.with_columns(mean_score=pl.when(is_turned).then(1 - pl.col("mean_score")).otherwise("mean_score"))
        charts["calibration"] = plot.calibration(bins, like=curves)
    return {
        "columns": FIGURES,
        "charts": {name: _spec(chart) for name, chart in charts.items()},
        "curves": [_curve(evaluation, shown[index], stops, cutoffs) for index in range(shown.height)],
        "first": _first(evaluation, shown),
    }, notes


def _first(evaluation: Evaluation, shown: pl.DataFrame) -> int:
    """The position of the best curve among those that are the best of their group."""
    best = evaluation.matching(evaluation.best_curves(), shown).head(1)
    positions = evaluation.matching(shown.with_row_index("sqlroc_position"), best)["sqlroc_position"]
    return positions[0] if len(positions) else 0


def _curve(evaluation: Evaluation, curve: pl.DataFrame, stops: pl.DataFrame, cutoffs: pl.DataFrame) -> dict[str, Any]:
    stops = evaluation.matching(stops, curve).drop(evaluation.key_columns())
    thresholds = stops["threshold"].to_list()
    rules = evaluation.matching(cutoffs, curve).select("sqlroc_rule", "threshold").drop_nulls().rows()
    charts = {"sweep": plot.sweep(stops, ["precision", "recall", "specificity"]) + _rule()}
    if evaluation.request.costs:
        cost = plot.cost(stops.with_row_index("point").with_columns(profit=-pl.col("total_cost")))
        # In the charts beside it, each colour stands for a model.
        cost.layer = [layer.encode(color=alt.value("#555")) for layer in cost.layer]
        charts["cost"] = cost + _rule()
    return {
        "name": presentation.curve_name(evaluation, curve.row(0, named=True)),
        "lower": (curve["model"][0] if len(evaluation.request.scores) > 1 else evaluation.request.scores[0])
        in evaluation.request.lower_is_positive,
        "stops": finite(stops.select(FIGURES)).rows(),
        "rules": [[rule, thresholds.index(threshold)] for rule, threshold in rules],
        "charts": {name: _spec(chart) for name, chart in charts.items()},
    }


def _pointer(x: str, y: str) -> alt.Chart:
    ring = alt.Chart(alt.NamedData("pointer")).mark_point(size=330, color="#111", strokeWidth=2.5, opacity=1)
    return ring.encode(alt.X(f"{x}:Q", title=""), alt.Y(f"{y}:Q", title=""))  # type: ignore[no-any-return]


def _rule() -> alt.Chart:
    line = alt.Chart(alt.NamedData("pointer")).mark_rule(color="#111", strokeWidth=1.5)
    return line.encode(alt.X("threshold:Q", title=""))  # type: ignore[no-any-return]


def _spec(chart: Chart) -> dict[str, Any]:
    with alt.data_transformers.disable_max_rows():
        return chart.properties(width="container", height=250).to_dict(validate=False)
