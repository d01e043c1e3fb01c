"""The running sums that Spark, Trino and BigQuery take bin by bin, tried on DuckDB."""

from dataclasses import replace

import polars as pl
import pytest
from standalone import OWN, query_for
from support import assert_same, predictions

import sqlroc
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.windows import spread_windows


@pytest.mark.parametrize("function", ["auc", "roc_points", "average_precision"])
def test_every_bin_counts_once(duckdb, monkeypatch, function):
    # A few scores share each bin.
    frame = predictions(n=200).with_columns(s=0.5 + pl.col("b") / 50)
    arguments = OWN[function] | {"group_by": "g"}
    plain = query_for(duckdb, frame, function, **arguments)
    monkeypatch.setitem(DIALECTS, "duckdb", replace(DIALECTS["duckdb"], passes=(spread_windows,)))
    spread = query_for(duckdb, frame, function, **arguments)
    assert spread != plain
    assert_same(duckdb.run(spread), getattr(sqlroc, function)(frame, **arguments), check_dtypes=False)
