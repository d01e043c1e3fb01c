-- What replaces base/types.sql on both PostgreSQL and Spark. Neither can choose a type by another's,
-- so weighted counts are always DOUBLE.

CREATE OR REPLACE MACRO sqlroc_is_integer(x) AS false;

CREATE OR REPLACE MACRO sqlroc_double(x) AS CAST(x AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_wide(total) AS CAST(total AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_wide_total(x) AS sum(x);

CREATE OR REPLACE MACRO sqlroc_like(x, model) AS x;

-- DuckDB's trim also takes the no-break space that spreadsheets leave.
CREATE OR REPLACE MACRO sqlroc_bare_text(x) AS lower(trim(CAST(x AS VARCHAR), ' ' || chr(160)));

-- Classes of different types are left to the engine.
CREATE OR REPLACE MACRO sqlroc_check_comparable(actual, predicted) AS true;

-- Both engines sort NaN above infinity, and hold it equal to itself.
CREATE OR REPLACE MACRO isfinite(x) AS abs(x) < CAST('Infinity' AS DOUBLE);

CREATE OR REPLACE MACRO isnan(x) AS x = CAST('NaN' AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_show(x) AS coalesce(CAST(x AS VARCHAR), 'NULL');

-- Counts stay whole numbers, and every other sum a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_total(x) AS sum(x);

CREATE OR REPLACE MACRO sqlroc_count(total) AS total;

CREATE OR REPLACE MACRO sqlroc_is_whole_count(total) AS NOT sqlroc_is_weighted();

CREATE OR REPLACE MACRO sqlroc_weight(x) AS
CASE WHEN sqlroc_is_weighted() THEN CAST(x AS DOUBLE) ELSE CAST(x AS BIGINT) END;

-- An argument that is left out is a constant, and so is settled before the query is written.
CREATE OR REPLACE MACRO sqlroc_is_absent(x) AS false;

-- A score must be a number here.
CREATE OR REPLACE MACRO sqlroc_is_boolean(x) AS false;

CREATE OR REPLACE MACRO sqlroc_is_nested(x) AS false;
