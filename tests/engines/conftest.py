import importlib.util
import shutil

import pytest
import servers
from support import CONDA

from sqlroc.engines.dialects import DIALECTS

# On a few rows, compiling a query takes far longer than running it.
QUICK_JAVA = "-XX:TieredStopAtLevel=1"
SPARK_SETTINGS = {
    "spark.driver.memory": "3g",
    "spark.driver.extraJavaOptions": f"{QUICK_JAVA} -XX:ReservedCodeCacheSize=256m",
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.adaptive.enabled": "false",  # keeps all partitions in use
    "spark.sql.codegen.wholeStage": "false",
}


@pytest.fixture(scope="session")
def duckdb():
    return servers.DuckDB()


@pytest.fixture(scope="session")
def postgres(require):
    require(importlib.util.find_spec("psycopg"), "psycopg and PostgreSQL")
    with servers.postgres() as engine:
        yield engine


@pytest.fixture(scope="session")
def spark(require):
    require(importlib.util.find_spec("pyspark") and shutil.which("java"), "PySpark and Java")
    with servers.spark(SPARK_SETTINGS) as engine:
        yield engine


@pytest.fixture(scope="session")
def trino(require):
    require(importlib.util.find_spec("trino") and CONDA.is_dir(), "Trino")
    with servers.trino(["-Xmx3g", QUICK_JAVA, "-XX:ReservedCodeCacheSize=256m"]) as engine:
        yield engine


@pytest.fixture(scope="session")
def bigquery(require):
    require(importlib.util.find_spec("zetasql"), "ZetaSQL")
    return servers.ZetaSql()


# With --dist loadgroup, each server is started by one worker only.
@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in DIALECTS])
def engine(request):
    return request.getfixturevalue(request.param)
