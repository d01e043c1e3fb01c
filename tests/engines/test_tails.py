"""The tails of distributions against SciPy: as stored macros, and written out for each engine."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import sql

from sqlroc.catalog.quoting import identifier
from sqlroc.engines.arguments import table_parts
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.translation import Query, Table, printed, translate

TAILS = """SELECT
    place, CAST(sqlroc_normal_tails(z) AS DOUBLE) AS normal, sqlroc_student_tails(z, df) AS student,
    sqlroc_critical_t(sqlroc_z(0.99), 0.99, df) AS critical, sqlroc_binomial_cdf(misses, n, rate) AS binomial
FROM t"""


@pytest.fixture(scope="module")
def points():
    sizes, distances = [(1, 3), (2.5, 40), (30, 5000), (9e4, 1e7)], [0, 1e-6, 0.5, 1.8, 6, 35]
    rows = [
        (z, df, n, rate, max(0, np.floor(n * (1 - rate) - (z - 1) * np.sqrt(n * rate * (1 - rate)))))
        for (df, n), z, rate in itertools.product(sizes, distances, [0.5, 0.999])
    ]
    schema = dict.fromkeys(["z", "df", "n", "rate", "misses"], pl.Float64)
    return pl.DataFrame(rows, schema, orient="row").with_columns(place=pl.int_range(pl.len()))


def check(found, points):
    found, (z, df, n, rate, misses, _) = found.sort("place"), points.to_numpy().T
    np.testing.assert_allclose(found["normal"], 2 * stats.norm.sf(z), rtol=1e-12)
    np.testing.assert_allclose(found["student"], 2 * stats.t.sf(z, df), rtol=1e-8)
    np.testing.assert_allclose(found["critical"], stats.t.isf(0.005, df), rtol=1e-8)
    # The logarithm of the beta function is about n * ln(n), and so loses as many digits.
    exact = stats.binom.cdf(misses, n, 1 - rate)
    assert (abs(found["binomial"].to_numpy() - exact) <= exact * (1e-11 + 1e-14 * n) + 1e-300).all()


def test_stored_tails(stored, points):
    check(sql(stored, points, TAILS), points)


def test_tails_on_each_engine(engine, points):
    name = identifier(*table_parts("source", engine.load(points, "points")))
    table, dialect = Table(name), DIALECTS[engine.dialect]
    for column in points.columns:
        table.add(column, column, "1" if column == "place" else "1e0")
    check(engine.run(printed(translate(Query({"t": table}, TAILS), dialect), dialect)), points)
