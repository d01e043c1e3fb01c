"""Gives columns of text their types. Every cell is looked at, so no value is changed by a guess."""

from collections.abc import Collection

import polars as pl

from sqlroc.errors import SqlrocError

MISSING = r"(?i)^(na|n/a|#n/a|<na>|null|\\N)$"
WHOLE = r"^[+-]?\d{1,38}$"
PADDED = r"^[+-]?0\d"
WITH_POINT = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$"
WITH_COMMA = r"(?i)^[+-]?((\d+,?\d*|,\d+)(e[+-]?\d+)?|inf|infinity|nan)$"
MAYBE_THOUSANDS = r"^[+-]?(\d+|[1-9]\d{0,2}[.,]\d{3})$"
CODE = r"[.,]\d*[1-9]0+$"
PROBABILITY = r"^(0[.,]\d+|1[.,]0+)$"
DATE = r"^\d{4}-\d\d-\d\d$"
TIME = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6})?)?$"


def typed(text: pl.LazyFrame, numbers: Collection[str], labels: Collection[str], separator: str | None) -> pl.LazyFrame:
    names = text.collect_schema().names()
    profiling = (_profile(pl.nth(index), name in labels).alias(name) for index, name in enumerate(names))
    profiles = text.select(profiling).collect(engine="streaming").row(0, named=True)
    # One column's 1.10 must not be taken for another's 1.1 either.
    has_codes = any(_is_number(profiles[name]) and profiles[name]["codes"] for name in labels)
    columns = []
    for index, (name, profile) in enumerate(profiles.items()):
        cells = pl.nth(index)
        if name in numbers:
            column = _required_number(name, _present(cells), profile, separator, text)
        elif name in labels:
            column = _label(_present(cells), profile, has_codes)
        else:
            column = _other(cells, profile, text)
        columns.append(column.alias(name))
    return text.select(columns)


def _present(cells: pl.Expr) -> pl.Expr:
    return pl.when(~cells.str.contains(MISSING)).then(cells)


def _profile(cells: pl.Expr, is_label: bool) -> pl.Expr:
    present = _present(cells)
    forms = {
        "whole": WHOLE,
        "point": WITH_POINT,
        "comma": WITH_COMMA,
        "thousands": MAYBE_THOUSANDS,
        "date": DATE,
        "time": TIME,
    }
    rounded = present.str.contains(PROBABILITY).all() & (present.str.len_bytes().min() == present.str.len_bytes().max())
    return pl.struct(
        *(present.str.contains(pattern).all().alias(form) for form, pattern in forms.items()),
        padded=present.str.contains(PADDED).any(),
        codes=present.str.contains(CODE).any() & ~rounded if is_label else pl.lit(False),
        filled=present.is_not_null().any(),
        short=(present.str.len_bytes() <= 18).all(),
    )


def _is_number(profile: dict[str, bool]) -> bool:
    return profile["point"] or profile["comma"]


def _number(cells: pl.Expr, profile: dict[str, bool]) -> pl.Expr:
    if profile["whole"]:
        return cells.cast(pl.Int64 if profile["short"] else pl.Int128)
    return (cells if profile["point"] else cells.str.replace(",", ".", literal=True)).cast(pl.Float64)


def _label(cells: pl.Expr, profile: dict[str, bool], has_codes: bool) -> pl.Expr:
    """Codes such as 007 and 1.10 stay text, but 1.0 is always 1."""
    if not _is_number(profile) or profile["padded"]:
        return cells
    return cells.str.replace(r"[.,]0*$", "") if has_codes and not profile["whole"] else _number(cells, profile)


def _first(text: pl.LazyFrame, cells: pl.Expr, unlike: str) -> str | None:
    found = text.select(cells.filter(~cells.str.contains(unlike)).head(1)).collect(engine="streaming")
    return None if found.is_empty() else str(found.item())


def _required_number(
    name: str, cells: pl.Expr, profile: dict[str, bool], separator: str | None, text: pl.LazyFrame
) -> pl.Expr:
    if not _is_number(profile):
        if stray := _first(text, cells, f"{WITH_POINT}|{WITH_COMMA}"):
            raise SqlrocError(
                f"column {name!r} has the value {stray!r}, which is not a plain number. "
                "Remove units, thousands separators and rows that are not data; leave a missing value empty or NA."
            )
        raise SqlrocError(
            f"column {name!r} mixes decimal points and commas, as in {_first(text, cells, WITH_COMMA)!r} and "
            f"{_first(text, cells, WITH_POINT)!r}. Use one of them, and no thousands separators."
        )
    # Semicolons go with decimal commas, and all else with points. The other mark may separate thousands.
    expected_mark = profile["comma"] if separator == ";" else profile["point"]
    if not expected_mark and profile["thousands"]:
        raise SqlrocError(
            f"column {name!r} has values such as {_first(text, cells, WHOLE)!r}, which could be decimals or "
            "thousands. Save them without thousands separators, or with another number of decimals."
        )
    return _number(cells, profile)


def _other(cells: pl.Expr, profile: dict[str, bool], text: pl.LazyFrame) -> pl.Expr:
    """Groups and features stay text where another type would change or merge values: 007, or 1.1 and 1.10."""
    present = _present(cells)
    if not profile["filled"]:
        return cells
    if _is_number(profile) and not profile["padded"] and (profile["short"] or not profile["whole"]):
        converted = _number(present, profile)
    elif profile["date"]:
        converted = present.str.to_date("%Y-%m-%d", strict=False)
    elif profile["time"]:
        timed = pl.when(present.str.contains(DATE)).then(present + "T00:00:00").otherwise(present.str.replace(" ", "T"))
        converted = timed.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False)
    else:
        return cells
    keeps_values = text.select(converted.drop_nulls().n_unique() == present.drop_nulls().n_unique())
    return converted if keeps_values.collect(engine="streaming").item() else cells
