"""Ways to call a function, and seeded inputs."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from sqlroc.catalog.declarations import DECLARED, Role
from sqlroc.catalog.quoting import Sql
from sqlroc.cli import app

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "breast_cancer.csv"
CONDA = ROOT / ".venv-conda"  # where .ci/run puts the programs that Debian lacks
COUNTS = ["tp", "fp", "fn", "tn"]


def sql(con, frame, query):
    """The result of a query on the frame, which it knows as t."""
    con.register("t_arrow", frame.to_arrow())
    con.execute("CREATE OR REPLACE TEMP TABLE t AS FROM t_arrow")
    return con.sql(query).pl()


def sql_call(function, source, arguments):
    """The macro call for a Python function's arguments, with values of the row as bare SQL."""
    roles, named = DECLARED[function].roles, dict(arguments)
    for name, value in arguments.items():
        if roles[name] is Role.NUMBERS:
            named[name] = list(map(Sql, value))
        elif isinstance(value, str) and roles[name] in (Role.OUTCOME, Role.CLASS, Role.SCORE, Role.NUMBER, Role.COST):
            named[name] = Sql(value)
    return DECLARED[function].call(Sql(source), named)


def command(*arguments):
    """What the sqlroc command prints."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def close(value):
    """Equal up to rounding noise, also inside lists, tuples and dictionaries. None and text equal only themselves."""
    if isinstance(value, dict):
        return {key: close(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(close, value))
    return value if value is None or isinstance(value, str) else pytest.approx(float(value), rel=1e-9, abs=1e-12)


def assert_same(left, right, **options):
    assert_frame_equal(left, right, rel_tol=1e-9, abs_tol=1e-12, **options)
    exact = [name for name in left.columns if "threshold" in name]
    assert left.select(exact).rows() == right.select(exact).rows()


SCORES = [
    lambda rng, y: rng.random(len(y)),
    lambda rng, y: rng.integers(0, 4, len(y)) / 4,
    lambda rng, y: np.round(rng.normal(size=len(y)) + y, 1),
    lambda rng, y: rng.choice([-1.7e308, -1e-300, -0.0, 0.0, 5e-324, 1, 1 + 2e-16, 1.7e308], len(y)),
    lambda rng, y: rng.standard_cauchy(len(y)) + 3 * y,
    lambda rng, y: np.full(len(y), 0.3),
]
WEIGHTS = {
    "none": lambda rng, n: np.ones(n, dtype=np.int64),
    "whole": lambda rng, n: rng.integers(0, 4, n),
    "tenths": lambda rng, n: rng.integers(0, 8, n) / 10,
}


def random_cases(seed, n_groups=40, most_rows=30, weights="none", missing=0.05):
    """Many small cases, a group each, in shuffled rows: ties, extreme scores, NULLs and one-class groups."""
    rng = np.random.default_rng(seed)
    cases = []
    for group in range(n_groups):
        n = int(rng.integers(1, most_rows + 1))
        y = rng.random(n) < rng.choice([0, 0.1, 0.3, 0.5, 0.5, 0.8, 1])
        case = pl.DataFrame({"y": y, "s": SCORES[group % len(SCORES)](rng, y)})
        cases.append(
            case.select(
                *(pl.when(pl.Series(rng.random(n) >= missing)).then(name).alias(name) for name in ("y", "s")),
                g=pl.lit(group or None, pl.Int64),
                w=WEIGHTS[weights](rng, n),
                amount=rng.integers(-5, 30, n) / 10,
            )
        )
    return pl.concat(cases).sample(fraction=1, shuffle=True, seed=seed)


def predictions(seed=0, n=400):
    """Ordinary data: two probabilities with some ties, groups, folds, weights and three classes."""
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.35
    return pl.DataFrame(
        {
            "y": y,
            "s": np.round(1 / (1 + np.exp(0.8 - 1.5 * y - rng.normal(size=n))), 2),
            "b": 1 / (1 + np.exp(0.5 - 0.8 * y - rng.normal(size=n))),
            "g": rng.choice(["north", "south"], n),
            "fold": rng.integers(1, 4, n),
            "w": rng.integers(1, 4, n),
            "amount": rng.integers(1, 20, n).astype(float),
            "guess": y ^ (rng.random(n) < 0.2),
        }
    )


def each_group(frame, result):
    """Each group's input rows beside its result rows. Every group with weight must have a result."""
    inputs = frame.filter(pl.col("w") > 0).partition_by("g", as_dict=True)
    results = result.partition_by("g", as_dict=True)
    assert inputs.keys() == results.keys()
    return [(inputs[key], results[key]) for key in inputs]
