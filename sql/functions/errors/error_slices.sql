-- Where a model goes wrong: its errors by the values of other columns.

-- Numbers, dates and timestamps have a position and are sliced into ranges; other values are text.
CREATE OR REPLACE MACRO sqlroc_position(x) AS
CASE
    WHEN sqlroc_is_number(x)
        THEN CASE WHEN isfinite(sqlroc_double(x)) AND NOT sqlroc_loses_digits(x) THEN sqlroc_double(x) END
    WHEN typeof(x) = 'TIMESTAMP WITH TIME ZONE' THEN epoch_us(TRY_CAST(x AS TIMESTAMPTZ))
    WHEN typeof(x) = 'DATE' OR typeof(x) LIKE 'TIMESTAMP%' THEN epoch_us(TRY_CAST(x AS TIMESTAMP))
END;

CREATE OR REPLACE MACRO sqlroc_feature(name, x) AS {
    'feature': name,
    'kind': CASE WHEN sqlroc_is_integer(x) THEN 'INTEGER' ELSE typeof(x) END,
    'position': sqlroc_position(x),
    'text': CASE WHEN sqlroc_position(x) IS NULL THEN CAST(x AS VARCHAR) END
};

CREATE OR REPLACE MACRO sqlroc_position_text(x, kind) AS
CASE
    WHEN kind = 'INTEGER' THEN CAST(CAST(x AS BIGINT) AS VARCHAR)
    WHEN kind = 'FLOAT' THEN CAST(CAST(x AS FLOAT) AS VARCHAR)
    WHEN kind = 'DATE' THEN CAST(CAST(make_timestamp(CAST(x AS BIGINT)) AS DATE) AS VARCHAR)
    WHEN kind LIKE 'TIMESTAMP%'
        THEN CAST(make_timestamp(CAST(x AS BIGINT)) AS VARCHAR) || CASE WHEN kind LIKE '%ZONE' THEN '+00' ELSE '' END
    ELSE CAST(x AS VARCHAR)
END;

CREATE OR REPLACE MACRO sqlroc_with_features(source, features) AS TABLE
WITH sqlroc_featured_source AS (FROM sqlroc_source(source))
FROM query(
    'SELECT *, [' || coalesce(sqlroc_commas(list_transform(
        list_distinct(sqlroc_names(features)),
        lambda sqlroc_name: 'sqlroc_feature(' || sqlroc_text(sqlroc_name) || ', '
            || 'sqlroc_featured_source.' || sqlroc_quote(sqlroc_name) || ')'
    )), 'sqlroc_feature(''none'', 0)') || '] AS sqlroc_features FROM sqlroc_featured_source'
);

-- A row for each slice. A column with more than `bins` positions is cut into ranges of equal weight.
CREATE OR REPLACE MACRO sqlroc_slices(decided) AS TABLE
WITH feature_rows AS (
    SELECT grp, tp, fp, fn, tn, unnest(extra, recursive := true)
    FROM query_table(decided)
    WHERE missing = 0
),
feature_values AS (
    SELECT
        grp, feature, kind, position, text, count(*) AS n_rows,
        sqlroc_total(tp) AS tp, sqlroc_total(fp) AS fp, sqlroc_total(fn) AS fn, sqlroc_total(tn) AS tn,
        sum(sqlroc_times(fp + fn, fp + fn)) AS error_squares, sum(sqlroc_times(tp + tn, tp + tn)) AS right_squares
    FROM feature_rows
    GROUP BY grp, feature, kind, position, text, sqlroc_bytes(text)
),
sliced_values AS (
    SELECT
        v.*,
        CASE WHEN position IS NULL THEN 0 ELSE CAST(tp + fp + fn + tn AS DOUBLE) END AS n,
        CASE
            WHEN position IS NULL THEN 0
            WHEN count(position) OVER whole <= given.bins THEN row_number() OVER up
            ELSE sqlroc_quantile_bin(sum(n) OVER (up ROWS UNBOUNDED PRECEDING) - n, sum(n) OVER whole, given.bins)
        END AS slice
    FROM feature_values AS v CROSS JOIN sqlroc_given AS given
    WINDOW whole AS (PARTITION BY grp, feature), up AS (PARTITION BY grp, feature ORDER BY position ASC NULLS LAST)
)
SELECT
    grp, feature, slice,
    coalesce(
        sqlroc_position_text(min(position), kind)
        || CASE WHEN max(position) > min(position) THEN ' to ' || sqlroc_position_text(max(position), kind) ELSE '' END,
        text
    ) AS value,
    sum(n_rows) AS n_rows,
    sqlroc_total(tp) AS tp, sqlroc_total(fp) AS fp, sqlroc_total(fn) AS fn, sqlroc_total(tn) AS tn,
    sum(error_squares) AS error_squares, sum(right_squares) AS right_squares
FROM sliced_values
GROUP BY grp, feature, kind, slice, text, sqlroc_bytes(text);

-- The errors for each value, or each range of a number or date, of the listed columns. excess_errors counts
-- those beyond the rate of the other rows. The slices most surely worse than the rest come first.
CREATE OR REPLACE MACRO error_slices(
    source, label, score, features, threshold := 'default', min_rows := 30, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false, bins := 10, level := 0.95
) AS TABLE
WITH sqlroc_given(threshold, min_rows, bins, z, weight_kind, lower_is_positive) AS (
    SELECT threshold, min_rows, bins, sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_whole('bins', bins, 1, 10000) AND sqlroc_check_whole('min_rows', min_rows, 0, 1000000000000)
        AND sqlroc_expect(len(sqlroc_names(features)) > 0, 'features', features, 'a list of column names.')
),
sqlroc_featured AS (FROM sqlroc_with_features(source, features)),
sqlroc_rows AS (
    SELECT r.*
    FROM sqlroc_input('sqlroc_featured', label, score, group_by, weight, lower_is_positive, extra := sqlroc_features) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_decided AS (FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive)),
sqlroc_rated AS (
    SELECT
        s.*, tp + fp + fn + tn AS n, sqlroc_error_rate(tp, fp, fn, tn) AS error_rate,
        sqlroc_effective_n(given.weight_kind = 'sampling', fp + fn, tp + tn, error_squares, right_squares) AS effective_n,
        sqlroc_ratio(sum(fp + fn) OVER whole - (fp + fn), sum(tp + fp + fn + tn) OVER whole - n) AS rest_rate
    FROM sqlroc_slices('sqlroc_decided') AS s CROSS JOIN sqlroc_given AS given
    WINDOW whole AS (PARTITION BY grp, feature)
),
sqlroc_result AS (
    SELECT
        grp, feature, value, n, tp, fp, fn, tn, error_rate,
        sqlroc_wilson(error_rate, effective_n, -given.z) AS error_rate_low,
        sqlroc_wilson(error_rate, effective_n, given.z) AS error_rate_high,
        fp + fn - n * rest_rate AS excess_errors,
        row_number() OVER (
            PARTITION BY grp
            ORDER BY round(error_rate_low - rest_rate, 12) DESC NULLS LAST, feature ASC, slice ASC, value ASC NULLS LAST
        ) AS place
    FROM sqlroc_rated CROSS JOIN sqlroc_given AS given
    WHERE CASE WHEN given.weight_kind = 'sampling' THEN n_rows ELSE n END >= given.min_rows * (1 - 1e-13)
)
FROM sqlroc_output('sqlroc_result', group_by);
