-- What depends on DuckDB's types. Tests of typeof() are settled before any row is read.

-- Replaceable: takes any value, and gives whether its type is one in which this engine counts exactly.
CREATE OR REPLACE MACRO sqlroc_is_integer(x) AS regexp_matches(typeof(x), '^[A-Z]*INT(EGER)?$');

-- Replaceable: takes any value, and gives whether its type is a number's. A bare NULL may count as one.
CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
regexp_matches(typeof(x), '^([A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)|"?NULL"?)$');

-- Whether the type is VARCHAR or an ENUM.
CREATE OR REPLACE MACRO sqlroc_is_text(x) AS regexp_matches(typeof(x), '^(VARCHAR|ENUM)');

-- Replaceable: takes any value, and gives whether its type is plain text.
CREATE OR REPLACE MACRO sqlroc_is_varchar(x) AS typeof(x) = 'VARCHAR';

-- Replaceable: takes an argument, and gives whether it is the bare NULL of one that was left out.
CREATE OR REPLACE MACRO sqlroc_is_absent(x) AS typeof(x) = typeof(NULL);

-- Replaceable: takes any value, and gives whether its type is the FLOAT of 32 bits.
CREATE OR REPLACE MACRO sqlroc_is_float(x) AS typeof(x) = 'FLOAT';

-- Replaceable: takes a DOUBLE, and gives the nearest FLOAT, or NULL where it is out of range.
CREATE OR REPLACE MACRO sqlroc_as_float(x) AS TRY_CAST(x AS FLOAT);

-- Whether the type is a DECIMAL of 16 digits or more. A DOUBLE is sure to keep only 15.
CREATE OR REPLACE MACRO sqlroc_is_long_decimal(x) AS
regexp_matches(typeof(x), '^DECIMAL\((1[6-9]|[23]\d),');

-- DuckDB's own cast of a long DECIMAL, such as the literal 0.9136340002842525, can be one bit off, which would unflag
-- the row that has that score.
-- Replaceable: takes a number, and gives the nearest DOUBLE. Here any other value gives NULL.
CREATE OR REPLACE MACRO sqlroc_double(x) AS
CASE
    WHEN sqlroc_is_long_decimal(x) THEN TRY_CAST(CAST(x AS VARCHAR) AS DOUBLE)
    WHEN sqlroc_is_number(x) THEN TRY_CAST(x AS DOUBLE)
END;

-- Replaceable: takes a score, and gives whether it is a boolean that may stand for 0 or 1.
CREATE OR REPLACE MACRO sqlroc_is_boolean(x) AS typeof(x) = 'BOOLEAN';

-- A score as a DOUBLE. A boolean one is 0 or 1.
CREATE OR REPLACE MACRO sqlroc_score(x) AS
CASE WHEN sqlroc_is_boolean(x) THEN TRY_CAST(x AS DOUBLE) ELSE sqlroc_double(x) END;

-- Replaceable: takes any value, and gives whether it is known to be a struct, a map or a list.
CREATE OR REPLACE MACRO sqlroc_is_nested(x) AS regexp_matches(typeof(x), '^STRUCT|^MAP|\]$');

-- A DOUBLE holds every integer up to 2^53, which is 9007199254740992.
-- Replaceable: takes a number, and gives whether it has digits that a DOUBLE drops, so that two values could merge.
CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN sqlroc_is_integer(x)
        THEN coalesce(TRY_CAST(x AS BIGINT) NOT BETWEEN -9007199254740992 AND 9007199254740992, true)
    WHEN sqlroc_is_long_decimal(x)
        THEN cast_to_type(CAST(CAST(CAST(x AS VARCHAR) AS DOUBLE) AS VARCHAR), x) <> x
    ELSE false
END;

-- Replaceable: takes a sum of weights, and gives it as a result shows it: a BIGINT or a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_count(total) AS replace_type(total, NULL::HUGEINT, NULL::BIGINT);

-- A plain sum of a million fractions is off in the 11th digit, enough to decide between equally good cutoffs. fsum is
-- not.
-- Replaceable: an aggregate that takes a weight or a cost, and gives its sum in a type that does not overflow.
CREATE OR REPLACE MACRO sqlroc_wide_total(x) AS
CASE WHEN typeof(sum(x)) = 'HUGEINT' THEN sum(x) ELSE cast_to_type(fsum(x), sum(x)) END;

-- Replaceable: an aggregate that takes a weight, and gives its sum as a BIGINT or a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_total(x) AS sqlroc_count(sqlroc_wide_total(x));

-- Replaceable: takes a sum of weights, and gives whether its type makes it a whole number.
CREATE OR REPLACE MACRO sqlroc_is_whole_count(total) AS typeof(total) = 'BIGINT';

-- Replaceable: takes a count, and gives it in a type in which a product of two does not overflow. Here a product of
-- whole counts is not rounded either.
CREATE OR REPLACE MACRO sqlroc_wide(total) AS replace_type(total, NULL::BIGINT, NULL::HUGEINT);

-- Dividing by a BIGINT 1 widens the small integers and turns a DECIMAL into a floating-point number. Text and booleans
-- change type first, so that they reach the check of weights and not an error of DuckDB's.
-- Replaceable: takes a checked weight, and gives it as a BIGINT or a DOUBLE. Here every integer type gives a BIGINT.
CREATE OR REPLACE MACRO sqlroc_weight(x) AS
sqlroc_count(replace_type(
    replace_type(replace_type(replace_type(
        x, NULL::VARCHAR, NULL::DOUBLE), NULL::BOOLEAN, NULL::BIGINT), NULL::UHUGEINT, NULL::BIGINT
    ) // 1::BIGINT,
    NULL::FLOAT, NULL::DOUBLE
));

-- Replaceable: takes any value, and gives its text in lower case, without outer spaces.
CREATE OR REPLACE MACRO sqlroc_bare_text(x) AS lower(trim(CAST(x AS VARCHAR)));

-- Replaceable: takes a text, and gives it with its accents written as sqlroc_all_composed writes those of a list.
CREATE OR REPLACE MACRO sqlroc_composed(text) AS nfc_normalize(text);

-- Replaceable: takes a label, and gives the text by which it is compared: in lower case, without outer spaces, with
-- composed accents, and with 1.0 as 1.
CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN regexp_replace(CAST(label AS VARCHAR), '\.0+$', '')
    ELSE sqlroc_composed(sqlroc_bare_text(label))
END;

CREATE OR REPLACE MACRO sqlroc_is_truth_word(label) AS
sqlroc_bare_text(label) IN ('true', 'yes', '1', 'false', 'no', '0');

CREATE OR REPLACE MACRO sqlroc_is_yes(label) AS sqlroc_bare_text(label) IN ('true', 'yes', '1');

-- True or false for a label that is one of the words above, and otherwise NULL.
CREATE OR REPLACE MACRO sqlroc_text_truth(label) AS CASE WHEN sqlroc_is_truth_word(label) THEN sqlroc_is_yes(label) END;

-- Replaceable: takes a label of any type, and gives true, false, or NULL for one that is neither.
CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN typeof(label) = 'BOOLEAN' THEN TRY_CAST(label AS BOOLEAN)
    WHEN sqlroc_is_number(label)
        THEN CASE TRY_CAST(label AS DOUBLE) WHEN 1 THEN true WHEN 0 THEN false END
    ELSE sqlroc_text_truth(label)
END;

-- Replaceable: takes any value, and gives the text, never NULL, by which an error message shows it.
CREATE OR REPLACE MACRO sqlroc_show(x) AS
CASE
    WHEN x IS NULL THEN 'NULL'
    WHEN sqlroc_is_varchar(x) THEN '''' || CAST(x AS VARCHAR) || ''''
    ELSE CAST(x AS VARCHAR)
END;

-- The items of a list as one text, with commas between them.
CREATE OR REPLACE MACRO sqlroc_commas(items) AS list_aggregate(items, 'string_agg', ', ');

-- Replaceable: takes a message, and gives no value but raises an error that holds "sqlroc: " and the message. It must
-- be able to stand where a boolean does.
CREATE OR REPLACE MACRO sqlroc_fail(message) AS error('sqlroc: ' || message);

-- Replaceable: takes two values, and gives the first in the type of the second, where the engine can do that.
CREATE OR REPLACE MACRO sqlroc_like(x, model) AS cast_to_type(x, model);
