"""validate_cutoff's other form. The tests of every function call it with folds."""

import pytest
from standalone import compare
from test_answers import hard_cases

COLUMNS = {"label": "y", "score": "s", "group_by": "half"}
SAMPLED = {"weight": "w", "weight_kind": "sampling", "lower_is_positive": True}


@pytest.fixture
def patient_engine(engine):
    """With the setting that docs/engines.md asks for on Spark."""
    if engine.dialect == "spark":
        engine.session.sql("SET spark.sql.analyzer.maxIterations = 300")
    yield engine
    if engine.dialect == "spark":
        engine.session.sql("RESET spark.sql.analyzer.maxIterations")


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param({"rule": "min_cost", "cost_fp": 0.7, "cost_fn": "amount", "max_flagged": 9} | SAMPLED, id="costs"),
        pytest.param({"rule": "corner"}, id="corner", marks=pytest.mark.thorough),
        pytest.param({"rule": "best", "min_recall": 0.5, "confidence": 0.8}, id="sure", marks=pytest.mark.thorough),
    ],
)
def test_the_figures_to_expect(patient_engine, arguments):
    compare(patient_engine, hard_cases("validate_cutoff", "tenths"), "validate_cutoff", **COLUMNS, **arguments)
