"""The five core functions: their aggregate forms, exact ties and types of score."""

import math

import brute
import polars as pl
import pytest
from support import COUNTS, WEIGHTS, close, each_group, predictions, random_cases, sql

import sqlroc


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(
    ("costs", "capacity"),
    [
        ((0.1, 0.3, 0, 0), None),
        ((0.5, 1e15, 0, 0), None),
        ((0, 0, 0, 0), 0),
    ],
)
def test_tied_and_lopsided_costs_against_exact_fractions(stored, weights, costs, capacity):
    frame = random_cases(2, weights=weights)
    own = ", {}, {}, cost_tp := {}, cost_tn := {}, max_flagged := {}".format(
        *costs, "NULL" if capacity is None else capacity
    )
    query = f"FROM min_cost_cutoff(t, y, s{own}, group_by := ['g'], weight := w)"
    for given, result in each_group(frame, sql(stored, frame, query)):
        rows = brute.rows_of(given)
        point = brute.cheapest(rows, costs, math.inf if capacity is None else capacity, given)
        assert result["n_flagged"].item() == close(brute.n_flagged(given, point.threshold))
        assert result["threshold"].item() == (point.threshold if rows else None)
        assert result["total_cost"].item() == close(brute.cost(rows, point.threshold, costs) if rows else None)


@pytest.mark.parametrize("connection", ["stored", "tuned"])
def test_aggregate_forms_follow_rollup_and_are_null_on_no_rows(request, connection):
    con, frame = request.getfixturevalue(connection), predictions()
    found = sql(con, frame, "SELECT auc(y, s) AS auc FROM t GROUP BY ROLLUP (g) ORDER BY g")["auc"].to_list()
    assert found == [*sqlroc.auc(frame, "y", "s", group_by="g")["auc"], sqlroc.auc(frame, "y", "s")["auc"].item()]
    calls = "auc(y, s), youden_cutoff(y, s), min_cost_cutoff(y, s, 1, 1), roc_points(y, s), confusion_at(y, s)"
    assert sql(con, frame.clear(), f"SELECT {calls} FROM t").row(0) == (None,) * 5


@pytest.mark.parametrize("connection", ["stored", "tuned"])
@pytest.mark.parametrize(
    "value",
    [
        "auc(y, b)",
        "youden_cutoff(y, b)",
        "min_cost_cutoff(y, b, 1, 3)",
        "confusion_at(y, b)['mcc']",
        "len(roc_points(y, b))",
    ],
)
def test_aggregate_forms_work_in_having_and_order_by(request, connection, value):
    con, frame = request.getfixturevalue(connection), predictions()
    values = sql(con, frame, f"SELECT fold, {value} AS v FROM t GROUP BY fold ORDER BY v")
    query = f"SELECT fold FROM t GROUP BY fold HAVING {value} > '{values['v'][0]}' ORDER BY {value}"
    assert sql(con, frame, query)["fold"].to_list() == values["fold"][1:].to_list()


def test_textbook_confusion_matrix():
    cells = pl.DataFrame({"y": [1, 1, 0, 0], "s": [1, 0, 1, 0], "n": [110, 29, 17, 147]})
    (found,) = sqlroc.confusion_at(cells, "y", "s", weight="n").to_dicts()
    assert (found["accuracy"], found["recall"], found["specificity"]) == (257 / 303, 110 / 139, 147 / 164)
    others = {"error_rate": 46 / 303, "fpr": 17 / 164, "fnr": 29 / 139, "prevalence": 139 / 303, "flag_rate": 127 / 303}
    others |= {"lr_pos": 110 / 139 / (17 / 164), "lr_neg": 29 / 139 / (147 / 164), "baseline_accuracy": 164 / 303}
    assert {name: found[name] for name in others} == close(others)


def test_calling_everyone_healthy():
    found = sqlroc.confusion_at(pl.DataFrame({"ill": [1] * 2 + [0] * 98, "s": 0.0}), "ill", "s")
    assert found.select("accuracy", "baseline_accuracy", "recall", "precision").row(0) == (0.98, 0.98, 0, None)


def test_thinning_spreads_points_evenly():
    curve = sqlroc.roc_points(predictions(n=5000), "y", "b", max_points=21)
    assert (curve["fpr"] + curve["tpr"]).diff().drop_nulls().to_list() == pytest.approx([0.1] * 20, abs=0.002)


@pytest.mark.parametrize(
    ("score", "threshold", "flagged"),
    [
        ("0.7::FLOAT", "0.7", 1),
        ("1", "1.4", 0),
        ("0.5::DECIMAL(2, 1)", "0.54", 0),
        ("'0.9136340002842525'::DOUBLE", "0.9136340002842525", 1),
    ],
)
def test_threshold_meets_each_type_of_score(stored, score, threshold, flagged):
    rows = f"WITH one AS (SELECT {score} AS s)"
    assert stored.execute(f"{rows} SELECT tp FROM confusion_at(one, true, s, threshold := {threshold})").fetchall()[
        0
    ] == (flagged,)
    assert stored.execute(f"{rows} SELECT confusion_at(true, s, threshold := {threshold}).tp FROM one").fetchall()[
        0
    ] == (flagged,)


def test_threshold_may_be_a_subquery(stored):
    chosen = sql(stored, predictions(), "FROM youden_cutoff(t, y, b)")
    query = "FROM confusion_at(t, y, b, threshold := (SELECT threshold FROM youden_cutoff(t, y, b)))"
    assert stored.sql(query).pl().select("threshold", *COUNTS).equals(chosen.select("threshold", *COUNTS))


def test_whole_weights_decide_what_a_tolerance_would_tie():
    heavy = pl.DataFrame({"y": [1, 0, 1, 0], "s": [4, 3, 2, 1], "w": 10**12})
    frame = pl.concat([*[heavy] * 10, heavy.tail(2).with_columns(w=pl.lit(1, pl.Int64))])
    assert sqlroc.youden_cutoff(frame, "y", "s", weight="w")["threshold"].item() == 2
    assert sqlroc.min_cost_cutoff(frame, "y", "s", 1, 1, weight="w")["threshold"].item() == 2


def test_noise_of_long_sums_does_not_break_a_tie(stored):
    rows = "WITH rows AS (SELECT i % 4 = 0 AS y, 0.5 AS s FROM range(4000000) t(i))"
    for costs in ["0.1, 0.3", "0.7, 2.1"]:
        assert stored.execute(f"{rows} SELECT threshold FROM min_cost_cutoff(rows, y, s, {costs})").fetchall()[0] == (
            math.inf,
        )


def test_several_scores_compare_models():
    frame = predictions().with_columns(risk=-pl.col("s"))
    found = sqlroc.auc(frame, "y", ["s", "risk", "b"], lower_is_positive=[False, True, False], group_by="g")
    assert found.columns[:3] == ["model", "g", "auc"]
    assert found["model"].to_list() == ["s", "s", "risk", "risk", "b", "b"]
    assert found["auc"][:2].equals(found["auc"][2:4])


@pytest.mark.parametrize("function", ["confusion_at", "model_summary"])
def test_a_threshold_from_another_table_is_not_taken_for_one_of_our_columns(stored, function):
    frame = pl.DataFrame({"y": [1, 1, 0], "s": [0.9, 0.6, 0.2]})
    query = f"SELECT recall FROM (VALUES (0.3), (0.7)) v(score), {function}('t', y, s, threshold := score) ORDER BY 1"
    assert sql(stored, frame, query)["recall"].to_list() == [0.5, 1]
