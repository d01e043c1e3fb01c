"""Error analysis and many classes."""

import datetime

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from support import assert_same, close, predictions, sql

import sqlroc


def test_misclassified(stored):
    frame = pl.DataFrame({"y": [1, 0, 1, 0, None], "margin": [0.4, 0.5, 0.9, 0.8, 0.1], "Margin2": list("abcde")})
    found = sqlroc.misclassified(frame, "y", "margin")
    assert found.columns == ["y", "margin_1", "Margin2", "error_type", "margin"]
    assert found.select("Margin2", "error_type").rows() == [
        ("d", "false_positive"),
        ("a", "false_negative"),
        ("b", "false_positive"),
    ]
    assert found["margin"].to_list() == close([0.3, 0.1, 0])
    assert sql(stored, frame, "FROM misclassified(t, y, margin)").equals(found)


def test_error_slices_find_the_planted_slice():
    frame = predictions(n=2000).with_row_index("row")
    frame = frame.with_columns(
        shop=pl.when(pl.col("row") % 7 == 0).then(pl.lit("it's bad")).when(pl.col("row") % 7 > 1).then(pl.lit("fine")),
        day=pl.lit(datetime.date(2025, 1, 1)) + pl.duration(days=pl.col("row") // 100),
    ).with_columns(y=pl.col("y") ^ pl.col("shop").eq_missing("it's bad"))
    found = sqlroc.error_slices(frame, "y", "s", ["shop", "row", "day", "fold"])
    wrong = frame["y"] != (frame["s"] >= 0.5)
    inside, outside = wrong.filter(frame["row"] % 7 == 0), wrong.filter(frame["row"] % 7 != 0)
    interval = stats.binomtest(inside.sum(), len(inside)).proportion_ci(method="wilson")
    assert found.select("feature", "value", "n").row(0) == ("shop", "it's bad", len(inside))
    assert found.select("error_rate_low", "error_rate_high", "excess_errors").row(0) == close(
        (*interval, inside.sum() - len(inside) * outside.mean())
    )
    values = {feature: set(rows["value"]) for (feature,), rows in found.group_by("feature")}
    assert values["row"] == {f"{start} to {start + 199}" for start in range(0, 2000, 200)}
    assert "2025-01-01 to 2025-01-02" in values["day"]
    assert (values["fold"], values["shop"]) == ({"1", "2", "3"}, {"it's bad", "fine", None})
    assert sqlroc.error_slices(frame, "y", "s", "row", min_rows=201).is_empty()


@pytest.fixture
def classes():
    rng = np.random.default_rng(0)
    actual = rng.integers(0, 4, 300)
    odds = rng.integers(1, 5, (300, 4)) + 2 * np.eye(4)[actual]
    chances = odds / odds.sum(axis=1, keepdims=True)
    frame = pl.DataFrame(chances, schema=["0", "1", "2", "3"])
    return frame.with_columns(actual=actual, predicted=np.minimum(chances.argmax(axis=1), 2), w=rng.random(300))


def test_multiclass_auc(classes):
    scores = ["0", "1", "2", "3"]
    wanted = [
        metrics.roc_auc_score(classes["actual"], classes[scores], multi_class=kind, average=average)
        for kind, average in [("ovr", "macro"), ("ovr", "weighted"), ("ovo", "macro")]
    ]
    found = sqlroc.multiclass_auc(classes.with_columns(absent=0.0), "actual", [*scores, "absent"])
    assert list(found.select("macro", "weighted", "hand_till").row(0)) == close(wanted)
    with pytest.raises(sqlroc.SqlrocError, match="label is 3, but must be one of classes"):
        sqlroc.multiclass_auc(classes, "actual", scores[:3])
    with pytest.raises(sqlroc.SqlrocError, match=r"one for each of the \d scores"):
        sqlroc.multiclass_auc(classes, "actual", scores, [0, 1, 2])


@pytest.mark.parametrize("function", [sqlroc.confusion_matrix, sqlroc.class_report])
def test_a_score_is_refused_as_a_class(function):
    with pytest.raises(sqlroc.SqlrocError, match=r"at most 1000\. Was a score passed"):
        function(predictions(n=2000).with_row_index(), "index", "index")
    with pytest.raises(sqlroc.SqlrocError, match=r"0\.1 looks like a score"):
        function(pl.DataFrame({"actual": [0, 1, 1, 0], "p": [0.2, 1, 0.6, 0.1]}), "actual", "p")
    half_stars = pl.DataFrame({"actual": [0.5, 1, 1], "p": [0.5, 1.5, 1]})
    assert function(half_stars, "actual", "p")["n_missing"].max() == 0


@pytest.mark.parametrize("function", [sqlroc.confusion_matrix, sqlroc.class_report])
@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([0, 1, 0], "no class in common"),
        ([0, 0, 0], "no class in common"),
        (["0", "1", "0"], "no class in common"),
        (["cat", "Dog", "cat"], "'Dog' also occurs in other letter case"),
        (["cat ", "dog", "cat"], "with outer spaces"),
        (["cat\r", "dog", "cat"], "with outer spaces"),
        (["cat", "0.9", "0.2"], "looks like a score"),
        ([87, 93, 12], "looks like a score"),
    ],
)
def test_two_ways_to_write_a_class_are_refused(function, predicted, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        function(pl.DataFrame({"actual": ["cat", "dog", "cat"], "guess": predicted}), "actual", "guess")


@pytest.mark.parametrize("function", [sqlroc.confusion_matrix, sqlroc.class_report])
def test_missing_classes_are_counted(function):
    frame = pl.DataFrame({"g": [1, 1, 1, 1, 2], "actual": ["a", "b", "a", None, "a"], "p": ["a", "b", None, "c", None]})
    assert function(frame, "actual", "p", group_by="g").select("g", "n_missing").unique().sort("g").rows() == [
        (1, 2),
        (2, 1),
    ]


@pytest.mark.parametrize("actual", [[0.0, 1.0], [False, True]])
def test_classes_that_could_never_match_are_refused(actual):
    with pytest.raises(sqlroc.SqlrocError, match="same type as actual"):
        sqlroc.class_report(pl.DataFrame({"actual": actual, "guess": ["0", "1"]}), "actual", "guess")


def test_tied_slices_come_once_and_in_the_order_of_their_names(stored):
    names = list("kcajbiedhgflk")
    frame = predictions().select("y", "s", **dict.fromkeys(names, pl.col("fold") == 1))
    found = sqlroc.error_slices(frame, "y", "s", names)
    assert found["feature"].to_list() == sorted(set(names)) * 2
    assert_same(found, sql(stored, frame, f"FROM error_slices(t, y, s, {names})"))
