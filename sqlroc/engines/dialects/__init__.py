"""The engines that standalone SQL is printed for, one file each."""

from sqlroc.engines.dialects.bigquery import BIGQUERY
from sqlroc.engines.dialects.duckdb import DUCKDB
from sqlroc.engines.dialects.postgres import POSTGRES
from sqlroc.engines.dialects.spark import SPARK
from sqlroc.engines.dialects.trino import TRINO

DIALECTS = {dialect.name: dialect for dialect in (DUCKDB, POSTGRES, SPARK, TRINO, BIGQUERY)}
