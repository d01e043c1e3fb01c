"""A cutoff flags the rows that it was chosen for, and no others."""

import io

import duckdb
import numpy as np
import polars as pl
import pytest
from support import predictions, sql, sql_call

import sqlroc

ROWS = pl.DataFrame(
    {"y": [1, 0, 1, 0], "a": [0.9, 0.2, 0.6, 0.1], "b": [90, 20, 60, 10], "channel": ["web", "web", "app", "app"]}
)


@pytest.fixture(params=["python", "file", "sql"])
def n_flagged(request, stored, tmp_path):
    """How many rows apply_cutoffs or judge_cutoffs flags, in each form."""

    def count(function, score, cutoffs, **options):
        arguments = ({"label": "y"} if function == "judge_cutoffs" else {}) | {"score": score} | options
        if request.param == "sql":
            stored.register("deployed", cutoffs.to_arrow())
            result = sql(stored, ROWS, f"FROM {sql_call(function, 't', arguments | {'cutoffs': 'deployed'})}")
        else:
            ROWS.write_csv(tmp_path / "rows.csv")
            data = ROWS if request.param == "python" else tmp_path / "rows.csv"
            result = getattr(sqlroc, function)(data, cutoffs=cutoffs, **arguments)
        return result["flagged" if function == "apply_cutoffs" else "n_flagged"].sum()

    return count


both = pytest.mark.parametrize("function", ["apply_cutoffs", "judge_cutoffs"])
REFUSED = (duckdb.Error, sqlroc.SqlrocError)


@both
def test_a_score_takes_its_own_models_cutoff(n_flagged, function):
    cutoffs = pl.DataFrame({"Model": ["a", "B"], "threshold": [0.5, 80]})
    assert (n_flagged(function, "a", cutoffs), n_flagged(function, "b", cutoffs)) == (2, 1)
    with pytest.raises(REFUSED, match="no row for the model 'b', only for 'a'"):
        n_flagged(function, "b", cutoffs.head(1))


@both
def test_one_channels_cutoff_is_not_used_for_all(n_flagged, function):
    web = pl.DataFrame({"threshold": [0.8], "channel": ["web"], "approved_by": ["risk"]})
    with pytest.raises(REFUSED, match="both have the column 'channel'"):
        n_flagged(function, "a", web)
    assert n_flagged(function, "a", web.drop("channel")) == 1
    app = web.with_columns(threshold=0.05, channel=pl.lit("app"))
    assert n_flagged(function, "a", pl.concat([web, app]), group_by=["channel"]) == 3


def test_one_cutoff_for_all_can_be_asked_for(n_flagged):
    web = pl.DataFrame({"channel": ["web"], "threshold": [0.5]})
    assert n_flagged("judge_cutoffs", "a", web, cutoffs_by=[]) == 2


CHOOSERS = {
    "youden_cutoff": {}, "corner_cutoff": {}, "best_cutoff": {}, "compare_cutoffs": {},
    "min_cost_cutoff": {"cost_fp": 1, "cost_fn": 2}, "bootstrap_cutoff": {"replicates": 5},
    "review_band": {"cost_fp": 3, "cost_fn": 3, "cost_review": 1}, "validate_cutoff": {"fold": "fold"},
    "share_budget": {"across": "fold", "max_flagged": 9, "cost_fp": 1, "cost_fn": 2},
}  # fmt: skip


def test_no_column_of_a_cutoff_function_is_taken_for_a_key(stored):
    results = [getattr(sqlroc, name)(predictions(), "y", "s", **own) for name, own in CHOOSERS.items()]
    ((figures,),) = stored.execute("SELECT sqlroc_cutoff_figures()").fetchall()
    assert {name for each in results for name in each.columns} - {*figures} == {"fold"}


def assert_survives_a_csv_file(frame, thresholds, lower):
    floats = frame["s"].cast(pl.Float64).to_numpy()[:, None]
    read = pl.read_csv(io.StringIO(frame.write_csv()))["s"].to_numpy()[:, None]
    chosen, sign = thresholds.drop_nulls().to_numpy(), -1 if lower else 1
    flags = sign * floats >= sign * chosen.astype(np.float32)
    assert np.array_equal(sign * floats >= sign * chosen, flags)
    assert np.array_equal(sign * read >= sign * chosen, flags)
    assert (chosen != chosen.astype(np.float32)).any(), "no threshold here needed its decimal"


def floats(lower):
    score = (1 - pl.col("s") if lower else pl.col("s")).round(2).cast(pl.Float32)
    return predictions(n=600).with_columns(score.alias("s"), g=pl.int_range(pl.len()) % 20)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("function", CHOOSERS)
def test_a_cutoff_on_floats_flags_the_same_rows_after_a_csv_file(stored, function, lower):
    frame = floats(lower)
    arguments = {"label": "y", "score": "s", "group_by": ["g"], "lower_is_positive": lower, **CHOOSERS[function]}
    in_sql = sql(stored, frame, f"FROM {sql_call(function, 't', arguments)}")
    for result in in_sql, getattr(sqlroc, function)(frame, **arguments):
        for thresholds in result.select(pl.selectors.contains("threshold")):
            assert_survives_a_csv_file(frame, thresholds, lower)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("function", "costs"), [("youden_cutoff", []), ("min_cost_cutoff", [1, 2])])
def test_so_does_that_of_an_aggregate(stored, tuned, function, costs, lower):
    frame, given = floats(lower), "".join(f"{each}, " for each in costs)
    query = f"SELECT {function}(y, s, {given}lower_is_positive := {lower}) FROM t GROUP BY g"
    expression = getattr(sqlroc.expr, function)("y", "s", *costs, lower_is_positive=lower)
    for result in sql(stored, frame, query), sql(tuned, frame, query), frame.group_by("g").agg(expression):
        assert_survives_a_csv_file(frame, result[:, -1], lower)


def test_every_group_without_a_cutoff_is_named(n_flagged):
    cutoffs = pl.DataFrame({"b": [90, 20], "threshold": [0.5, None]})
    message = r"no row for the groups 10, 60, and no valid threshold for the group 20\. .*To flag nothing there"
    with pytest.raises(REFUSED, match=message):
        n_flagged("apply_cutoffs", "a", cutoffs, group_by=["b"])
    with pytest.raises(REFUSED, match=r"for the group (10|20|60)\. .*To flag nothing there"):
        n_flagged("judge_cutoffs", "a", cutoffs, group_by=["b"])
    advised = pl.DataFrame({"b": [90, 20, 60, 10], "threshold": [0.5, *[float("inf")] * 3]})
    assert n_flagged("apply_cutoffs", "a", advised, group_by=["b"]) == 1


def test_a_long_list_of_groups_is_cut_short():
    with pytest.raises(sqlroc.SqlrocError, match=r"groups 101, .*, 150 and 9 more\. "):
        sqlroc.apply_cutoffs({"g": range(100, 160), "s": [0.5] * 60}, "s", {"g": [100], "threshold": [0.5]}, "g")


def test_every_model_without_a_cutoff_is_named():
    with pytest.raises(sqlroc.SqlrocError, match=r"no row for the models 'a', 'b', only for 'c'.*To flag nothing"):
        sqlroc.judge_cutoffs(ROWS, "y", ["a", "b"], {"model": ["c"], "threshold": [0.5]})
    cutoffs = {"model": ["a", "y", "b"], "threshold": [None, 0.5, None]}
    message = r"'a', cutoffs has no valid threshold; for the score 'b', cutoffs has no valid threshold\. Give"
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.judge_cutoffs(ROWS, "y", ["a", "y", "b"], cutoffs)


def test_one_cutoff_may_be_a_mapping_of_plain_values():
    chosen = sqlroc.youden_cutoff(ROWS, "y", "a").row(0, named=True)
    for cutoffs in chosen, {"threshold": 0.5}:
        assert sqlroc.apply_cutoffs(ROWS, "a", cutoffs)["flagged"].to_list() == [True, False, True, False]
