"""Finds the rows that sum up other rows, and so are no cases."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sqlroc.errors import SqlrocError

MEAN = r"(?i)\b(mean|average|avg)\b"
WORD = r"((sub-?)?totals?|sum|mean|average|avg|overall)"
MARK = rf"(?i)^\W*{WORD}(\W|$)|\W{WORD}\W*$"
MOST_ALIKE = 10_000  # More rows than this with a word or a gap are the table's ordinary rows.
CONVINCING = 3  # Fewer numbers than this often add up by chance.
ROW = "sqlroc_row"

Numbers = NDArray[np.float64]


@dataclass
class Suspect:
    at: int
    cells: tuple[str | None, ...]
    mark: str | None
    odd: bool  # It has a gap where every case has a name, or a word where every case has a number.


def _value(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def hints(numbers: Sequence[int], width: int) -> dict[str, pl.Expr]:
    """Aggregates for a pass that is made anyway. Only if one is true is the file searched."""
    filled = [pl.nth(at).str.len_bytes().fill_null(0) > 0 for at in range(width)]
    is_row = pl.any_horizontal(filled)
    found = [pl.nth(at).str.contains(MARK).any() for at in range(width)]
    found += [~each.filter(is_row).last() & (each.sum() * 2 > is_row.sum()) for each in filled]
    for at in numbers:
        values = _value(pl.nth(at).str.strip_chars())
        found.append((values.sum() / values.last(ignore_nulls=True)).is_between(1.98, 2.02))
    return {f"hint_{index}": hint for index, hint in enumerate(found)}


def without(text: pl.LazyFrame, measures: Sequence[int]) -> pl.LazyFrame:
    """`text` has no empty row, and `measures` are the positions of its labels and numbers."""
    names = text.collect_schema().names()
    numbered = text.with_row_index(ROW)
    n_marked = pl.all().str.contains(MARK).sum()
    is_rare = n_marked <= pl.min_horizontal(MOST_ALIKE, pl.len() * 0.75)
    rare, last = pl.collect_all([text.select(is_rare), text.tail(1)], engine="streaming")
    if last.is_empty():
        return text
    mark = pl.coalesce(pl.when(pl.col(name).str.contains(MARK) & rare[name].item()).then(name) for name in names)
    gaps = [pl.col(name).is_null() == (last[name].item() is None) for name in names]
    rows = numbered.select(
        *(_value(pl.col(names[at])).replace([math.inf, -math.inf], None) for at in measures),
        marked=mark.is_not_null(),
        like_last=pl.all_horizontal(gaps) & mark.is_null(),
    ).collect(engine="streaming")
    picked = rows["marked"] | (pl.int_range(rows.height, eager=True) == rows.height - 1)
    if rows["like_last"].sum() <= min(MOST_ALIKE, rows.height // 3):
        picked |= rows["like_last"]
    is_picked = pl.col(ROW).is_in(picked.arg_true().to_list())
    suspects = list(_suspects(numbered, is_picked, mark, measures))
    values = rows.drop("marked", "like_last").cast(pl.Float64).to_numpy()
    verdicts = list(_judge(suspects, values, measures, set()))
    # A word or a gap that a case has too says nothing about the other rows that have it.
    ordinary = {suspect.mark for suspect, verdict in verdicts if verdict == "case"}
    verdicts = list(_judge(suspects, values, measures, ordinary))
    for suspect, verdict in verdicts:
        if verdict == "unclear":
            raise SqlrocError(
                f"the row {', '.join(cell or '' for cell in suspect.cells).rstrip(', ')!r} may be a total of the rows "
                "above it. If it is, remove it. If it is a case, move it to the top, right below the header."
            )
    totals = [suspect.at for suspect, verdict in verdicts if verdict == "total"]
    return numbered.filter(~pl.col(ROW).is_in(totals)).drop(ROW) if totals else text


def _suspects(numbered: pl.LazyFrame, is_picked: pl.Expr, mark: pl.Expr, measures: Sequence[int]) -> Iterator[Suspect]:
    cases = numbered.filter(~is_picked).drop(ROW)
    always = [cells.is_not_null().all() & (pl.len() > 0) for cells in (pl.all(), _value(pl.all()))]
    picked = numbered.filter(is_picked).with_columns(sqlroc_mark=mark)
    filled, numeric, found = pl.collect_all([*map(cases.select, always), picked], engine="streaming")
    for at, *cells, word in found.rows():
        gap = any(cell is None and filled.item(0, index) and index not in measures for index, cell in enumerate(cells))
        stray = word is not None and numeric.item(0, cells.index(word))
        yield Suspect(at, tuple(cells), word, gap or stray)


def _judge(
    suspects: list[Suspect], values: Numbers, measures: Sequence[int], ordinary: set[str | None]
) -> Iterator[tuple[Suspect, str]]:
    """Each suspect against the cases of its own block, and against all cases above it."""
    block = above = _tally(values[:0])
    start, after_total = 0, False
    for suspect in suspects:
        if suspect.at > start:
            tally = _tally(values[start : suspect.at])
            block, above = tally if after_total else block + tally, above + tally
        own = [(index, suspect.cells[at] or "", values[suspect.at, index]) for index, at in enumerate(measures)]
        own = [each for each in own if not np.isnan(each[2])]
        if suspect.at > 0:
            addends = max(_addends(suspect, own, tally) for tally in (block, above))
            verdict = _verdict(suspect, addends, suspect.mark in ordinary, suspect.at == len(values) - 1, measures)
        else:
            below = _tally(np.delete(values, [each.at for each in suspects if each.odd], 0))
            verdict = "total" if suspect.mark and suspect.odd and _addends(suspect, own, below) > 1 else "case"
        after_total = verdict != "case"
        start = suspect.at + after_total
        yield suspect, verdict


def _tally(values: Numbers) -> Numbers:
    """Each column's sum, count, and count of values other than 0."""
    return np.array([np.nansum(values, 0), (~np.isnan(values)).sum(0), (np.nan_to_num(values) != 0).sum(0)])


def _addends(suspect: Suspect, own: list[tuple[int, str, float]], tally: Numbers) -> int:
    """How many numbers the row's cells sum up, or 0 if one of them is no sum or mean."""
    says_mean = re.search(MEAN, suspect.mark or "")
    most = 0
    for index, cell, value in own:
        total, count, nonzero = tally[:, index]
        results = [total / max(count, 1)] if says_mean else [total]
        if suspect.mark and not says_mean:
            results.append(total / max(count, 1))  # A total of labels may stand beside a mean of scores.
        if suspect.mark and suspect.odd:  # A pivot table's "Total" may hold means or counts.
            results = [total, total / max(count, 1), count]
        decimals = len(cell.replace(",", ".").partition(".")[2])
        rounding = 0.5 * 10.0**-decimals if decimals > 1 or (decimals and suspect.mark) else 0
        if not any(math.isclose(value, result, abs_tol=rounding + 1e-12) for result in results):
            return 0
        most = max(most, int(nonzero))
    return most


def _verdict(suspect: Suspect, addends: int, is_ordinary: bool, is_last: bool, measures: Sequence[int]) -> str:
    own = [suspect.cells[at] or "" for at in measures if suspect.cells[at] != suspect.mark]
    says_mean = re.search(MEAN, suspect.mark or "")
    if suspect.mark and suspect.odd:
        return "total" if addends or not any(own) else "unclear"
    if is_ordinary:
        return "unclear" if is_last and addends >= CONVINCING and not says_mean else "case"
    if addends >= CONVINCING:
        has_class = any(cell.isalpha() for cell in own)
        by_chance = says_mean and sum(bool(re.search(r"[.,]0*[1-9]", cell)) for cell in own) < 2
        return "total" if (suspect.mark or suspect.odd) and not has_class and not by_chance else "unclear"
    if suspect.mark and is_last and any(suspect.cells[at] is None for at in measures):
        return "unclear"
    return "unclear" if addends > 1 and (suspect.mark or suspect.odd) else "case"
