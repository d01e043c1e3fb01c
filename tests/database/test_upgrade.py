"""A file that sqlroc 0.1.0 wrote opens whole, before `install` and after it.

The files in first_release/ were written by commit 94ca6f9, once on DuckDB 1.4 and once on 2.0:

    mkdir old && git archive 94ca6f9 | tar -x -C old
    PYTHONPATH=old python tests/first_release/write.py tests/first_release/by_1.4.duckdb.xz
"""

import json
import lzma
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
from first_release.write import ODD, POINTS

import sqlroc
from sqlroc.catalog import macros
from sqlroc.catalog.quoting import identifier
from sqlroc.database import connections, upgrades
from sqlroc.database.recipes import Recipe

pytestmark = pytest.mark.thorough

TESTS = Path(__file__).parents[1]
WITHOUT_SOURCE = ("gone_", "altered_", "my_orphan")
FREE_TO_CHANGE = {"auc_ci_low", "auc_ci_high"}


def unpack(writer, folder):
    path = folder / "old.duckdb"
    path.write_bytes(lzma.decompress((TESTS / "first_release" / f"by_{writer}.duckdb.xz").read_bytes()))
    return path


@pytest.fixture
def path(tmp_path):
    return unpack("1.4", tmp_path)


def change_auc(patch, body):
    """Stands for a later release, in which the table macro auc has other columns."""
    old = macros.table_macro("auc")
    later = tuple(replace(old, body=body.format(old.body)) if each is old else each for each in macros.all_macros())
    for module in macros, upgrades, connections:
        patch.setattr(module, "all_macros", lambda: later)
    patch.setattr(macros, "_internal_comment", lambda: f"Internal, of a later set. {macros.MARK}")


def grow_auc(patch):
    change_auc(patch, "SELECT *, 1 AS grown FROM ({})")


def stored_views(con):
    query = "SELECT schema_name, view_name, sql, comment FROM duckdb_views() WHERE NOT internal AND NOT temporary"
    return {identifier(schema, name): (name, *rest) for schema, name, *rest in con.execute(query).fetchall()}


def contents(con):
    views = [path for path, (name, *_) in stored_views(con).items() if not name.startswith(WITHOUT_SOURCE)]
    return {name: con.sql(f"FROM {name}").pl() for name in [*views, "kept_roc", "kept_summary"]}


def assert_same(found, before):
    for name, old in before.items():
        if name.endswith('_calibration"'):
            assert found[name]["n"].sum() == old["n"].sum() or "points" in name, name
            continue
        columns = [column for column in old.columns if column not in FREE_TO_CHANGE]
        rows = [frame.select(columns).sort(columns).rows() for frame in (found[name], old)]
        assert len(rows[0]) == len(rows[1]), name
        assert all(new == pytest.approx(row) for new, row in zip(*rows, strict=True)), name


@pytest.fixture(scope="module", params=["1.4", "2.0"])
def files(request, tmp_path_factory):
    """The old file, what its own macros read from it, and an upgraded copy."""
    old = unpack(request.param, tmp_path_factory.mktemp("upgrade"))
    with duckdb.connect(old, read_only=True) as con:
        before = contents(con)
    new = Path(shutil.copy(old, old.with_name("new.duckdb")))
    with pytest.MonkeyPatch.context() as patch:
        grow_auc(patch)
        sqlroc.install(new)
    return old, before, new


def test_install_carries_every_view_along(files):
    _, before, new = files
    with duckdb.connect(new, read_only=True) as con:
        after = contents(con)
    assert set(after) == set(before)
    assert_same(after, before)
    assert after["kept_summary"].equals(before["kept_summary"])
    assert "grown" in after['"other one"."mine"'].columns


def test_install_keeps_comments_and_leaves_views_that_lost_their_source(files):
    comments = "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE comment IS NOT NULL ORDER BY ALL"
    with duckdb.connect(files[0], read_only=True) as old, duckdb.connect(files[2], read_only=True) as new:
        assert [comment for *_, comment in new.execute(comments).fetchall()] == ["Aliased", "The area", "Recall"]
        assert new.execute(comments).fetchall() == old.execute(comments).fetchall()
        before, after = stored_views(old), stored_views(new)
    assert after['"main"."mine"'][2] == "It's mine"
    left = [path for path, view in before.items() if view[0].startswith(WITHOUT_SOURCE)]
    assert [after[path][2] for path in left] == [before[path][2] for path in left]  # a recipe would show here


def test_the_recovered_recipes_are_those_that_create_views_records(files, tmp_path):
    def recipes(con):
        ours = [(name, comment) for name, _, comment in stored_views(con).values() if name.startswith(("odd", "poi"))]
        return {name: Recipe.from_comment(comment) for name, comment in ours}

    with duckdb.connect(shutil.copy(files[2], tmp_path)) as con:
        recovered = recipes(con)
        sqlroc.create_views(con, **POINTS, cost_fp=1, cost_fn=4)
        con.execute('USE "other one"')
        sqlroc.create_views(con, **ODD)
        assert recipes(con).items() >= recovered.items()
    assert len(recovered) == 18
    assert recovered["odd_roc"].threshold == 0.3


def test_duckdb_1_4_opens_the_upgraded_file(files, require):
    cli = require(shutil.which("duckdb", path=TESTS.parent / ".venv-lts/bin"), "the 1.4 DuckDB CLI")
    with duckdb.connect(files[2], read_only=True) as con:
        wanted = [{"name": name, "n": frame.height} for name, frame in contents(con).items()]
    counts = "; ".join(f"SELECT $${each['name']}$$ AS name, count(*) AS n FROM {each['name']}" for each in wanted)
    printed = subprocess.check_output([cli, "-readonly", "-jsonlines", files[2], counts], text=True)
    assert [json.loads(line) for line in printed.splitlines()] == wanted


@pytest.mark.parametrize("read_only", [False, True])
def test_connect_reads_the_old_views_and_changes_nothing(files, monkeypatch, read_only):
    old, before, _ = files
    grow_auc(monkeypatch)
    content = old.read_bytes()
    # On DuckDB 1.4 this one needs a temporary twin, and only the schema main can have those.
    before = {name: rows for name, rows in before.items() if name != '"other one"."mine"'}
    with sqlroc.connect(old, read_only=read_only) as con:
        assert_same({name: con.sql(f"FROM {name}").pl() for name in before}, before)
    assert old.read_bytes() == content


def test_install_reads_no_row_and_takes_up_a_view_whose_source_is_back(path, monkeypatch):
    grow_auc(monkeypatch)
    with sqlroc.connect(path) as con:
        sqlroc.install(con)
        assert con.execute("FROM duckdb_views() WHERE temporary AND NOT internal").fetchall() == []
        con.execute("CREATE VIEW gone AS FROM p WHERE error('read ' || s) IS NULL")
        sqlroc.install(con)
        con.execute("CREATE OR REPLACE VIEW gone AS FROM p")
    with duckdb.connect(path) as con:
        assert Recipe.from_comment(stored_views(con)['"main"."gone_cutoffs"'][2]).source == ["gone"]
        assert con.execute("FROM gone_cutoffs EXCEPT FROM p_cutoffs").fetchall() == []


def test_an_old_view_that_the_user_took_over_still_reads(path):
    with duckdb.connect(path) as con:
        con.execute("COMMENT ON VIEW points_cutoffs IS 'Now mine'")
        before = {"points_cutoffs": con.sql("FROM points_cutoffs").pl()}
        sqlroc.install(con)
        assert_same({"points_cutoffs": con.sql("FROM points_cutoffs").pl()}, before)
        assert stored_views(con)['"main"."points_cutoffs"'][2] == "Now mine"


def test_an_upgrade_that_would_break_a_view_changes_nothing(path, monkeypatch):
    with duckdb.connect(path) as con:
        con.execute("CREATE VIEW joined AS SELECT grown FROM auc('p', y, s), (SELECT 2 AS grown)")
        before = stored_views(con)
        grow_auc(monkeypatch)
        with pytest.raises(sqlroc.SqlrocError, match=r'"joined" would break'):
            sqlroc.install(con)
        assert stored_views(con) == before
        assert con.execute("FROM joined").fetchall() == [(2,)]


def test_the_script_stops_only_where_another_releases_macros_are_needed(path):
    with duckdb.connect(path) as con, pytest.raises(duckdb.Error, match=r"p_summary.*sqlroc install"):
        con.cursor().execute(macros.script())
    with duckdb.connect() as con:
        con.execute(macros.Macro("sqlroc_retired", "", False, "1").statements().replace("of set", "of another set"))
        con.execute("CREATE VIEW unrelated AS SELECT 1")
        con.execute(macros.script())
        con.execute("CREATE VIEW mine AS SELECT auc(i > 2, i) FROM range(5) t(i)")
        con.execute(macros.script())
