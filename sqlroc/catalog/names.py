"""Finds the column or table that a user's name means."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from sqlroc.errors import SqlrocError


def loose(name: str) -> str:
    """A name without regard to letter case and spacing, which vary between exports of one table."""
    return " ".join(name.casefold().split())


def find(name: str, available: Sequence[str], *, exact: bool = False, kind: str = "column") -> int:
    """The position of `name`. An exact match wins over loose ones."""
    matches = [index for index, each in enumerate(available) if each == name]
    if not matches and not exact:
        matches = [index for index, each in enumerate(available) if loose(each) == loose(name)]
    if len(matches) > 1:
        raise SqlrocError(f"{len(matches)} {kind}s are named {name!r}. Rename all but one.")
    if not matches:
        raise SqlrocError(f"there is no {kind} {name!r}. The {kind}s are: {listing(available)}.")
    return matches[0]


def refuse_clashes(columns: Sequence[str]) -> None:
    """For a result's columns, once its keys have the caller's names."""
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise SqlrocError(
            f"the column {repeated[0]!r} is given twice or has the name of a result column. Rename it first."
        )


def listed(items: Any) -> list[Any]:
    """One item or several, as a list."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def listing(items: Sequence[object], most: int = 50) -> str:
    return ", ".join(map(repr, items[:most])) + (", ..." if len(items) > most else "") or "none"


def name_of(column: object) -> str:
    return column.meta.output_name() if isinstance(column, pl.Expr) else str(column)
