"""Reads a file's cells as text, below the row that names the wanted columns."""

import csv
import datetime
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from sqlroc.catalog.names import find, listing, loose
from sqlroc.data.files import decoding, delimited, json_tables, paths, tables
from sqlroc.data.files.tables import TextTable, Unreadable
from sqlroc.errors import SqlrocError


def read(path: Path, wanted: Sequence[str], sheet: str | None, encoding: str | None, scratch: Path) -> TextTable | None:
    """None for an empty file."""
    kind = paths.kind([path])
    with named_errors(path):
        if kind == "spreadsheet":
            return _read_spreadsheet(path, wanted, sheet)
        if sheet is not None:
            raise SqlrocError(f"{path} is one table. Leave out --table, which is for databases and spreadsheets.")
        text = decoding.as_utf8(path, encoding, scratch)
        if kind == "JSON":
            return json_tables.read(text, wanted)
        return delimited.read(text, wanted, is_orange_file=paths.suffix(path) == ".tab")


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (Unreadable, OSError) as error:
        raise SqlrocError(f"cannot read {path}: {error}") from error
    except (pl.exceptions.PolarsError, csv.Error, UnicodeError) as error:
        cause = str(error).split("\n")[0]
        if "utf" in cause.lower():
            cause = f"it is not UTF-8 text throughout. {decoding.STATE_IT}"
        elif "more fields" in cause or "not specified in schema" in cause:
            cause = delimited.MORE_CELLS
        elif "malformed" in cause or "quot" in cause:
            cause = delimited.STRAY_QUOTE
        raise SqlrocError(f"cannot read {path}: {cause}") from error


def _read_spreadsheet(path: Path, wanted: Sequence[str], sheet: str | None) -> TextTable | None:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        names = book.sheet_names if sheet is None else [book.sheet_names[find(sheet, book.sheet_names, kind="sheet")]]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    except CalamineError as error:
        raise SqlrocError(f"cannot read {path} as a spreadsheet: {error}") from error
    headers = [
        (tables.fit(map(_cell_text, row), wanted), name, position)
        for name, rows in sheets.items()
        for position, row in enumerate(rows[: tables.HEADER_WITHIN])
    ]
    if not headers:
        return None
    (most, _), name, position = max(headers, key=lambda header: header[0])
    complete = sorted({name for (found, _), name, _ in headers if found == most})
    if len(complete) > 1 and most >= min(2, len({loose(each) for each in wanted})):
        raise SqlrocError(f"several sheets have these columns: {listing(complete)}. Choose one with --table.")
    texts = [[_cell_text(cell) for cell in row] for row in sheets[name]]
    header, below = texts[position], texts[position + 1 :]
    tables.require_header(header, texts[:position], wanted)
    below = below[tables.n_extra_header_rows(below) :]
    return tables.from_columns(header, ([row[at] for row in below] for at in range(len(header))), totals=True)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
