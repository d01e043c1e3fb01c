"""Reads a file's cells as text, below the row that names the wanted columns."""

import csv
import datetime
import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sqlroc.catalog.names import find, listing, loose
from sqlroc.errors import SqlrocError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100
SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
STRAY_QUOTE = 'a stray quote (") runs rows together. Remove it, or double it and put quotes around its cell.'
JSON_LINES = {".jsonl", ".ndjson", ".json"}


@dataclass
class TextTable:
    header: list[str]
    rows: pl.LazyFrame
    separator: str | None = None
    faults: dict[str, pl.Expr] = field(default_factory=dict)  # by cause: whether the rows have it
    may_have_totals: bool = True


def read(path: Path, wanted: Sequence[str], sheet: str | None) -> TextTable:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with named_errors(path):
        if suffix in SPREADSHEETS:
            return _read_spreadsheet(path, wanted, sheet)
        if sheet is not None:
            raise SqlrocError(f"{path} is one table. Leave out --table, which is for databases and spreadsheets.")
        return _read_json_lines(path) if suffix in JSON_LINES else _read_delimited(path, wanted)


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, csv.Error) as error:
        cause = str(error).split("\n")[0]
        if "utf" in cause.lower():
            cause = "it is not UTF-8 text. Save it again as 'CSV UTF-8'."
        elif "more fields" in cause or "not specified in schema" in cause:
            cause = "a row has more cells than the header. Put quotes around cells that contain the separator."
        elif "malformed" in cause or "quot" in cause:
            cause = STRAY_QUOTE
        elif "Syntax at character 0" in cause:
            cause = "it is not JSON Lines. Save it with one object on each line."
        raise SqlrocError(f"cannot read {path}: {cause}") from error


def _fit(row: Sequence[str], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: the wanted names that it has, then its filled cells."""
    return len({loose(name) for name in wanted} & {loose(cell) for cell in row}), sum(
        bool(cell.strip()) for cell in row
    )


def _read_delimited(path: Path, wanted: Sequence[str]) -> TextTable:
    lines = pl.scan_lines(path, glob=False).head(HEADER_WITHIN).collect().to_series().to_list()
    if not "".join(lines).strip():
        raise SqlrocError(f"{path} is empty.")
    lines[0] = lines[0].removeprefix("\ufeff")
    if "\r" in lines[0]:
        raise SqlrocError(
            f"{path} ends its lines with CR alone (the old Macintosh format). Save it again as 'CSV UTF-8'."
        )
    candidates = []
    for separator in SEPARATORS:
        reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
        candidates += [(row, separator, reader.line_num) for row in reader]
    header, separator, n_lines = max(candidates, key=lambda candidate: _fit(candidate[0], wanted))
    # One spare column takes the empty cell after a separator at the end of a row.
    names = [f"column_{position + 1}" for position in range(len(header) + 1)]
    rows = pl.scan_csv(
        path,
        glob=False,
        has_header=False,
        separator=separator,
        skip_lines=n_lines,
        schema=dict.fromkeys(names, pl.String),
        missing_columns="insert",
        raise_if_empty=False,
    )
    faults = {
        "more fields": (pl.last().str.strip_chars() != "").any(),
        STRAY_QUOTE: pl.any_horizontal(_holds_rows(pl.all(), separator, len(header)).any()),
    }
    return TextTable([cell.strip() for cell in header], rows, separator, faults)


def _holds_rows(cells: pl.Expr, separator: str, width: int) -> pl.Expr:
    """Between two stray quotes lie whole rows' worth of separators, and numbers. A real note has neither."""
    n_breaks, edge = cells.str.count_matches("\n", literal=True), f"[{separator}\r\n]"
    return (
        (n_breaks > 0)
        & (cells.str.count_matches(separator, literal=True) == n_breaks * (width - 1))
        & cells.str.contains(rf"{edge} *[+-]?[\d.,]+(e[+-]?\d+)? *({edge}|$)")
    )


def _read_json_lines(path: Path) -> TextTable:
    only = glob.escape(str(path))
    names = pl.scan_ndjson(only, infer_schema_length=None).collect_schema().names()
    return TextTable(names, pl.scan_ndjson(only, schema=dict.fromkeys(names, pl.String)), may_have_totals=False)


def _read_spreadsheet(path: Path, wanted: Sequence[str], sheet: str | None) -> TextTable:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        names = book.sheet_names if sheet is None else [book.sheet_names[find(sheet, book.sheet_names, kind="sheet")]]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    except CalamineError as error:
        raise SqlrocError(f"cannot read {path} as a spreadsheet: {error}") from error
    headers = [
        (_fit([_cell_text(cell) for cell in row], wanted), name, position)
        for name, rows in sheets.items()
        for position, row in enumerate(rows[:HEADER_WITHIN])
    ]
    if not headers:
        raise SqlrocError(f"{path} is empty.")
    complete = sorted({name for (found, _), name, _ in headers if found == len({loose(each) for each in wanted})})
    if len(complete) > 1:
        raise SqlrocError(f"several sheets have these columns: {listing(complete)}. Choose one with --table.")
    _, name, position = max(headers, key=lambda header: header[0])
    columns = [[_cell_text(cell) for cell in column] for column in zip(*sheets[name][position:], strict=True)]
    rows = pl.LazyFrame([pl.Series(str(index), column[1:], pl.String) for index, column in enumerate(columns)])
    return TextTable([column[0].strip() for column in columns], rows)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
