"""A file that an earlier release wrote opens whole, before `install` and after it.

The files in old_releases/ were written by 0.1.0 (commit 94ca6f9) and 0.2.0 (9b65121), each on DuckDB 1.4 and on 2.0:

    mkdir old && git archive 94ca6f9 | tar -x -C old
    PYTHONPATH=old python tests/old_releases/write.py tests/old_releases/0.1.0_by_1.4.duckdb.xz
"""

import json
import lzma
import shutil
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pytest
from old_releases.write import ODD, POINTS
from polars.testing import assert_frame_equal

import sqlroc
from sqlroc.catalog import macros
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.connections import sessions
from sqlroc.database import upgrades
from sqlroc.database.recipes import Recipe

pytestmark = pytest.mark.thorough

TESTS = Path(__file__).parents[1]
WITHOUT_SOURCE = ("gone_", "altered_", "my_orphan")
WRITERS = ["0.1.0_by_1.4", "0.1.0_by_2.0", "0.2.0_by_1.4", "0.2.0_by_2.0"]
AS_WRITTEN = {"even": 2, "up": 3, "inexact": 0.1 + 0.2, "exact": Decimal("0.3"), "1.5": "2.5", "two": 2}
IS_DUCKDB_1_4 = duckdb.__version__.startswith("1.4.")


def unpack(writer, folder):
    path = folder / f"{writer.replace('.', '_')}.duckdb"
    path.write_bytes(lzma.decompress((TESTS / "old_releases" / f"{writer}.duckdb.xz").read_bytes()))
    return path


@pytest.fixture
def path(tmp_path):
    return unpack("0.1.0_by_1.4", tmp_path)


def change_auc(patch, body):
    """Stands for a later release, in which the table macro auc has other columns."""
    old = macros.table_macro("auc")
    later = tuple(replace(old, body=body.format(old.body)) if each is old else each for each in macros.all_macros())
    for module in macros, upgrades, sessions:
        patch.setattr(module, "all_macros", lambda: later)
    patch.setattr(macros, "_internal_comment", lambda: f"Internal, of a later set. {macros.MARK}")


def grow_auc(patch):
    change_auc(patch, "SELECT *, 1 AS grown FROM ({})")


def stored_views(con):
    query = "SELECT schema_name, view_name, sql, comment FROM duckdb_views() WHERE NOT internal AND NOT temporary"
    return {identifier(schema, name): (name, *rest) for schema, name, *rest in con.execute(query).fetchall()}


def contents(con):
    views = [path for path, (name, *_) in stored_views(con).items() if not name.startswith(WITHOUT_SOURCE)]
    tables = con.execute("SELECT table_name FROM duckdb_tables() WHERE comment IS NOT NULL").fetchall()
    return {name: con.sql(f"FROM {name}").pl() for name in [*views, *(name for (name,) in tables)]}


def assert_same(found, before, file):
    """By column name, since a result may gain columns.

    0.2.0 changed the AUC's interval and the calibration's bins. Since then, the test of two groups' AUCs has changed.
    """
    is_first = file.name.startswith("0_1_0")
    for name, old in before.items():
        if is_first and name.endswith('_calibration"'):
            assert found[name]["n"].sum() == old["n"].sum() or "points" in name, name
            continue
        columns = [column for column in old.columns if not (is_first and column.startswith("auc_ci_"))]
        frames = [frame.select(columns) for frame in (found[name], old)]
        if "reference_estimate" in columns:
            tested = pl.col("ci_low", "ci_high", "p_value", "ratio_low", "ratio_high")
            masked = pl.when(pl.col("metric") != "auc").then(tested).otherwise(tested * 0).name.keep()
            frames = [frame.with_columns(masked) for frame in frames]
        frames = [frame.sort(columns) for frame in frames]
        assert_frame_equal(*frames, check_dtypes=False, rel_tol=1e-6, abs_tol=1e-12)
        for column in AS_WRITTEN.keys() & old.columns:
            assert set(found[name][column]) == {AS_WRITTEN[column]}, (name, column)


@pytest.fixture(scope="module", params=WRITERS)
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
    old, before, new = files
    with duckdb.connect(new, read_only=True) as con:
        after = contents(con)
    assert set(after) == set(before)
    assert_same(after, before, old)
    assert all(after[name].equals(before[name]) for name in before if name.startswith(("kept_", "frozen_")))
    assert "grown" in after['"other one"."mine"'].columns


def test_install_makes_a_users_view_again_only_where_duckdb_1_4_would_refuse_it(files, tmp_path, monkeypatch):
    made, create = set(), upgrades._create_again
    monkeypatch.setattr(upgrades, "_create_again", lambda *given: (made.add(given[1]), create(*given)))
    grow_auc(monkeypatch)
    sqlroc.install(shutil.copy(files[0], tmp_path))
    own = {view.name for view in made if not view.is_ours}
    assert "my_star" in own if IS_DUCKDB_1_4 else not own
    assert not own & {"my_numbers", "my_alarm"}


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
        assert_same({name: con.sql(f"FROM {name}").pl() for name in before}, before, old)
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
        assert_same({"points_cutoffs": con.sql("FROM points_cutoffs").pl()}, before, path)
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


@pytest.mark.parametrize(
    "view",
    ["clash AS SELECT *, 7 AS grown FROM auc('p', y, s)", "clash(area, grown) AS SELECT *, 7 FROM auc('p', y, s)"],
)
def test_a_new_column_never_takes_the_name_of_a_users(tmp_path, monkeypatch, view):
    path = tmp_path / "clash.duckdb"
    change_auc(monkeypatch, "SELECT auc FROM ({})")
    sqlroc.install(path)
    with duckdb.connect(path) as con:
        con.execute(f"CREATE TABLE p AS SELECT true AS y, 1 AS s; CREATE VIEW {view}")
    grow_auc(monkeypatch)
    monkeypatch.setattr(macros, "_internal_comment", lambda: f"Internal, of the latest set. {macros.MARK}")
    with pytest.raises(sqlroc.SqlrocError, match=r'(?s)"clash" would break.*the name .grown'):
        sqlroc.install(path)
    with duckdb.connect(path) as con:
        assert con.execute("SELECT grown FROM clash").fetchall() == [(7,)]
    if IS_DUCKDB_1_4:
        with sqlroc.connect(path) as con, pytest.raises(duckdb.Error, match="view were altered"):
            con.execute("FROM clash")


def test_numbers_that_cannot_be_copied_exactly_stop_the_upgrade(path, monkeypatch):
    rows = path.with_name("rows.csv")
    rows.write_text("y,s\n1,0.5\n0,0.2\n")
    with duckdb.connect(path) as con:
        con.execute(f"CREATE VIEW on_file AS FROM read_csv({literal(str(rows))})")
        con.execute("CREATE VIEW rounded AS SELECT *, 2.5e0::INT AS even FROM auc('on_file', y, s)")
        grow_auc(monkeypatch)
        with pytest.raises(sqlroc.SqlrocError, match="With DuckDB 2") if IS_DUCKDB_1_4 else nullcontext():
            sqlroc.install(con)
        assert con.execute("SELECT even FROM rounded").fetchall() == [(2,)]


def test_the_script_stops_only_where_another_releases_macros_are_needed(path):
    with duckdb.connect(path) as con, pytest.raises(duckdb.Error, match=r"p_summary.*sqlroc install"):
        con.cursor().execute(macros.script())
    with duckdb.connect() as con:
        con.execute(macros.Macro("sqlroc_retired", "", False, "1").statements().replace("of set", "of another set"))
        con.execute("CREATE VIEW unrelated AS SELECT 1")
        con.execute(macros.script())
        con.execute("CREATE VIEW mine AS SELECT auc(i > 2, i) FROM range(5) t(i)")
        con.execute(macros.script())
