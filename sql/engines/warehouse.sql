-- What replaces base/types.sql on every engine but DuckDB. None can choose a type by another's, so weighted counts
-- are always DOUBLE. Each checks types before it runs a query, so a value of an unknown type passes through text.

-- No type counts exactly here, since products of counts are DOUBLEs.
CREATE OR REPLACE MACRO sqlroc_is_integer(x) AS false;

CREATE OR REPLACE MACRO sqlroc_double(x) AS CAST(x AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_wide(total) AS CAST(total AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_wide_total(x) AS sum(x);

CREATE OR REPLACE MACRO sqlroc_like(x, model) AS x;

-- Replaceable: takes any value, and gives its text, with a number in plain digits where the engine can.
CREATE OR REPLACE MACRO sqlroc_as_text(x) AS CAST(x AS VARCHAR);

-- DuckDB's trim also takes the no-break space, chr(160), that spreadsheets leave.
CREATE OR REPLACE MACRO sqlroc_bare_text(x) AS lower(trim(sqlroc_as_text(x), ' ' || chr(160)));

-- Classes of different types are left to the engine.
CREATE OR REPLACE MACRO sqlroc_check_comparable(actual, predicted) AS true;

-- This and isnan stand in for functions of DuckDB's own, as fsum does below.
CREATE OR REPLACE MACRO isfinite(x) AS abs(x) < CAST('Infinity' AS DOUBLE);

CREATE OR REPLACE MACRO isnan(x) AS NOT abs(x) <= CAST('Infinity' AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_show(x) AS coalesce(sqlroc_as_text(x), 'NULL');

-- Counts stay whole numbers, and every other sum a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_total(x) AS sum(x);

CREATE OR REPLACE MACRO sqlroc_count(total) AS total;

-- sqlroc_is_weighted() is defined as the query is written, and says whether the call has a weight.
CREATE OR REPLACE MACRO sqlroc_is_whole_count(total) AS NOT sqlroc_is_weighted();

CREATE OR REPLACE MACRO sqlroc_weight(x) AS
CASE WHEN sqlroc_is_weighted() THEN CAST(x AS DOUBLE) ELSE CAST(x AS BIGINT) END;

-- An argument that is left out is a constant, and so is settled before the query is written.
CREATE OR REPLACE MACRO sqlroc_is_absent(x) AS false;

-- A score must be a number here.
CREATE OR REPLACE MACRO sqlroc_is_boolean(x) AS false;

CREATE OR REPLACE MACRO sqlroc_is_nested(x) AS false;

CREATE OR REPLACE MACRO fsum(x) AS sum(x);

CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN regexp_replace(sqlroc_bare_text(label), '[.]0+$', '')
    ELSE sqlroc_bare_text(label)
END;

-- Whether the type is a date's or a timestamp's.
CREATE OR REPLACE MACRO sqlroc_is_moment(x) AS sqlroc_kind(x) = 'DATE' OR sqlroc_kind(x) LIKE 'TIMESTAMP%';

-- A reference without a zone is in UTC.
CREATE OR REPLACE MACRO sqlroc_is_reference(value, reference) AS
coalesce(
    CASE
        WHEN sqlroc_is_varchar(value)
            THEN sqlroc_as_text(value) = reference OR sqlroc_is_zoned_midnight(sqlroc_as_text(value), reference)
        WHEN sqlroc_is_moment(value) THEN sqlroc_micros(value) = sqlroc_computed(CASE
            WHEN NOT regexp_matches(reference, '^[0-9]{4}-') THEN NULL
            WHEN sqlroc_written_zone(reference) = '' THEN epoch_us(TRY_CAST(reference AS TIMESTAMP))
            ELSE epoch_us(TRY_CAST(reference AS TIMESTAMPTZ))
        END)
        WHEN sqlroc_is_number(value)
            THEN sqlroc_bare_text(value) = reference OR NOT sqlroc_loses_digits(value)
                AND sqlroc_text_number(value) = sqlroc_computed(TRY_CAST(reference AS DOUBLE))
        ELSE sqlroc_bare_text(value) = lower(reference)
    END,
    false
);

-- A number of any type as a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_text_number(x) AS CAST(sqlroc_as_text(x) AS DOUBLE);

CREATE OR REPLACE MACRO sqlroc_which_occur(x) AS 'One is ' || min(sqlroc_show(x)) OVER () || '.';

-- For error_slices. Each dialect gives sqlroc_kind, sqlroc_micros of a moment, and sqlroc_moment_text of those.
CREATE OR REPLACE MACRO sqlroc_position(x) AS
CASE
    WHEN sqlroc_is_moment(x) THEN CAST(sqlroc_micros(x) AS DOUBLE)
    WHEN NOT sqlroc_is_number(x) OR sqlroc_loses_digits(x) THEN NULL
    WHEN isfinite(sqlroc_text_number(x)) THEN sqlroc_text_number(x)
END;

-- A cut between slices, written as DuckDB would write a value of this kind. Below 1e15 a whole number fits a BIGINT and
-- is exact.
CREATE OR REPLACE MACRO sqlroc_position_text(x, kind) AS
CASE
    WHEN kind = 'INTEGER' THEN CAST(CAST(x AS BIGINT) AS VARCHAR)
    WHEN kind = 'DATE' THEN substring(sqlroc_moment_text(x), 1, 10)
    WHEN kind LIKE 'TIMESTAMP%'
        THEN rtrim(rtrim(sqlroc_moment_text(x), '0'), '.') || CASE WHEN kind LIKE '%ZONE' THEN '+00' ELSE '' END
    WHEN x = floor(x) AND abs(x) < 1e15 THEN CAST(CAST(x AS BIGINT) AS VARCHAR) || '.0'
    ELSE sqlroc_as_text(x)
END;

-- Whether a decimal, given as text, has digits that a DOUBLE drops. The widest decimal has 38 digits. With 20 of them
-- after the point, it holds numbers below 1e18.
CREATE OR REPLACE MACRO sqlroc_rounds(digits) AS
abs(TRY_CAST(digits AS DOUBLE)) >= 1e18
OR TRY_CAST(sqlroc_as_text(TRY_CAST(digits AS DOUBLE)) AS DECIMAL(38, 20))
    IS DISTINCT FROM TRY_CAST(digits AS DECIMAL(38, 20));
