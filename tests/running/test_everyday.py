"""On a frame the everyday functions run no query, and give the macros' results, types and errors."""

import datetime
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pytest
from running.test_fast_plans import SHAPES, large_case
from support import WEIGHTS, assert_same, predictions, random_cases, sql, sql_call

import sqlroc
from sqlroc.running import calls

CALLS = [
    ("auc", {}), ("average_precision", {}), ("confusion_at", {"threshold": 0.3}), ("roc_points", {}),
    ("roc_points", {"max_points": 5}), ("pr_points", {"max_points": 40}), ("threshold_sweep", {"max_points": 7}),
    ("youden_cutoff", {}), ("corner_cutoff", {}), ("min_cost_cutoff", {"cost_fp": 0.1, "cost_fn": 0.3}),
    ("min_cost_cutoff", {"cost_fp": -1, "cost_fn": 2, "max_flagged": 4}),
    ("min_cost_cutoff", {"cost_fp": 0, "cost_fn": 0}),
    ("min_cost_cutoff", {"cost_fp": 0.7, "cost_fn": "amount", "cost_tp": -0.2, "cost_tn": 0.1, "max_flag_rate": 0.5}),
    *(("best_cutoff", {"maximize": name}) for name in ["f1", "f0_5", "mcc", "kappa", "npv", "accuracy", "recall"]),
    ("best_cutoff", {"maximize": "precision", "max_flagged": 1}),
    ("best_cutoff", {"maximize": "mcc", "max_flagged": 2}),
    ("best_cutoff", {"maximize": "specificity", "min_recall": 0.8}),
    ("best_cutoff", {"min_precision": 0.6, "min_specificity": 0.5, "max_flag_rate": 0.3}),
]  # fmt: skip
each_call = pytest.mark.parametrize(("function", "own"), CALLS)


@pytest.fixture
def no_query(monkeypatch):
    monkeypatch.setattr(calls, "open_source", lambda *_: pytest.fail("the call went to DuckDB"))


def compare(stored, frame, function, **arguments):
    arguments = {"label": "y", "score": "s"} | arguments
    wanted = sql(stored, frame, f"FROM {sql_call(function, 't', arguments)}")
    assert_same(getattr(sqlroc, function)(frame, **arguments), wanted)


@each_call
def test_awkward_groups(stored, no_query, function, own):
    for seed, weights in enumerate(WEIGHTS):
        frame = random_cases(seed, n_groups=90, weights=weights, missing=0.15)
        options = {"lower_is_positive": seed == 1} | ({} if weights == "none" else {"weight": "w"})
        compare(stored, frame, function, group_by=["g"], **own, **options)


@pytest.mark.thorough
@each_call
def test_large_input(stored, no_query, function, own):
    for place, shape in enumerate(SHAPES):
        options = [{}, {"group_by": ["g"], "lower_is_positive": True}, {"weight": "w"}][place % 3]
        compare(stored, large_case(shape), function, **own, **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_thinning_through_bins(stored, no_query, shape):
    compare(stored, large_case(shape, n=20_000), "roc_points", max_points=30)


@pytest.mark.parametrize("kind", [pl.Float32, pl.Int16, pl.Boolean])
@pytest.mark.parametrize(("function", "own"), [("confusion_at", {"threshold": 0.7}), ("youden_cutoff", {})])
def test_types_of_scores(stored, no_query, function, own, kind):
    score = pl.col("s") if kind == pl.Float32 else (pl.col("s") * 3).floor()
    compare(stored, predictions().with_columns(score.cast(kind)), function, group_by=["fold"], **own)


@pytest.mark.parametrize(
    "key",
    [
        pl.col("g").replace("north", "Zürich"), pl.col("g").cast(pl.Enum(["south", "north"])), pl.col("fold") > 1,
        pl.col("g").cast(pl.Categorical), pl.date(2026, 4 - pl.col("fold"), 1), pl.col("fold").cast(pl.UInt8),
        pl.col("fold") / 2, pl.col("fold") * datetime.timedelta(days=1),
    ],
)  # fmt: skip
def test_groups_keep_their_type_and_order(key):
    frame = predictions().with_columns(k=pl.when(pl.col("amount") > 3).then(key))
    eager, lazy = (sqlroc.auc(data, "y", ["s", "b"], group_by=["k", "w"]) for data in (frame, frame.lazy()))
    assert_same(eager, lazy)


def test_named_labels_and_many_scores_need_no_query(stored, no_query):
    frame = predictions().with_columns(
        word=pl.col("y").replace_strict({True: "Fraud ", False: "fine"}), flip=-pl.col("b")
    )
    found = sqlroc.youden_cutoff(frame, "word", ["s", "flip"], positive="fraud", lower_is_positive=[False, True])
    alone = ["youden_cutoff(t, y, s)", "youden_cutoff(t, y, flip, lower_is_positive := true)"]
    assert found["model"].to_list() == ["s", "flip"]
    assert_same(found.drop("model"), pl.concat(sql(stored, frame, f"FROM {call}") for call in alone))


def test_what_is_unusual_goes_to_the_macros(stored):
    frame = predictions().with_columns(amount=pl.when("y").then("amount"), exact=pl.col("s").cast(pl.Decimal(5, 2)))
    compare(stored, frame, "min_cost_cutoff", cost_fp=Decimal("0.5"), cost_fn="amount")
    compare(stored, frame, "auc", score="exact")
    with pytest.raises(duckdb.Error, match="must be finite"):
        compare(stored, frame.with_columns(s=np.inf), "auc")
    with pytest.raises(sqlroc.SqlrocError, match=r"for the score 'b'.*must be finite"):
        sqlroc.auc(frame.with_columns(b=np.nan), "y", ["s", "b"])


def test_one_scores_counts_are_not_left_for_the_next():
    frame = large_case("continuous", n=210_000).with_columns(other=(-pl.col("s")).round(2).cast(pl.Decimal(6, 2)))
    first, second = sqlroc.auc_ci(frame, "y", ["s", "other"])["auc"]
    assert first == pytest.approx(1 - second, abs=1e-3)


def test_a_constant_fills_its_column_beside_a_weight_of_0():
    rows = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.1, 0.2, 0.3, 0.4], "w": [0, 2, 3, 4]})
    assert sqlroc.min_cost_cutoff(rows, "y", "s", pl.lit(2), 1, weight="w")["total_cost"].item() == 2
    assert sqlroc.auc(rows, pl.lit(True), "s", weight="w")["n_pos"].item() == 9


def test_an_error_in_one_of_several_labels_names_its_score():
    rows = {"y": list("abab"), "z": list("abcc"), "p": [1, 2, 3, 4], "q": [1, 2, 3, 4]}
    with pytest.raises(sqlroc.SqlrocError, match="for the score 'q', more than one label"):
        sqlroc.auc(rows, ["y", "z"], ["p", "q"], positive="a")
