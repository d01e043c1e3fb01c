"""Days, weeks, months, quarters and years, each known by its first day."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime

import duckdb
import polars as pl

from sqlroc.catalog.names import listing
from sqlroc.catalog.quoting import Sql, literal
from sqlroc.errors import SqlrocError

LENGTHS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
IN_UTC = "make_timestamp(epoch_us({}))"  # so that periods do not follow the reader's time zone
UTC = "UTC"
MAX_REFERENCE = 1000  # periods; each is spelled out in the query
# What a clock in {zone} shows at an instant. A date, or a time without a zone, stays as it is written.
IN_ZONE = (
    "CASE WHEN typeof({0}) = 'TIMESTAMP WITH TIME ZONE' THEN timezone({zone}, CAST({0} AS TIMESTAMPTZ)) "
    "ELSE make_timestamp(epoch_us({0})) END"
)

Reference = str | date | Sequence[str | date]

# How a period may be written, its first day, and the units of which it then names just one.
_FORMS: list[tuple[str, Callable[[str], str], Collection[str]]] = [
    (r"\d{4}-\d\d-\d\d", lambda text: text, LENGTHS),
    (r"\d{4}-W\d\d", lambda text: text, ["week"]),
    (r"\d{4}-\d\d", lambda text: f"{text}-01", ["month", "quarter", "year"]),
    (r"\d{4}-Q[1-4]", lambda text: f"{text[:4]}-{3 * int(text[-1]) - 2:02}-01", ["quarter", "year"]),
    (r"\d{4}", lambda text: f"{text}-01-01", ["year"]),
]


def check(period: tuple[str, str] | None, reference: object) -> None:
    if period is not None and (len(period) != 2 or period[1] not in LENGTHS):
        raise SqlrocError(f"period is {period!r}, but must be a column and one of {listing(list(LENGTHS))}.")
    if reference is not None and period is None:
        raise SqlrocError("reference= (--reference) names a period, and so needs period= (--period) as well.")


def zone_named(time_zone: object, period: tuple[str, str] | None) -> str:
    """The zone's name as engines spell it, or UTC for None. Abbreviations are refused: BST would mean Bangladesh."""
    if time_zone is None:
        return UTC
    if period is None:
        raise SqlrocError("time_zone= (--time-zone) says where periods begin, and so needs period= (--period) as well.")
    with duckdb.connect() as con:
        known: list[tuple[str]] = con.execute("SELECT name FROM pg_timezone_names()").fetchall()
    for (name,) in known:
        if name.lower() == str(time_zone).lower() and (name == UTC or "/" in name):
            return name
    raise SqlrocError(f"the time zone is {time_zone!r}, but must be UTC or a name such as Europe/Berlin.")


def of_moment(moment: str, unit: str, clock: str = IN_ZONE, time_zone: str = UTC) -> Sql:
    """`clock` is SQL for the local time of the moment {0} in the time zone {zone}."""
    return Sql(f"CAST(date_trunc({literal(unit)}, {clock.format(moment, zone=literal(time_zone))}) AS DATE)")


def named(reference: object, unit: str) -> date:
    """The period that a day lies in, or that is written as 2026-W03, 2026-01, 2026-Q1 or 2026."""
    text = str(reference.date() if isinstance(reference, datetime) else reference).strip().upper()
    days = [first_day(text) for pattern, first_day, units in _FORMS if re.fullmatch(pattern, text) and unit in units]
    try:
        (day,) = map(date.fromisoformat, days)
    except ValueError:
        raise SqlrocError(
            f"reference is {str(reference)!r}, but must name one {unit}. Give any day of it, such as 2026-01-15."
        ) from None
    start: date = pl.Series([day]).dt.truncate(LENGTHS[unit]).item()
    return start


def spanned(reference: Reference, unit: str) -> list[date]:
    """The periods, in order and each once, of one period, a range such as 2026-01..2026-06, or a list of either."""
    parts = reference if isinstance(reference, list | tuple) else [reference]
    starts = sorted({start for part in parts for start in _between_ends(part, unit)})
    if not 1 <= len(starts) <= MAX_REFERENCE:
        raise SqlrocError(f"reference names {len(starts):,} {unit}s, but must name between 1 and {MAX_REFERENCE:,}.")
    return starts


def _between_ends(part: object, unit: str) -> list[date]:
    if ".." not in str(part):
        return [named(part, unit)]
    ends = [end.strip() for end in str(part).split("..")]
    if len(ends) != 2 or not all(ends):
        raise SqlrocError(f"reference is {part!r}, but a range must have two ends, as in 2026-01-01..2026-06-30.")
    first, last = (named(end, unit) for end in ends)
    if first > last:
        raise SqlrocError(f"reference is {part!r}, which runs backward. Write {ends[1]}..{ends[0]}.")
    return pl.date_range(first, last, LENGTHS[unit], eager=True).to_list()
