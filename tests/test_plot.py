"""The charts draw their results."""

import numpy as np
import polars as pl
import pytest
import vl_convert
from support import predictions

import sqlroc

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
    assert 1000 < drawn.height <= sqlroc.plot.MOST_POINTS
    assert drawn["total_cost"].min() == curve["total_cost"].min()
    assert drawn["threshold"][[0, -1]].to_list() == curve["threshold"][[1, -1]].to_list()
