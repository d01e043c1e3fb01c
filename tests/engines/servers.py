"""Each engine, started on loopback or in this process. One loads a frame as a table, and runs a query into a frame."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import polars as pl
from support import CONDA

MOMENT, UTC_MOMENT = pl.Datetime("us"), pl.Datetime("us", "UTC")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def declared(frame, types):
    """The columns of a CREATE TABLE."""
    return ", ".join('"{}" {}'.format(name.replace('"', '""'), types[kind]) for name, kind in frame.schema.items())


STANDARD_TYPES = {
    pl.Boolean(): "boolean",
    pl.Int32(): "integer",
    pl.Int64(): "bigint",
    pl.Float64(): "double precision",
    pl.Float32(): "real",
    pl.Decimal(5, 2): "decimal(5, 2)",
    pl.Decimal(30, 20): "decimal(30, 20)",
    pl.String(): "varchar",
    pl.Date(): "date",
    MOMENT: "timestamp(6)",
    UTC_MOMENT: "timestamp(6) with time zone",
}


class DuckDB:
    dialect, error = "duckdb", duckdb.Error

    def __init__(self):
        self.con = duckdb.connect()
        self.con.execute("CREATE SCHEMA shop")

    def load(self, frame, name="my scores"):
        self.con.register("frame", frame.to_arrow())
        self.con.execute(f'CREATE OR REPLACE TABLE shop."{name}" AS FROM frame')
        return f'shop."{name}"'

    def run(self, query):
        return self.con.sql(query).pl()


class Postgres:
    dialect = "postgres"

    def __init__(self, port):
        import psycopg

        self.error = psycopg.Error
        self.con = psycopg.connect(host="127.0.0.1", port=port, user="sqlroc", dbname="postgres", autocommit=True)
        self.con.execute("CREATE SCHEMA shop")

    def load(self, frame, name="my scores"):
        table = f'shop."{name}"'
        self.con.execute(f"DROP TABLE IF EXISTS {table} CASCADE")
        self.con.execute(f"CREATE TABLE {table} ({declared(frame, STANDARD_TYPES)})")
        with self.con.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
            copy.write(frame.write_csv(include_header=False))
        self.con.execute(f"ANALYZE {table}")
        return f"shop.{name}"

    def run(self, query):
        cursor = self.con.execute(query)
        types = {16: pl.Boolean, 20: pl.Int64, 701: pl.Float64, 25: pl.String, 1043: pl.String, 1082: pl.Date}
        schema = {each.name: types.get(each.type_code) for each in cursor.description}
        return pl.DataFrame(cursor.fetchall(), schema, orient="row")


@contextmanager
def postgres():
    """A throwaway cluster. PostgreSQL refuses to run as root."""
    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    user, port = "postgres" if os.geteuid() == 0 else getpass.getuser(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=sqlroc", "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off")
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


class Spark:
    dialect = "spark"

    def __init__(self, session, folder):
        from py4j.protocol import Py4JJavaError
        from pyspark.errors import PySparkException

        self.session, self.folder, self.error = session, folder, (PySparkException, Py4JJavaError)

    def load(self, frame, name="scores"):
        folder = tempfile.mkdtemp(dir=self.folder)
        for part in range(2):
            frame.gather_every(2, part).write_parquet(f"{folder}/{part}.parquet")
        self.session.read.parquet(folder).createOrReplaceGlobalTempView(name)
        return f"global_temp.{name}"

    def run(self, query):
        return pl.DataFrame(self.session.sql(query).toArrow())


@contextmanager
def spark(settings):
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        local = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.warehouse.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        with SparkSession.builder.master("local[2]").config(map=local | settings).getOrCreate() as session:
            session.sparkContext.setLogLevel("OFF")
            yield Spark(session, folder)


class Trino:
    dialect = "trino"

    def __init__(self, port):
        import trino

        self.error = trino.exceptions.TrinoQueryError
        self.cursor = trino.dbapi.connect(host="127.0.0.1", port=port, user="sqlroc", catalog="memory").cursor()

    def execute(self, query):
        return self.cursor.execute(query).fetchall()

    def load(self, frame, name="my scores"):
        """The rows go as one JSON text, which Trino reads much faster than VALUES."""
        table, columns = f'default."{name}"', declared(frame, STANDARD_TYPES)
        self.execute(f"DROP TABLE IF EXISTS {table}")
        rows = frame.select(pl.concat_list(pl.all().cast(pl.String)).alias("cells")).write_json().replace("'", "''")
        cells = ", ".join(f"cells[{number}]" for number in range(1, frame.width + 1))
        source = (
            f"UNNEST(CAST(JSON '{rows.replace('inf', 'Infinity')}' AS ARRAY(ROW(cells ARRAY(VARCHAR))))) AS t(cells)"
        )
        self.execute(f"CREATE TABLE {table} AS SELECT CAST(ROW({cells}) AS ROW({columns})).* FROM {source}")
        return f"default.{name}"

    def run(self, query):
        rows = self.execute(query)
        types = {"boolean": pl.Boolean, "bigint": pl.Int64, "double": pl.Float64, "varchar": pl.String, "date": pl.Date}
        schema = {each.name: types.get(each.type_code.partition("(")[0]) for each in self.cursor.description}
        return pl.DataFrame(rows, schema, orient="row")


@contextmanager
def trino(java_options):
    """One node with the memory connector alone, and otherwise Trino's default limits."""
    from trino.exceptions import Error

    server, port = CONDA / "opt/trino-server", free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "etc/catalog").mkdir(parents=True)
        (folder / "etc/catalog/memory.properties").write_text("connector.name=memory\nmemory.max-data-per-node=2GB\n")
        (folder / "plugin").mkdir()
        (folder / "plugin/memory").symlink_to(server / "plugin/memory")
        (folder / "etc/config.properties").write_text(
            f"node.environment=test\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n"
            f"http-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\nweb-ui.enabled=false\n"
        )
        command = [CONDA / "bin/java", *java_options, "-cp", f"{server}/lib/*", "-Dconfig=etc/config.properties"]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen([*command, "io.trino.server.TrinoServer"], cwd=folder, stdout=log, stderr=log)
        try:
            engine, deadline = Trino(port), time.monotonic() + 300
            while True:
                with suppress(Error):
                    engine.execute("CREATE TABLE IF NOT EXISTS default.started AS SELECT 1 AS one")
                    break
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-3000:]
                time.sleep(0.5)
            yield engine
        finally:
            process.kill()
            process.wait()


class ZetaSql:
    """Google's reference implementation of BigQuery's language. Its tables are put before the query, as CTEs."""

    dialect = "bigquery"

    def __init__(self):
        from zetasql import api, types
        from zetasql.core.exceptions import ServerError

        language = types.LanguageOptions.maximum_features()
        language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
        self.catalog = api.CatalogBuilder("shop").with_builtin_functions(functions).build()
        self.options = types.AnalyzerOptions(language_options=language, default_timezone="UTC")
        self.error, self.tables = ServerError, {}

    def load(self, frame, name="my scores"):
        types = {pl.Boolean: "BOOL", pl.Int64: "INT64", pl.String: "STRING", pl.Date: "DATE", pl.Decimal: "BIGNUMERIC"}
        types[pl.Int32] = "INT64"
        columns = []
        for number, (column, kind) in enumerate(frame.schema.items()):
            moment = "TIMESTAMP" if kind == UTC_MOMENT else "DATETIME" if kind == MOMENT else "FLOAT64"
            escaped = column.replace("\\", "\\\\").replace("`", "\\`")
            columns.append(f"CAST(c{number} AS {types.get(kind.base_type(), moment)}) AS `{escaped}`")
        cells = ", ".join(f"c{number} STRING" for number in range(frame.width))
        rows = ", ".join(f"({', '.join('NULL' if x is None else repr(str(x)) for x in row)})" for row in frame.rows())
        self.tables[name] = f"SELECT {', '.join(columns)} FROM UNNEST(ARRAY<STRUCT<{cells}>>[{rows}])"
        return name

    def run(self, query):
        from zetasql.api import PreparedQuery

        tables = ", ".join(f"`{name}` AS ({rows})" for name, rows in self.tables.items())
        builder = PreparedQuery.builder().set_analyzer_options(self.options).set_catalog(self.catalog)
        with builder.set_sql(f"WITH {tables} ({query})").prepare() as prepared:
            table = prepared.execute().content.table_data
            kinds = {each.name: each.type.type_kind.name.removeprefix("TYPE_").lower() for each in prepared.columns}
        types = {"bool": pl.Boolean, "int64": pl.Int64, "double": pl.Float64, "string": pl.String, "date": pl.Date}
        rows = [
            [getattr(cell, f"{kind}_value") for cell, kind in zip(row.cell, kinds.values(), strict=True)]
            for row in (table.row if table else [])
        ]
        return pl.DataFrame(rows, {name: types[kind] for name, kind in kinds.items()}, orient="row")
