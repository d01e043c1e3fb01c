"""Text with separators between its cells, or aligned with spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sqlroc.data.files import decoding, tables
from sqlroc.data.files.tables import TextTable, Unreadable

SEPARATORS = ",;\t| "
WORD = r'"(?:[^"\\]|\\.|"")*"|\S+'
MORE_CELLS = "a row has more cells than the header. Put quotes around cells that contain the separator."
FEWER_CELLS = "a row has fewer cells than the header, and spaces do not show which is empty. Write NA in empty cells."
STRAY_QUOTE = 'a stray quote (") runs rows together. Remove it, or double it and put quotes around its cell.'


@dataclass
class Layout:
    """One way to read the first lines."""

    separator: str
    header: list[str]
    above: list[list[str]]
    below: list[list[str]]
    n_lines: int  # up to the header's end

    def rank(self, wanted: Sequence[str]) -> tuple[int, ...]:
        found, filled = tables.fit(self.header, wanted)
        if self.separator != " ":
            return found, 2 * (filled > 1), filled
        # Any title splits at its spaces, but only a header is as wide as the rows.
        widths = [len(row) - filled for row in self.below if row][:3]
        return found, 0 if not widths or {0, 1}.intersection(widths) else -1, filled


def read(path: Path, wanted: Sequence[str], is_orange_file: bool) -> TextTable | None:
    lines = pl.scan_lines(path, glob=False).head(2 * tables.HEADER_WITHIN).collect().to_series().to_list()
    if not "".join(lines).strip("\ufeff \t\r"):
        return None
    lines[0] = lines[0].removeprefix("\ufeff")
    layout = max(_layouts(lines), key=lambda layout: layout.rank(wanted))
    header, separator, width = [cell.strip() for cell in layout.header], layout.separator, len(layout.header)
    if not tables.fit(header, wanted)[0] and "\0" in "".join(lines):
        raise Unreadable(decoding.NO_TEXT)
    tables.require_header(header, layout.above, wanted)
    n_extra = tables.n_extra_header_rows(layout.below, is_orange_file)
    n_lines, sample = layout.n_lines + n_extra, [row for row in layout.below[n_extra:] if "".join(row).strip()]
    has_row_names = _has_row_names(sample, width, separator, lines[n_lines:])
    is_aligned = separator == " " and (
        "  " in f" {lines[layout.n_lines - 1]} "
        or any(len(row) != width for row in csv.reader(lines[n_lines:], delimiter=" ") if row)
    )
    if has_row_names:
        header, width = ["", *header], width + 1
    # NumPy marks its footer as it does its header.
    comment = "# " if lines[layout.n_lines - 1].startswith("# ") and not header[0].startswith("#") else None
    rows, faults = (
        _aligned(path, n_lines, width, comment) if is_aligned else _separated(path, n_lines, width, separator, comment)
    )
    if has_row_names:
        faults[MORE_CELLS] |= pl.first().drop_nulls().is_duplicated().any()
    return TextTable(header, rows, separator, faults)


def _layouts(lines: list[str]) -> Iterator[Layout]:
    uncommented = [re.sub(r"^# *", "", line) for line in lines]  # as NumPy writes a header
    for variant in [lines] if uncommented == lines else [lines, uncommented]:
        for separator in SEPARATORS:
            if separator == " ":
                found = [([word.strip('"') for word in re.findall(WORD, x)], at + 1) for at, x in enumerate(variant)]
            else:
                reader = csv.reader((line + "\n" for line in variant), delimiter=separator, skipinitialspace=True)
                found = [(row, reader.line_num) for row in reader]
            rows = [row for row, _ in found]
            for at, (row, n_lines) in enumerate(found[: tables.HEADER_WITHIN]):
                if separator != " " or "\t" not in variant[at].strip():  # Between tabs, spaces are part of a name.
                    yield Layout(separator, row, rows[:at], rows[at + 1 :], n_lines)


def _has_row_names(sample: list[list[str]], width: int, separator: str, lines: list[str]) -> bool:
    """R's header is one cell short. So is one above rows that end in a separator, or have a bare decimal comma."""
    whole_rows = sample[: tables.HEADER_WITHIN // 2]  # The sample may end inside a row.
    if any(len(row) != width + 1 for row in whole_rows) or 2 * sum(bool(r[-1].strip()) for r in sample) <= len(sample):
        return False
    has_points = any(re.fullmatch(r"[+-]?\d*\.\d+(e.*)?", cell) for row in sample for cell in row[1:])
    return separator != "," or has_points or bool(re.match(r'"\d+",', lines[0]))


def _aligned(path: Path, n_lines: int, width: int, comment: str | None) -> tuple[pl.LazyFrame, dict[str, pl.Expr]]:
    lines = pl.scan_lines(path, glob=False).slice(n_lines)
    words = lines.remove(pl.first().str.starts_with(comment) if comment else False).select(
        pl.first().str.extract_all(WORD)
    )
    cells = (pl.first().list.get(at, null_on_oob=True).str.replace(r'^"(.*)"$', "$1") for at in range(width + 1))
    rows = words.select(cell.str.replace_all(r'[\\"]"', '"').alias(str(at)) for at, cell in enumerate(cells))
    return rows, {
        MORE_CELLS: pl.last().is_not_null().any(),
        FEWER_CELLS: (pl.first().is_not_null() & pl.nth(width - 1).is_null()).any(),
    }


def _separated(
    path: Path, n_lines: int, width: int, separator: str, comment: str | None
) -> tuple[pl.LazyFrame, dict[str, pl.Expr]]:
    rows = pl.scan_csv(
        path,
        glob=False,
        has_header=False,
        separator=separator,
        skip_lines=n_lines,
        comment_prefix=comment,
        # One spare column takes the empty cell after a separator at the end of a row.
        schema={f"column_{position + 1}": pl.String for position in range(width + 1)},
        missing_columns="insert",
        raise_if_empty=False,
    )
    return rows, {
        MORE_CELLS: (pl.last().str.strip_chars() != "").any(),
        STRAY_QUOTE: pl.any_horizontal(_holds_rows(pl.nth(at), separator, width).any() for at in range(width + 1)),
    }


def _holds_rows(cells: pl.Expr, separator: str, width: int) -> pl.Expr:
    """Between two stray quotes lie whole rows' worth of separators, and numbers. A real note has neither."""
    cells, edge = cells.filter(cells.str.contains("\n", literal=True)), f"[{separator}\r\n]"
    n_breaks, n_separators = (cells.str.count_matches(mark, literal=True) for mark in ("\n", separator))
    has_number = cells.str.contains(rf"{edge} *[+-]?[\d.,]+(e[+-]?\d+)? *({edge}|$)")
    return (n_separators == n_breaks * (width - 1)) & has_number
