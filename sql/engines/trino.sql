-- Trino's types.

-- Whether the type is an integer's.
CREATE OR REPLACE MACRO sqlroc_is_int(x) AS typeof(x) IN ('tinyint', 'smallint', 'integer', 'bigint');

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
typeof(x) IN ('double', 'real', 'unknown') OR sqlroc_is_int(x) OR starts_with(typeof(x), 'decimal');

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS typeof(x) = 'real';

CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS starts_with(typeof(x), 'varchar') OR starts_with(typeof(x), 'char');

-- A cast writes 0.5 as 5.0E-1.
CREATE OR REPLACE MACRO sqlroc_as_text(x) AS
CASE WHEN typeof(x) IN ('double', 'real') AND x IS NOT NULL THEN native.format('%s', x) ELSE CAST(x AS VARCHAR) END;

-- 9007199254740992 is 2^53.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN typeof(x) = 'bigint'
        THEN TRY_CAST(CAST(x AS VARCHAR) AS BIGINT) NOT BETWEEN -9007199254740992 AND 9007199254740992
    WHEN starts_with(typeof(x), 'decimal') THEN sqlroc_rounds(CAST(x AS VARCHAR))
    ELSE false
END;

CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN typeof(label) = 'boolean' THEN TRY_CAST(label AS BOOLEAN)
    WHEN sqlroc_is_varchar(label) THEN sqlroc_text_truth(label)
    ELSE CASE TRY_CAST(label AS DOUBLE) WHEN 1 THEN true WHEN 0 THEN false END
END;

CREATE OR REPLACE MACRO sqlroc_fail(message) AS CAST(fail('sqlroc: ' || message) AS BOOLEAN);

CREATE OR REPLACE MACRO sqlroc_kind(x) AS
CASE
    WHEN sqlroc_is_int(x) THEN 'INTEGER'
    WHEN typeof(x) = 'date' THEN 'DATE'
    WHEN typeof(x) LIKE 'timestamp%zone' THEN 'TIMESTAMP WITH TIME ZONE'
    WHEN starts_with(typeof(x), 'timestamp') THEN 'TIMESTAMP'
    ELSE 'OTHER'
END;

-- The microseconds since 1970. A moment without a zone is taken to be in UTC.
CREATE OR REPLACE MACRO sqlroc_micros(x) AS
round(1e6 * native.to_unixtime(CAST(
    CAST(x AS VARCHAR) || CASE WHEN typeof(x) LIKE '%zone' THEN '' ELSE ' UTC' END AS TIMESTAMPTZ(6)
)));

-- Those microseconds as a date and a time in UTC.
CREATE OR REPLACE MACRO sqlroc_moment_text(micros) AS
native.date_format(
    native.at_timezone(native.from_unixtime_nanos(CAST(micros AS BIGINT) * 1000), 'UTC'), '%Y-%m-%d %H:%i:%s.%f');
