"""Stores the macros in a database, and takes them out again."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from sqlroc.catalog.quoting import identifier
from sqlroc.connections.dependents import dependents
from sqlroc.connections.older_files import drop_twins
from sqlroc.connections.sessions import Connection, create_if_missing
from sqlroc.database.upgrades import drop_macros, macros_here, upgrade
from sqlroc.errors import SqlrocError, translated_errors, wrong_kind
from sqlroc.interrupts import adopt

Database = Connection | str | os.PathLike[str]


def install(con_or_path: Database) -> None:
    """Store the macros in the database, so that clients without Python have them. Repeat it to upgrade.

    It is one transaction, which also carries along the views that need the macros. It stops rather than replace a
    macro that sqlroc did not make.

    Args:
        con_or_path: A DuckDB connection, or the path of a database file, which is created if missing.
    """
    with upgraded(con_or_path, create=True):
        pass


def uninstall(con_or_path: Database, *, force: bool = False) -> list[str]:
    """Remove the stored macros. It stops, and names them, if views or macros in the database call them.

    With `force` it goes ahead: the views of `create_views` are dropped, and the user's own objects that
    no longer work are left in place and returned by name.

    Args:
        con_or_path: A DuckDB connection, or the path of a database file.
        force: Go ahead even if views or macros call them.

    Returns:
        The names of your own views and macros that no longer work.
    """
    with transaction(con_or_path) as con:
        macros = macros_here(con)
        callers = dependents(con, {name for name, _ in macros})
        if callers and not force:
            raise SqlrocError(
                f"these would break without the macros: {', '.join(sorted(each.name for each in callers))}. "
                "Drop them first, or pass force=True (--force), which drops sqlroc's views and leaves yours."
            )
        for each in callers:
            if each.is_ours:
                con.execute(f"DROP VIEW {each.path}")
        drop_macros(con, macros)
    return sorted(each.name for each in callers if not each.is_ours)


@contextmanager
def upgraded(database: Database, *, create: bool = False) -> Iterator[Connection]:
    """A transaction that begins by storing this release's macros."""
    with transaction(database, create=create) as con:
        upgrade(con)
        yield con
    if isinstance(database, Connection):
        drop_twins(database)


@contextmanager
def transaction(database: Database, *, create: bool = False) -> Iterator[Connection]:
    """One transaction on a connection of its own, where no temporary macro hides a stored one."""
    with translated_errors(), ExitStack() as cleanup:
        if isinstance(database, Connection):
            (place,) = database.execute("SELECT current_database(), current_schema()").fetchall()
            con = cleanup.enter_context(database.cursor())
            con.execute(f"USE {identifier(*place)}")
        elif isinstance(database, str | os.PathLike):
            con = cleanup.enter_context(_open_file(Path(database), create))
        else:
            raise wrong_kind("con_or_path", database, "a DuckDB connection or the path of a database file")
        adopt(con).begin()
        yield con
        con.commit()  # After an error, closing the connection rolls back.


def _open_file(path: Path, create: bool) -> Connection:
    if create:
        create_if_missing(path)
    if not path.is_file():
        raise SqlrocError(f"there is no database file {path}.")
    con = duckdb.connect(str(path))
    # DuckDB opens a CSV or Parquet file as a database in memory, which would lose what is stored there.
    files = con.execute("SELECT path FROM duckdb_databases() WHERE database_name = current_database()").fetchall()
    if files == [(None,)]:
        con.close()
        raise SqlrocError(f"{path} is not a DuckDB database. Load it into one first.")
    return con


def opens_in_duckdb_1_4(database: Database) -> bool:
    with transaction(database) as con:
        query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = current_database()"
        ((version,),) = con.execute(query).fetchall()
    return tuple(map(int, re.findall(r"\d+", version or "")[:2])) <= (1, 4)
