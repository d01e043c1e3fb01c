"""On every engine, bad rows fail with sqlroc's message, and names and labels stay text."""

from decimal import Decimal

import polars as pl
import pytest
from standalone import OWN, compare, query_for, quick_engines_and_a_few
from support import assert_same, command, predictions

import sqlroc
from sqlroc.catalog.declarations import DECLARED

LONG = pl.Series([Decimal("0.10000000000000000001"), Decimal("0.1")], dtype=pl.Decimal(30, 20))
CUTOFFS = pl.DataFrame({"fold": [1], "threshold": [0.5]})


def fails(engine, query, message):
    """Also where no column is read, so that an optimizer could drop the check."""
    with pytest.raises(engine.error, match=f"(?i)sqlroc: .*{message}"):
        engine.run(f"SELECT count(*) AS n FROM ({query}) AS result")


@pytest.mark.thorough
@quick_engines_and_a_few
def test_every_function_checks_its_rows(engine, function):
    roles, frame = DECLARED[function].roles, predictions(n=20)
    has_scores = "actual" not in roles
    bad = frame.head(1).with_columns(s=float("nan"), w=pl.lit(-1, pl.Int64))
    arguments = OWN[function] if has_scores else OWN[function] | {"weight": "w"}
    query = query_for(engine, pl.concat([frame, bad]), function, **arguments)
    fails(engine, query, "is nan" if has_scores else "weight is -1")


@pytest.mark.parametrize(
    ("function", "columns", "arguments", "message"),
    [
        ("roc_points", {"s": [float("inf"), 0.1]}, {}, "score is inf"),
        ("auc", {"s": [2**53 + 1, 1]}, {}, "score is 9007199254740993"),
        ("auc", {"s": LONG}, {}, "holds exactly"),
        ("auc", {"s": ["0.5", "0.1"]}, {}, "must be a number"),
        ("youden_cutoff", {"y": [2, 0]}, {}, "label is 2"),
        ("auc", {"w": [float("nan"), 1]}, {"weight": "w"}, "weight is nan"),
        ("confusion_matrix", {"w": [None, 1]}, {"weight": "w", "predicted": "y"}, "weight is NULL"),
        ("min_cost_cutoff", {"amount": [None, 1.0]}, {}, "cost_fn is NULL"),
        ("confusion_at", {"s": [1.5, 0.1]}, {}, "outside"),
        ("auc", {"y": [1.0, float("nan")]}, {"positive": 1}, "label is '?NaN"),
        ("confusion_matrix", {"y": [1.0, 0.0]}, {"predicted": "s"}, "looks like a score"),
        ("auc", {"y": ["a", "b"]}, {"positive": "c"}, "a label that occurs"),
        ("auc", {"y": ["a", "b", "c"], "s": [1, 2, 3]}, {"positive": "c"}, "more than one label"),
        ("auc", {"y": ["a", "b"]}, {"positive": "a", "negative": "c"}, "label is '?b"),
        ("auc_ci", {"patient": [1, None]}, {"cluster": "patient"}, "cluster is NULL"),
        ("score_stability", {"fold": [1, 3]}, {}, "a value that occurs"),
        ("judge_cutoffs", {"fold": [1, 7]}, {"cutoffs": CUTOFFS}, "no row for the group 7"),
        ("validate_cutoff", {"fold": ["Jan", "Feb"]}, {"scheme": "earlier"}, "would not sort by time"),
    ],
)
def test_bad_rows_fail_with_our_message(engine, function, columns, arguments, message):
    frame = pl.DataFrame({"y": [1, 0], "s": [0.5, 0.1]} | columns, strict=False)
    fails(engine, query_for(engine, frame, function, **OWN[function] | arguments), message)


@pytest.mark.parametrize("negative", [None, "good"])
def test_named_labels_pass_over_a_row_of_no_weight(engine, negative):
    frame = pl.DataFrame({"y": ["bad", "good", "bad", "other"], "s": [0.9, 0.5, 0.2, 0.1], "w": [3.0, 2.0, 1.0, 0.0]})
    query = query_for(engine, frame, "auc", **OWN["auc"], weight="w", positive="bad", negative=negative)
    assert engine.run(query).select("auc", "n_pos", "n_neg").rows() == [(0.75, 4, 2)]


def test_types_of_scores_and_labels(engine):
    scores = pl.Series([0.7, 0.7, 0.2, 0.1], dtype=pl.Float64 if engine.dialect == "bigquery" else pl.Float32)
    frame, columns = pl.DataFrame({"y": [" Yes\u00a0", "no", "1", "FALSE"], "s": scores}), OWN["auc"]
    compare(engine, frame, "confusion_at", **columns, threshold=0.7)
    numbers = frame.with_columns(y=pl.Series([1.0, 0, 1, 0]), s=pl.col("s").cast(pl.Decimal(5, 2)))
    compare(engine, numbers, "confusion_at", **columns)
    compare(engine, numbers, "confusion_at", **columns, positive=0)
    compare(engine, frame.with_columns(y=pl.Series(["Übel", "gut", "übel", "gut"])), "auc", **columns, positive="Übel")
    compare(engine, frame.clear(), "auc", **columns)


@pytest.mark.parametrize("label", ["it's \\", "${x} {{ y }} \\n %s"])
def test_labels_stay_text(engine, label):
    frame = pl.DataFrame({"y": [label, "a", "b", None], "s": [0.7, 0.7, 0.2, 0.1]})
    compare(engine, frame, "confusion_at", **OWN["auc"], positive=label, negative=["a", "b"])


def test_a_table_or_column_may_have_the_name_of_a_step(engine):
    frame = predictions(n=50).select(sums="y", score="s", grp="g")
    query = sqlroc.to_sql("auc", engine.load(frame, "sums"), "sums", "score", group_by="grp", dialect=engine.dialect)
    assert engine.run(query)["auc"].to_list() == pytest.approx(
        sqlroc.auc(frame, "sums", "score", group_by="grp")["auc"]
    )


def test_thousands_of_thresholds(engine):
    thresholds = [step / 1200 for step in range(1200)]
    compare(engine, predictions(n=20), "threshold_sweep", **OWN["auc"], thresholds=thresholds)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("aux", {}, "These are: auc, "),
        ("roc_hull", {}, "since a convex hull"),
        ("misclassified", {}, "own rows"),
        ("auc", {"dialect": "mysql"}, "duckdb, postgres, spark, trino, bigquery"),
        ("auc", {"bins": 3}, "no argument 'bins'"),
        ("auc", {"group_by": "gini"}, "name of a result column"),
        ("auc", {"group_by": "a${b}", "dialect": "spark"}, "for a variable"),
        ("min_cost_cutoff", {}, "needs cost_fp and cost_fn"),
        ("compare_auc", {}, "needs score_b"),
        ("score_stability", {}, "takes no label"),
        ("judge_cutoffs", {"cutoffs": CUTOFFS}, "the name of a table"),
        ("best_cutoff", {"maximize": "f3"}, "one of f1"),
        ("auc_ci", {"weight": "w"}, "weight_kind is NULL"),
    ],
)
def test_bad_arguments_fail_at_once(function, arguments, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.to_sql(function, "t", "y", "s", **{"dialect": "postgres"} | arguments)


def test_only_a_handful_of_functions_stay_in_duckdb():
    left_out = {name for name, function in DECLARED.items() if function.duckdb_only}
    assert left_out == {
        "bootstrap_cutoff", "calibration_summary", "estimate_performance", "isotonic_calibration", "roc_hull",
        "share_budget",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("function", "options"),
    [
        ("compare_auc", "--label y --score s --score b"),
        ("score_stability", "--score s --set across=fold --set reference=2"),
        ("error_slices", "--label y --score s --set features=['amount',guess] --set min_rows=1"),
        ("multiclass_auc", "--label y --score b --score s --set classes=false,true"),
    ],
)
def test_the_command_takes_every_kind_of_argument(duckdb, function, options):
    frame = predictions(n=50)
    found = duckdb.run(command("sql", function, duckdb.load(frame), *options.split()))
    assert_same(found, getattr(sqlroc, function)(frame, **OWN[function]))


def test_a_setting_that_names_columns_is_never_taken_for_a_number(duckdb):
    frame = predictions(n=50).rename({"w": "2024", "fold": "1"})
    options = ["--label=y", "--score=s", "--set=weight=2024", "--set=group_by=g,1"]
    found = duckdb.run(command("sql", "auc", duckdb.load(frame), *options))
    assert_same(found, sqlroc.auc(frame, "y", "s", weight="2024", group_by=["g", "1"]))


@pytest.mark.parametrize(
    ("function", "own"), [("best_cutoff", {}), ("validate_cutoff", {"fold": "fold", "rule": "best"})]
)
def test_a_guarantee_needs_labels_that_ignore_the_score(engine, function, own):
    frame, row = predictions(n=300).select("y", "s", "fold"), pl.int_range(pl.len())
    sure = {"label": "y", "score": "s", "min_recall": 0.5, "confidence": 0.9} | own
    compare(engine, frame.with_columns(y=pl.when(row % 3 > 0).then("y")), function, **sure)
    audit = frame.with_columns(y=pl.when((row % 10 == 0) | (pl.col("s") > 0.5)).then("y"))
    fails(engine, query_for(engine, audit, function, **sure), "labels depend on the score: 1000 in 1000")
