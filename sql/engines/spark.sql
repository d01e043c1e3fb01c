-- Spark's types.

-- Whether the type is an integer's.
CREATE OR REPLACE MACRO sqlroc_is_int(x) AS typeof(x) IN ('tinyint', 'smallint', 'int', 'bigint');

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
typeof(x) IN ('double', 'float', 'void') OR sqlroc_is_int(x) OR typeof(x) LIKE 'decimal%';

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS typeof(x) = 'float';

-- The name of a collation may follow.
CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS typeof(x) LIKE 'string%' OR typeof(x) LIKE '%char(%';

-- 9007199254740992 is 2^53.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN typeof(x) = 'bigint'
        THEN TRY_CAST(sqlroc_as_text(x) AS BIGINT) NOT BETWEEN -9007199254740992 AND 9007199254740992
    WHEN typeof(x) LIKE 'decimal%' THEN sqlroc_rounds(sqlroc_as_text(x))
    ELSE false
END;

CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN sqlroc_is_varchar(label) THEN sqlroc_text_truth(label)
    ELSE CASE TRY_CAST(label AS DOUBLE) WHEN 1 THEN true WHEN 0 THEN false END
END;

CREATE OR REPLACE MACRO sqlroc_fail(message) AS raise_error('sqlroc: ' || message);

CREATE OR REPLACE MACRO sqlroc_kind(x) AS
CASE
    WHEN sqlroc_is_int(x) THEN 'INTEGER'
    WHEN typeof(x) = 'date' THEN 'DATE'
    WHEN typeof(x) = 'timestamp_ntz' THEN 'TIMESTAMP'
    WHEN typeof(x) = 'timestamp' THEN 'TIMESTAMP WITH TIME ZONE'
    ELSE 'OTHER'
END;

-- The microseconds since 1970. A moment without a zone is taken to be in UTC.
CREATE OR REPLACE MACRO sqlroc_micros(x) AS
native.unix_micros(CAST(
    sqlroc_as_text(x) || CASE typeof(x) WHEN 'timestamp' THEN '' WHEN 'date' THEN ' 00:00:00Z' ELSE 'Z' END
    AS TIMESTAMPTZ
));

-- Those microseconds as a date and a time in UTC.
CREATE OR REPLACE MACRO sqlroc_moment_text(micros) AS
native.date_format(
    native.convert_timezone(current_timezone(), 'UTC', native.timestamp_micros(CAST(micros AS BIGINT))),
    'yyyy-MM-dd HH:mm:ss.SSSSSS'
);
