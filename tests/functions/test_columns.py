"""Holds every column of every public table function to its answer in oracles/. A new one fails until it has one."""

import inspect
from collections import defaultdict
from functools import cache

import numpy as np
import polars as pl
import pytest
from oracles import ORACLES, Between, Rows
from support import WEIGHTS, random_cases, sql, sql_call

import sqlroc
from sqlroc.catalog.macros import all_macros

FUNCTIONS = sorted({macro.name for macro in all_macros() if macro.is_public and macro.is_table})
every_function = pytest.mark.parametrize("function", FUNCTIONS)

INPUTS = {"label": "y", "score": "s", "score_a": "s", "score_b": "b"}
SHARED = {*INPUTS, "weight", "lower_is_positive", "group_by"}

# The weights, whether lower is positive, and the weight_kind.
PLAIN, WHOLE, FRACTIONAL = ("none", False, None), ("whole", True, "frequency"), ("tenths", False, "sampling")
OTHER_KINDS = [("whole", False, "sampling"), ("tenths", True, "frequency"), ("tenths", False, "downsampled")]


def with_other_columns(frame, rng):
    """`x` is a score on any scale, `s` and `b` are probabilities, and `kind` and `guess` are classes."""
    n, animals = frame.height, ["cat", "dog", "eel"]
    signal, kind = frame["y"].fill_null(False).to_numpy(), rng.choice(animals, n, p=[0.5, 0.4, 0.1])

    def with_gaps(values):
        return pl.when(pl.Series(rng.random(n) > 0.04)).then(pl.Series(values))

    return frame.with_columns(
        s=with_gaps(1 / (1 + np.exp(0.7 - 1.4 * signal - rng.normal(size=n)))),
        b=with_gaps(1 / (1 + np.exp(0.4 - 0.8 * signal - rng.normal(size=n)))),
        id=np.arange(n),
        fold=rng.integers(1, 4, n),
        patient=rng.integers(0, n // 30, n),
        shop=with_gaps(rng.choice(["north", "south"], n)),
        kind=with_gaps(kind),
        guess=with_gaps(np.where(rng.random(n) < 0.6, kind, rng.choice(animals, n))),
    )


@cache
def small(weights):
    """Small groups with ties, gaps and extreme scores. Some have one class, and the last has no labels."""
    seed = list(WEIGHTS).index(weights)
    frame = random_cases(seed, n_groups=18, most_rows=40, weights=weights).rename({"s": "x"})
    frame = with_other_columns(frame, np.random.default_rng(seed))
    return frame.with_columns(
        pl.when(pl.col("g") % 3 > 0).then((pl.col("s", "b") * 20).round() / 20).otherwise(pl.col("s", "b")),
        y=pl.when(pl.col("g").ne_missing(17)).then("y"),
    )


@cache
def large(weights):
    """Enough rows with continuous scores to reach the fast plans."""
    rng, n = np.random.default_rng(7), 30_000
    y = rng.random(n) < 0.3
    frame = pl.DataFrame({"y": y, "x": 1000 + 3 * (rng.normal(size=n) + y), "g": rng.integers(1, 4, n)})
    frame = frame.with_columns(w=WEIGHTS[weights](rng, n), amount=rng.integers(-5, 30, n) / 10)
    return with_other_columns(frame, rng).with_columns(y=pl.when(pl.Series(rng.random(n) > 0.1)).then("y"))


def parameters(function):
    return inspect.signature(getattr(sqlroc, function)).parameters


def set_up(function, case, setting, source):
    """The input, and all arguments of the call."""
    weights, lower, weight_kind = setting
    frame = ORACLES[function].prepare(source(weights), case)
    shared = INPUTS | {"group_by": ["g"], "lower_is_positive": lower, "lower_is_positive_a": lower}
    shared |= {"weight": "w", "weight_kind": weight_kind} if weight_kind else {}
    arguments = {name: value for name, value in shared.items() if name in parameters(function)}
    return frame, arguments | {name: value(frame) if callable(value) else value for name, value in case.items()}


def in_sql(con, function, frame, arguments):
    named = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, pl.DataFrame):
            con.register(name, value.to_arrow())
            named[name] = name
    return sql(con, frame, f"FROM {sql_call(function, 't', named)}")


def answers(function, frame, arguments):
    """Each group's answer."""
    own = {name: value for name, value in arguments.items() if name not in SHARED}
    frame = frame.with_columns(pl.col("y").cast(pl.Float64))
    if "weight" in arguments:
        frame = frame.filter(pl.col("w") > 0)
    wanted = {}
    for key, group in frame.partition_by("g", as_dict=True).items():
        weight = group["w"].cast(pl.Float64).to_numpy() if "weight" in arguments else np.ones(group.height)
        columns = {column.name: column.to_numpy() for column in group}
        rows = Rows(columns, weight, arguments.get("score", "s"), arguments.get("lower_is_positive", False))
        wanted[key] = ORACLES[function].answer(rows, **own)
    return wanted


def compare_column(found, wanted, where):
    if isinstance(wanted, Between):
        assert found.has_nulls() in wanted.nulls, where
        assert found.has_nulls() or wanted.low <= found.item() <= wanted.high, where
    elif found.dtype.is_numeric() or found.dtype == pl.Boolean:
        found = found.cast(pl.Float64)
        assert not found.is_nan().any(), where
        tolerance = {"rtol": 0} if "threshold" in found.name else {"rtol": 1e-9, "atol": 1e-11}
        np.testing.assert_allclose(found.to_numpy(), np.array(wanted, dtype=float), err_msg=where, **tolerance)
    else:
        assert found.to_list() == np.broadcast_to(np.array(wanted, dtype=object), len(found)).tolist(), where


def compare(result, wanted, arguments):
    groups = result.partition_by("g", as_dict=True)
    assert groups.keys() <= wanted.keys()
    for key, answer in wanted.items():
        found, where = groups.get(key, result.clear()), f"in group {key[0]} with {arguments}"
        columns = answer(found) if callable(answer) else answer
        lengths = {len(each) for each in columns.values() if np.ndim(each) and not isinstance(each, Between)}
        assert {found.height} == (lengths or {1 if columns else 0}), f"the number of rows {where}"
        if columns:
            assert {*found.columns} == {"g", *columns}, "each column needs an independent answer"
        for name, values in columns.items():
            compare_column(found[name], values, f"{name} {where}")


def test_every_function_has_an_oracle():
    assert sorted(ORACLES) == FUNCTIONS


@every_function
def test_small_groups(stored, function):
    settings = [PLAIN, WHOLE, FRACTIONAL, *(OTHER_KINDS if "weight_kind" in parameters(function) else [])]
    seen = defaultdict(set)
    for case in ORACLES[function].cases:
        for setting in settings:
            frame, arguments = set_up(function, case, setting, small)
            result = in_sql(stored, function, frame, arguments)
            compare(result, answers(function, frame, arguments), arguments)
            for column in result:
                seen[column.name].update(column.drop_nulls())
    assert [name for name, values in seen.items() if len(values) < 2] == [], "no case makes these columns vary"


@pytest.mark.thorough
@every_function
@pytest.mark.parametrize(("index", "setting"), [(0, PLAIN), (-1, FRACTIONAL)], ids=["plain", "weighted"])
def test_large_input(stored, function, index, setting):
    frame, arguments = set_up(function, ORACLES[function].cases[index], setting, large)
    wanted = answers(function, frame, arguments)
    compare(in_sql(stored, function, frame, arguments), wanted, arguments)
    compare(getattr(sqlroc, function)(frame, **arguments), wanted, arguments)
