-- PostgreSQL's types, and subqueries in place of lambdas.

-- The type of this name, to compare with pg_typeof().
CREATE OR REPLACE MACRO sqlroc_type(name) AS CAST(name AS REGTYPE);

CREATE OR REPLACE MACRO sqlroc_has_type(x, name) AS pg_typeof(x) = sqlroc_type(name);

-- Whether the type is an integer's.
CREATE OR REPLACE MACRO sqlroc_is_int(x) AS
pg_typeof(x) IN (sqlroc_type('int4'), sqlroc_type('int8'), sqlroc_type('int2'));

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
pg_typeof(x) IN (sqlroc_type('float8'), sqlroc_type('float4'), sqlroc_type('numeric')) OR sqlroc_is_int(x);

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS sqlroc_has_type(x, 'float4');

CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS
pg_typeof(x) IN (sqlroc_type('text'), sqlroc_type('varchar'), sqlroc_type('bpchar'));

-- A value as text, which is not worked out before the query runs. PostgreSQL works out a cast of constants even in a
-- branch that no row takes, but it never works out concat() early.
CREATE OR REPLACE MACRO sqlroc_late_text(x) AS pg_catalog.concat('') || CAST(x AS VARCHAR);

-- A number of any type as a NUMERIC, which keeps all of its digits.
CREATE OR REPLACE MACRO sqlroc_exact(x) AS CAST(sqlroc_late_text(x) AS pg_catalog.numeric);

-- 9007199254740992 is 2^53.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN sqlroc_has_type(x, 'int8') THEN abs(sqlroc_exact(x)) > 9007199254740992
    WHEN sqlroc_has_type(x, 'numeric') THEN sqlroc_exact(CAST(sqlroc_exact(x) AS DOUBLE)) <> sqlroc_exact(x)
    ELSE false
END;

-- The usual labels come first, since text is quicker to compare than to tidy.
CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE CAST(label AS VARCHAR)
    WHEN 'false' THEN false WHEN 'true' THEN true WHEN '0' THEN false WHEN '1' THEN true
    ELSE CASE
        WHEN sqlroc_is_number(label) THEN CASE sqlroc_exact(label) WHEN 1 THEN true WHEN 0 THEN false END
        ELSE sqlroc_text_truth(label)
    END
END;

CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN lower(CAST(trim_scale(sqlroc_exact(label)) AS VARCHAR))
    ELSE sqlroc_bare_text(label)
END;

-- A cast to REAL fails outside its range, which these bounds are.
CREATE OR REPLACE MACRO sqlroc_as_float(x) AS CASE WHEN abs(x) BETWEEN 1e-45 AND 3.4e38 THEN CAST(x AS FLOAT) END;

-- Plain SQL cannot raise an error, but a failed cast quotes its text.
CREATE OR REPLACE MACRO sqlroc_fail(message) AS CAST(pg_catalog.concat('sqlroc: ') || message AS BOOLEAN);

-- A date or a timestamp as a clock in UTC shows it. One without a zone stays as it is.
CREATE OR REPLACE MACRO sqlroc_in_utc(moment) AS to_timestamp(extract(epoch FROM moment)) AT TIME ZONE 'UTC';

CREATE OR REPLACE MACRO sqlroc_kind(x) AS
CASE
    WHEN sqlroc_is_int(x) THEN 'INTEGER'
    WHEN sqlroc_has_type(x, 'date') THEN 'DATE'
    WHEN sqlroc_has_type(x, 'timestamp') THEN 'TIMESTAMP'
    WHEN sqlroc_has_type(x, 'timestamptz') THEN 'TIMESTAMP WITH TIME ZONE'
    ELSE 'OTHER'
END;

-- The microseconds since 1970. A moment without a zone is taken to be in UTC.
CREATE OR REPLACE MACRO sqlroc_micros(x) AS
1000000 * CASE
    WHEN sqlroc_has_type(x, 'timestamptz') THEN extract(epoch FROM CAST(sqlroc_late_text(x) AS TIMESTAMPTZ))
    ELSE extract(epoch FROM CAST(sqlroc_late_text(x) AS TIMESTAMP))
END;

-- Those microseconds as a date and a time in UTC.
CREATE OR REPLACE MACRO sqlroc_moment_text(micros) AS
native.to_char(to_timestamp(micros / 1e6) AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US');

-- Without the OFFSET, PostgreSQL would copy the value to each use.
CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS
(SELECT body FROM (SELECT value AS variable OFFSET 0) AS named);

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
(SELECT sum(term) FROM generate_series(first, last) AS numbers(sqlroc_k));

-- PostgreSQL takes a result that rounds to 0 for an error. exp(-700) is 1e-304, just short of that.
CREATE OR REPLACE MACRO sqlroc_exp(x) AS exp(greatest(x, -700)) - exp(CAST(-700 AS DOUBLE));

-- A sum of BIGINTs would be a slow NUMERIC.
CREATE OR REPLACE MACRO sqlroc_total(x) AS CAST(sum(x) AS DOUBLE);

-- The join runs in one process, but the scan can compare in many. The mark on the WHERE has the pass compare_first move
-- it there.
CREATE OR REPLACE MACRO sqlroc_opened_rows(binned_rows, bins) AS TABLE
SELECT r.*
FROM query_table(binned_rows) AS r
JOIN query_table(bins) AS b ON b.is_open AND r.score_bin = b.bin AND r.grp IS NOT DISTINCT FROM b.grp
WHERE /* sqlglot.meta compare_first */ r.score >= (SELECT min(b.score) FROM query_table(bins) AS b WHERE b.is_open)
    AND r.score <= (SELECT max(b.high) FROM query_table(bins) AS b WHERE b.is_open);
