-- What depends on DuckDB's types. Tests of typeof() are settled before any row is read.

CREATE OR REPLACE MACRO sqlroc_is_integer(x) AS regexp_matches(typeof(x), '^[A-Z]*INT(EGER)?$');

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
regexp_matches(typeof(x), '^([A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)|"?NULL"?)$');

CREATE OR REPLACE MACRO sqlroc_is_text(x) AS regexp_matches(typeof(x), '^(VARCHAR|ENUM)');

CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS typeof(x) = 'VARCHAR';

CREATE OR REPLACE MACRO sqlroc_is_absent(x) AS typeof(x) = typeof(NULL);

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS typeof(x) = 'FLOAT';

CREATE OR REPLACE MACRO sqlroc_as_float(x) AS TRY_CAST(x AS FLOAT);

CREATE OR REPLACE MACRO sqlroc_is_long_decimal(x) AS
regexp_matches(typeof(x), '^DECIMAL\((1[6-9]|[23]\d),');

-- The nearest DOUBLE, or NULL for a non-number. DuckDB's own cast of a long DECIMAL, such as the
-- literal 0.9136340002842525, can be one bit off, which would unflag the row that has that score.
CREATE OR REPLACE MACRO sqlroc_double(x) AS
CASE
    WHEN sqlroc_is_long_decimal(x) THEN TRY_CAST(CAST(x AS VARCHAR) AS DOUBLE)
    WHEN sqlroc_is_number(x) THEN TRY_CAST(x AS DOUBLE)
END;

-- A score as a DOUBLE. A boolean one is 0 or 1.
CREATE OR REPLACE MACRO sqlroc_is_boolean(x) AS typeof(x) = 'BOOLEAN';

CREATE OR REPLACE MACRO sqlroc_score(x) AS
CASE WHEN sqlroc_is_boolean(x) THEN TRY_CAST(x AS DOUBLE) ELSE sqlroc_double(x) END;

CREATE OR REPLACE MACRO sqlroc_is_nested(x) AS regexp_matches(typeof(x), '^STRUCT|^MAP|\]$');

-- Whether x has digits that a DOUBLE drops, so that two different values could merge.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN sqlroc_is_integer(x)
        THEN coalesce(TRY_CAST(x AS BIGINT) NOT BETWEEN -9007199254740992 AND 9007199254740992, true)
    WHEN sqlroc_is_long_decimal(x)
        THEN cast_to_type(CAST(CAST(CAST(x AS VARCHAR) AS DOUBLE) AS VARCHAR), x) <> x
    ELSE false
END;

-- A sum of weights: BIGINT or DOUBLE.
CREATE OR REPLACE MACRO sqlroc_count(total) AS replace_type(total, NULL::HUGEINT, NULL::BIGINT);

-- Adds up a weight or a cost. A plain sum of a million fractions is off in the 11th digit, enough
-- to decide between equally good cutoffs; fsum is not.
CREATE OR REPLACE MACRO sqlroc_wide_total(x) AS
CASE WHEN typeof(sum(x)) = 'HUGEINT' THEN sum(x) ELSE cast_to_type(fsum(x), sum(x)) END;

CREATE OR REPLACE MACRO sqlroc_total(x) AS sqlroc_count(sqlroc_wide_total(x));

CREATE OR REPLACE MACRO sqlroc_is_whole_count(total) AS typeof(total) = 'BIGINT';

-- A count that can be multiplied by another without overflow or, if whole, rounding.
CREATE OR REPLACE MACRO sqlroc_wide(total) AS replace_type(total, NULL::BIGINT, NULL::HUGEINT);

-- A weight: BIGINT for any integer type, otherwise DOUBLE.
CREATE OR REPLACE MACRO sqlroc_weight(x) AS
sqlroc_count(replace_type(
    replace_type(replace_type(replace_type(
        x, NULL::VARCHAR, NULL::DOUBLE), NULL::BOOLEAN, NULL::BIGINT), NULL::UHUGEINT, NULL::BIGINT
    ) // 1::BIGINT,
    NULL::FLOAT, NULL::DOUBLE
));

CREATE OR REPLACE MACRO sqlroc_bare_text(x) AS lower(trim(CAST(x AS VARCHAR)));

CREATE OR REPLACE MACRO sqlroc_composed(text) AS nfc_normalize(text);

-- A label as it is compared: lower case, no outer spaces, composed accents, and 1.0 as 1.
CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN regexp_replace(CAST(label AS VARCHAR), '\.0+$', '')
    ELSE sqlroc_composed(sqlroc_bare_text(label))
END;

CREATE OR REPLACE MACRO sqlroc_is_truth_word(label) AS
sqlroc_bare_text(label) IN ('true', 'yes', '1', 'false', 'no', '0');

CREATE OR REPLACE MACRO sqlroc_is_yes(label) AS sqlroc_bare_text(label) IN ('true', 'yes', '1');

CREATE OR REPLACE MACRO sqlroc_text_truth(label) AS CASE WHEN sqlroc_is_truth_word(label) THEN sqlroc_is_yes(label) END;

-- True, false, or NULL for a label that is neither.
CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN typeof(label) = 'BOOLEAN' THEN TRY_CAST(label AS BOOLEAN)
    WHEN sqlroc_is_number(label)
        THEN CASE TRY_CAST(label AS DOUBLE) WHEN 1 THEN true WHEN 0 THEN false END
    ELSE sqlroc_text_truth(label)
END;

-- A value as an error message shows it.
CREATE OR REPLACE MACRO sqlroc_show(x) AS
CASE
    WHEN x IS NULL THEN 'NULL'
    WHEN sqlroc_is_varchar(x) THEN '''' || CAST(x AS VARCHAR) || ''''
    ELSE CAST(x AS VARCHAR)
END;

CREATE OR REPLACE MACRO sqlroc_commas(items) AS list_aggregate(items, 'string_agg', ', ');

CREATE OR REPLACE MACRO sqlroc_fail(message) AS error('sqlroc: ' || message);

CREATE OR REPLACE MACRO sqlroc_like(x, model) AS cast_to_type(x, model);
