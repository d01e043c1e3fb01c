"""Standalone SQL gives the macros' answers on every engine. All but DuckDB run with --all."""

from datetime import datetime, timedelta, timezone

import polars as pl
import pytest
from standalone import FUNCTIONS, ODD, OWN, compare, query_for, quick_engines_and_a_few
from support import close, predictions, random_cases

import sqlroc
from sqlroc.catalog.declarations import DECLARED

# Sums and products of scores near the largest DOUBLE overflow, which some engines take for an error.
ADDS_SCORES = {"calibration_table", "decision_curve", "score_stability"}

# What the second call of each function changes, beyond weights, groups and direction.
OTHER_WAYS = {
    "threshold_sweep": {"thresholds": [0, 0.25, 0.3, float("inf")]},
    "cost_curve": {"thresholds": [0, 0.25, 0.3], "max_points": None},
    "gains_table": {"edges": [0, 0.25, 0.3], "bins": 10},
    "min_cost_cutoff": {"max_flag_rate": 0.3},
    "calibration_table": {"strategy": "quantile", "bins": 4},
    "roc_average": {"method": "threshold"},
    "roc_points": {"max_points": 4},
    "auc_ci": {"cluster": "patient"},
    "compare_auc": {"cluster": "patient"},
    "confusion_ci": {"cluster": "patient", "prevalence": 0.02},
    "compare_groups": {"method": "delong", "cluster": "patient"},
    "compare_cutoffs": {"cost_fp": 0.7, "cost_fn": "amount"},
    "error_slices": {"cost_fp": 0.7, "cost_fn": "amount"},
    "judge_cutoffs": {"cost_fp": 0.7, "cost_fn": "amount"},
    "review_band": {"max_reviewed": 1.5},
    "validate_cutoff": {"scheme": "earlier", "rule": "min_cost", "cost_fp": 0.7, "cost_fn": "amount", "max_flagged": 3},
}


def hard_cases(function, weights):
    """Small groups with ties, NULLs, one class and extreme scores."""
    frame = random_cases(0, n_groups=12, most_rows=40, weights=weights).rename({"g": ODD}).with_row_index("row")
    row, score = pl.col("row").cast(pl.Int64), pl.col("s")
    # PostgreSQL raises an error where a product of doubles underflows.
    score = pl.when(score.abs() < 1e-100).then(0.0).otherwise(score)
    return frame.with_columns(
        s=score.clip(0, 1) if function in ADDS_SCORES else score,
        b=pl.when(row % 17 > 0).then(pl.col("amount").abs() / 3),
        guess=pl.col("amount") > 1,
        half=row % 2 == 0,
        fold=row % 3 + 1,
        patient=row % 7,
    ).drop("row")


@pytest.mark.thorough
@quick_engines_and_a_few
def test_with_default_arguments(engine, function):
    compare(engine, predictions(n=200), function, **OWN[function])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_with_weights_groups_and_other_arguments(engine, function):
    roles = DECLARED[function].roles
    shared = {"group_by": [ODD, "half"], "weight": "w", "weight_kind": "sampling", "lower_is_positive": True}
    shared |= {"threshold": 0.25, "threshold_a": 0.25, "threshold_b": 0.5, "lower_is_positive_b": True}
    arguments = OWN[function] | {name: value for name, value in shared.items() if name in roles}
    compare(engine, hard_cases(function, "tenths"), function, **arguments | OTHER_WAYS.get(function, {}))


@pytest.mark.parametrize("function", ["youden_cutoff", "model_summary", "confusion_ci", "swap_set", "class_report"])
def test_counts_of_billions(engine, function):
    frame = predictions(n=200).with_columns(pl.col("w") * 10**9)
    kind = {"weight_kind": "frequency"} if "weight_kind" in DECLARED[function].roles else {}
    compare(engine, frame, function, weight="w", **kind, **OWN[function])


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("youden_cutoff", {}),
        ("roc_points", {"max_points": 7}),
        ("review_band", {"cost_fp": 2, "cost_fn": "amount", "cost_review": 0.9, "max_reviewed": 60}),
        ("average_precision_ci", {}),
        ("labels_needed", {"width": 0.1, "metric": "precision", "threshold": 0.51}),
        ("best_cutoff", {"maximize": "specificity", "min_recall": 0.7, "confidence": 0.9}),
        ("best_cutoff", {"maximize": "recall", "min_precision": 0.4, "confidence": 0.8}),
        ("calibration_table", {"edges": [0.5, 0.51, 0.9]}),
    ],
)
def test_many_scores_in_each_bin(engine, function, arguments):
    frame = predictions(n=600).select("y", "amount", s=0.5 + pl.col("b") / 50)
    compare(engine, frame, function, label="y", score="s", **arguments)


def test_the_paired_test_is_that_of_proc(engine, reference, expected):
    frame = pl.read_csv(reference / "asah.csv").select("outcome", "s100b", "wfns")
    columns = {"label": "outcome", "score": ["wfns", "s100b"], "positive": "poor"}
    found = engine.run(query_for(engine, frame, "compare_auc", **columns, method="delong"))
    wanted = expected["asah"]["paired.wfns_vs_s100b"]
    assert found.select("z", "p_value", "ci_low").row(0) == close((wanted["z"], wanted["p"], wanted["diff_lo"]))


def test_slices_of_every_type(engine):
    moment = pl.lit(datetime(2025, 1, 30)) + timedelta(hours=30, milliseconds=250) * pl.col("amount").cast(pl.Int64)
    frame = predictions(n=200).with_columns(
        at=moment, day=moment.dt.date(), utc=moment.dt.replace_time_zone("UTC"), part=pl.col("amount") / 4
    )
    features = ["at", "day", "fold", "g", "guess", "part", "utc"]
    compare(engine, frame, "error_slices", label="y", score="s", features=features, bins=3)


@pytest.mark.parametrize(
    ("across", "reference"), [("day", "2025-02-03"), ("guess", True), ("part", 0.5), ("g", "north")]
)
def test_references_of_every_type(engine, across, reference):
    frame = predictions(n=100).with_columns(day=pl.date(2025, "fold", 3), part=pl.col("fold") / 2)
    compare(engine, frame, "score_stability", score="s", across=across, reference=reference)


@pytest.mark.parametrize("reference", ["2025-02-03", datetime(2025, 2, 3, 1, tzinfo=timezone(timedelta(hours=1)))])
def test_references_among_times_with_a_zone(engine, reference):
    frame = predictions(n=100).with_columns(utc=pl.datetime(2025, "fold", 3, time_zone="UTC"))
    query = query_for(engine, frame, "score_stability", score="s", across="utc", reference=reference)
    found = engine.run(f"SELECT psi FROM ({query}) AS result")
    assert sorted(found["psi"]) == close(sorted(sqlroc.score_stability(frame, "s", "utc", reference)["psi"]))


def test_a_day_names_its_midnight_in_text_with_an_offset(engine):
    frame = predictions(n=100).with_columns(local=pl.format("2025-0{}-01T00:00:00+01:00", "fold"))
    compare(engine, frame, "score_stability", score="s", across="local", reference="2025-02-01")
