"""What each argument of each function is. Python, the command line, the views and the engines all bind from here."""

import inspect
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
import polars as pl

from sqlroc.catalog.macros import table_macro
from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql, macro_call
from sqlroc.errors import wrong_kind


class _LeftOut(float):
    """Shows as 0.5 in a signature, yet can be told from a 0.5 that the caller gave."""


DEFAULT_THRESHOLD: float = _LeftOut(0.5)
PYTHON_ONLY = ("data", "positive", "negative", "con")


class Role(Enum):
    OUTCOME = auto()  # the label, which positive= makes true or false
    CLASS = auto()
    SCORE = auto()  # a list of them compares models
    NUMBER = auto()
    NUMBERS = auto()
    COST = auto()  # a number or a column of them
    KEY = auto()
    KEYS = auto()
    TABLE = auto()
    METRIC = auto()  # a name or a function
    CONSTANT = auto()

    @property
    def is_column(self) -> bool:
        return self not in (Role.TABLE, Role.METRIC, Role.CONSTANT)

    @property
    def reading(self) -> Literal["label", "number", "key"]:
        """How a column in this role is read from a file."""
        if self in (Role.OUTCOME, Role.CLASS):
            return "label"
        return "key" if self in (Role.KEY, Role.KEYS) else "number"


# Gives a column its alias in the rows that the macro will read: (column, reading, argument) -> alias.
Aliaser = Callable[[Any, Literal["label", "number", "key"], str], str]


@dataclass(frozen=True)
class Declaration:
    name: str
    roles: Mapping[str, Role]
    kinds: Mapping[str, list[Any]]  # the types that each argument may have
    duckdb_only: str | None = None  # why it has no standalone SQL, if it has none
    keeps_rows: bool = False  # whether the result is the source's own rows
    stacks_scores_as: str | None = None  # the key that several scores become, in place of a call for each
    scores_may_be_groups: bool = True  # whether several scores, stacked as groups, give what a call for each gives
    lists_names_in: str | None = None  # a result column whose values are the names of columns
    completed_by: Callable[[dict[str, Any]], None] | None = None  # fills in defaults that depend on other arguments

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def bind(self, given: Mapping[str, Any], alias: Aliaser) -> dict[str, Any]:
        """The macro's arguments. A value of the row becomes SQL for its column's alias, a key that alias as text."""
        bound: dict[str, Any] = {}
        for name, value in given.items():
            role, is_optional = self.roles[name], NoneType in self.kinds[name]
            if value is DEFAULT_THRESHOLD or (value is None and is_optional):
                continue
            if role is Role.TABLE:  # It is checked as it is read.
                bound[name] = value
            elif role is Role.KEYS:
                bound[name] = [alias(each, role.reading, name) for each in listed(value)]
            elif role is Role.KEY:
                bound[name] = alias(value, role.reading, name)
            elif role is Role.NUMBERS and not isinstance(value, str | pl.Expr):  # One column holds lists.
                bound[name] = [Sql(alias(each, role.reading, name)) for each in listed(value)]
            elif not role.is_column or (role is Role.COST and _is_number(value)):
                bound[name] = constant(name, value, self.kinds[name])
            elif role is Role.COST and value is None:
                bound[name] = None
            elif role is Role.COST and not isinstance(value, str | pl.Expr):
                raise wrong_kind(name, value, "a number, a column name or a Polars expression")
            else:
                bound[name] = Sql(alias(value, role.reading, name))
        return bound

    def call(self, source: str, arguments: Mapping[str, Any], macro: str | None = None) -> Sql:
        named = {"source": source, **arguments}
        positional = [named.pop(name) for name in table_macro(macro or self.name).required]
        return macro_call(macro or self.name, positional, named)


DECLARED: dict[str, Declaration] = {}


def declare(signature: Callable[..., Any], **traits: Any) -> Declaration:
    roles, kinds = {}, {}
    for name, parameter in inspect.signature(signature).parameters.items():
        if name not in PYTHON_ONLY:
            parts = list(_parts(parameter.annotation))
            roles[name] = next((part for part in parts if isinstance(part, Role)), Role.CONSTANT)
            kinds[name] = [part for part in parts if not isinstance(part, Role)]
    DECLARED[signature.__name__] = Declaration(signature.__name__, roles, kinds, **traits)
    return DECLARED[signature.__name__]


def constant(name: str, value: Any, kinds: list[Any]) -> Any:
    """Refuses what DuckDB could not even bind. The macro's own checks see to the rest."""
    value = list(value) if isinstance(value, Iterator) else value
    if value is None or any(_is_of(value, kind) for kind in kinds):
        return value
    raise wrong_kind(
        name, value, " or ".join(dict.fromkeys(_described(kind) for kind in kinds if kind is not NoneType))
    )


def _parts(annotation: Any) -> Iterator[Any]:
    """The alternatives of an annotation, and its role."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for each in get_args(annotation):
            yield from _parts(each)
    else:
        yield annotation


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def _is_of(value: Any, kind: Any) -> bool:
    origin = get_origin(kind) or kind
    if origin is Iterable:
        is_list = isinstance(value, Iterable) and not isinstance(value, str | pl.DataFrame | Mapping)
        items = list(_parts(get_args(kind)[0]))
        return is_list and all(item is None or any(_is_of(item, each) for each in items) for item in value)
    if origin in (int, float):
        return _is_number(value)
    if origin is bool:
        return isinstance(value, bool | np.bool_)
    return isinstance(value, str if origin is Literal else origin)


def _described(kind: Any) -> str:
    origin = get_origin(kind) or kind
    if origin is Literal:
        return f"one of {', '.join(get_args(kind))}"
    if origin is Iterable:
        return f"a list, each item {_described(next(_parts(get_args(kind)[0])))}"
    words = {
        int: "a number",
        float: "a number",
        bool: "True or False",
        str: "text",
        Callable: "a function",
        date: "a date",
    }
    return words[origin]
