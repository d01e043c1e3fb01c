"""A chart for each kind of curve and table."""

from collections.abc import Sequence
from typing import cast

import altair as alt
import polars as pl

from sqlroc.errors import SqlrocError
from sqlroc.plot import drawing
from sqlroc.plot.drawing import COUNTS, FLAG_RATE, GUIDE, MOST_POINTS, SERIES, Chart, Cutoffs

FIRST_FEW = 10  # points past the best one of a cost curve, which are always in view


def roc(result: pl.DataFrame, cutoffs: Cutoffs = None, *, linear: bool = False) -> alt.LayerChart:
    """The curves of `roc_points`. `cutoffs` marks the result of a cutoff function, or several by name.

    Args:
        result: The result of `roc_points`.
        cutoffs: The result of a cutoff function to mark, or a dict of several by name.
        linear: Never stretch the horizontal axis near 0.

    Returns:
        An Altair chart of the true against the false positive rate.
    """
    curves = drawing.thin(drawing.tidy(result, "point", ["fpr", "tpr"], "roc_points"), "fpr", "tpr")
    x = drawing.rate(alt.X, "fpr", "False positive rate", focus=None if linear else drawing.focus(curves, "fpr"))
    y = drawing.rate(alt.Y, "tpr", "True positive rate (recall)")
    parts = [*drawing.lines(curves, x, y, ["fpr", "tpr"]), drawing.diagonal(), *drawing.marks(cutoffs, curves, x, y)]
    return drawing.layers("ROC", parts, "The dashed line is guessing.")


def pr(result: pl.DataFrame, cutoffs: Cutoffs = None) -> alt.LayerChart:
    """The curves of `pr_points`, in steps as `average_precision` counts them.

    Args:
        result: The result of `pr_points`.
        cutoffs: The result of a cutoff function to mark, or a dict of several by name.

    Returns:
        An Altair chart of precision against recall.
    """
    curves = drawing.thin(
        drawing.tidy(result, "point", ["recall", "precision"], "pr_points").drop_nulls("precision"),
        "recall",
        "precision",
    )
    x, y = drawing.rate(alt.X, "recall", "Recall"), drawing.rate(alt.Y, "precision", "Precision")
    lines = drawing.lines(curves, x, y, ["recall", "precision"], interpolate="step-before")
    return drawing.layers("Precision and recall", [*lines, *drawing.marks(cutoffs, curves, x, y)])


def sweep(
    result: pl.DataFrame, metrics: Sequence[str] = ("precision", "recall", "specificity", "f1"), *, linear: bool = False
) -> Chart:
    """Metrics of `threshold_sweep` against the threshold: a colour each, or with several curves a panel each.

    Args:
        result: The result of `threshold_sweep`.
        metrics: The columns to draw.
        linear: Never stretch the horizontal axis near 0.

    Returns:
        An Altair chart of each metric against the threshold.
    """
    curves = drawing.tidy(result, "threshold", list(metrics), "threshold_sweep").drop_nulls("threshold")
    several = curves[SERIES].n_unique() > 1
    long = curves.unpivot(list(metrics), index=[SERIES, "threshold", *COUNTS], variable_name="metric").drop_nulls(
        "value"
    )
    long = drawing.thin(long, "threshold", "value", by=[SERIES, "metric"])
    x, y = (
        drawing.threshold_axis(curves, None if linear else drawing.focus(curves, "threshold")),
        alt.Y("value:Q", title=None),
    )
    # Between two scores a threshold flags what the stricter one does, so the lines are steps.
    long = long if several else long.with_columns(pl.col("metric").alias(SERIES))
    lines = drawing.lines(long, x, y, ["value"], interpolate="step-before")
    if not several:
        return drawing.layers("Metrics by threshold", lines, curves[SERIES][0] if curves.height else "")
    panel = alt.layer(*lines).properties(width=300, height=180)
    return panel.facet(alt.Facet("metric:N", title=None, sort=list(metrics)), columns=2, title="Metrics by threshold")


def cost(
    result: pl.DataFrame, *, profit: bool = False, against: str = "threshold", linear: bool = False
) -> alt.LayerChart:
    """The total cost, or the profit, of `cost_curve`, with each curve's best point marked.

    `against="flag_rate"` sets models on different scales side by side.

    Args:
        result: The result of `cost_curve`.
        profit: Draw the profit in place of the total cost.
        against: The horizontal axis: "threshold" or "flag_rate".
        linear: Never stretch the horizontal axis near 0, nor cut the vertical one off far from the best point.

    Returns:
        An Altair chart with a line for each model or group.
    """
    if against not in ("threshold", "flag_rate"):
        raise SqlrocError(f"against is {against!r}, but must be 'threshold' or 'flag_rate'.")
    figure, title = ("profit", "Profit") if profit else ("total_cost", "Total cost")
    curves = drawing.tidy(result, "point", ["total_cost", "profit"], "cost_curve")
    curves = curves.with_columns(flag_rate=FLAG_RATE)
    best = curves.filter(pl.int_range(pl.len()).over(SERIES) == pl.col("total_cost").arg_min().over(SERIES))
    # Where flagging nothing is best, the first few points show why.
    early = curves.filter(pl.int_range(pl.len()).over(SERIES) == FIRST_FEW)
    at = best.filter(pl.col("flag_rate") > 0)[against].median() or early[against].median()
    at = None if linear or curves.height < 20 * best.height else cast(float | None, at)
    x = (
        drawing.threshold_axis(curves, at)
        if against == "threshold"
        else drawing.rate(alt.X, against, "Share flagged", focus=at)
    )
    y = alt.Y(f"{figure}:Q", title=title, scale=alt.Scale() if linear else _near_the_best(curves, profit))
    shown, colour = drawing.thin(curves.drop_nulls(against), against, figure), drawing.colour(curves)
    lines = drawing.lines(
        shown, x, y, [figure], clip=True, interpolate="step-before" if against == "threshold" else "step-after"
    )
    dots = alt.Chart(best).mark_point(filled=True, size=90, opacity=1)
    parts = [*lines, dots.encode(x, y, colour, tooltip=drawing.tooltips(best, [figure]))]
    idle = best.filter(pl.col(against).is_null())
    explanation = ["A dot is the best choice."] * (idle.height < best.height)
    if not idle.is_empty():
        parts.append(alt.Chart(idle).mark_rule(strokeDash=[6, 3], strokeWidth=2).encode(y, colour))
        explanation.append("A dashed line: flagging nothing is best.")
    explanation += ["Far worse points are out of view."] * (not linear)
    return drawing.layers(title, parts, " ".join(explanation))


def _near_the_best(curves: pl.DataFrame, profit: bool) -> alt.Scale:
    """Far enough to show what each model saves, or some way where it saves little."""
    cost = pl.col("total_cost")
    further = pl.min_horizontal(cost.arg_min() + FIRST_FEW, cost.arg_min() + pl.len() // 8, pl.len() - 1).first()
    without = pl.min_horizontal(cost.first(), cost.last())
    reach = pl.max_horizontal(without, cost.min() + cost.min().abs(), cost.get(further)) + 0.1 * without.abs()
    ends = curves.group_by(SERIES).agg(low=cost.min(), high=pl.min_horizontal(cost.max(), reach))
    low, high = ends.select(pl.min_horizontal(pl.col("low").min(), 0), pl.col("high").max()).row(0)
    if high is None or high <= low:
        return alt.Scale()
    return alt.Scale(domain=[-high, -low] if profit else [low, high])


def confusion(result: pl.DataFrame) -> Chart:
    """The matrix of `confusion_matrix`, `confusion_at` or a cutoff function, shaded by share of the actual class.

    Args:
        result: The result of one of those functions, with one matrix for each model or group.

    Returns:
        An Altair chart with a panel for each model or group.
    """
    if "share_of_actual" in result.columns:
        cells = drawing.tidy(result, "actual", ["actual", "predicted", "n"], "confusion_matrix", ["share_of_actual"])
        cells = cells.with_columns(pl.col("actual", "predicted").cast(pl.String))
    else:
        cells = drawing.tidy(result, "threshold", COUNTS, "confusion_at")
        if cells[SERIES].is_duplicated().any():
            raise SqlrocError("a confusion chart needs one threshold for each curve. Filter the result first.")
        cell = pl.col("variable")
        cells = cells.unpivot(COUNTS, index=[SERIES, "threshold"], value_name="n").with_columns(
            actual=pl.when(cell.is_in(["tp", "fn"])).then(pl.lit("positive")).otherwise(pl.lit("negative")),
            predicted=pl.when(cell.is_in(["tp", "fp"])).then(pl.lit("positive")).otherwise(pl.lit("negative")),
        )
        cells = cells.with_columns(
            share_of_actual=(pl.col("n") / pl.col("n").sum().over(SERIES, "actual")).fill_nan(None)
        )
    if cells.height > MOST_POINTS:
        raise SqlrocError(
            f"{cells.height:,} cells are too many to draw; the limit is {MOST_POINTS:,}. Filter the result first."
        )
    classes = cells["actual"].unique(maintain_order=True).to_list()
    base = alt.Chart(cells).encode(
        alt.X("predicted:N", title="Predicted", sort=classes, axis=alt.Axis(labelAngle=0)),
        alt.Y("actual:N", title="Actual", sort=classes),
        tooltip=["actual:N", "predicted:N", *drawing.tooltips(cells, ["n", "share_of_actual"])],
    )
    shade = alt.Color("share_of_actual:Q", title="Share of actual", scale=alt.Scale(scheme="blues", domain=[0, 1]))
    ink = alt.when(alt.datum.share_of_actual > 0.55).then(alt.value("white")).otherwise(alt.value("black"))
    side = max(160, 56 * len(classes))
    matrix = alt.layer(
        base.mark_rect().encode(shade), base.mark_text().encode(alt.Text("n:Q", format=",.2~f"), color=ink)
    )
    matrix = matrix.properties(width=side, height=side)
    return (
        matrix
        if cells[SERIES].n_unique() <= 1
        else matrix.facet(alt.Facet(f"{SERIES}:N", title=None, sort=None), columns=3)
    )


def gains(result: pl.DataFrame, *, linear: bool = False) -> alt.LayerChart:
    """The share of positives found against the share of rows flagged.

    Args:
        result: The result of `roc_points`, for the whole curve, or of `gains_table`, for a dot at the end of each bin.
        linear: Never stretch the horizontal axis near 0.

    Returns:
        An Altair chart with a line, or dots, for each model or group.
    """
    is_curve = "point" in getattr(result, "columns", [])
    if is_curve:
        figures, points = ["flag_rate", "gain"], drawing.tidy(result, "point", COUNTS, "roc_points")
        gain = (pl.col("tp") / (pl.col("tp") + pl.col("fn"))).fill_nan(None)
        points = points.with_columns(flag_rate=FLAG_RATE, gain=gain)
    else:
        figures = ["flag_rate", "gain", "lift", "n", "n_pos"]
        points = drawing.tidy(result, "bin", figures, "gains_table or roc_points")
    points = drawing.thin(points, "flag_rate", "gain")
    x = drawing.rate(alt.X, "flag_rate", "Share flagged", focus=None if linear else drawing.focus(points, "flag_rate"))
    y = drawing.rate(alt.Y, "gain", "Share of positives found")
    # Nothing is known between the ends of two bins, so no line joins them.
    parts = drawing.lines(points, x, y, figures, dots=not is_curve, interpolate="step-after")[0 if is_curve else 1 :]
    return drawing.layers("Gains", [*parts, drawing.diagonal()], "The dashed line is guessing.")


def calibration(
    result: pl.DataFrame, *, like: pl.DataFrame | None = None, lower_is_positive: bool = False
) -> alt.LayerChart:
    """The observed rate, with its interval, against the mean score, from `calibration_table`.

    Where some models are not probabilities, `like` keeps the colours that its `roc_points` result gets.

    Args:
        result: The result of `calibration_table`.
        like: A result of `roc_points` whose colours to keep.
        lower_is_positive: Whether low scores mean positive. The chart then shows 1 - score.

    Returns:
        An Altair chart with a line for each model or group.
    """
    figures, ends = ["mean_score", "observed_rate", "n"], ["ci_low", "ci_high"]
    bins = drawing.thin(drawing.tidy(result, "bin", figures, "calibration_table", ends), "mean_score", "observed_rate")
    if lower_is_positive:
        bins = bins.with_columns(mean_score=1 - pl.col("mean_score"))
    # Rare outcomes would crowd into a corner of the unit square.
    highest = bins.select(pl.max_horizontal(pl.col("mean_score", "observed_rate").max())).item() or 1
    top = min(1, 1.25 * highest)
    x, y = (
        drawing.rate(alt.X, "mean_score", "1 - mean score" if lower_is_positive else "Mean score", top),
        drawing.rate(alt.Y, "observed_rate", "Observed rate of positives", top),
    )
    lines = drawing.lines(bins, x, y, [*figures, *ends], dots=True)
    if set(ends) <= set(bins.columns):
        bars = alt.Chart(bins).mark_rule(clip=True)
        lines.insert(
            0, bars.encode(x, drawing.rate(alt.Y, "ci_low", "", top), alt.Y2("ci_high:Q"), drawing.colour(bins))
        )
    if like is not None:
        colour = drawing.colour(drawing.tidy(like, "point", [], "roc_points"), legend_of=bins)
        lines = [line.encode(colour) for line in lines]
    return drawing.layers(
        "Calibration",
        [drawing.diagonal(top), *lines],
        "True probabilities lie on the dashed line. A bar is an interval.",
    )


def decision(result: pl.DataFrame) -> alt.LayerChart:
    """The net benefit of `decision_curve`, beside that of flagging everyone and of flagging no one.

    Args:
        result: The result of `decision_curve`.

    Returns:
        An Altair chart with a line for each model or group. A model helps where it is above both other lines.
    """
    figures = ["net_benefit", "net_benefit_all"]
    curves = drawing.thin(drawing.tidy(result, "threshold", figures, "decision_curve"), "threshold", "net_benefit")
    top = curves.select(pl.max_horizontal(pl.col(figures).max(), 0)).item() or 1
    # Flagging everyone loses without bound, and would flatten the rest.
    scale = alt.Scale(domain=[-0.2 * top, 1.05 * top], nice=False)
    x, y = alt.X("threshold:Q", title="Threshold"), alt.Y("net_benefit:Q", title="Net benefit per row", scale=scale)
    plans = pl.concat(
        curves.select(SERIES, "threshold", net_benefit=benefit, plan=pl.lit(plan))
        for plan, benefit in {"Flag everyone": pl.col("net_benefit_all"), "Flag no one": pl.lit(0.0)}.items()
    )
    dashes = alt.StrokeDash(
        "plan:N", scale=alt.Scale(range=[[6, 3], [1, 2]]), legend=alt.Legend(title=None, orient="bottom")
    )
    guides = (
        alt.Chart(plans).mark_line(color=GUIDE, strokeWidth=1.5, clip=True).encode(x, y, dashes, detail=f"{SERIES}:N")
    )
    if curves["threshold"].n_unique() < curves.select("threshold", "net_benefit_all").n_unique():
        guides = guides.encode(drawing.colour(curves))  # Groups differ in their share of positives.
    return drawing.layers("Decision curve", [guides, *drawing.lines(curves, x, y, figures, clip=True)])
