"""Gives columns of text their types. Every cell is looked at, so no value is changed by a guess."""

import re
from collections.abc import Collection

import polars as pl

from sqlroc.catalog.names import listing, loose
from sqlroc.errors import SqlrocError

MISSING = r"^((?i:na|n/a|#n/a|<na>|null|#null!|\\N)|-?nan|NaN|NAN|NaT|None|\?|\.[A-Za-z_]?)$"
PUNCTUATION = r"\.[A-Za-z]\w+|[,;:!]"  # Beside classes such as .py or !, the marks .c and ? are classes too.
NOTHING = r"(?i)false|no|0([.,]0*)?(e\+?0+)?|-1([.,]0*)?"  # Beside these, None cannot be the class that has nothing.
TRUTH = r"(?i)true|false|yes|no"
BOOLEAN = r"(?i)^(true|false)$"
WHOLE = r"^[+-]?\d{1,38}$"
PADDED = r"^[+-]?0\d"
WITH_POINT = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
WITH_COMMA = r"(?i)^[+-]?((\d+,?\d*|,\d+)(e[+-]?\d+)?|inf|infinity)$"
MAYBE_THOUSANDS = r"^[+-]?(\d+|[1-9]\d{0,2}[.,]\d{3})$"
CODE = r"[.,]\d*[1-9]0+$"
PROBABILITY = r"^(0[.,]\d+|1[.,]0+)$"
DATE = r"^\d{4}-\d\d-\d\d$"
TIME = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6})?)?$"


def typed(
    text: pl.LazyFrame,
    numbers: Collection[str] = (),
    labels: Collection[str] = (),
    separators: Collection[str | None] = (),
    classes: Collection[str] = (),
) -> pl.LazyFrame:
    """`classes` are the labels that the caller named."""
    names = text.collect_schema().names()
    cells = {name: pl.nth(index) for index, name in enumerate(names)}
    # One pass. Labels are few, so each is looked at once, and plain numbers need few of the questions.
    summaries = {name: _profile(_present(cells[name]), is_brief=name in numbers) for name in names}
    summaries |= {name: cells[name].drop_nulls().unique().implode() for name in labels if name not in numbers}
    found = text.select(each.alias(name) for name, each in summaries.items()).collect(engine="streaming")
    profiles = found.row(0, named=True)
    seen = {name: pl.Series(profiles[name], dtype=pl.String) for name in labels if name not in numbers}
    marks = _missing_labels(pl.concat(seen.values()).unique().sort(), classes) if seen else []
    for name, values in seen.items():
        profiles[name] = values.filter(~values.is_in(marks)).to_frame().select(_profile(pl.first())).item()
    # One column's 1.10 must not be taken for another's 1.1 either.
    has_codes = any(_is_number(profiles[name]) and profiles[name]["codes"] for name in seen)
    columns = []
    for name, profile in profiles.items():
        if name in numbers:
            column = _required_number(name, _present(cells[name]), profile, separators, text)
        elif name in labels:
            column = _label(pl.when(~cells[name].is_in(marks)).then(cells[name]), profile, has_codes)
        else:
            column = _other(cells[name], profile, text)
        columns.append(column.alias(name))
    return text.select(columns)


def _present(cells: pl.Expr) -> pl.Expr:
    return pl.when(~cells.str.contains(MISSING)).then(cells)


def _missing_labels(seen: pl.Series, classes: Collection[str]) -> list[str]:
    """Those of the labels that mean a missing value."""
    named, is_mark = {loose(each) for each in classes}, seen.str.contains(MISSING)
    marks, others = [mark for mark in seen.filter(is_mark) if loose(mark) not in named], seen.filter(~is_mark).to_list()
    if any(re.fullmatch(PUNCTUATION, each) for each in others) or (not others and len(marks) > 1):
        marks = [mark for mark in marks if mark[0] not in ".?"]
    is_plain = all(re.fullmatch(TRUTH, each) or re.match(WITH_POINT, each.replace(",", ".")) for each in others)
    if "None" not in marks or (is_plain and any(re.fullmatch(NOTHING, each) for each in others)):
        return marks
    if named and len({loose(each) for each in others}) > 1:
        raise SqlrocError(
            f"the label 'None' could be a class or a missing value, beside {listing(others, 5)}. If it is a class, "
            "list it in negative= (--negative) or positive= (--positive). If it is missing, write NA in its place."
        )
    return [mark for mark in marks if mark != "None"]


def _profile(present: pl.Expr, *, is_brief: bool = False) -> pl.Expr:
    lengths = present.str.len_bytes()
    facts = {
        "whole": present.str.contains(WHOLE).all(),
        "point": present.str.contains(WITH_POINT).all(),
        "short": (lengths <= 18).all(),
    }
    if not is_brief:
        forms = {"comma": WITH_COMMA, "thousands": MAYBE_THOUSANDS, "date": DATE, "time": TIME}
        rounded = present.str.contains(PROBABILITY).all() & (lengths.min() == lengths.max())
        facts |= {form: present.str.contains(pattern).all() for form, pattern in forms.items()}
        facts |= {
            "padded": present.str.contains(PADDED).any(),
            "codes": present.str.contains(CODE).any() & ~rounded,
            "filled": present.is_not_null().any(),
        }
    return pl.struct(fact.alias(name) for name, fact in facts.items())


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
    name: str, cells: pl.Expr, profile: dict[str, bool], separators: Collection[str | None], text: pl.LazyFrame
) -> pl.Expr:
    if profile["whole"] or (profile["point"] and ";" not in separators):
        return _number(cells, profile)
    if _first(text, cells, BOOLEAN) is None:
        return cells.str.to_lowercase() == "true"
    profile = text.select(_profile(cells)).collect(engine="streaming").item()
    if not _is_number(profile):
        if stray := _first(text, cells, f"{WITH_POINT}|{WITH_COMMA}"):
            raise SqlrocError(f"column {name!r} has the value {stray!r}, which is not a plain number. {_advice(stray)}")
        raise SqlrocError(
            f"column {name!r} mixes decimal points and commas, as in {_first(text, cells, WITH_COMMA)!r} and "
            f"{_first(text, cells, WITH_POINT)!r}. Use one of them, and no thousands separators."
        )
    # Semicolons go with decimal commas, and all else with points. The other mark may separate thousands.
    expected_mark = all(profile["comma" if separator == ";" else "point"] for separator in separators)
    if not expected_mark and profile["thousands"]:
        raise SqlrocError(
            f"column {name!r} has values such as {_first(text, cells, WHOLE)!r}, which could be decimals or "
            "thousands. Save them without thousands separators, or with another number of decimals."
        )
    return _number(cells, profile)


def _advice(stray: str) -> str:
    if re.fullmatch(r"\*[\d.,]+|[\d.,]+\*+", stray):
        return "The star is the cause; Weka marks the predicted class so. Remove the stars, and keep their rows."
    if re.fullmatch(r"[\[(].*\d[, ] *[-+\d].*[\])]", stray):
        return "The brackets hold several numbers. Save the positive class's number as a column of its own."
    if re.fullmatch(r"\(.*\d.*\)", stray):
        return "The brackets are the cause. Write the number without them, with a minus sign if they stand for one."
    if re.fullmatch(r"[\w.]*[\[(].*\d.*[\])]", stray):
        return "The brackets are the cause. Save the number alone, as array.ravel() or float(value) gives it."
    if stray.isalpha():
        return "If it is an ordered category, write its rank in its place. Write a missing value as NA."
    return "Remove units, thousands separators and rows that are not data; leave a missing value empty or NA."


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
