"""A public function's docstring names its parameters and its result's columns, all of them and in order."""

import inspect
import re

import pytest
from functions.test_contract import BASE, FUNCTIONS, ROW_RESULTS, in_python

import sqlroc

CHARTS = {f"plot.{name}": getattr(sqlroc.plot, name) for name in sqlroc.plot.__all__}
EXPRESSIONS = {f"expr.{name}": getattr(sqlroc.expr, name) for name in sqlroc.expr.__all__}
PUBLIC = (
    CHARTS
    | EXPRESSIONS
    | {"metrics.auc": sqlroc.metrics.auc}  # The other metrics refer to it.
    | {name: function for name, function in inspect.getmembers(sqlroc, inspect.isfunction) if name in sqlroc.__all__}
)


def section(function, title):
    found = re.search(rf"^{title}:\n((?:    .*\n|\n)+)", inspect.getdoc(function) + "\n", re.MULTILINE)
    return found[1] if found else ""


def named_in(text, opening):
    """The names before the colon, on lines such as `tp, fp: ...`."""
    lines = re.findall(rf"^    {opening}(\w+(?:, \w+)*): \S", text, re.MULTILINE)
    return [name for line in lines for name in line.split(", ")]


@pytest.mark.parametrize("name", PUBLIC)
def test_parameters_and_result_are_described(name):
    function = PUBLIC[name]
    signature = inspect.signature(function)
    assert named_in(section(function, "Args"), r"\**") == list(signature.parameters)
    assert bool(section(function, "Returns")) == (signature.return_annotation is not None)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_columns_are_those_returned(name):
    result = in_python(name, BASE)
    added = result.drop(BASE.columns) if name in ROW_RESULTS else result
    added = added.drop("fold", strict=False) if "across" in inspect.signature(PUBLIC[name]).parameters else added
    if name == "validate_cutoff":  # Without a fold, it has more columns.
        added = added.select("fold").join(in_python(name, BASE, fold=None), how="cross")
    assert named_in(section(PUBLIC[name], "Returns"), "- ") == added.columns
