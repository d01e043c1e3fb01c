"""The one exception that sqlroc raises, and the translation of other libraries' errors into it."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import polars as pl

from sqlroc.interrupts import stopping_on_ctrl_c

PREFIX = "sqlroc: "
LOCKED = "Could not set lock on file"


class SqlrocError(ValueError):
    """Bad input or a bad argument. The message names the cause and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(PREFIX + message.removeprefix(PREFIX))


def wrong_kind(argument: str, value: object, expected: str) -> SqlrocError:
    """A function, an array or a frame is shown by its type, since it does not fit in a sentence."""
    is_bulky = callable(value) or getattr(value, "shape", ()) != ()
    kind = f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}".removeprefix("builtins.")
    shown = f"of type {kind}" if is_bulky else f"{value!r:.80}"
    return SqlrocError(f"{argument} is {shown}, but must be {expected}.")


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        with stopping_on_ctrl_c():
            yield
    except duckdb.InterruptException:
        raise
    except (duckdb.Error, pl.exceptions.PolarsError, OSError) as error:
        raise SqlrocError(explain(str(error))) from error


def explain(message: str) -> str:
    message = message.split("\n\nLINE ")[0].strip()
    if PREFIX in message:
        return message[message.index(PREFIX) :]
    if LOCKED in message:
        return (
            "another program has the database file open. Close it there (a BI tool, a notebook or the DuckDB CLI), "
            f"or work on a copy, and try again.\n{message}"
        )
    if "Contents of view were altered" in message:
        return f"{message}\nIf the view calls sqlroc's macros, upgrade the database with `sqlroc install`."
    return message
