"""Files of text cells (CSV, TSV, JSON Lines and spreadsheets) as typed Polars frames."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from sqlroc.catalog.names import find
from sqlroc.data.files import cells, readers, totals


def scan(
    path: Path,
    wanted: Sequence[str],
    *,
    numbers: Collection[str] = (),
    labels: Collection[str] = (),
    whole: bool = False,
    sheet: str | None = None,
) -> pl.LazyFrame:
    """The `wanted` columns under the names that were asked for; with `whole`, the other columns too.

    Those in `numbers` must hold numbers. Those in `labels` have NA cells, which elsewhere may be a name.
    """
    table = readers.read(path, wanted, sheet)
    asked = {name: find(name, table.header) for name in wanted}
    chosen: dict[str, int] = {}
    for position, heading in enumerate(table.header):
        names = [name for name in asked if asked[name] == position]
        if whole and not names and heading:
            names = [heading if heading not in {*chosen, *asked} else f"{heading}_{position + 1}"]
        chosen.update(dict.fromkeys(names, position))
    text = table.rows.select(pl.all().str.strip_chars().replace("", None))
    text = text.filter(pl.any_horizontal(pl.all().is_not_null()))
    with readers.named_errors(path):
        if table.may_have_totals and _check(table, [asked[name] for name in numbers]):
            text = totals.without(text, sorted({asked[name] for name in (*numbers, *labels)}))
        text = text.select(pl.nth(position).alias(name) for name, position in chosen.items())
        return cells.typed(text, numbers, labels, table.separator)


def _check(table: readers.TextTable, numbers: Sequence[int]) -> bool:
    """One pass that refuses a faulty table, and says whether it shows signs of a totals row."""
    hints = totals.hints(numbers, len(table.header))
    found = table.rows.select(**table.faults, **hints).collect(engine="streaming").row(0, named=True)
    for cause in table.faults:
        if found[cause]:
            raise csv.Error(cause)
    return any(found.values())
