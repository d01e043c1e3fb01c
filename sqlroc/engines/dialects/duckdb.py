"""DuckDB, where the macros are not installed."""

from sqlroc.engines.translation import Dialect

DUCKDB = Dialect("duckdb", macro_files=())
