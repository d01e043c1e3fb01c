"""Arrays and Series as data and as columns, and scores that are not plain numbers."""

import datetime
import re
import unicodedata

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from support import assert_same, close, predictions, sql

import sqlroc

FRAME = predictions()
Y, S = FRAME["y"].to_numpy(), FRAME["s"].to_numpy()
WANTED = sqlroc.min_cost_cutoff(FRAME, "y", "s", 1, "amount", weight="w", group_by="g")


@pytest.mark.parametrize("convert", [pl.Series.to_numpy, pl.Series.to_list, pl.Series.to_pandas, pl.Series.to_arrow])
def test_a_mapping_is_data(convert):
    data = {column.name: convert(column) for column in FRAME}
    assert_same(sqlroc.min_cost_cutoff(data, "y", "s", 1, "amount", weight="w", group_by="g"), WANTED)


@pytest.mark.parametrize("data", [FRAME, FRAME.to_pandas(), FRAME.to_arrow(), {"y": Y}])
def test_an_array_stands_for_a_column(data):
    found = sqlroc.min_cost_cutoff(
        data, "y", S[:, None], 1, FRAME["amount"].to_pandas(), weight=FRAME["w"], group_by=FRAME["g"]
    )
    assert_same(found, WANTED)
    several = sqlroc.auc(data, Y, [S, FRAME["b"]])
    assert several.select("model", "auc").rows() == close(
        [("score_1", metrics.roc_auc_score(Y, S)), ("b", metrics.roc_auc_score(Y, FRAME["b"]))]
    )


def test_masked_values_are_missing():
    assert sqlroc.auc(FRAME, "y", np.ma.masked_greater(S, 0.9))["n_missing"].item() == (S > 0.9).sum()


@pytest.mark.parametrize(
    ("data", "score", "message"),
    [
        (FRAME, S[:1], "score has 1 values, but data has 400 rows"),
        ({"y": Y, "s": S[1:]}, "s", "'y' has 400, 's' has 399"),
        ({"y": Y, "s": 0.5}, "s", "s is 0.5, but must be an array"),
        (FRAME, np.c_[1 - S, S], r"p\[:, 1\]"),
        (FRAME.to_pandas(), pd.Series(S).sort_values(), "same index in different orders"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(data, score, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.auc(data, "y", score)


def test_a_scorer_for_scikit_learn():
    def cost(y, p):
        return sqlroc.min_cost_cutoff({"y": y, "p": p}, "y", "p", 1, 10)["mean_cost"].item()

    scorer = metrics.make_scorer(cost, response_method="predict_proba", greater_is_better=False)
    flags = np.append(S, np.inf)[:, None] <= S
    cheapest = ((flags & ~Y) + 10 * (~flags & Y)).mean(axis=1).min()
    assert scorer(LogisticRegression().fit(S[:, None], Y), S[:, None], Y) == close(-cheapest)


def test_the_scores_of_all_classes_in_one_column():
    rng = np.random.default_rng(0)
    y, p = rng.integers(0, 3, 90), rng.dirichlet([1, 1, 1], 90)
    frame, wanted = pl.DataFrame({"y": y, "p": p.tolist()}), metrics.roc_auc_score(y, p, multi_class="ovr")
    assert [sqlroc.multiclass_auc(frame, "y", scores, [0, 1, 2])["macro"].item() for scores in ("p", p)] == close(
        [wanted] * 2
    )
    with pytest.raises(sqlroc.SqlrocError, match="give `classes`"):
        sqlroc.multiclass_auc(frame, "y", "p")


def test_a_boolean_score_is_0_or_1(tmp_path):
    numbers = FRAME.with_columns(pl.col("guess").cast(pl.Int8))
    FRAME.write_csv(tmp_path / "rows.csv")
    for data in FRAME, tmp_path / "rows.csv":
        assert_same(sqlroc.model_summary(data, "y", "guess"), sqlroc.model_summary(numbers, "y", "guess"))
    assert_same(sqlroc.compare_auc(FRAME, "y", "s", "guess"), sqlroc.compare_auc(numbers, "y", "s", "guess"))
    with duckdb.connect() as con:
        con.from_arrow(FRAME.to_arrow()).create("p")
        sizes = {view: con.sql(f"FROM {view}").pl().height for view in sqlroc.create_views(con, "p", "y", "guess")}
    assert (sizes["p_roc"], sizes["p_calibration"], sizes["p_errors"]) == (3, 2, (FRAME["y"] != FRAME["guess"]).sum())


@pytest.mark.parametrize(
    ("name", "scores", "in_sql", "in_polars"),
    [
        (
            "grade",
            pl.Series(["low", "low", "high", "low"], dtype=pl.Enum(["low", "high"])),
            r"list_position\(.*?\)\)",
            r"pl\.col.*\}\)",
        ),
        ("p", [[1.0, 0.0], [0.8, 0.2], [0.1, 0.9], [0.9, 0.1]], r"p\[2\]", r'pl\.col\("p"\)\.list\.get\(1\)'),
        (
            "p",
            [{"values": [1 - p, p]} for p in (0.0, 0.2, 0.9, 0.1)],
            r"p\.values\[2\]",
            r'pl\.col\("p"\)\.struct.*?\(1\)',
        ),
    ],
)
def test_the_advice_for_a_score_that_is_no_number_works(stored, name, scores, in_sql, in_polars):
    frame = pl.DataFrame({"y": [0, 0, 1, 1], name: scores})
    with pytest.raises(sqlroc.SqlrocError) as refusal:
        sqlroc.auc(frame, "y", name)
    advice = str(refusal.value)
    assert sqlroc.auc(frame, "y", eval(re.search(in_polars, advice)[0]))["auc"].item() == 0.75
    assert sql(stored, frame, f"SELECT auc(y, {re.search(in_sql, advice)[0]}) FROM t").item() == 0.75


def test_the_advice_for_an_infinite_score_keeps_its_row():
    frame = pl.DataFrame({"y": [0, 0, 1, 1], "s": [-np.inf, -2, -3, -0.1]})
    with pytest.raises(sqlroc.SqlrocError, match=r"clip\(-1e300, 1e300\)"):
        sqlroc.auc(frame, "y", "s")
    assert sqlroc.auc(frame, "y", pl.col("s").clip(-1e300, 1e300))["auc"].item() == 0.75


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ([1, -1], "+1"),
        ([-1.0, 1.0], "-1.0"),
        (["décès", "survie"], unicodedata.normalize("NFD", "Décès")),
        ([unicodedata.normalize("NFD", "décès"), "survie"], "décès"),
    ],
)
def test_spellings_of_a_positive_label(labels, positive):
    assert sqlroc.auc({"y": labels, "s": [1, 0]}, "y", "s", positive=positive)["auc"].item() == 1


def test_a_time_zone_given_as_an_offset():
    moments = pd.to_datetime(["2026-01-01T02:00:00+05:30"] * 2)
    found = sqlroc.auc(pd.DataFrame({"y": [1, 0], "s": [1, 0], "at": moments}), "y", "s", group_by="at")
    assert found["at"].item() == datetime.datetime(2025, 12, 31, 20, 30, tzinfo=datetime.UTC)


def test_a_missing_value_mark_that_is_named_is_a_class(tmp_path):
    (tmp_path / "rows.csv").write_text("y,s\n1,0.9\n0,0.1\nNone,0.2\n")
    assert sqlroc.auc(tmp_path / "rows.csv", "y", "s", positive=1, negative=[0, "None"])["n_neg"].item() == 2
