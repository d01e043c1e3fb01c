"""The charts draw their results."""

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
    assert {"threshold", "tp", "fn"} <= {tip["field"] for tip in spec["layer"][-2]["encoding"]["tooltip"]}


def test_a_long_curve_keeps_its_ends_and_its_optimum():
    rng = np.random.default_rng(0)
    y = rng.random(1_000_000) < 0.1
    curve = sqlroc.cost_curve(pl.DataFrame({"y": y, "s": rng.normal(size=len(y)) + y}), "y", "s", 1, 9)
    drawn = pl.DataFrame(max(sqlroc.plot.cost(curve).to_dict()["datasets"].values(), key=len))
    assert 1000 < drawn.height <= MOST_POINTS
    assert drawn["total_cost"].min() == curve["total_cost"].min()
    assert drawn["threshold"][[0, -1]].to_list() == curve["threshold"][[1, -1]].to_list()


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
