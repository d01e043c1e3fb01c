-- BigQuery's types, and subqueries in place of lambdas.

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS typeof(x) IN ('FLOAT64', 'INT64', 'NUMERIC', 'BIGNUMERIC');

-- BigQuery has no FLOAT of 32 bits.
CREATE OR REPLACE MACRO sqlroc_is_float(x) AS false;

CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS typeof(x) = 'STRING';

-- A number of any type as a BIGNUMERIC, which keeps all of its digits.
CREATE OR REPLACE MACRO sqlroc_exact(x) AS TRY_CAST(CAST(x AS VARCHAR) AS BIGDECIMAL);

-- 9007199254740992 is 2^53.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN typeof(x) = 'INT64' THEN abs(sqlroc_exact(x)) > 9007199254740992
    WHEN typeof(x) IN ('NUMERIC', 'BIGNUMERIC')
        THEN sqlroc_exact(CAST(sqlroc_exact(x) AS DOUBLE)) IS DISTINCT FROM sqlroc_exact(x)
    ELSE false
END;

-- As text, 1.0 is 1 here.
CREATE OR REPLACE MACRO sqlroc_truth(label) AS sqlroc_text_truth(label);

CREATE OR REPLACE MACRO sqlroc_fail(message) AS CAST(error('sqlroc: ' || message) AS BOOLEAN);

CREATE OR REPLACE MACRO sqlroc_kind(x) AS
CASE typeof(x)
    WHEN 'INT64' THEN 'INTEGER'
    WHEN 'DATE' THEN 'DATE'
    WHEN 'DATETIME' THEN 'TIMESTAMP'
    WHEN 'TIMESTAMP' THEN 'TIMESTAMP WITH TIME ZONE'
    ELSE 'OTHER'
END;

-- The microseconds since 1970. A moment without a zone is taken to be in UTC.
CREATE OR REPLACE MACRO sqlroc_micros(x) AS native.unix_micros(CAST(CAST(x AS VARCHAR) AS TIMESTAMPTZ));

-- Those microseconds as a date and a time in UTC.
CREATE OR REPLACE MACRO sqlroc_moment_text(micros) AS
native.format_timestamp('%Y-%m-%d %H:%M:%E6S', native.timestamp_micros(CAST(micros AS BIGINT)), 'UTC');

CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS (SELECT body FROM unnest([value]) AS named(variable));

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
(SELECT sum(term) FROM unnest(generate_series(first, last)) AS numbers(sqlroc_k));
