"""Other programs use an installed database, and an installed package works outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from support import EXAMPLE, ROOT, close, command

import sqlroc
from sqlroc.catalog.view_queries import VIEWS

AUC = "SELECT auc(diagnosis = 'malignant', svm) AS auc FROM cases"
YOUDEN = sqlroc.youden_cutoff(EXAMPLE, "diagnosis", ["logistic", "naive_bayes", "svm"], positive="malignant")


def output(*arguments, cwd=ROOT, **options):
    return subprocess.run(
        list(map(str, arguments)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


@pytest.fixture(params=["current", "1.4"])
def cli(request, require):
    return require(
        shutil.which("duckdb", path=ROOT / ".venv-lts/bin" if request.param == "1.4" else None),
        f"the {request.param} DuckDB CLI",
    )


def test_the_cli_reads_macros_and_views(cli, tmp_path):
    with sqlroc.connect(tmp_path / "cases.duckdb") as con:
        con.execute("CREATE TABLE cases AS FROM read_csv(?)", [str(EXAMPLE)])
        sqlroc.create_views(con, "cases", "diagnosis", "logistic", positive="malignant", group_by="fold")
        queries = [AUC, *(f"SELECT count(*) AS n FROM cases_{view}" for view in VIEWS)]
        wanted = [con.sql(query).pl().to_dicts() for query in queries]
    path = (tmp_path / "cases.duckdb").rename(tmp_path / "renamed.duckdb")
    assert [
        json.loads(output(cli, "-readonly", "-json", path, "SET enable_progress_bar = false", query))
        for query in queries
    ] == close(wanted)


def test_the_cli_runs_the_script_and_the_example(cli, tmp_path):
    (tmp_path / "macros.sql").write_text(command("sql"), encoding="utf-8")
    printed = output(cli, "-csv", "-c", f".read {tmp_path}/macros.sql", "-c", ".read examples/compare_models.sql")
    assert "WARNING" not in printed
    assert repr(sqlroc.auc(EXAMPLE, "diagnosis", "svm", positive="malignant")["auc"].item()) in printed


def test_the_script_stops_at_a_macro_of_the_users(cli, tmp_path):
    (tmp_path / "macros.sql").write_text(command("sql"), encoding="utf-8")
    output(cli, tmp_path / "mine.duckdb", "CREATE MACRO auc(x) AS 42")
    with pytest.raises(subprocess.CalledProcessError):
        output(cli, tmp_path / "mine.duckdb", f".read {tmp_path}/macros.sql")
    assert output(cli, "-csv", "-noheader", tmp_path / "mine.duckdb", "SELECT auc(1)").strip() == "42"


def test_dbt(require, tmp_path):
    dbt = require(shutil.which("dbt", path=ROOT / ".venv-dbt/bin"), "dbt")
    sqlroc.install(tmp_path / "demo.duckdb")
    folders = [
        "--project-dir",
        "examples/dbt",
        "--profiles-dir",
        "examples/dbt",
        "--target-path",
        tmp_path,
        "--log-path",
        tmp_path,
    ]
    env = os.environ | {"SQLROC_DATABASE": str(tmp_path / "demo.duckdb")}
    output(dbt, "build", *folders, env=env)
    with duckdb.connect(tmp_path / "demo.duckdb") as con:
        assert con.sql("FROM cutoffs ORDER BY model").pl().equals(YOUDEN)
        con.execute("UPDATE predictions SET score = -score WHERE model = 'svm' AND fold = 5 AND case_id % 3 = 0")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        output(dbt, "test", "--select", "no_alarm", *folders, env=env)
    assert "FAIL 1 no_alarm" in failure.value.output


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_does_the_main_job(require, tmp_path, route):
    require(shutil.which("git"), "git and a package index")
    pip, package = [sys.executable, "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if route == "wheel":
        output(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    output(*pip, "install", "--no-deps", "--target", tmp_path / "site", package)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert str(tmp_path) in output(sys.executable, "-c", "import sqlroc; print(sqlroc.__file__)", **outside)
    job = [
        "evaluate",
        EXAMPLE,
        "--label",
        "diagnosis",
        "--positive",
        "malignant",
        "--score",
        "svm",
        "--html",
        "report.html",
    ]
    assert repr(YOUDEN["threshold"][2]) in output(tmp_path / "site/bin/sqlroc", *job, **outside)
    assert (tmp_path / "report.html").stat().st_size > 0
