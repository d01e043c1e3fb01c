"""Names and values as SQL text, so that whatever they contain stays a name or a value."""

import numbers
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

import numpy as np
from sqlglot import exp

from sqlroc.errors import SqlrocError


class Sql(str):
    """Text that is SQL already."""


def identifier(*parts: str) -> Sql:
    return Sql(".".join(exp.to_identifier(part, quoted=True).sql("duckdb") for part in parts))


def literal(value: object) -> Sql:
    return Sql(value if isinstance(value, Sql) else _literal(value))


def _literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool() | np.bool_():
            return "true" if value else "false"
        case str():
            return exp.Literal.string(value).sql("duckdb")
        case date():
            return _literal(value.isoformat())
        case numbers.Integral():
            return str(int(value))
        case numbers.Real() | Decimal():
            # A bare 0.1 would be read as a DECIMAL.
            return f"CAST('{float(value)!r}' AS DOUBLE)"
        case Iterable():
            return f"[{', '.join(map(literal, value))}]"
    raise SqlrocError(f"{value!r} is not a number, a text or a list of them.")


def macro_call(name: str, positional: Sequence[object], named: dict[str, object]) -> Sql:
    arguments = [*map(literal, positional), *(f'"{key}" := {literal(value)}' for key, value in named.items())]
    return Sql(f"{name}({', '.join(arguments)})")
