"""A month whose labels are late must not look cheap."""

import duckdb
import numpy as np
import polars as pl
import pytest
from support import close, predictions

import sqlroc

CUTOFFS = pl.DataFrame({"g": ["north", "south"], "threshold": [0.3, 0.6]})
MONTH = predictions(n=400).select("y", "s", "g", "amount")
IS_FLAGGED = pl.col("s") >= pl.col("g").replace_strict(*CUTOFFS)


def two_months(is_late):
    """Both hold each row twice. In December, the second of the two may lack its label."""
    november, december = (MONTH.with_columns(month=pl.date(2026, month, 1)) for month in (11, 12))
    return pl.concat([november, november, december, december.with_columns(y=pl.when(~is_late).then("y"))])


def judged(rows):
    return sqlroc.judge_cutoffs(rows, "y", "s", CUTOFFS, "g", 4, "amount", group_by="month")


@pytest.mark.parametrize(
    "is_late", [pl.lit(True), ~IS_FLAGGED, pl.col("g") == "north"], ids=["all", "unflagged", "one channel"]
)
def test_a_half_labelled_month_costs_what_it_will_with_all_labels(is_late):
    rows = two_months(is_late)
    november, december = judged(rows).to_dicts()
    assert december["total_cost"] < november["total_cost"] == november["estimated_cost"]
    assert december["estimated_cost"] == close(november["total_cost"])
    assert november["labelled_share"] == 1
    assert december["labelled_share"] == close(rows.tail(800)["y"].is_not_null().mean())


def test_a_side_without_labels_leaves_no_estimate():
    rows = two_months(pl.lit(False)).with_columns(y=pl.when(IS_FLAGGED | (pl.col("g") == "north")).then("y"))
    assert judged(rows)["estimated_cost"].to_list() == [None, None]


def test_the_view_and_the_chart_do_not_fall():
    rows = two_months(pl.lit(True))
    result = judged(rows)
    level = close([result["total_cost"][0]] * 2)
    for figure in "estimated_cost", "total_cost":
        (drawn,) = sqlroc.plot.over_time(result, figure).to_dict()["datasets"].values()
        assert [row["value"] for row in drawn] == level
    with duckdb.connect() as con:
        con.from_arrow(rows.to_arrow()).create("p")
        con.from_arrow(CUTOFFS.to_arrow()).create("chosen")
        sqlroc.create_views(con, "p", "y", "s", group_by="month", cutoffs="chosen", cost_fp=4, cost_fn="amount")
        shown = con.sql("FROM p_deployed ORDER BY month").pl()
    assert shown["estimated_cost"].to_list() == level
    assert shown["labelled_share"].to_list() == [1, 0.5]


def test_no_cost_is_estimated_at_a_stricter_cutoff_than_the_one_that_chose_the_labels():
    rng = np.random.default_rng(0)
    s = rng.beta(1, 8, 20_000)
    truth = rng.random(len(s)) < s
    is_known = (s >= 0.25) | (rng.random(len(s)) < 0.05)
    frame = pl.DataFrame({"s": s, "y": truth}).with_columns(y=pl.when(pl.Series(is_known)).then("y"))

    def estimated(threshold):
        cutoffs = pl.DataFrame({"threshold": [threshold]})
        return sqlroc.judge_cutoffs(frame, "y", "s", cutoffs, cost_fp=0, cost_fn=1)["estimated_cost"].item()

    assert estimated(0.25) == pytest.approx(truth[s < 0.25].sum(), rel=0.2)
    assert estimated(0.5) is None
