"""The connections that sqlroc opens for itself, and how Ctrl-C stops their work."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakKeyDictionary

import duckdb

_thread_of: WeakKeyDictionary[duckdb.DuckDBPyConnection, threading.Thread] = WeakKeyDictionary()


def adopt(con: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    con.execute("SET enable_progress_bar = false")  # It goes to standard output, where it would spoil JSON.
    _thread_of[con] = threading.current_thread()
    return con


@contextmanager
def borrowed(con: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Counts a caller's connection as sqlroc's own for a while."""
    is_new = con not in _thread_of
    _thread_of[con] = threading.current_thread()
    try:
        yield
    finally:
        if is_new:
            del _thread_of[con]


def interrupt(thread: threading.Thread | None = None) -> None:
    """Stops their queries, or one thread's. On Ctrl-C alone, DuckDB 2 waits for its workers to finish their tasks."""
    for con, user in list(_thread_of.items()):
        if thread in (None, user):
            with suppress(duckdb.ConnectionException):  # closed already
                con.interrupt()


@contextmanager
def stopping_on_ctrl_c() -> Iterator[None]:
    """Ctrl-C stops the query and raises KeyboardInterrupt, which DuckDB would turn into one of several errors."""
    main = threading.main_thread()
    if threading.current_thread() is not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # The signal is not ours to handle.
        return
    pressed = False

    def stop(*_: object) -> None:
        nonlocal pressed
        pressed = True
        interrupt(main)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)
    try:
        yield
    except Exception:
        if not pressed:
            raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
