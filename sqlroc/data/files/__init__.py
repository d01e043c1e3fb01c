"""Files of text cells (delimited text, JSON and spreadsheets) as typed Polars frames."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from sqlroc.catalog.names import find, listing
from sqlroc.data.files import cells, paths, readers, totals
from sqlroc.data.files.columns import Columns, differing
from sqlroc.data.files.tables import TextTable, Unreadable
from sqlroc.errors import SqlrocError


def scan(
    files: Sequence[Path],
    wanted: Sequence[str],
    scratch: Path,
    *,
    numbers: Collection[str] = (),
    labels: Collection[str] = (),
    classes: Collection[str] = (),
    whole: bool = False,
    as_text: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pl.LazyFrame:
    """The `wanted` columns under the names that were asked for; with `whole`, the other columns too.

    Those in `numbers` must hold numbers. Those in `labels` have NA cells, which elsewhere may be a name, but never
    one of the `classes`. With `as_text`, only `numbers` get a type. The frame may read from `scratch`.
    """
    tables = {file: table for file in files if (table := readers.read(file, wanted, sheet, encoding, scratch))}
    if not tables:
        raise SqlrocError(f"{files[0]} is empty.")
    columns = Columns([table.header for table in tables.values()], map(paths.folder_columns, tables))
    asked = {name: columns.names[find(name, columns.names)] for name in wanted}
    chosen = _chosen(columns, asked, whole)
    parts = []
    for file, table in tables.items():
        places = {name: columns.places(name, table.header) for name, _ in chosen.values()}
        with readers.named_errors(file):
            text = _cases(table, {name: places[asked[name]] for name in wanted}, file)
        selection = {
            alias: pl.nth(places[name][repeat])
            if repeat < len(places[name])
            else pl.repeat(columns.from_folders(name, file), pl.len(), dtype=pl.String)
            for alias, (name, repeat) in chosen.items()
        }
        parts.append(text.select(column.alias(alias) for alias, column in selection.items()))
    with readers.named_errors(files[0] if len(files) == 1 else files[0].parent):
        separators = {table.separator for table in tables.values()}
        text = pl.concat(parts)
        if as_text:
            return text.with_columns(cells.typed(text.select(numbers), numbers, (), separators).collect())
        return cells.typed(text, numbers, labels, separators, classes)


def _chosen(columns: Columns, asked: dict[str, str], whole: bool) -> dict[str, tuple[str, int]]:
    """For each column of the result, its name in the files, and which of the columns of that name it is."""
    chosen: dict[str, tuple[str, int]] = {}
    for name in columns.names:
        aliases = [alias for alias in asked if asked[alias] == name]
        chosen |= dict.fromkeys(aliases or [name] * whole, (name, 0))
        if whole:
            places = max((columns.places(name, header) for header in columns.headers), key=len)
            chosen |= {f"{name}_{at + 1}": (name, repeat) for repeat, at in enumerate(places) if repeat}
    return chosen


def _cases(table: TextTable, places: dict[str, list[int]], file: Path) -> pl.LazyFrame:
    """Trimmed rows, without empty ones and totals. One pass refuses a faulty table, and looks for signs of totals."""
    if table.may_have_totals and not any(places.values()):
        raise Unreadable(f"it has no header that names {listing(list(places))}. Add one, or leave the file out.")
    trimmed = pl.all().str.strip_chars()
    text = table.rows.select(pl.when(trimmed != "").then(trimmed))
    text = text.filter(pl.any_horizontal(pl.all().is_not_null()))
    faults = dict(table.faults)
    for name, found in places.items():
        if found[1:]:
            first, *others = (pl.nth(at).str.strip_chars().fill_null("") for at in found)
            faults[differing(name, found)] = pl.any_horizontal((first != other).any() for other in others)
    hints = totals.hints(len(table.header)) if table.may_have_totals else {}
    if not faults and not hints:
        return text
    signs = table.rows.select(**faults, **hints).collect(engine="streaming").row(0, named=True)
    for cause in faults:
        if signs[cause]:
            raise Unreadable(cause)
    marked = [at for at, hint in enumerate(hints) if signs[hint]]
    return totals.without(text, marked, file) if marked else text
