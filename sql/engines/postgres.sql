-- PostgreSQL resolves types before it runs a query, so values of an unknown type pass through text.

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
pg_typeof(x) = ANY(CAST('{int2, int4, int8, float4, float8, numeric}' AS REGTYPE[]));

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS pg_typeof(x) = CAST('float4' AS REGTYPE);

CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE pg_typeof(x)
    WHEN CAST('int8' AS REGTYPE) THEN abs(sqlroc_exact(x)) > 9007199254740992
    WHEN CAST('numeric' AS REGTYPE) THEN sqlroc_exact(CAST(x AS DOUBLE)) <> sqlroc_exact(x)
    ELSE false
END;

CREATE OR REPLACE MACRO sqlroc_exact(x) AS CAST(pg_catalog.concat('') || CAST(x AS VARCHAR) AS pg_catalog.numeric);

CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN CASE sqlroc_exact(label) WHEN 1 THEN true WHEN 0 THEN false END
    ELSE sqlroc_text_truth(label)
END;

CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN lower(CAST(trim_scale(sqlroc_exact(label)) AS VARCHAR))
    ELSE sqlroc_bare_text(label)
END;

-- A cast to REAL fails outside its range.
CREATE OR REPLACE MACRO sqlroc_as_float(x) AS
CASE WHEN abs(x) BETWEEN 1e-45 AND 3.4e38 THEN CAST(x AS FLOAT) END;

-- Plain SQL cannot raise an error, but a failed cast quotes its text. PostgreSQL works out a cast of
-- constants even in a branch that no row takes, but it never works out concat() ahead of time.
CREATE OR REPLACE MACRO sqlroc_fail(message) AS CAST(pg_catalog.concat('sqlroc: ') || message AS BOOLEAN);

CREATE OR REPLACE MACRO sqlroc_in_utc(moment) AS to_timestamp(extract(epoch FROM moment)) AT TIME ZONE 'UTC';
