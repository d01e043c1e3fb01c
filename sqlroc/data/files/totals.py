"""Leaves out the rows that call themselves totals, and names them in a warning."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from sqlroc.catalog.names import listing

WORD = r"(?i)^\s*((grand |sub-?)?totals?|sum|mean|average|avg|overall):?\s*$"
ROW = "sqlroc_row"


def hints(width: int) -> dict[str, pl.Expr]:
    """For a pass that is made anyway: whether each column has one of the words."""
    return {f"hint_{at}": pl.nth(at).str.contains(WORD).any() for at in range(width)}


def without(text: pl.LazyFrame, columns: Sequence[int], file: Path) -> pl.LazyFrame:
    """`text` has no empty row, and `columns` are the positions of those that have one of the words."""
    marks = pl.concat(_marks(text, at) for at in columns).collect(engine="streaming")
    rows = pl.col(ROW)
    # A word that several cases share, such as the name of a model, says nothing.
    is_alone = pl.len().over("column", "word") == 1
    ends_blocks = (pl.col("has_gap").all() & (rows.diff() > 1).all()).over("column", "word")
    suspects = marks.filter(pl.col("is_sure") | is_alone | (pl.col("word").str.starts_with("total") & ends_blocks))
    is_at_foot = rows.rank("dense", descending=True) == pl.col("from_end")
    totals = suspects.filter(pl.col("is_sure") | pl.col("has_gap") | is_at_foot)[ROW].to_list()
    if not totals:
        return text
    numbered = text.with_row_index(ROW)
    left_out = numbered.filter(rows.is_in(totals)).drop(ROW).collect(engine="streaming")
    shown = listing([", ".join(cell or "" for cell in row).strip(", ") for row in left_out.rows()], 5)
    message = f"left out of {file} as totals: {shown}. To keep a row as a case, change the word that marks it."
    # Unlike warn(), this prints no line of our source, and does not fall silent on a second reading.
    warnings.warn_explicit(message, UserWarning, "sqlroc", 0)
    return numbered.filter(~rows.is_in(totals)).drop(ROW)


def _marks(text: pl.LazyFrame, at: int) -> pl.LazyFrame:
    """The rows that have one of the words in this column."""
    word = pl.nth(at).str.to_lowercase().str.strip_suffix(":")
    # Above its "Grand Total", Excel calls each subtotal "<group> Total".
    is_sure = word.str.contains("^sub-?totals?$") | (word.str.ends_with(" total") & (word == "grand total").any())
    has_gap = pl.any_horizontal(pl.all().is_null() & (pl.all().count() * 2 > pl.len()))
    is_note = (pl.sum_horizontal(pl.all().is_not_null()) == 1) & ~pl.coalesce(pl.all()).str.contains(WORD)
    from_end = (~is_note).cum_sum(reverse=True)
    facts = text.select(column=pl.lit(at), word=word, is_sure=is_sure, has_gap=has_gap, from_end=from_end)
    return facts.with_row_index(ROW).filter(pl.col("is_sure") | pl.col("word").str.contains(WORD))
