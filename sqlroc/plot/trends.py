"""A figure from period to period."""

import altair as alt
import polars as pl

from sqlroc.catalog.names import listing
from sqlroc.errors import SqlrocError
from sqlroc.plot import drawing
from sqlroc.plot.drawing import GUIDE, MOST_POINTS, SERIES

# The columns that a result's own figures may begin with. Those before them are its groups.
FIRST_FIGURES = ["metric", "threshold", "auc", "auc_a", "average_precision", "observed_over_expected", "n"]
MAIN_FIGURES = ["auc", "average_precision", "difference", "estimate"]  # those that ci_low and ci_high belong to
ALARMS = {"auc": "auc_fell", "psi": "scores_moved", "missing_share": "scores_moved"}  # the alarm that watches a figure
# The column that a figure is judged against, and what it means.
BASELINES = {"auc": ("reference_auc", "the reference's AUC"), "psi": ("psi_noise", "the PSI that chance alone gives")}


def over_time(result: pl.DataFrame, figure: str, *, time: str | None = None) -> alt.LayerChart:
    """One figure by period, with its interval where the result has one.

    Args:
        result: The result of a function that was grouped by a period, or compared across one.
        figure: A column, such as "auc" or "psi", or a value of `metric`. For `compare_groups` its difference is drawn.
            For `judge_cutoffs`, "total_cost" draws `estimated_cost`, which does not fall where labels are late.
            For `model_alarms`, "auc" and "psi" mark the periods in which their alarm fired.
        time: The period's column; by default the one of dates or times.

    Returns:
        An Altair chart with a line for each model or other group.
    """
    keys = _groups(result)
    times = [time] if time else [name for name in keys if result.schema[name].is_temporal()]
    if len(times) != 1 or times[0] not in keys:
        raise SqlrocError(f"name the period's column as time=. The result is grouped by: {listing(keys)}.")
    if figure == "total_cost" and "estimated_cost" in result.columns:
        figure = "estimated_cost"
    rows = _rows(result, keys, times[0], figure)
    colour, rows = drawing.colour(rows), rows.with_columns(run=0)
    is_change = "reference_estimate" in result.columns
    x = alt.X("time:O", title=None, sort=None, axis=alt.Axis(labelAngle=0, labelOverlap=True))
    if rows.schema["time"].is_temporal():
        # As milliseconds on a UTC scale, so that the reader's time zone moves no period.
        rows = rows.with_columns(pl.col("time").cast(pl.Datetime).dt.epoch("ms"))
        # No line crosses a period that has no row.
        rows = rows.with_columns(gap=pl.col("time").diff().abs().over(SERIES))
        rows = rows.with_columns(skips=(pl.col("gap") > 1.5 * pl.col("gap").min()).fill_null(False))
        rows = rows.with_columns(run=pl.col("skips").cum_sum().over(SERIES)).drop("gap", "skips")
        starts = rows["time"].unique().sort().to_list()
        ticks = alt.Axis(values=starts, format="%Y-%m-%d", labelOverlap=True, labelSeparation=8)
        x = alt.X("time:T", title=None, scale=alt.Scale(type="utc"), axis=ticks if len(starts) < 30 else alt.Axis())
    base, scale = alt.Chart(rows).encode(x, colour, detail="run:N"), alt.Scale(zero=is_change)
    tips = [alt.Tooltip("period:N"), *drawing.tooltips(rows, ["value", "low", "high", "baseline"])]
    y = alt.Y("value:Q", title=None, scale=scale)
    layers = [base.mark_line(point=True).encode(y, tooltip=tips)]
    if "low" in rows.columns:
        layers.insert(0, base.mark_area(opacity=0.2).encode(alt.Y("low:Q", title=None, scale=scale), alt.Y2("high:Q")))
    if is_change:
        no_change = alt.Chart(pl.DataFrame({"value": [0]})).mark_rule(color=GUIDE, strokeDash=[4, 4])
        layers.append(no_change.encode(alt.Y("value:Q", title=None)))
    notes = []
    if "baseline" in rows.columns:
        layers.insert(
            0, base.mark_line(strokeDash=[4, 4], strokeWidth=1).encode(alt.Y("baseline:Q", title=None, scale=scale))
        )
        notes.append(f"A dashed line is {BASELINES[figure][1]}.")
    if "alarm" in rows.columns:
        marks = base.mark_point(shape="triangle", filled=True, size=200, opacity=1, stroke="#222", strokeWidth=1)
        layers.append(marks.encode(y, tooltip=tips).transform_filter(alt.datum.alarm))
        notes.append(f"A triangle marks the alarm {ALARMS[figure]}.")
    name = figure.upper() if figure in ("auc", "psi", "ks") else figure
    title = f"{name}: difference from the reference" if is_change else name
    return drawing.layers(title, layers, " ".join(notes)).properties(width=560, height=260)


def _groups(result: pl.DataFrame) -> list[str]:
    columns = result.columns if isinstance(result, pl.DataFrame) else []
    starts = [columns.index(name) for name in FIRST_FIGURES if name in columns]
    if not starts:
        raise SqlrocError("this chart needs the result of a function that gives figures for each period.")
    return columns[: min(starts)]


def _rows(result: pl.DataFrame, keys: list[str], time: str, figure: str) -> pl.DataFrame:
    """The columns time, period (as text), value and, where the result has them, low, high, baseline and alarm."""
    has_metrics = "metric" in result.columns
    figures = [name for name in result.columns[len(keys) :] if name not in ALARMS.values()]
    choices = result["metric"].unique(maintain_order=True).to_list() if has_metrics else figures
    if figure not in choices:
        raise SqlrocError(f"figure is {figure!r}, but must be one of {listing(choices)}.")
    if has_metrics:
        result, figure = result.filter(metric=figure), "difference" if "difference" in result.columns else "estimate"
    shown = {"sqlroc_time": result[time], "sqlroc_value": result[figure]}
    interval = "ci" if figure in MAIN_FIGURES and "ci_low" in result.columns else f"{figure}_ci"
    if f"{interval}_low" in result.columns:
        shown |= {f"sqlroc_{end}": result[f"{interval}_{end}"] for end in ("low", "high")}
    if figure in BASELINES and BASELINES[figure][0] in result.columns:
        shown["sqlroc_baseline"] = result[BASELINES[figure][0]]
    if ALARMS.get(figure) in result.columns:
        shown["sqlroc_alarm"] = result[ALARMS[figure]]
    rows = result.select(
        *(result[name].alias(f"key{index}") for index, name in enumerate(keys) if name != time), **shown
    )
    rows = drawing.tidy(rows, "sqlroc_time", list(shown), "a function").rename(
        lambda name: name.removeprefix("sqlroc_")
    )
    if rows.select(SERIES, "time").is_duplicated().any() or rows.height > MOST_POINTS:
        raise SqlrocError(
            f"this chart takes one row a period and curve, and {MOST_POINTS:,} in all. Filter the result first."
        )
    return rows.drop_nulls("time").with_columns(period=pl.col("time").cast(pl.String))
