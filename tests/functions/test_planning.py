"""Plans against the intervals that they plan for."""

import polars as pl
import pytest
from support import close, predictions

import sqlroc

PILOT = predictions(n=300)
METRICS = ["auc", "recall", "specificity", "precision"]


def width_of(frame, metric, **options):
    if metric == "auc":
        found = sqlroc.auc_ci(frame, "y", "s", **options)
    else:
        found = sqlroc.confusion_ci(frame, "y", "s", **options).filter(metric=metric)
    return (found["ci_high"] - found["ci_low"]).item()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("options", [{}, {"weight": "w", "weight_kind": "sampling"}])
def test_a_plan_finds_the_size_that_gave_a_width(metric, options):
    pilot = PILOT.filter(pl.col("w") > 0)
    now, later = (width_of(pl.concat([pilot] * times), metric, **options) for times in (1, 9))
    same, larger = (sqlroc.labels_needed(pilot, "y", "s", width, metric, **options) for width in (now, later))
    assert same.row(0) == close((pilot.height, pilot["y"].sum(), (~pilot["y"]).sum(), now))
    assert larger["n"].item() == pytest.approx(9 * pilot.height, rel=0.03)
