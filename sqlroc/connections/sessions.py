"""Connections that have sqlroc's macros and UDFs."""

import atexit
import os
import re
import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import duckdb

from sqlroc.catalog.macros import MARK, Macro, all_macros, ownership_guard
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.connections.older_files import create_twins, stand_ins
from sqlroc.errors import LOCKED, SqlrocError, translated_errors, wrong_kind
from sqlroc.interrupts import adopt, borrowed
from sqlroc.udfs import aggregates, own_metrics

Connection = duckdb.DuckDBPyConnection

_HEADER_BYTES = 3 * 4096  # the size of an empty database
_CASES = "STRUCT(is_pos BOOLEAN, score DOUBLE, weight DOUBLE)[]"

# A UDF outlives the connection that made it, so each must be a function that is never freed.
_UDFS: dict[str, tuple[Callable[..., Any], list[str], str]] = {
    "sqlroc_udf_auc": (aggregates.udf(aggregates.auc), [_CASES], "DOUBLE"),
    "sqlroc_udf_average_precision": (aggregates.udf(aggregates.average_precision), [_CASES], "DOUBLE"),
    "sqlroc_udf_ks": (aggregates.udf(aggregates.ks), [_CASES], "DOUBLE"),
    "sqlroc_udf_youden": (aggregates.udf(aggregates.youden), [_CASES], "DOUBLE"),
    "sqlroc_udf_cheapest": (aggregates.cheapest_udf, [_CASES, "DOUBLE", "DOUBLE"], "DOUBLE"),
    "sqlroc_udf_points": (aggregates.points_udf, [_CASES], "STRUCT(threshold DOUBLE, tp DOUBLE, fp DOUBLE)[]"),
    "sqlroc_udf_metric": (own_metrics.udf, ["BIGINT", "DOUBLE", "DOUBLE", "DOUBLE", "DOUBLE"], "DOUBLE"),
}

_setup_lock = threading.RLock()
_registered: WeakSet[Connection] = WeakSet()
_registered_in: WeakKeyDictionary[Connection, int] = WeakKeyDictionary()  # a transaction that may yet be rolled back
_in_use: WeakKeyDictionary[Connection, threading.RLock] = WeakKeyDictionary()


def connect(database: str | os.PathLike[str] = ":memory:", **options: Any) -> Connection:
    """A DuckDB connection with the macros and UDFs registered. `options` go to `duckdb.connect`.

    Args:
        database: The path of a database file, which is created if missing, or ":memory:".
        **options: Keywords of `duckdb.connect`, such as `read_only` and `config`.

    Returns:
        The open connection.

    >>> connect().execute("SELECT auc(i > 2, i) FROM range(5) t(i)").fetchone()
    (1.0,)
    """
    with translated_errors():
        if not options.get("read_only") and "storage_compatibility_version" not in options.get("config", {}):
            create_if_missing(database)
        con = duckdb.connect(os.fspath(database), **options)
    register(con)
    return con


def register(con: Connection) -> None:
    """Give this connection the macros and the UDFs. The database is not changed, and may be read-only.

    The macros are temporary, so `con.cursor()` needs a `register` of its own.

    Args:
        con: The DuckDB connection that gets them.
    """
    _check_connection(con)
    with _setup_lock, translated_errors():
        con.execute(ownership_guard("'temp'", "'main'")).fetchall()
        _create_udfs(con)
        macros = [*_tuned_macros(), *stand_ins()]
        con.execute("".join(macro.statements(temporary=True) for macro in macros))
        create_twins(con)
        transaction = _transaction(con)
        if transaction == _transaction(con):
            _registered_in[con] = transaction
        else:
            _registered.add(con)


def register_metric(con: Connection, name: str, function: own_metrics.Metric) -> None:
    """Make `function`, of the NumPy arrays (tp, fp, fn, tn), callable on this connection as `name(tp, fp, fn, tn)`.

    Args:
        con: The DuckDB connection that gets the metric.
        name: Its name in SQL, which no other function may have.
        function: The metric. It must work item by item; NaN and infinity count as undefined.

    >>> con = connect()
    >>> register_metric(con, "jaccard", lambda tp, fp, fn, tn: tp / (tp + fp + fn))
    >>> con.execute("SELECT jaccard(2, 1, 1, 9)").fetchone()
    (0.5,)
    """
    mark = f"A Python metric. {MARK}"
    with session(con), translated_errors():
        others = "SELECT lower(function_name) FROM duckdb_functions() WHERE NOT internal AND comment IS DISTINCT FROM ?"
        needed = {called for macro in all_macros() for called in re.findall(r"(\w+)\(", macro.body.lower())}
        if name.lower() in needed or (name.lower(),) in con.execute(others, [mark]).fetchall():
            raise SqlrocError(f"a function named {name!r} is in use already. Give the metric another name.")
        con.execute(
            f"CREATE OR REPLACE TEMP MACRO {identifier(name)}(tp, fp, fn, tn) AS {own_metrics.keep(function)};"
            f"COMMENT ON MACRO {identifier('temp', 'main', name)} IS {literal(mark)}"
        )


@contextmanager
def session(con: Connection | None) -> Iterator[Connection]:
    """A connection with the macros for one thread: the caller's, or else a cursor on sqlroc's own database."""
    refuse_fork()
    if con is None:
        with _setup_lock:
            cursor = adopt(_own_database().cursor())
        with cursor:
            _registered.add(cursor)
            yield cursor
    else:
        _check_connection(con)
        with _setup_lock:
            lock = _in_use.setdefault(con, threading.RLock())
        with lock, borrowed(con):
            con.execute("SELECT 1").fetchall()  # DuckDB 2 refuses other work after an earlier fetchone().
            if not _has_macros(con):
                register(con)
            yield con


def create_if_missing(database: str | os.PathLike[str]) -> None:
    """Start a new file in the format that DuckDB 1.4, and so most BI drivers, can open.

    An older format would store lambdas in the arrow syntax, which DuckDB 2 warns of.
    """
    path = os.fspath(database)
    is_file_name = path and not re.match(r":|\w{2,}:", path)  # not :memory: or a service such as md:
    if is_file_name and not Path(path).exists():
        try:
            duckdb.connect(path, config={"storage_compatibility_version": "v1.4.0"}).close()
        except duckdb.Error as error:
            # DuckDB would refuse the stump from now on. A locked one is another program's, which is still writing it.
            if LOCKED not in str(error) and Path(path).is_file() and Path(path).stat().st_size < _HEADER_BYTES:
                Path(path).unlink()
            raise


def refuse_fork() -> None:
    if _first_process() != os.getpid():
        raise SqlrocError(
            "this process was forked after its parent had used sqlroc, and would hang, since a fork loses the threads "
            'of Polars and DuckDB. Start workers with multiprocessing.get_context("spawn"), or use threads.'
        )


def _check_connection(con: object) -> None:
    if not isinstance(con, Connection):
        raise wrong_kind("con", con, "a DuckDB connection, such as sqlroc.connect(path) returns")


@cache
def _first_process() -> int:
    return os.getpid()


def _transaction(con: Connection) -> int:
    return int(con.execute("SELECT current_transaction_id()").fetchall()[0][0])


def _has_macros(con: Connection) -> bool:
    """Searching the catalog is slow, so it is done once, after the transaction that made them has ended."""
    if con not in _registered and con in _registered_in:
        if _registered_in[con] == _transaction(con):
            return True
        del _registered_in[con]
        kept = "FROM duckdb_functions() WHERE database_name = 'temp' AND starts_with(function_name, 'sqlroc_') LIMIT 1"
        if con.execute(kept).fetchall():
            _registered.add(con)
    return con in _registered


@cache
def _own_database() -> Connection:
    process = os.getpid()  # A forked child must not remove its parent's folder.
    spill_folder = tempfile.mkdtemp(prefix="sqlroc-")  # DuckDB's default is the working folder, which may be read-only.
    atexit.register(lambda: shutil.rmtree(spill_folder, ignore_errors=True) if os.getpid() == process else None)
    con = adopt(duckdb.connect(config={"temp_directory": spill_folder}))
    _create_udfs(con)
    con.execute("".join(macro.statements() for macro in _tuned_macros()))
    return con


def _create_udfs(con: Connection) -> None:
    # UDFs belong to the database, so another connection to it may have made them.
    present = con.execute(
        "SELECT function_name FROM duckdb_functions() WHERE function_name LIKE 'sqlroc_udf%'"
    ).fetchall()
    for name, (function, parameters, result) in _UDFS.items():
        if (name,) not in present:
            # Marked as having side effects, a UDF is not run again for each use of its result.
            options: dict[str, Any] = {"type": "arrow", "null_handling": "special", "side_effects": True}
            options |= {"parameters": [con.dtype(each) for each in parameters], "return_type": con.dtype(result)}
            try:
                con.create_function(name, function, **options)
            except duckdb.NotImplementedException:
                # After a rollback the UDF is gone, yet this connection never takes its name again.
                other = f"{name}_{uuid.uuid4().hex}"
                con.create_function(other, function, **options)
                arguments = ", ".join(f"sqlroc_a{index}" for index in range(len(parameters)))
                con.execute(f"CREATE TEMP MACRO {name}({arguments}) AS {other}({arguments})")


def _tuned_macros() -> Iterator[Macro]:
    """The macros, with each kernel that has a UDF calling it."""
    for macro in all_macros():
        udf = macro.name.replace("sqlroc_kernel_", "sqlroc_udf_")
        yield replace(macro, body=f"{udf}({macro.parameters})") if udf in _UDFS else macro
