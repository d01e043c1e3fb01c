"""What the charts share: tidy rows, thinning, colours, lines and tooltips."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from sqlroc.errors import SqlrocError

MOST_POINTS = 4000  # Altair refuses more than 5,000 rows.
MOST_CURVES = 200
COUNTS = ["tp", "fp", "fn", "tn"]
FLAG_RATE = ((pl.col("tp") + pl.col("fp")) / pl.sum_horizontal(COUNTS)).fill_nan(None)
SERIES = "series"
GUIDE, QUIET = "#8a8f98", "#5d6675"
STRETCHED_UNDER = 0.03
TICKS = [*(float(f"{digit}e{power}") for power in range(-6, 0) for digit in (1, 2, 5)), 1.0]

Cutoffs = pl.DataFrame | Mapping[str, pl.DataFrame] | None
Chart = alt.LayerChart | alt.FacetChart | alt.Chart


def tidy(result: pl.DataFrame, first: str, figures: list[str], function: str, more: Sequence[str] = ()) -> pl.DataFrame:
    """The columns to draw. The leading ones are joined into one, so that Vega never parses a user's column name."""
    if not isinstance(result, pl.DataFrame) or not {first, *figures} <= set(result.columns):
        raise SqlrocError(f"this chart needs the result of {function}, with the columns {', '.join(figures)}.")
    keys = [
        result[name].cast(pl.String).fill_null("(missing)") for name in result.columns[: result.columns.index(first)]
    ]
    kept = dict.fromkeys(name for name in ["threshold", *COUNTS, *figures, *more] if name in result.columns)
    chosen = result.select(
        *(result[name] for name in kept), (pl.concat_str(keys, separator=", ") if keys else pl.lit("")).alias(SERIES)
    )
    if (n_curves := chosen[SERIES].n_unique()) > MOST_CURVES:
        raise SqlrocError(
            f"{n_curves:,} curves are too many to draw; the limit is {MOST_CURVES}. Filter the result first."
        )
    floats = pl.selectors.float()
    return chosen.with_columns(pl.when(floats.is_finite()).then(floats).name.keep())


def thin(curves: pl.DataFrame, x: str, y: str, by: Sequence[str] = (SERIES,)) -> pl.DataFrame:
    """At most MOST_POINTS real points: the ends, and the lowest and highest of each equal stretch of a curve."""
    curves = curves.with_row_index("order")
    if curves.height <= MOST_POINTS:
        return curves
    stretches = max(1, MOST_POINTS // curves.select(by).n_unique() // 2 - 2)
    row, across = pl.int_range(pl.len()), pl.col(x)
    # By position, by x and, for an axis that is stretched there, by how near the start a point is.
    by_x = ((across - across.first()) / (across.last() - across.first())).fill_nan(0).fill_null(0)
    progress = (row / pl.len() + by_x + row.log1p() / pl.len().log1p()) / 3
    placed = curves.with_columns(stretch=(progress * stretches).floor().over(by))
    extremes = placed.group_by(*by, "stretch").agg(
        pl.concat_list(pl.col("order").get(pl.col(y).arg_min()), pl.col("order").get(pl.col(y).arg_max()))
    )
    ends = placed.group_by(by).agg(pl.concat_list(pl.col("order").first(), pl.col("order").last()))
    return curves[pl.concat([extremes["order"].explode(), ends["order"].explode()]).drop_nulls().unique().sort()]


def rate(channel: Any, field: str, title: str, top: float = 1, focus: float | None = None) -> Any:
    """An axis from 0 to `top`. A focus near 0 stretches it there, to lie about a third of the way along."""
    if focus is None or not 0 < focus < STRETCHED_UNDER * top:
        return channel(f"{field}:Q", title=title, scale=alt.Scale(domain=[0, top]))
    ticks = alt.Axis(
        values=[0, *(tick for tick in TICKS if tick >= focus / 5)],
        format="~g",
        labelOverlap="greedy",
        labelSeparation=6,
    )
    scale = alt.Scale(type="symlog", constant=focus / 5, domain=[0, top])
    return channel(f"{field}:Q", title=f"{title} (stretched near 0)", scale=scale, axis=ticks)


def focus(curves: pl.DataFrame, field: str) -> float | None:
    """Where decisions are made: the median over the curves at their best F1. Few points are best seen unstretched."""
    if not set(COUNTS) <= set(curves.columns) or curves.height < 20 * curves[SERIES].n_unique():
        return None
    f1 = (pl.col("tp") / (2 * pl.col("tp") + pl.col("fp") + pl.col("fn"))).fill_nan(0)
    best = curves.filter(pl.col(field) > 0).group_by(SERIES).agg(pl.col(field).get(f1.arg_max()))
    median: float | None = best.select(pl.col(field).median()).item()
    return median


def threshold_axis(curves: pl.DataFrame, at: float | None) -> Any:
    """Stretched near 0 where the focus `at` lies there, or nine rows in ten do."""
    if at is not None and curves["threshold"].is_between(0, 1).all():
        crowd = curves.filter(FLAG_RATE.is_between(0.1, 0.9)).select(pl.col("threshold").max()).item()
        if 0 < (nearest := min(at, crowd or 1)) < STRETCHED_UNDER:
            return rate(alt.X, "threshold", "Threshold", focus=nearest)
    return alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False, nice=False))


def colour(curves: pl.DataFrame, legend_of: pl.DataFrame | None = None) -> alt.Color:
    names, listed = (
        rows[SERIES].unique(maintain_order=True).to_list()
        for rows in (curves, curves if legend_of is None else legend_of)
    )
    scale = alt.Scale(domain=names, scheme="tableau10" if len(names) <= 10 else "tableau20")
    # No name is cut short or left out.
    columns = max(1, min(4, 60 // max(len(name) + 4 for name in [*names, ""])))
    whole = alt.Legend(
        title=None, orient="bottom", columns=columns, values=listed, symbolOpacity=1, labelLimit=0, symbolLimit=0
    )
    legend = None if names == [""] else whole
    return alt.Color(f"{SERIES}:N", scale=scale, legend=legend)


def tooltips(rows: pl.DataFrame, figures: list[str]) -> list[alt.Tooltip]:
    tips = [alt.Tooltip(f"{SERIES}:N", title="curve")] if (rows[SERIES] != "").any() else []
    tips += [alt.Tooltip(f"{name}:N") for name in ("rule", "threshold") if name in rows.columns]
    return tips + [
        alt.Tooltip(f"{name}:Q", format=",.4~f") for name in dict.fromkeys([*figures, *COUNTS]) if name in rows.columns
    ]


def lines(
    curves: pl.DataFrame, x: alt.X, y: alt.Y, figures: list[str], dots: bool = False, clip: bool = False, **style: Any
) -> list[alt.Chart]:
    """The curves, and a point on each row that carries its tooltip."""
    base = alt.Chart(curves).encode(x, y, colour(curves))
    points = base.mark_point(filled=True, size=40 if dots else 90, opacity=int(dots), clip=clip)
    return [
        base.mark_line(clip=clip, **style).encode(order="order:Q"),
        points.encode(tooltip=tooltips(curves, figures)),
    ]


def marks(cutoffs: Cutoffs, curves: pl.DataFrame, x: alt.X, y: alt.Y) -> list[alt.Chart]:
    if cutoffs is None:
        return []
    named = {"cutoff": cutoffs} if isinstance(cutoffs, pl.DataFrame) else cutoffs
    rows = pl.concat(
        tidy(result, "threshold", ["recall", "specificity", "precision"], "a cutoff function").with_columns(
            rule=pl.lit(rule)
        )
        for rule, result in named.items()
    ).with_columns(tpr="recall", fpr=1 - pl.col("specificity"))
    shape = alt.Shape("rule:N", sort=None, legend=alt.Legend(title=None, orient="bottom", columns=3))
    symbols = alt.Chart(rows).mark_point(filled=True, size=120, opacity=1, stroke="#222", strokeWidth=1)
    return [symbols.encode(x, y, colour(curves), shape, tooltip=tooltips(rows, ["recall", "specificity", "precision"]))]


def diagonal(top: float = 1) -> alt.Chart:
    """Of many points, since a stretched axis bends it."""
    shares = pl.DataFrame({"share": [top * tick for tick in sorted([0.0, *TICKS, 0.3, 0.4, 0.7])]})
    guide = alt.Chart(shares).mark_line(color=GUIDE, strokeDash=[4, 4], strokeWidth=1)
    return guide.encode(x=alt.X("share:Q", title=""), y=alt.Y("share:Q", title=""))  # type: ignore[no-any-return]


def layers(title: str, parts: list[alt.Chart], explanation: str = "") -> alt.LayerChart:
    heading = alt.Title(title, subtitle=explanation or alt.Undefined, subtitleColor=QUIET)
    return alt.LayerChart(layer=parts, title=heading, width=360, height=320)
