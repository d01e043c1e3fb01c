"""The Python's layers point one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sqlroc

PACKAGE = Path(sqlroc.__file__).parent

# From the bottom up. A layer imports only those on earlier lines, so two on one line do not know each other.
ORDER = [
    ["interrupts"],
    ["errors"],
    ["catalog"],
    ["udfs"],
    ["connections"],
    ["data"],
    ["engines"],
    ["running"],
    ["expr"],
    ["metrics"],
    ["functions", "database", "plot"],
    ["__init__"],
    ["cli"],
    ["__main__"],
]
HEIGHT = {layer: height for height, layers in enumerate(ORDER) for layer in layers}


def imported_layers(source, package):
    """Imports inside functions count too. What is no layer comes from sqlroc/__init__.py."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{each.name}" for each in node.names]
    paths = [f"{name}.".split(".") for name in names]
    return {path[1] if path[1] in HEIGHT else "__init__" for path in paths if path[0] == "sqlroc"}


def test_no_layer_imports_a_higher_one():
    upward = []
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        imported = imported_layers(file.read_text(encoding="utf-8"), ".".join(["sqlroc", *parts[:-1]]))
        height = HEIGHT[parts[0]]  # A new layer needs its place in ORDER.
        upward += [f"{'/'.join(parts)} imports {each}" for each in imported - {parts[0]} if HEIGHT[each] >= height]
    assert not upward


@pytest.mark.parametrize(
    ("source", "layer"),
    [
        ("import sqlroc.database.views", "database"),
        ("from sqlroc import database", "database"),
        ("from ..database import views", "database"),
        ("def late():\n    from sqlroc.database.storage import install", "database"),
        ("import sqlroc", "__init__"),
        ("from sqlroc import install", "__init__"),
    ],
)
def test_each_way_to_import_is_seen(source, layer):
    assert imported_layers(source, "sqlroc.data") == {layer}
