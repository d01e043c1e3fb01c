import json
import os
from pathlib import Path

import duckdb
import pytest

import sqlroc

REFERENCE = Path(__file__).parents[2] / "shared" / "reference"


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also test on other programs, and fail where one is absent")


@pytest.fixture(scope="session")
def stored():
    """A connection with the stored macros and no Python."""
    with duckdb.connect() as con:
        sqlroc.install(con)
        yield con


@pytest.fixture(scope="session")
def tuned():
    with sqlroc.connect() as con:
        yield con


@pytest.fixture(scope="session")
def reference():
    if not REFERENCE.is_dir():
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop("the reference data is not beside this checkout")
    return REFERENCE


@pytest.fixture(scope="session")
def expected(reference):
    datasets = json.loads((reference / "expected.json").read_text())
    return {name: {key: entry["value"] for key, entry in each["values"].items()} for name, each in datasets.items()}


@pytest.fixture(scope="session")
def require(pytestconfig):
    """For tests that need another program. They run only with --all, where its absence is a failure."""

    def check(found, what):
        if not pytestconfig.getoption("--all"):
            pytest.skip(f"needs {what}; runs with --all")
        assert found, f"{what} is not installed"
        return found

    return check
