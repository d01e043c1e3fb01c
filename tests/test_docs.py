"""The examples in the docs and in examples/ run, and give what they show."""

import doctest
import importlib.util
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import duckdb
import pytest
from support import ROOT, command

import sqlroc
from sqlroc.catalog.macros import all_macros

PAGES = [ROOT / "README.md", ROOT / "sql/sweep/README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "functions.md"
WATCHING = ROOT / "docs" / "watching-a-model.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def log_metrics(metrics):
    assert all(isinstance(value, int | float) for value in metrics.values())


# What the recipe uses of MLflow, which is too large to install for it.
MLFLOW = SimpleNamespace(
    start_run=nullcontext, log_metrics=log_metrics, log_params=lambda params: None, log_text=lambda text, file: None
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    return re.findall(r"^(?:\./run )?sqlroc (.*)", "".join(blocks(page, "sh")).replace("\\\n", ""), re.MULTILINE)


def shown(value):
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def with_cases(con):
    sqlroc.install(con)
    con.execute(blocks(REFERENCE, "sql")[0])
    return con


@pytest.fixture
def folder(tmp_path, monkeypatch, request):
    """A working folder like a checkout's root."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    with_cases(sqlroc.connect("demo.duckdb")).close()
    if "page" in request.fixturenames and request.getfixturevalue("page") == WATCHING:
        runpy.run_path(ROOT / "examples/payments.py", run_name="__main__")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sql")], ids=lambda page: page.name)
def test_sql(folder, page):
    """The comment that ends a block is the result of its last statement."""
    con = with_cases(duckdb.connect())
    for block in blocks(page, "sql")[page == REFERENCE :]:
        statements, _, result = block.rpartition(";")
        rows = con.execute(statements).fetchall()
        if result.strip():
            found = [[column[0] for column in con.description], *([shown(value) for value in row] for row in rows)]
            assert found == [re.split(r"\s{2,}", line.removeprefix("-- ")) for line in result.strip().splitlines()]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python(folder, page, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", MLFLOW)
    test = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.thorough
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "sqlroc " in "".join(blocks(page, "sh"))], ids=lambda page: page.name
)
def test_commands(folder, page):
    if page == WATCHING:
        with duckdb.connect("demo.duckdb") as con:
            con.execute("".join(blocks(page, "sql")[:2]))
    printed = [command(*shlex.split(line)) for line in commands(page)]
    assert printed
    assert all(printed)


@each_page
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_has_every_function_and_argument():
    headings = dict(re.findall(r"^### `(\w+)(.*)`", REFERENCE.read_text(encoding="utf-8"), re.MULTILINE))
    public = [macro for macro in all_macros() if macro.is_public]
    assert set(headings) == {macro.name for macro in public}
    shared = re.compile(r"source|label|score|group_by|weight|lower_is_positive(_[ab])?")
    for macro in public:
        if "rule" not in macro.parameter_names:
            own = {name for name in macro.parameter_names if not shared.fullmatch(name)}
            assert own <= set(re.findall(r"\w+", headings[macro.name])), macro.name


def test_a_new_function_takes_only_its_sql_and_its_signature(tmp_path):
    page = ROOT / "docs/architecture.md"
    for name in ("sql", "sqlroc"):
        shutil.copytree(ROOT / name, tmp_path / name)
    definition, _, _ = blocks(page, "sql")[-1].partition(";")
    (tmp_path / "sql/functions/confusion/amount_caught.sql").write_text(f"{definition};\n")
    with (tmp_path / "sqlroc/functions/confusion.py").open("a") as signatures:
        signatures.write(blocks(page, "python")[0])
    program = """
from sqlroc.functions.confusion import amount_caught, pl
rows = pl.DataFrame({"y": [1, 1, 0], "p": [0.9, 0.2, 0.8], "sum paid": [30, 10, 99]})
print(amount_caught(rows, "y", "p", "sum paid").row(0))"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).strip() == "(0.75, 0)"


def test_the_sql_example(folder):
    with duckdb.connect("demo.duckdb") as con:
        cheapest = con.execute((ROOT / "examples/compare_models.sql").read_text()).fetchall()
        wanted = sqlroc.min_cost_cutoff("cases", "malignant", ["logistic", "naive_bayes", "svm"], 1, 10, con=con)
    assert [row[:3] for row in cheapest] == wanted.select("model", "threshold", "total_cost").rows()


def test_the_polars_example():
    example = runpy.run_path(ROOT / "examples/compare_models.py")
    assert example["cheapest"]["total_cost"].to_list() == [58, 62, 75]
    assert example["chart"].read_bytes().startswith(b"\x89PNG")


def test_the_fraud_example_gives_the_figures_of_the_guide(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = runpy.run_path(ROOT / "examples/fraud.py")
    guide = (ROOT / "docs/choosing-a-cutoff.md").read_text(encoding="utf-8")
    for reviews in (example["cutoffs"]["tp"] + example["cutoffs"]["fp"], example["outcome"].sort("channel")["reviews"]):
        assert "flag {:,} and {:,}".format(*reviews) in guide


def test_the_spark_example(require, tmp_path):
    require(importlib.util.find_spec("pyspark") and shutil.which("java"), "PySpark and Java")
    printed = subprocess.check_output([sys.executable, ROOT / "examples/spark_dataframe.py"], cwd=tmp_path, text=True)
    assert "0.4871970590019188" in printed
