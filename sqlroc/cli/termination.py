"""Leaves no temporary file behind when the process is told to end."""

import os
import shutil
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FINISHED = 0

# Held around a short write outside the temp folder, which an ending then waits for.
postponed = threading.Lock()


@contextmanager
def clean_endings() -> Iterator[None]:
    """Puts all of the process's temporary files in one folder, which goes at the end, or on SIGTERM or SIGHUP.

    A thread hears the signals, because a Python handler would wait for Polars to finish reading.
    """
    # Windows has no SIGHUP, and under nohup it must stay ignored.
    endings = [
        each
        for each in signal.Signals
        if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) != signal.SIG_IGN
    ]
    sender, receiver = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    for each in endings:
        signal.signal(each, lambda *_: None)
    tempfile.tempdir = tempfile.mkdtemp(prefix="sqlroc-")
    watcher = threading.Thread(target=_watch, args=(receiver, endings, Path(tempfile.tempdir)), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        sender.send(bytes([FINISHED]))
        watcher.join()
        tempfile.tempdir = None
        for each in endings:
            signal.signal(each, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)


def _watch(receiver: socket.socket, endings: list[signal.Signals], folder: Path) -> None:
    while (number := receiver.recv(1)[0]) not in (FINISHED, *endings):
        pass
    if number == FINISHED:
        shutil.rmtree(folder, ignore_errors=True)
        return
    with postponed:
        try:
            # Under another name, the folder gets no new files from a query that is still running.
            shutil.rmtree(folder.rename(f"{folder}-ended"), ignore_errors=True)
        finally:
            os._exit(128 + number)
