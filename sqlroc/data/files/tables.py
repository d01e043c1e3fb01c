"""A table of text cells, and how to tell its header from the rows around it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from sqlroc.catalog.names import listing, loose

HEADER_WITHIN = 100
NUMBER = r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?"
ORANGE_TYPE = r"continuous|discrete|string|time"
ORANGE_ROLE = r"((class|meta|weight|ignore|[cmwi]|\S+=\S*) *)*"


class Unreadable(Exception):
    """A cause and its fix, which still lack the file's name."""


@dataclass
class TextTable:
    header: list[str]
    rows: pl.LazyFrame
    separator: str | None = None
    faults: dict[str, pl.Expr] = field(default_factory=dict)  # by cause: whether the rows have it
    may_have_totals: bool = True


def from_columns(header: Iterable[str], columns: Iterable[Sequence[str | None]], *, totals: bool) -> TextTable:
    rows = pl.LazyFrame([pl.Series(str(index), column, pl.String) for index, column in enumerate(columns)])
    return TextTable([name.strip() for name in header], rows, may_have_totals=totals)


def fit(row: Iterable[str], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: the wanted names that it has, then its filled cells."""
    cells = [loose(cell) for cell in row]
    return len({loose(name) for name in wanted}.intersection(cells)), sum(map(bool, cells))


def n_numbers(row: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(NUMBER, cell.strip())) for cell in row)


def require_header(header: Sequence[str], above: Sequence[Sequence[str]], wanted: Sequence[str]) -> None:
    """Numbers can name columns, as pandas' 0 and 1 do, but not below a row of numbers, or in place of the names."""
    names_found, filled = fit([cell for cell in header if not n_numbers([cell])], wanted)
    is_case = any(n_numbers(row) >= n_numbers(header) for row in above)
    if n_numbers(header) and not names_found and (is_case or fit(header, wanted)[0] < min(2, len(wanted))):
        raise Unreadable(
            f"it {'seems to have' if filled else 'has'} no header that names {listing(wanted)}: {listing(header, 5)} "
            "looks like a row of data. Add a first line that names the columns (in Spark, write with header=True)."
        )


def n_extra_header_rows(below: Sequence[Sequence[str]], is_orange_file: bool = False) -> int:
    """A rule under the header, or Orange's rows of types and roles."""
    if below and re.fullmatch(r"[-=+:| ]*(---|===)[-=+:| ]*", "".join(below[0])):
        return 1
    if len(below) < 2 or n_numbers(below[0]):
        return 0
    # Elsewhere, single letters may be classes.
    types = ORANGE_TYPE + "|[cdst]" * is_orange_file
    has_types = any(re.fullmatch(types, cell.strip()) for cell in below[0])
    return 2 if has_types and all(re.fullmatch(ORANGE_ROLE, cell.strip()) for cell in below[1]) else 0
