"""The NumPy code that DuckDB and Polars call: the sweeps of arrays, and users' own metrics."""
