"""Figures of all scored rows, where only some have a label."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from support import close, predictions

import sqlroc


def figures(rows, **options):
    found = sqlroc.estimate_performance(rows, "y", "s", 2, **options)
    return {row["metric"]: row for row in found.to_dicts()}


def month(seed, shift=2.3, n=60_000):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.02
    return pl.DataFrame({"y": y, "s": rng.normal(size=n) + shift * y, "draw": rng.random(n), "month": seed})


def labelled_where(rows, condition):
    return rows.with_columns(y=pl.when(condition).then("y"))


def test_with_every_label_the_figures_are_the_ordinary_ones():
    rows = predictions(n=3000)
    y, s, flagged = rows["y"].to_numpy(), rows["b"].to_numpy(), rows["b"].to_numpy() >= 0.5
    cost = (flagged & ~y).sum() + rows["amount"].to_numpy() @ (y & ~flagged)
    wanted = [y.sum(), metrics.recall_score(y, flagged), metrics.precision_score(y, flagged)]
    found = sqlroc.estimate_performance(rows, "y", "b", cost_fp=1, cost_fn="amount")
    for column in "estimate", "ci_low", "ci_high":
        assert found[column].to_list() == close([*wanted, metrics.roc_auc_score(y, s), cost])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_an_audit_sees_the_decay_that_the_labelled_rows_hide(offset):
    rows = month(1, shift=1.3)
    audited = labelled_where(rows, (pl.col("s") >= 2) | (pl.col("draw") < 0.1))
    found = sqlroc.estimate_performance(audited.with_columns(pl.col("s") + offset), "y", "s", 2 + offset)
    recall, area = (found.row(by_predicate=pl.col("metric") == name, named=True) for name in ("recall", "auc"))
    assert recall["ci_low"] < metrics.recall_score(rows["y"], rows["s"] >= 2) < recall["ci_high"] < 0.4
    assert area["ci_low"] < metrics.roc_auc_score(rows["y"], rows["s"]) < area["ci_high"] < area["ci_low"] + 0.1
    assert sqlroc.confusion_at(audited, "y", "s", 2)["recall"].item() > 0.7


@pytest.mark.parametrize("labelled_from", [2, 1.5])
def test_labels_at_the_top_say_nothing_of_the_rows_below(labelled_from):
    queue = labelled_where(month(2), pl.col("s") >= labelled_from)
    alone = {name: (row["estimate"] is None, row["basis"]) for name, row in figures(queue).items()}
    assert alone == dict.fromkeys(["n_pos", "recall", "auc"], (True, None)) | {"precision": (False, "labels")}
    found = figures(pl.concat([month(1), queue]), across="month", reference=1)
    assert (found["recall"]["basis"], found["precision"]["basis"]) == ("reference", "labels")
    assert found["n_pos"]["ci_low"] < month(2)["y"].sum() < found["n_pos"]["ci_high"]


def test_refused_applicants_have_no_precision():
    assert figures(labelled_where(month(3), pl.col("s") < 2.3))["precision"]["estimate"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [({"reference": 1}, "across is NULL"), ({"across": "month", "reference": 7}, "must be a value that occurs")],
)
def test_a_reference_is_a_value_of_across(options, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        figures(month(1, n=100), **options)


def test_weights_of_an_unknown_kind_give_no_interval():
    rows = labelled_where(month(1, n=5000), pl.col("draw") < 0.5).with_columns(w=2)
    unknown, known = (figures(rows, weight="w", weight_kind=kind)["n_pos"] for kind in (None, "frequency"))
    assert (unknown["estimate"], unknown["ci_low"]) == (known["estimate"], None)
    assert known["ci_low"] < known["estimate"]
