"""Calls a function on an engine, and compares the result with that of the macros."""

import polars as pl
import pytest
import sqlglot
from support import assert_same

import sqlroc
from sqlroc.catalog.macros import table_macro
from sqlroc.engines import standalone_functions
from sqlroc.engines.dialects import DIALECTS

FUNCTIONS = standalone_functions()
ODD = 'the "group"; -- `x` \\'

_REQUIRED = {
    "label": "y", "score": "s", "score_a": "s", "score_b": "b", "scores": ["b", "s"], "classes": [False, True],
    "actual": "y", "predicted": "guess", "cost_fp": 0.7, "cost_fn": "amount", "cost_review": 0.3, "max_fpr": 0.3,
    "fold": "fold", "features": ["amount", "guess"], "across": "fold", "reference": 2, "width": 0.1,
    "cutoffs": pl.DataFrame({"fold": [1, 2, 3], "threshold": [0.2, 0.25, 0.5]}),
}  # fmt: skip
_OPTIONAL = {
    "best_cutoff": {"maximize": "recall", "min_precision": 0.5},
    "cost_curve": {"max_points": 5},
    "cost_ratio_curves": {"max_points": 4},
    "error_slices": {"min_rows": 1},
    "judge_cutoffs": {"cutoffs_by": "fold"},
    "roc_average": {"steps": 4},
    "validate_cutoff": {"fold": "fold"},
}
# The arguments of a plain call of each function, on the columns of `predictions`.
OWN = {
    function: {name: _REQUIRED[name] for name in table_macro(function).required[1:]} | _OPTIONAL.get(function, {})
    for function in FUNCTIONS
}

# One function for each way of reading rows stands for all on the engines that take seconds to plan a query.
_FEW = ["auc", "min_cost_cutoff", "swap_set", "class_report", "multiclass_auc", "score_stability"]
quick_engines_and_a_few = pytest.mark.parametrize(
    ("engine", "function"),
    [
        pytest.param(dialect, function, marks=pytest.mark.xdist_group(dialect))
        for dialect in DIALECTS
        for function in (FUNCTIONS if dialect in ("duckdb", "postgres") else _FEW)
    ],
    indirect=["engine"],
)


def query_for(engine, frame, function, **arguments):
    if "cutoffs" in arguments:
        cutoffs = arguments["cutoffs"].with_columns(lower_is_positive=arguments.get("lower_is_positive", False))
        arguments["cutoffs"] = engine.load(cutoffs, "cutoffs")
    query = sqlroc.to_sql(function, engine.load(frame), dialect=engine.dialect, **arguments)
    assert isinstance(sqlglot.parse_one(query, dialect=engine.dialect), sqlglot.exp.Select)
    return query


def compare(engine, frame, function, **arguments):
    found = engine.run(query_for(engine, frame, function, **arguments))
    wanted = getattr(sqlroc, function)(frame, **arguments)
    whole_weights = "weight" in arguments and frame[arguments["weight"]].dtype.is_integer()
    assert_same(found, wanted, check_dtypes=not whole_weights)
    counts = wanted.select(pl.col(pl.Int64))
    assert found.select(counts.columns).rows() == counts.rows()
