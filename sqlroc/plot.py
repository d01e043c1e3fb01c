"""Altair charts of sqlroc's results. The leading columns of a result, its models and groups, give the colours."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from sqlroc.errors import SqlrocError

MOST_POINTS = 4000  # Altair refuses more than 5,000 rows.
MOST_CURVES = 200
COUNTS = ["tp", "fp", "fn", "tn"]
SERIES = "series"
GUIDE = "#8a8f98"

Cutoffs = pl.DataFrame | Mapping[str, pl.DataFrame] | None
Chart = alt.LayerChart | alt.FacetChart | alt.Chart


def roc(result: pl.DataFrame, cutoffs: Cutoffs = None) -> alt.LayerChart:
    """The curves of `roc_points`. `cutoffs` marks the result of a cutoff function, or several by name.

    Args:
        result: The result of `roc_points`.
        cutoffs: The result of a cutoff function to mark, or a dict of several by name.

    Returns:
        An Altair chart of the true against the false positive rate.
    """
    curves = _thin(_tidy(result, "point", ["fpr", "tpr"], "roc_points"), "fpr", "tpr")
    x, y = _rate(alt.X, "fpr", "False positive rate"), _rate(alt.Y, "tpr", "True positive rate (recall)")
    return _layers("ROC", [_diagonal(), *_lines(curves, x, y, ["fpr", "tpr"]), *_marks(cutoffs, curves, x, y)])


def pr(result: pl.DataFrame, cutoffs: Cutoffs = None) -> alt.LayerChart:
    """The curves of `pr_points`, in steps as `average_precision` counts them.

    Args:
        result: The result of `pr_points`.
        cutoffs: The result of a cutoff function to mark, or a dict of several by name.

    Returns:
        An Altair chart of precision against recall.
    """
    curves = _thin(
        _tidy(result, "point", ["recall", "precision"], "pr_points").drop_nulls("precision"), "recall", "precision"
    )
    x, y = _rate(alt.X, "recall", "Recall"), _rate(alt.Y, "precision", "Precision")
    lines = _lines(curves, x, y, ["recall", "precision"], interpolate="step-before")
    return _layers("Precision and recall", [*lines, *_marks(cutoffs, curves, x, y)])


def sweep(result: pl.DataFrame, metrics: Sequence[str] = ("precision", "recall", "specificity", "f1")) -> Chart:
    """Metrics of `threshold_sweep` against the threshold: a colour each, or with several curves a panel each.

    Args:
        result: The result of `threshold_sweep`.
        metrics: The columns to draw.

    Returns:
        An Altair chart of each metric against the threshold.
    """
    curves = _tidy(result, "threshold", list(metrics), "threshold_sweep").drop_nulls("threshold")
    several = curves[SERIES].n_unique() > 1
    long = curves.unpivot(list(metrics), index=[SERIES, "threshold", *COUNTS], variable_name="metric").drop_nulls(
        "value"
    )
    long = _thin(long, "threshold", "value", by=[SERIES, "metric"])
    x, y = (
        alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False, nice=False)),
        alt.Y("value:Q", title=None),
    )
    if not several:
        return _layers(
            "Metrics by threshold", _lines(long.with_columns(pl.col("metric").alias(SERIES)), x, y, ["value"])
        )
    panel = alt.layer(*_lines(long, x, y, ["value"])).properties(width=300, height=180)
    return panel.facet(alt.Facet("metric:N", title=None, sort=list(metrics)), columns=2, title="Metrics by threshold")


def cost(result: pl.DataFrame, *, profit: bool = False, against: str = "threshold") -> alt.LayerChart:
    """The total cost, or the profit, of `cost_curve`, with each curve's best point marked.

    `against="flag_rate"` sets models on different scales side by side.

    Args:
        result: The result of `cost_curve`.
        profit: Draw the profit in place of the total cost.
        against: The horizontal axis: "threshold" or "flag_rate".

    Returns:
        An Altair chart with a line for each model or group.
    """
    if against not in ("threshold", "flag_rate"):
        raise SqlrocError(f"against is {against!r}, but must be 'threshold' or 'flag_rate'.")
    figure, title = ("profit", "Profit") if profit else ("total_cost", "Total cost")
    curves = _tidy(result, "point", ["total_cost", "profit"], "cost_curve")
    curves = curves.with_columns(flag_rate=(pl.col("tp") + pl.col("fp")) / pl.sum_horizontal(COUNTS))
    best = curves.filter(pl.int_range(pl.len()).over(SERIES) == pl.col("total_cost").arg_min().over(SERIES))
    x = alt.X(
        f"{against}:Q",
        title="Threshold" if against == "threshold" else "Share flagged",
        scale=alt.Scale(zero=False, nice=False),
    )
    y = alt.Y(f"{figure}:Q", title=title)
    shown = _thin(curves.drop_nulls(against), against, figure)
    dots = (
        alt.Chart(best)
        .mark_point(filled=True, size=90, opacity=1)
        .encode(x, y, _colour(curves), tooltip=_tooltips(best, [figure]))
    )
    return _layers(title, [*_lines(shown, x, y, [figure]), dots])


def confusion(result: pl.DataFrame) -> Chart:
    """The matrix of `confusion_matrix`, `confusion_at` or a cutoff function, shaded by share of the actual class.

    Args:
        result: The result of one of those functions, with one matrix for each model or group.

    Returns:
        An Altair chart with a panel for each model or group.
    """
    if "share_of_actual" in result.columns:
        cells = _tidy(result, "actual", ["actual", "predicted", "n"], "confusion_matrix", ["share_of_actual"])
        cells = cells.with_columns(pl.col("actual", "predicted").cast(pl.String))
    else:
        cells = _tidy(result, "threshold", COUNTS, "confusion_at")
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
        tooltip=["actual:N", "predicted:N", *_tooltips(cells, ["n", "share_of_actual"])],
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


def gains(result: pl.DataFrame) -> alt.LayerChart:
    """The share of positives found against the share of rows flagged, from `gains_table`.

    Args:
        result: The result of `gains_table`.

    Returns:
        An Altair chart with a line for each model or group.
    """
    figures = ["flag_rate", "gain", "lift", "n", "n_pos"]
    bins = _tidy(result, "bin", figures, "gains_table")
    origins = bins.select(SERIES).unique(maintain_order=True).with_columns(flag_rate=0.0, gain=0.0)
    curves = _thin(pl.concat([origins, bins], how="diagonal"), "flag_rate", "gain")
    x, y = _rate(alt.X, "flag_rate", "Share flagged"), _rate(alt.Y, "gain", "Share of positives found")
    return _layers("Gains", [_diagonal(), *_lines(curves, x, y, figures, dots=True)])


def calibration(result: pl.DataFrame, *, like: pl.DataFrame | None = None) -> alt.LayerChart:
    """The observed rate, with its interval, against the mean score, from `calibration_table`.

    Where some models are not probabilities, `like` keeps the colours that its `roc_points` result gets.

    Args:
        result: The result of `calibration_table`.
        like: A result of `roc_points` whose colours to keep.

    Returns:
        An Altair chart with a line for each model or group.
    """
    figures, ends = ["mean_score", "observed_rate", "n"], ["ci_low", "ci_high"]
    bins = _thin(_tidy(result, "bin", figures, "calibration_table", ends), "mean_score", "observed_rate")
    # Rare outcomes would crowd into a corner of the unit square.
    highest = bins.select(pl.max_horizontal(pl.col("mean_score", "observed_rate").max())).item() or 1
    top = min(1, 1.25 * highest)
    x, y = (
        _rate(alt.X, "mean_score", "Mean score", top),
        _rate(alt.Y, "observed_rate", "Observed rate of positives", top),
    )
    lines = _lines(bins, x, y, [*figures, *ends], dots=True)
    if set(ends) <= set(bins.columns):
        bars = alt.Chart(bins).mark_rule(clip=True)
        lines.insert(0, bars.encode(x, _rate(alt.Y, "ci_low", "", top), alt.Y2("ci_high:Q"), _colour(bins)))
    if like is not None:
        colour = _colour(_tidy(like, "point", [], "roc_points"), legend_of=bins)
        lines = [line.encode(colour) for line in lines]
    return _layers("Calibration", [_diagonal(top), *lines])


def decision(result: pl.DataFrame) -> alt.LayerChart:
    """The net benefit of `decision_curve`, beside that of flagging everyone and of flagging no one.

    Args:
        result: The result of `decision_curve`.

    Returns:
        An Altair chart with a line for each model or group. A model helps where it is above both other lines.
    """
    figures = ["net_benefit", "net_benefit_all"]
    curves = _thin(_tidy(result, "threshold", figures, "decision_curve"), "threshold", "net_benefit")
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
        guides = guides.encode(_colour(curves))  # Groups differ in their share of positives.
    return _layers("Decision curve", [guides, *_lines(curves, x, y, figures, clip=True)])


def _tidy(
    result: pl.DataFrame, first: str, figures: list[str], function: str, more: Sequence[str] = ()
) -> pl.DataFrame:
    """The columns to draw. The leading ones are joined into one, so that Vega never parses a user's column name."""
    if not isinstance(result, pl.DataFrame) or not {first, *figures} <= set(result.columns):
        raise SqlrocError(f"this chart needs the result of {function}, with the columns {', '.join(figures)}.")
    keys = [
        result[name].cast(pl.String).fill_null("(missing)") for name in result.columns[: result.columns.index(first)]
    ]
    kept = dict.fromkeys(name for name in ["threshold", *COUNTS, *figures, *more] if name in result.columns)
    tidy = result.select(
        *(result[name] for name in kept), (pl.concat_str(keys, separator=", ") if keys else pl.lit("")).alias(SERIES)
    )
    if (n_curves := tidy[SERIES].n_unique()) > MOST_CURVES:
        raise SqlrocError(
            f"{n_curves:,} curves are too many to draw; the limit is {MOST_CURVES}. Filter the result first."
        )
    floats = pl.selectors.float()
    return tidy.with_columns(pl.when(floats.is_finite()).then(floats).name.keep())


def _thin(curves: pl.DataFrame, x: str, y: str, by: Sequence[str] = (SERIES,)) -> pl.DataFrame:
    """At most MOST_POINTS real points: the ends, and the lowest and highest of each equal stretch of a curve."""
    curves = curves.with_row_index("order")
    if curves.height <= MOST_POINTS:
        return curves
    stretches = max(1, MOST_POINTS // curves.select(by).n_unique() // 2 - 2)
    row, across = pl.int_range(pl.len()), pl.col(x)
    # Half by position and half by x, so that neither a steep part nor a long flat one is lost.
    progress = (
        row / pl.len() + ((across - across.first()) / (across.last() - across.first())).fill_nan(0).fill_null(0)
    ) / 2
    placed = curves.with_columns(stretch=(progress * stretches).floor().over(by))
    extremes = placed.group_by(*by, "stretch").agg(
        pl.concat_list(pl.col("order").get(pl.col(y).arg_min()), pl.col("order").get(pl.col(y).arg_max()))
    )
    ends = placed.group_by(by).agg(pl.concat_list(pl.col("order").first(), pl.col("order").last()))
    return curves[pl.concat([extremes["order"].explode(), ends["order"].explode()]).drop_nulls().unique().sort()]


def _rate(channel: Any, field: str, title: str, top: float = 1) -> Any:
    return channel(f"{field}:Q", title=title, scale=alt.Scale(domain=[0, top]))


def _colour(curves: pl.DataFrame, legend_of: pl.DataFrame | None = None) -> alt.Color:
    names, listed = (
        rows[SERIES].unique(maintain_order=True).to_list()
        for rows in (curves, curves if legend_of is None else legend_of)
    )
    scale = alt.Scale(domain=names, scheme="tableau10" if len(names) <= 10 else "tableau20")
    legend = None if names == [""] else alt.Legend(title=None, orient="bottom", columns=3, values=listed)
    return alt.Color(f"{SERIES}:N", scale=scale, legend=legend)


def _tooltips(rows: pl.DataFrame, figures: list[str]) -> list[alt.Tooltip]:
    tips = [alt.Tooltip(f"{SERIES}:N", title="curve")] if (rows[SERIES] != "").any() else []
    tips += [alt.Tooltip(f"{name}:N") for name in ("rule", "threshold") if name in rows.columns]
    return tips + [
        alt.Tooltip(f"{name}:Q", format=",.4~f") for name in dict.fromkeys([*figures, *COUNTS]) if name in rows.columns
    ]


def _lines(
    curves: pl.DataFrame, x: alt.X, y: alt.Y, figures: list[str], dots: bool = False, clip: bool = False, **style: Any
) -> list[alt.Chart]:
    """The curves, and a point on each row that carries its tooltip."""
    base = alt.Chart(curves).encode(x, y, _colour(curves))
    points = base.mark_point(filled=True, size=40 if dots else 90, opacity=int(dots), clip=clip)
    return [
        base.mark_line(clip=clip, **style).encode(order="order:Q"),
        points.encode(tooltip=_tooltips(curves, figures)),
    ]


def _marks(cutoffs: Cutoffs, curves: pl.DataFrame, x: alt.X, y: alt.Y) -> list[alt.Chart]:
    if cutoffs is None:
        return []
    named = {"cutoff": cutoffs} if isinstance(cutoffs, pl.DataFrame) else cutoffs
    rows = pl.concat(
        _tidy(result, "threshold", ["recall", "specificity", "precision"], "a cutoff function").with_columns(
            rule=pl.lit(rule)
        )
        for rule, result in named.items()
    ).with_columns(tpr="recall", fpr=1 - pl.col("specificity"))
    shape = alt.Shape("rule:N", sort=None, legend=alt.Legend(title=None, orient="bottom", columns=3))
    marks = alt.Chart(rows).mark_point(filled=True, size=120, opacity=1, stroke="#222", strokeWidth=1)
    return [marks.encode(x, y, _colour(curves), shape, tooltip=_tooltips(rows, ["recall", "specificity", "precision"]))]


def _diagonal(top: float = 1) -> alt.Chart:
    guide = alt.Chart(pl.DataFrame({"share": [0.0, top]})).mark_line(color=GUIDE, strokeDash=[4, 4], strokeWidth=1)
    return guide.encode(x=alt.X("share:Q", title=""), y=alt.Y("share:Q", title=""))  # type: ignore[no-any-return]


def _layers(title: str, layers: list[alt.Chart]) -> alt.LayerChart:
    return alt.LayerChart(layer=layers, title=title, width=360, height=320)
