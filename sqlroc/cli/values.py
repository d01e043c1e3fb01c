"""Turns the text of an option into the value of an argument."""

from collections.abc import Iterable
from typing import Any

from sqlroc.catalog.declarations import DECLARED, Role
from sqlroc.data.labels import Label
from sqlroc.errors import SqlrocError


def number_or_column(text: str | None) -> float | str | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return text


def column_and_unit(period: str | None) -> tuple[str, str] | None:
    if period is not None and ":" not in period:
        raise SqlrocError(f"--period is {period!r}, but must be a column and a unit, such as scored_at:week.")
    return None if period is None else period.rpartition(":")[::2]


def name_and_value(setting: str) -> tuple[str, Any]:
    """Of --set. A name means the same in every function that has it, and in the views."""
    name, equals, text = setting.partition("=")
    if not equals:
        raise SqlrocError(f"--set is {setting!r}, but must be NAME=VALUE, such as max_points=100.")
    name = name.replace("-", "_")
    if name == "reference":
        return name, _value(text, Role.KEYS, []) if text.startswith("[") and text.endswith("]") else text
    if function := next((each for each in DECLARED.values() if name in each.roles), None):
        return name, _value(text, function.roles[name], function.kinds[name])
    return name, column_and_unit(text) if name == "period" else text


def _value(text: str, role: Role, kinds: list[Any]) -> Any:
    """Text that does not fit stays text, for the function to refuse."""
    items = [each.strip().strip("'\"") for each in text.strip("[]").split(",")]
    if Iterable[float] in kinds:
        return list(map(number_or_column, items))
    if role in (Role.KEYS, Role.NUMBERS) or Iterable[Label] in kinds:
        return list(filter(None, items))
    if role is not Role.COST and (role is Role.TABLE or str in kinds):
        return text
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    return int(text) if text.isdecimal() else number_or_column(text)
