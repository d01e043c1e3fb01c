"""The charts draw their results."""

import re

import numpy as np
import polars as pl
import pytest
import vl_convert
from support import predictions

import sqlroc
from sqlroc.plot.drawing import MOST_POINTS

FRAME = predictions().rename({"g": "a.b[0]:Q"})
CHARTS = {
    "roc": (sqlroc.roc_points, []),
    "pr": (sqlroc.pr_points, []),
    "sweep": (sqlroc.threshold_sweep, []),
    "cost": (sqlroc.cost_curve, [1, 5]),
    "confusion": (sqlroc.confusion_at, []),
    "gains": (sqlroc.gains_table, []),
    "calibration": (sqlroc.calibration_table, []),
    "decision": (sqlroc.decision_curve, []),
}


@pytest.mark.parametrize("name", CHARTS)
def test_each_model_and_group_is_drawn(name):
    function, own = CHARTS[name]
    chart = getattr(sqlroc.plot, name)(function(FRAME, "y", ["s", "b"], *own, group_by="a.b[0]:Q"))
    picture = vl_convert.vegalite_to_svg(chart.to_json())
    assert all(f">{model}, {group}<" in picture for model in "sb" for group in ("north", "south"))
    assert "Infinity" not in chart.to_json()
    with pytest.raises(sqlroc.SqlrocError, match="needs the result of"):
        getattr(sqlroc.plot, name)(sqlroc.auc(FRAME, "y", "s"))


def test_cutoffs_are_marked_where_they_lie():
    cutoff = sqlroc.youden_cutoff(FRAME, "y", "s")
    spec = sqlroc.plot.roc(sqlroc.roc_points(FRAME, "y", "s"), {"Youden": cutoff}).to_dict()
    (mark,) = spec["datasets"][spec["layer"][-1]["data"]["name"]]
    assert (mark["rule"], mark["tpr"], 1 - mark["fpr"]) == (
        "Youden",
        cutoff["recall"][0],
        pytest.approx(cutoff["specificity"][0]),
    )
    assert {"threshold", "tp", "fn"} <= {tip["field"] for tip in spec["layer"][1]["encoding"]["tooltip"]}


@pytest.mark.thorough
def test_a_long_curve_keeps_its_ends_and_its_optimum():
    rng = np.random.default_rng(0)
    y = rng.random(1_000_000) < 0.1
    curve = sqlroc.cost_curve(pl.DataFrame({"y": y, "s": rng.normal(size=len(y)) + y}), "y", "s", 1, 9)
    drawn = pl.DataFrame(max(sqlroc.plot.cost(curve).to_dict()["datasets"].values(), key=len))
    assert 1000 < drawn.height <= MOST_POINTS
    assert drawn["total_cost"].min() == curve["total_cost"].min()
    assert drawn["threshold"][[0, -1]].to_list() == curve["threshold"][[1, -1]].to_list()


@pytest.mark.parametrize(("figure", "alarm"), [("auc", "auc_fell"), ("psi", "scores_moved")])
def test_the_periods_with_an_alarm_are_marked(figure, alarm):
    result = pl.DataFrame(
        {
            "month": pl.date_range(pl.date(2026, 1, 1), pl.date(2026, 4, 1), "1mo", eager=True),
            "auc": [0.8, None, 0.6, 0.8],
            "reference_auc": 0.8,
            "auc_fell": [False, None, True, False],
            "psi": [0.0, 0.5, 0.0, 0.6],
            "scores_moved": [False, True, False, True],
        }
    )
    svg = vl_convert.vegalite_to_svg(sqlroc.plot.over_time(result, figure).to_json())
    marked = re.findall(r'period: ([\d-]+)[^>]*stroke="#222"', svg)
    assert marked == result.filter(alarm)["month"].cast(pl.String).to_list()
    with pytest.raises(sqlroc.SqlrocError, match="must be one of 'auc', 'reference_auc', 'psi'"):
        sqlroc.plot.over_time(result, alarm)


def test_a_figure_over_time_has_its_interval():
    frame = predictions().with_columns(month=pl.date(2026, "fold", 1))
    change = sqlroc.compare_groups(frame, "y", "s", "month", "2026-01-01", group_by="g")
    summary = sqlroc.model_summary(frame, "y", "s", group_by=["month", "g"])
    for result, figure, wanted in [
        (change, "recall", change.filter(metric="recall").select("difference", "ci_low", "ci_high")),
        (summary, "auc", summary.select("auc", "auc_ci_low", "auc_ci_high")),
    ]:
        chart = sqlroc.plot.over_time(result, figure)
        drawn = pl.DataFrame(max(chart.to_dict()["datasets"].values(), key=len))
        assert drawn.select("value", "low", "high").rows() == wanted.rows()
        assert ">north<" in vl_convert.vegalite_to_svg(chart.to_json())
    with pytest.raises(sqlroc.SqlrocError, match="must be one of 'auc', 'recall'"):
        sqlroc.plot.over_time(change, "psi")
    with pytest.raises(sqlroc.SqlrocError, match="as time="):
        sqlroc.plot.over_time(sqlroc.auc(frame, "y", "s", group_by="fold"), "auc")


def marks_of(chart):
    return [(layer["mark"]["type"], layer["mark"].get("interpolate")) for layer in chart.to_dict()["layer"]]


def test_no_line_slopes_between_thresholds_or_bins():
    sweep, costs = sqlroc.threshold_sweep(FRAME, "y", "guess"), sqlroc.cost_curve(FRAME, "y", "guess", 1, 5)
    assert marks_of(sqlroc.plot.sweep(sweep))[0] == marks_of(sqlroc.plot.cost(costs))[0] == ("line", "step-before")
    assert marks_of(sqlroc.plot.cost(costs, against="flag_rate"))[0] == ("line", "step-after")
    assert marks_of(sqlroc.plot.gains(sqlroc.roc_points(FRAME, "y", "s")))[0] == ("line", "step-after")
    dots, guessing = sqlroc.plot.gains(sqlroc.gains_table(FRAME, "y", "s")).to_dict()["layer"]
    assert (dots["mark"]["type"], guessing["encoding"]["x"]["field"]) == ("point", "share")


def test_flagging_nothing_is_marked_where_it_is_best():
    chart = sqlroc.plot.cost(sqlroc.cost_curve(FRAME, "y", -pl.col("s"), 100, 1))
    assert marks_of(chart)[-1] == ("rule", None)
    assert "flagging nothing is best" in vl_convert.vegalite_to_svg(chart.to_json())


def test_a_rare_outcome_stretches_the_axis():
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.005
    rare = sqlroc.roc_points({"y": y, "s": rng.normal(size=len(y)) + 3 * y}, "y", "s", 500)
    charts = [
        sqlroc.plot.roc(rare),
        sqlroc.plot.roc(rare, linear=True),
        sqlroc.plot.roc(sqlroc.roc_points(FRAME, "y", "s")),
    ]
    assert [chart.to_dict()["layer"][0]["encoding"]["x"]["scale"].get("type") for chart in charts] == [
        "symlog",
        None,
        None,
    ]


def test_a_legend_has_every_name_whole():
    frame = predictions(n=2000).with_columns(
        g=pl.format("gradient_boosting_v2_calibrated_on_quarter_{}", pl.int_range(pl.len()) % 40)
    )
    picture = vl_convert.vegalite_to_svg(sqlroc.plot.roc(sqlroc.roc_points(frame, "y", "s", group_by="g")).to_json())
    assert all(f">{name}<" in picture for name in frame["g"].unique())


def test_thinning_keeps_the_first_points_which_a_stretched_axis_shows():
    rng = np.random.default_rng(0)
    y = rng.random(50_000) < 0.005
    curve = sqlroc.roc_points({"y": y, "s": rng.normal(size=len(y)) + 3 * y}, "y", "s")
    drawn = pl.DataFrame(max(sqlroc.plot.gains(curve).to_dict()["datasets"].values(), key=len))
    assert drawn["tp"].head(30).to_list() == curve["tp"].head(30).to_list()


def test_no_line_crosses_a_period_without_rows():
    frame = predictions().with_columns(month=pl.date(2026, pl.col("fold").replace(3, 5), 1))
    (drawn,) = (
        sqlroc.plot.over_time(sqlroc.auc(frame, "y", "s", group_by="month"), "auc").to_dict()["datasets"].values()
    )
    assert [row["run"] for row in drawn] == [0, 0, 1]
