"""connect, register, install and uninstall."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from support import predictions

import sqlroc
from sqlroc.catalog import macros
from sqlroc.database import storage, upgrades

AUC = "SELECT auc(i > 2, i) FROM range(5) t(i)"


def stored_macros(database):
    with database.cursor() if isinstance(database, duckdb.DuckDBPyConnection) else duckdb.connect(database) as con:
        query = """
            SELECT function_name, function_type, macro_definition FROM duckdb_functions()
            WHERE database_name = current_database()"""
        return sorted(con.execute(query).fetchall())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my data.duckdb"


def test_install_is_repeatable_and_uninstall_leaves_the_rest(path):
    with duckdb.connect(path) as con:
        con.execute("CREATE MACRO mine(x) AS x; CREATE MACRO pr_points(x) AS x")
    before = stored_macros(path)
    sqlroc.install(path)
    installed = stored_macros(path)
    sqlroc.install(str(path))
    assert stored_macros(path) == installed
    assert len(installed) == len(before) + len(macros.all_macros())
    with duckdb.connect(path, read_only=True) as con:
        assert con.execute(AUC).fetchall() == [(1,)]
    assert sqlroc.uninstall(path) == []
    assert stored_macros(path) == before


def test_an_upgrade_drops_what_is_no_longer_ours(path):
    sqlroc.install(path)
    current = stored_macros(path)
    with duckdb.connect(path) as con:
        con.execute(
            macros.Macro("sqlroc_retired", "", False, "1").statements()
            + macros.Macro("auc", "a, b", False, "0").statements()
        )
    sqlroc.install(path)
    assert stored_macros(path) == current


def test_a_macro_of_the_users_is_never_replaced(path):
    with duckdb.connect(path) as con:
        con.execute("CREATE MACRO AUC(x) AS 42")
        before = stored_macros(con)
        with pytest.raises(sqlroc.SqlrocError, match="its own macro AUC"):
            sqlroc.install(con)
        with pytest.raises(duckdb.Error, match="its own macro AUC"):
            con.cursor().execute(macros.script())
        sqlroc.uninstall(con)
        assert stored_macros(con) == before
        con.execute("CREATE TEMP MACRO youden_cutoff(x) AS 1")
        with pytest.raises(sqlroc.SqlrocError, match="its own macro youden_cutoff"):
            sqlroc.register(con)


def test_a_failed_install_changes_nothing(path, monkeypatch):
    monkeypatch.setattr(upgrades, "definitions", lambda: macros.definitions() + "SELECT error('disk full');")
    with pytest.raises(sqlroc.SqlrocError, match="disk full"):
        sqlroc.install(path)
    assert stored_macros(path) == []


def test_a_killed_install_changes_nothing(path):
    program = """
import os, sys, sqlroc
store = sqlroc.database.upgrades.store_macros
sqlroc.database.upgrades.store_macros = lambda con: (store(con), os._exit(9))
sqlroc.install(sys.argv[1])"""
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 9
    assert stored_macros(path) == []


def test_install_refuses_what_is_no_database(tmp_path):
    (tmp_path / "rows.csv").write_text("y,s\n1,0.5\n")
    with pytest.raises(sqlroc.SqlrocError, match=r"not a (valid )?DuckDB database"):
        sqlroc.install(tmp_path / "rows.csv")
    with pytest.raises(sqlroc.SqlrocError, match="no database file"):
        sqlroc.uninstall(tmp_path / "absent.duckdb")
    assert [each.name for each in tmp_path.iterdir()] == ["rows.csv"]


def test_a_locked_file_says_what_to_do(path):
    with duckdb.connect(path):
        result = subprocess.run([sys.executable, "-m", "sqlroc", "install", path], capture_output=True, text=True)
    assert result.returncode == 1
    assert "another program has the database file open. Close it" in result.stderr


def test_register_leaves_a_read_only_file_alone(path):
    duckdb.connect(path).close()
    before = path.read_bytes()
    with sqlroc.connect(path, read_only=True) as con:
        sqlroc.register(con)
        assert con.execute(AUC).fetchall() == [(1,)]
        assert "sqlroc_udf_auc" in str(con.execute(f"EXPLAIN (FORMAT json) {AUC}").fetchall())
    assert path.read_bytes() == before


@pytest.mark.parametrize("closing", [0, 1])
def test_either_of_two_connections_may_close(path, closing):
    program = f"""
import gc, sys, sqlroc
pair = [sqlroc.connect(sys.argv[1]) for _ in range(2)]
pair.pop({closing}).close()
gc.collect()
print(pair[0].execute({AUC!r}).fetchall(), sqlroc.connect(sys.argv[1]).execute({AUC!r}).fetchall())"""
    printed = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    assert printed.splitlines()[-1] == "[(1.0,)] [(1.0,)]"  # DuckDB may print a progress bar first.


def test_install_and_uninstall_on_a_registered_connection(path):
    with sqlroc.connect(path) as con:
        sqlroc.install(con)
        assert len(stored_macros(con)) == len(macros.all_macros())
        assert not any("sqlroc_udf" in definition for *_, definition in stored_macros(con))
        sqlroc.uninstall(con)
        assert stored_macros(con) == []
        assert con.execute(AUC).fetchall() == [(1,)]


def test_new_files_have_the_old_format(path):
    sqlroc.install(path)
    assert storage.opens_in_duckdb_1_4(path)


@pytest.mark.parametrize("shared", [False, True])
def test_calls_from_several_threads(shared):
    frames, con = [predictions(seed, 25_000) for seed in range(8)], duckdb.connect() if shared else None
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda frame: sqlroc.auc(frame, "y", "b", con=con).row(0), frames))
    assert found == [sqlroc.auc(frame, "y", "b").row(0) for frame in frames]


def test_a_warm_call_does_not_load_the_macros_again(monkeypatch):
    first = sqlroc.auc(predictions(), "y", "s")
    monkeypatch.delattr(macros.Macro, "statements")
    assert sqlroc.auc(predictions(), "y", "s").equals(first)


def test_importing_leaves_out_the_heavy_libraries():
    program = "import sys, sqlroc; print({'altair', 'typer', 'rich', 'jinja2', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def printed_by(program, *arguments):
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True, timeout=60)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_forked_worker_works_or_names_the_remedy():
    program = """
import multiprocessing, sqlroc, polars as pl
def work():
    return sqlroc.auc(pl.DataFrame({"y": [0, 1], "s": [1, 2]}), "y", "s")["auc"].item()
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply_async(work).get(30))
        except sqlroc.SqlrocError as error:
            print(error)
    work()"""
    before_any_call, after_a_call = printed_by(program).splitlines()
    assert before_any_call == "1.0"
    assert 'get_context("spawn")' in after_a_call


def test_a_connection_works_after_its_first_transaction_is_rolled_back(monkeypatch):
    con, wanted = duckdb.connect(), sqlroc.auc(predictions(), "y", "s")
    for end in con.rollback, con.rollback, con.commit:
        con.begin()
        con.execute("CREATE TABLE mine AS SELECT 1")
        for _ in range(2):
            assert sqlroc.auc(predictions(), "y", "s", con=con).equals(wanted)
        assert con.execute(AUC).fetchall() == [(1,)]  # by way of a UDF
        end()
    monkeypatch.delattr(macros.Macro, "statements")
    assert sqlroc.auc(predictions(), "y", "s", con=con).equals(wanted)
    assert con.execute("FROM mine").fetchall() == [(1,)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size")
@pytest.mark.parametrize("room", [0, 5000, 20_000])
def test_a_failed_write_does_not_block_the_retry(path, room):
    program = f"""
import resource, sys, sqlroc
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
try:
    sqlroc.install(sys.argv[1])
except sqlroc.SqlrocError as error:
    print(error)"""
    assert "too large" in printed_by(program, path)
    sqlroc.install(path)
    assert len(stored_macros(path)) == len(macros.all_macros())
    assert storage.opens_in_duckdb_1_4(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_an_endless_call_and_leaves_the_connection_usable():
    program = f"""
import os, signal, threading, sqlroc
signal.signal(signal.SIGINT, signal.default_int_handler)
con = sqlroc.connect()
con.execute("SET enable_progress_bar = false")
con.execute("CREATE VIEW endless AS SELECT i % 2 AS y, i % 3 / 3 AS s FROM range(1000000000000) t(i)")
threading.Timer(1, os.kill, [os.getpid(), {signal.SIGINT.value}]).start()
try:
    sqlroc.confusion_at("endless", "y", "s", con=con)
except KeyboardInterrupt:
    print(con.execute({AUC!r}).fetchall(), signal.getsignal(signal.SIGINT) is signal.default_int_handler)"""
    assert printed_by(program) == "[(1.0,)] True\n"


def test_ctrl_c_inside_a_udf_is_a_keyboard_interrupt():
    program = """
import signal, duckdb, polars as pl, sqlroc
signal.signal(signal.SIGINT, signal.default_int_handler)
con, rows = duckdb.connect(config={"threads": 1}), pl.DataFrame({"y": [0, 1], "s": [1, 2]})
try:
    sqlroc.best_cutoff(rows, "y", "s", maximize=lambda *_: signal.raise_signal(signal.SIGINT), con=con)
except KeyboardInterrupt:
    print("stopped")"""
    assert printed_by(program) == "stopped\n"
