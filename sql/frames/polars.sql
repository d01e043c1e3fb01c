-- What depends on DuckDB's types, where Polars evaluates the formulas. Every argument is a checked number there.

CREATE OR REPLACE MACRO sqlroc_is_integer(x) AS false;

CREATE OR REPLACE MACRO sqlroc_double(x) AS CAST(x AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_wide(total) AS CAST(total AS DOUBLE);
