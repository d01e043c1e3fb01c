"""A reference without a zone, beside times that have one."""

from datetime import date, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqlroc

# The AUC is 1 in January and 0 in February.
ROWS = {"y": [1, 0, 1, 0], "s": [0.9, 0.1, 0.6, 0.7]}
DAYS = ["2026-01-01"] * 2 + ["2026-02-01"] * 2


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC", "-08:00", "+05:30"])
@pytest.mark.parametrize("form", ["pandas", "arrays", "arrow", "parquet", "csv"])
def test_a_day_is_the_columns_own(tmp_path, zone, form):
    data = frame = pd.DataFrame(ROWS | {"at": pd.to_datetime(DAYS).tz_localize(zone)})
    if form in ("parquet", "csv"):
        getattr(frame, f"to_{form}")(data := tmp_path / f"rows.{form}", index=False)
    elif form != "pandas":
        data = dict(frame) if form == "arrays" else pa.table(frame)
    con = sqlroc.connect()
    con.execute("SET TimeZone = 'Pacific/Auckland'")
    found = sqlroc.compare_groups(data, "y", "s", "at", "2026-01-01", con=con).filter(metric="auc")
    assert found.select("estimate", "reference_estimate").rows() == [(0, 1)]
    assert str(found["at"].item()).startswith("2026-02-01 00:00:00")


@pytest.mark.parametrize("reference", ["2026-01-01", date(2026, 1, 1), datetime(2026, 1, 1), "2025-12-31T23:00Z"])
def test_ways_to_write_the_reference(reference):
    frame = pl.LazyFrame(ROWS | {"at": DAYS}).with_columns(pl.col("at").str.to_datetime(time_zone="Europe/Berlin"))
    assert [psi == 0 for psi in sqlroc.score_stability(frame, "s", "at", reference)["psi"]] == [True, False]


def test_a_reference_that_could_be_two_times_is_refused():
    midnights = ROWS | {"at": ["2026-01-01T00:00+01:00"] * 2 + ["2026-01-01T00:00+02:00"] * 2}
    with pytest.raises(sqlroc.SqlrocError, match="several time zones"):
        sqlroc.score_stability(midnights, "s", "at", "2026-01-01")
    with pytest.raises(sqlroc.SqlrocError, match="several time zones"):
        sqlroc.compare_groups(midnights, "y", "s", "at", "2026-01-01")
    frame = pl.DataFrame(ROWS).with_columns(at=pl.datetime(2026, 1, 1, time_zone="Europe/Berlin"))
    with pytest.raises(sqlroc.SqlrocError, match="skip or repeat"):
        sqlroc.score_stability(frame, "s", "at", "2026-10-25 02:30")
