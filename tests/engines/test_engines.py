"""Standalone SQL on real engines gives the macros' answers. Those on PostgreSQL and Spark run with --all."""

import getpass
import importlib.util
import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pytest
from support import assert_same, predictions, random_cases

import sqlroc
from sqlroc.engines import VIEWS, standalone_functions

FUNCTIONS = standalone_functions()
ODD = 'the "group"; -- `x` \\'
OWN = {
    "confusion_at": {"threshold": 0.25},
    "min_cost_cutoff": {"cost_fp": 0.7, "cost_fn": "amount", "cost_tp": -0.1, "max_flagged": 40},
    "cost_curve": {"cost_fp": 0.7, "cost_fn": "amount", "max_points": 5},
    "best_cutoff": {"maximize": "recall", "min_precision": 0.5},
    "pr_points": {"max_points": 6},
    "gains_table": {"bins": 4},
}


class DuckDB:
    dialect, error = "duckdb", duckdb.Error

    def __init__(self):
        self.con = duckdb.connect()
        self.con.execute("CREATE SCHEMA shop")

    def load(self, frame):
        self.con.register("frame", frame.to_arrow())
        self.con.execute('CREATE OR REPLACE TABLE shop."my scores" AS FROM frame')
        return 'shop."my scores"'

    def run(self, query):
        return self.con.sql(query).pl()


class Postgres:
    dialect = "postgres"

    def __init__(self, port):
        import psycopg

        self.error = psycopg.Error
        self.con = psycopg.connect(host="127.0.0.1", port=port, user="sqlroc", dbname="postgres", autocommit=True)
        self.con.execute("CREATE SCHEMA shop")

    def load(self, frame):
        types = {
            pl.Boolean: "boolean",
            pl.Int64: "bigint",
            pl.Float64: "float8",
            pl.Float32: "real",
            pl.String: "text",
            pl.Date: "date",
        }
        columns = ", ".join(
            '"{}" {}'.format(name.replace('"', '""'), types.get(kind, "numeric")) for name, kind in frame.schema.items()
        )
        self.con.execute(f'DROP TABLE IF EXISTS shop."my scores" CASCADE; CREATE TABLE shop."my scores" ({columns})')
        with self.con.cursor().copy('COPY shop."my scores" FROM STDIN') as copy:
            for row in frame.rows():
                copy.write_row(row)
        return "shop.my scores"

    def run(self, query):
        cursor = self.con.execute(query)
        types = {16: pl.Boolean, 20: pl.Int64, 701: pl.Float64, 25: pl.String, 1082: pl.Date}
        return pl.DataFrame(
            cursor.fetchall(), {each.name: types[each.type_code] for each in cursor.description}, orient="row"
        )


class Spark:
    dialect = "spark"

    def __init__(self, session, folder):
        from py4j.protocol import Py4JJavaError
        from pyspark.errors import PySparkException

        self.session, self.folder, self.error = session, folder, (PySparkException, Py4JJavaError)

    def load(self, frame):
        folder = tempfile.mkdtemp(dir=self.folder)
        for part in range(3):
            frame.gather_every(3, part).write_parquet(f"{folder}/{part}.parquet")
        self.session.read.parquet(folder).createOrReplaceGlobalTempView("scores")
        return "global_temp.scores"

    def run(self, query):
        return pl.DataFrame(self.session.sql(query).toArrow())


@contextmanager
def postgres_cluster(programs):
    """A throwaway cluster on loopback. PostgreSQL refuses to run as root."""
    user = "postgres" if os.geteuid() == 0 else getpass.getuser()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *arguments):
            subprocess.run(
                [f"{programs}/{program}", "-D", f"{folder}/data", *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "--username=sqlroc", "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off")
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(scope="module")
def postgres(require):
    require(importlib.util.find_spec("psycopg"), "psycopg")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    with postgres_cluster(Path(require(initdb, "PostgreSQL")).parent) as port:
        yield Postgres(port)


@pytest.fixture(scope="module")
def spark(require, tmp_path_factory):
    require(importlib.util.find_spec("pyspark"), "PySpark")
    require(shutil.which("java"), "Java")
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = {"spark.sql.shuffle.partitions": 3, "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    settings |= {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.warehouse.dir": str(folder),
        "spark.driver.memory": "3g",
    }
    settings |= {
        "spark.sql.adaptive.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }  # Keeps all partitions in use.
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield Spark(session, folder)


@pytest.fixture(scope="module", params=["duckdb", "postgres", "spark"])
def engine(request):
    return DuckDB() if request.param == "duckdb" else request.getfixturevalue(request.param)


def compare(engine, frame, function, label="y", score="s", **arguments):
    query = sqlroc.to_sql(function, engine.load(frame), label, score, dialect=engine.dialect, **arguments)
    wanted = getattr(sqlroc, function)(frame, label, score, **arguments)
    found = engine.run(query)
    whole_weights = "weight" in arguments and frame[arguments["weight"]].dtype.is_integer()
    assert_same(found, wanted, check_dtypes=not whole_weights)
    if whole_weights or "weight" not in arguments:
        assert found.select(wanted.select(pl.col(pl.Int64)).columns).rows() == wanted.select(pl.col(pl.Int64)).rows()


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("case", ["plain", "fractions", "billions"])
def test_functions_equal_the_macros(engine, function, case):
    frame = random_cases(0, n_groups=14, weights="tenths" if case == "fractions" else "whole")
    # PostgreSQL raises an error where a product of doubles underflows.
    frame = frame.with_columns(
        pl.when(pl.col("s").abs() < 1e-100).then(0.0).otherwise("s").alias("s"), guess=pl.col("amount") > 1
    )
    frame = frame.rename({"g": ODD}).with_columns(
        half=pl.col("amount") > 0.5, w=pl.col("w") * (10**9 if case == "billions" else 1)
    )
    arguments = (
        OWN.get(function, {})
        | {
            "plain": {},
            "fractions": {"group_by": [ODD, "half"], "weight": "w"},
            "billions": {"group_by": ODD, "weight": "w"},
        }[case]
    )
    if case != "plain" and function in ("auc_ci", "model_summary"):
        arguments["weight_kind"] = "sampling" if case == "fractions" else "frequency"
    if case == "billions" and function != "confusion_matrix":
        arguments["lower_is_positive"] = True
    if case == "fractions" and function in ("threshold_sweep", "cost_curve"):
        arguments |= {"thresholds": [0, 0.25, 0.3, float("inf")], "max_points": None}
    if case == "fractions" and function == "gains_table":
        arguments |= {"edges": [0, 0.25, 0.3], "bins": 10}
    if case == "fractions" and function == "min_cost_cutoff":
        arguments["max_flag_rate"] = 0.3
    compare(engine, frame, function, score="guess" if function == "confusion_matrix" else "s", **arguments)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_reference_data(engine, reference, function):
    frame = pl.read_csv(reference / "asah.csv").with_columns(amount=pl.col("age") / 10)
    if function == "confusion_matrix":
        compare(engine, frame, function, "gos6", "wfns")
    else:
        compare(
            engine, frame, function, "outcome", "s100b", positive="poor", group_by="gender", **OWN.get(function, {})
        )


@pytest.mark.parametrize("negative", [None, "good"])
def test_named_labels_pass_over_a_row_of_no_weight(engine, negative):
    frame = pl.DataFrame(
        {"y": ["bad", "good", "bad", "other"], "s": [0.9, 0.5, 0.2, 0.1], "w": [3.0, 2.0, 1.0, 0.0]},
    )
    labels = {"positive": "bad", "negative": negative}
    query = sqlroc.to_sql("auc", engine.load(frame), "y", "s", weight="w", dialect=engine.dialect, **labels)
    assert engine.run(query).select("auc", "n_pos", "n_neg").rows() == [(0.75, 4, 2)]


def test_more_scores_than_bins(engine):
    compare(engine, predictions(n=15_000), "roc_points", score="b")


def test_types_of_scores_and_labels(engine):
    frame = pl.DataFrame(
        {"y": [" Yes\u00a0", "no", "1", "FALSE"], "s": pl.Series([0.7, 0.7, 0.2, 0.1], dtype=pl.Float32)}
    )
    compare(engine, frame, "confusion_at", threshold=0.7)
    compare(
        engine, frame.with_columns(y=pl.Series([1.0, 0, 1, 0]), s=pl.col("s").cast(pl.Decimal(5, 2))), "confusion_at"
    )
    compare(
        engine,
        frame.with_columns(y=pl.Series(["it's \\", "a", "b", None])),
        "auc",
        positive="it's \\",
        negative=["a", "b"],
    )
    compare(engine, frame.with_columns(y=pl.Series(["Übel", "gut", "übel", "gut"])), "auc", positive="Übel")
    compare(engine, frame.clear(), "auc")


@pytest.mark.parametrize(
    ("function", "columns", "arguments", "message"),
    [
        ("auc", {"s": [float("nan"), 0.1]}, {}, "score is nan"),
        ("roc_points", {"s": [float("inf"), 0.1]}, {}, "score is inf"),
        ("auc", {"s": [2**53 + 1, 1]}, {}, "score is 9007199254740993"),
        ("auc", {"s": ["0.5", "0.1"]}, {}, "must be a number"),
        ("youden_cutoff", {"y": [2, 0]}, {}, "label is 2"),
        ("auc", {"w": [-1, 1]}, {"weight": "w"}, "weight is -1"),
        ("confusion_matrix", {"w": [None, 1]}, {"weight": "w"}, "weight is NULL"),
        ("min_cost_cutoff", {"c": [None, 1.0]}, {"cost_fp": 1, "cost_fn": "c"}, "cost_fn is NULL"),
        ("confusion_at", {"s": [1.5, 0.1]}, {}, "outside"),
        ("auc", {"y": [1.0, float("nan")]}, {"positive": 1}, "label is '?NaN"),
        ("confusion_matrix", {}, {}, "looks like a score"),
        ("auc", {"y": ["a", "b"]}, {"positive": "c"}, "a label that occurs"),
        ("auc", {"y": ["a", "b", "c"], "s": [1, 2, 3]}, {"positive": "c"}, "more than one label"),
        ("auc", {"y": ["a", "b"]}, {"positive": "a", "negative": "c"}, "label is '?b"),
    ],
)
def test_bad_rows_fail_with_our_message(engine, function, columns, arguments, message):
    source = engine.load(pl.DataFrame({"y": [1, 0], "s": [0.5, 0.1]} | columns))
    query = sqlroc.to_sql(function, source, "y", "s", dialect=engine.dialect, **arguments)
    with pytest.raises(engine.error, match=f"(?i)sqlroc: .*{message}"):
        engine.run(f"SELECT count(*) FROM ({query}) AS result")


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("roc_hull", {}, "These have: auc, "),
        ("auc", {"dialect": "mysql"}, "duckdb, postgres, spark"),
        ("auc", {"bins": 3}, "no argument 'bins'"),
        ("best_cutoff", {"min_recall": 0.9, "confidence": 0.9}, "no argument 'confidence' in standalone SQL"),
        ("auc", {"group_by": "gini"}, "name of a result column"),
        ("min_cost_cutoff", {}, "needs cost_fp and cost_fn"),
        ("best_cutoff", {"maximize": "f3"}, "one of f1"),
        ("auc_ci", {"weight": "w"}, "weight_kind is NULL"),
    ],
)
def test_bad_arguments_fail_at_once(function, arguments, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.to_sql(function, "t", "y", "s", **{"dialect": "postgres"} | arguments)


@pytest.mark.parametrize(
    "extra",
    [{}, {"cost_fp": 1, "cost_fn": "amount"}, {"positive": "true", "weight": "amount", "weight_kind": "sampling"}],
)
def test_postgres_views_equal_the_duckdb_views(postgres, extra):
    frame = predictions().with_columns(day=pl.date(2025, "fold", 3))
    options = {"prefix": "v", "group_by": "g", "period": ("day", "month"), **extra}
    postgres.con.execute(sqlroc.to_sql("views", postgres.load(frame), "y", "s", dialect="postgres", **options))
    local = DuckDB()
    sqlroc.create_views(local.con, local.load(frame), "y", "s", **options)
    for view in VIEWS:
        found, wanted = (each.run(f"SELECT * FROM v_{view}") for each in (postgres, local))
        order = [name for name in ("g", "period", "cost_ratio", "rule", "point", "bin") if name in wanted.columns]
        assert_same(found.sort(order), wanted.sort(order))


@pytest.mark.parametrize("labels", [("1", "0"), ("true", "false"), ("'yes'", "'no'")])
def test_postgres_takes_a_view_with_constant_labels(postgres, labels):
    rows = "SELECT {} AS y, 0.9 AS s UNION ALL SELECT {}, 0.2".format(*labels)
    postgres.con.execute(f"DROP VIEW IF EXISTS stacked; CREATE VIEW stacked AS {rows}")
    assert postgres.run(sqlroc.to_sql("auc", "stacked", "y", "s", dialect="postgres"))["auc"].item() == 1


def test_postgres_checks_the_labels_in_one_more_scan(postgres):
    query = sqlroc.to_sql("confusion_at", postgres.load(predictions()), "g", "s", positive="north", dialect="postgres")
    assert sum("Seq Scan" in line for (line,) in postgres.con.execute(f"EXPLAIN {query}")) == 2


def plan_tree(spark, query):
    """The physical plan, as nested (name, description, children)."""

    def tree(node):
        children = node.children()
        below = (
            [node.child()]
            if node.nodeName() == "ReusedExchange"
            else [children.apply(i) for i in range(children.size())]
        )
        return node.nodeName(), node.simpleString(200), [tree(child) for child in below]

    return tree(spark.session.sql(query)._jdf.queryExecution().executedPlan())


def is_large(name, description, children):
    """Whether a node of an ungrouped query can have as many rows as there are scores."""
    if "FLOOR" in description and (name == "Filter" or "Join" in name):  # thinning, which Spark may fold into a join
        return False
    if name in ("TakeOrderedAndProject", "WindowGroupLimit") or (
        "Aggregate" in name and not re.search(r"keys?=\[[^]]*score#", description)
    ):
        return False
    return not children or any(is_large(*child) for child in children)


@pytest.mark.parametrize("function", [name for name in FUNCTIONS if name != "confusion_matrix"])
def test_spark_spreads_every_large_window_and_sort(spark, function):
    query = sqlroc.to_sql(function, spark.load(predictions()), "y", "s", dialect="spark", **OWN.get(function, {}))
    pending, n_large = [plan_tree(spark, query)], 0
    while pending:
        name, description, children = pending.pop()
        pending += children
        if name in ("Exchange", "Window") and any(is_large(*child) for child in children):
            n_large += 1
            assert re.search(r"score#|score_bin#|rangepartitioning\(place", description), description
            assert name == "Exchange" or re.search(r"\], \[[^]]*score_bin#[^]]*\], \[score#", description), description
    assert n_large > 0 or function == "confusion_at"
