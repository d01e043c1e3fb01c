"""The periods that a reference names."""

from datetime import date, datetime

import pytest

from sqlroc.catalog import periods
from sqlroc.errors import SqlrocError


@pytest.mark.parametrize(
    ("reference", "unit", "starts"),
    [
        ("2026-01", "month", ["2026-01-01"]),
        (datetime(2026, 2, 9, 8), "month", ["2026-02-01"]),
        ("2025-12..2026-02", "month", ["2025-12-01", "2026-01-01", "2026-02-01"]),
        ("2026-01-31 .. 2026-02-01", "month", ["2026-01-01", "2026-02-01"]),
        ("2026-01-20..2026-01-10", "month", ["2026-01-01"]),
        ("2026-W01..2026-W02", "week", ["2025-12-29", "2026-01-05"]),
        (["2026-Q4", "2026-Q1..2026-Q2", date(2026, 5, 5)], "quarter", ["2026-01-01", "2026-04-01", "2026-10-01"]),
    ],
)
def test_a_reference_spans_its_periods(reference: periods.Reference, unit: str, starts: list[str]) -> None:
    assert [str(start) for start in periods.spanned(reference, unit)] == starts


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("2026-06-01..2026-01-01", "runs backward. Write 2026-01-01..2026-06-01"),
        ("2026-01-01..", "two ends"),
        ("2026-01-01..2026-01-02..2026-01-03", "two ends"),
        ("2026-01..2026-02", "must name one day"),
        ("2024-01-01..2026-09-27", "names 1,001 days"),
        ([], "names 0 days"),
    ],
)
def test_a_bad_reference_is_refused(reference: periods.Reference, message: str) -> None:
    with pytest.raises(SqlrocError, match=message):
        periods.spanned(reference, "day")
