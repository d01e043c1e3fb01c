"""What differs on Windows, simulated: CRLF, no links, no POSIX names, and encodings other than UTF-8."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from sqlroc.catalog import macros

GROUPS = ["Zürich", "東京"]
COLUMNS = ["--label", "résultat", "--positive", "病", "--score", "分数", "--group-by", "g"]
WITHOUT_POSIX = """
import enum, os, signal, sys
import concurrent.futures.thread, duckdb, numpy, polars, pyarrow, typer  # They tell the system by other means.
for name in "fork", "register_at_fork", "getuid", "killpg", "setsid":
    vars(os).pop(name, None)
for name in "SIGHUP", "SIGKILL", "SIGPIPE", "SIGQUIT", "SIGALRM", "SIGUSR1", "alarm", "pthread_sigmask":
    vars(signal).pop(name, None)
signal.Signals = enum.IntEnum("Signals", {"SIGINT": 2, "SIGTERM": 15})
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
import sqlroc.cli
sqlroc.cli.main()"""


def python(*arguments, cwd=ROOT, **environment):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def rows(tmp_path):
    lines = [f"{group},{label},{score}" for group in GROUPS for label, score in [("病", 0.9), ("sain", 0.2)] * 2]
    (tmp_path / "rows.csv").write_text("\r\n".join(["g,résultat,分数", *lines]), encoding="utf-8", newline="")
    return tmp_path / "rows.csv"


@pytest.fixture
def checkout(tmp_path):
    """As git writes it with core.autocrlf=true and core.symlinks=false."""

    def copy(source, target):
        Path(target).write_bytes(Path(source).read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))

    for folder in "sql", "sqlroc":
        assert not any(each.is_symlink() for each in (ROOT / folder).rglob("*"))
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / "checkout" / folder, ignore=skipped, copy_function=copy)
    return tmp_path / "checkout"


def test_crlf_changes_no_macro_view_or_checksum(checkout):
    program = """
import json, sqlroc
from sqlroc.catalog import macros
assert sqlroc.connect().execute("SELECT auc(i > 2, i) FROM range(5) t(i)").fetchall() == [(1,)]
print(json.dumps([sqlroc.__file__, macros.script(), macros.read_sql("engines", "standalone.sql")]))"""
    origin, *texts = json.loads(python("-c", program, cwd=checkout).splitlines()[-1])
    assert origin.startswith(str(checkout))
    assert texts == [macros.script(), macros.read_sql("engines", "standalone.sql")]


def test_a_report_needs_no_posix_name_and_no_default_encoding(checkout, rows):
    strict = ["-X", "warn_default_encoding", "-c"]
    refuse = "import warnings; warnings.filterwarnings('error', category=EncodingWarning, module='sqlroc')"
    python(*strict, refuse + WITHOUT_POSIX, "evaluate", rows, *COLUMNS, "--html", "report.html", cwd=checkout)
    assert "東京" in (checkout / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_text_escapes_what_the_console_lacks(rows, encoding):
    printed = python("-m", "sqlroc", "evaluate", rows, *COLUMNS, PYTHONIOENCODING=encoding)
    assert all(group.encode(encoding, "backslashreplace") in printed for group in GROUPS)


def test_piped_csv_and_sql_are_utf_8(rows):
    printed = python("-m", "sqlroc", "evaluate", rows, *COLUMNS, "--format", "csv", PYTHONIOENCODING="cp1252")
    assert {row["g"] for row in csv.DictReader(io.StringIO(printed.decode()))} >= set(GROUPS)
    assert "'病'" in python("-m", "sqlroc", "sql", "auc", "t", *COLUMNS, PYTHONIOENCODING="cp437").decode()
