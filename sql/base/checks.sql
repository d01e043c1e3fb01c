-- Checks of values and arguments. Each is true or raises an error. A WHERE clause must depend on
-- each: the optimizer drops a check in an unused column, as under count(*).

-- True where `holds` is. Otherwise, also for NULL, it fails with "<argument> is <given>, but must be <expected>".
CREATE OR REPLACE MACRO sqlroc_expect(holds, argument, given, expected) AS
CASE
    WHEN holds THEN true
    ELSE sqlroc_fail(argument || ' is ' || sqlroc_show(given) || ', but must be ' || expected)
END;

CREATE OR REPLACE MACRO sqlroc_cast_advice() AS
'Cast the column to DOUBLE; in SQL, write its name without single quotes.';

-- How to mend a refused value: `for_a_number` if it is a number or NULL, and otherwise by a cast.
CREATE OR REPLACE MACRO sqlroc_advice(given, for_a_number) AS
CASE WHEN given IS NULL OR sqlroc_is_number(given) THEN for_a_number ELSE sqlroc_cast_advice() END;

-- Beside -1, the positive label is nearly always 1.
CREATE OR REPLACE MACRO sqlroc_likely_positive(label) AS
regexp_replace(sqlroc_show(label), '^(''?)-(1(\.0*)?''?)$', '\1\2');

-- Replaceable: takes a refused label, and gives the sentences that say how to name the positive one.
CREATE OR REPLACE MACRO sqlroc_label_advice(label) AS
'Name the positive label. If it is ' || sqlroc_likely_positive(label) || ', write label = '
|| sqlroc_likely_positive(label) || ' in SQL, positive= in Python, --positive on the command line, pl.col(...) == '
|| sqlroc_likely_positive(label) || ' in sqlroc.expr, y == ' || sqlroc_likely_positive(label) || ' in sqlroc.metrics. '
|| 'If this is no label at all, check the order of the arguments, their quotes, and the last rows of a file.';

CREATE OR REPLACE MACRO sqlroc_check_label(label) AS
sqlroc_expect(
    label IS NULL OR sqlroc_truth(label) IS NOT NULL, 'label', label,
    'true/false, yes/no or 1/0. ' || sqlroc_label_advice(label)
);

-- Replaceable: takes whether a refused score is a list or a struct, and gives the sentences that say how to mend it.
CREATE OR REPLACE MACRO sqlroc_score_advice(is_nested) AS
CASE
    WHEN is_nested THEN 'Take the positive class''s element: in SQL p[2], or p.values[2] of a Spark vector; '
        || 'on a Polars frame pl.col("p").list.get(1), or pl.col("p").struct["values"].list.get(1); '
        || 'of an array p[:, 1].'
    ELSE 'If it holds numbers, cast the column to DOUBLE; in SQL, write its name without single quotes. '
        || 'Number ordered categories: in SQL list_position([''low'', ''high''], CAST(grade AS VARCHAR)); '
        || 'on a Polars frame pl.col("grade").replace_strict({"low": 1, "high": 2}).'
END;

-- A score is NULL, a boolean, or a finite number that a DOUBLE holds exactly.
CREATE OR REPLACE MACRO sqlroc_check_score(argument, score) AS
CASE
    WHEN score IS NULL OR sqlroc_is_boolean(score) THEN true
    WHEN NOT sqlroc_is_number(score)
        THEN sqlroc_expect(false, argument, score, 'a number. ' || sqlroc_score_advice(sqlroc_is_nested(score)))
    WHEN sqlroc_loses_digits(score) THEN sqlroc_expect(
        false, argument, score,
        'a number that a DOUBLE holds exactly (an integer up to 2^53, a decimal of 15 digits). '
        || 'Subtract an offset, or cast it to DOUBLE to accept the rounding.')
    ELSE sqlroc_expect(
        coalesce(isfinite(sqlroc_double(score)), true), argument, score,
        'finite. Set NaN to NULL, to leave its row out. Keep the row of an infinite score, by making it a very low '
        || 'or high one: least(greatest(s, -1e300), 1e300) in SQL, clip(-1e300, 1e300) in Polars.')
END;

-- The least weight above 0. Variances take the fourth power of sums of weights, which must fit a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_lightest() AS 1e-50;

-- The greatest weight. Whole weights add up in a BIGINT, which holds 9 million times their limit.
CREATE OR REPLACE MACRO sqlroc_heaviest(is_whole) AS CASE WHEN is_whole THEN 1e12 ELSE 1e15 END;

-- True for a valid weight above 0, and false for 0. Any other fails.
CREATE OR REPLACE MACRO sqlroc_has_weight(weight) AS
CASE
    WHEN sqlroc_double(weight) >= sqlroc_lightest()
        AND sqlroc_double(weight) <= sqlroc_heaviest(sqlroc_is_integer(weight)) THEN true
    ELSE NOT sqlroc_expect(
        sqlroc_double(weight) = 0, 'weight', weight,
        '0 or a number from 1e-50 to 1e15 (in a column of integers, to 1e12). '
        || sqlroc_advice(weight, 'Use 0 to leave a row out, and scale weights that are too large or too small.'))
END;

CREATE OR REPLACE MACRO sqlroc_check_cost(argument, cost) AS
sqlroc_expect(
    isfinite(sqlroc_double(cost)), argument, cost,
    'a finite number on every row that it can apply to. '
    || sqlroc_advice(cost, 'Give one, or fill the column''s gaps, as in coalesce(amount, 0).')
);

-- An argument that is true or false.
CREATE OR REPLACE MACRO sqlroc_check_flag(argument, flag) AS
sqlroc_expect(CAST(flag AS VARCHAR) IN ('true', 'false'), argument, flag, 'true or false.');

CREATE OR REPLACE MACRO sqlroc_check_whole(argument, given, low, high) AS
sqlroc_expect(
    sqlroc_double(given) BETWEEN low AND high AND sqlroc_double(given) % 1 = 0, argument, given,
    'a whole number from ' || low || ' to ' || high || '.'
);

-- The upper limit is more than any curve needs, and fits an INTEGER.
CREATE OR REPLACE MACRO sqlroc_check_max_points(max_points, fewest) AS
CASE
    WHEN max_points IS NULL THEN true
    ELSE sqlroc_check_whole('max_points', max_points, fewest, 1000000000)
END;

CREATE OR REPLACE MACRO sqlroc_check_rate(argument, rate) AS
sqlroc_expect(sqlroc_double(rate) BETWEEN 0 AND 1, argument, rate, 'a number from 0 to 1.');

CREATE OR REPLACE MACRO sqlroc_check_capacity(argument, capacity) AS
sqlroc_expect(
    capacity IS NULL OR sqlroc_double(capacity) BETWEEN 0 AND sqlroc_infinity(), argument, capacity,
    'a number, 0 or more, or NULL for no limit.'
);

CREATE OR REPLACE MACRO sqlroc_check_choice(argument, given, allowed) AS
sqlroc_expect(
    list_contains(allowed, CAST(given AS VARCHAR)), argument, given,
    'one of ' || sqlroc_commas(allowed) || '.'
);

CREATE OR REPLACE MACRO sqlroc_check_level(level) AS
sqlroc_expect(
    sqlroc_double(level) > 0 AND sqlroc_double(level) < 1, 'level', level,
    'between 0 and 1, such as 0.95.'
);

-- Replaceable: takes the argument weight_kind and a row's weight, and gives true. It fails where the kind is unknown,
-- or is left out beside a weight other than 1, unless that was checked before.
CREATE OR REPLACE MACRO sqlroc_check_weight_kind(weight_kind, weight) AS
sqlroc_expect(
    CAST(weight_kind AS VARCHAR) IN ('frequency', 'sampling', 'downsampled') OR (weight_kind IS NULL AND weight = 1),
    'weight_kind', weight_kind,
    '''frequency'' (a weight counts repeated rows), ''sampling'' (one row stands for many) '
    || 'or ''downsampled'' (the same, and every positive was kept), because their variances differ.'
);

-- Whether one row was seen and stands for many. 'downsampled' also promises that every positive was kept.
CREATE OR REPLACE MACRO sqlroc_is_sampling(weight_kind) AS CAST(weight_kind AS VARCHAR) IN ('sampling', 'downsampled');

-- `score` is as it is inside sqlroc, so turned where lower is positive.
CREATE OR REPLACE MACRO sqlroc_is_probability(score, lower_is_positive) AS
sqlroc_turn(score, lower_is_positive) BETWEEN 0 AND 1;

CREATE OR REPLACE MACRO sqlroc_check_probability(score, lower_is_positive) AS
sqlroc_expect(
    score IS NULL OR sqlroc_is_probability(score, lower_is_positive),
    'score', sqlroc_turn(score, lower_is_positive),
    'a probability, from 0 to 1, for this function. Convert the scores first.'
);

CREATE OR REPLACE MACRO sqlroc_check_not_nan(label_text) AS
sqlroc_expect(
    coalesce(label_text, '') NOT IN ('nan', '-nan'), 'label', 'NaN',
    'a class. Set it to NULL to leave its row out, as fill_nan(None) does in Polars.'
);

-- An argument that must name a column.
CREATE OR REPLACE MACRO sqlroc_check_key(argument, name) AS
sqlroc_expect(name IS NOT NULL, argument, name, 'the name of a column, in quotes.');

-- A row that has a class must have a cluster, which is its `key`.
CREATE OR REPLACE MACRO sqlroc_check_cluster(is_clustered, is_pos, key) AS
sqlroc_expect(
    NOT is_clustered OR is_pos IS NULL OR key IS NOT NULL, 'cluster', key,
    'known on every row. Give such rows clusters of their own.'
);
