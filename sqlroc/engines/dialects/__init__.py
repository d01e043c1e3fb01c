"""The engines that standalone SQL is printed for, one file each."""

from sqlroc.engines.dialects.duckdb import DUCKDB
from sqlroc.engines.dialects.postgres import POSTGRES
from sqlroc.engines.dialects.spark import SPARK

DIALECTS = {dialect.name: dialect for dialect in (DUCKDB, POSTGRES, SPARK)}
