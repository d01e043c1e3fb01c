-- Totals a model's errors by the values of other columns.

-- Numbers, dates and timestamps have a position and are sliced into ranges; other values are text.
-- Replaceable: takes a value, and gives its position as a DOUBLE, or NULL.
CREATE OR REPLACE MACRO sqlroc_position(x) AS
CASE
    WHEN sqlroc_is_number(x)
        THEN CASE WHEN isfinite(sqlroc_double(x)) AND NOT sqlroc_loses_digits(x) THEN sqlroc_double(x) END
    WHEN typeof(x) IN ('TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ_NS') THEN epoch_us(TRY_CAST(x AS TIMESTAMPTZ))
    WHEN typeof(x) = 'DATE' OR typeof(x) LIKE 'TIMESTAMP%' THEN epoch_us(TRY_CAST(x AS TIMESTAMP))
END;

-- Replaceable: takes a value, and gives the name of its type, with one name for all integers.
CREATE OR REPLACE MACRO sqlroc_kind(x) AS CASE WHEN sqlroc_is_integer(x) THEN 'INTEGER' ELSE typeof(x) END;

-- One value of a sliced column: as a position if it has one, and otherwise as text.
CREATE OR REPLACE MACRO sqlroc_feature(name, x) AS {
    'feature': name,
    'kind': sqlroc_kind(x),
    'position': sqlroc_position(x),
    'text': CASE WHEN sqlroc_position(x) IS NULL THEN CAST(x AS VARCHAR) END
};

-- Replaceable: takes a position and its kind, and gives the text of the value that it stands for.
CREATE OR REPLACE MACRO sqlroc_position_text(x, kind) AS
CASE
    WHEN kind = 'INTEGER' THEN CAST(CAST(x AS BIGINT) AS VARCHAR)
    WHEN kind = 'FLOAT' THEN CAST(CAST(x AS FLOAT) AS VARCHAR)
    WHEN kind = 'DATE' THEN CAST(CAST(make_timestamp(CAST(x AS BIGINT)) AS DATE) AS VARCHAR)
    WHEN kind LIKE 'TIMESTAMP%'
        THEN CAST(make_timestamp(CAST(x AS BIGINT)) AS VARCHAR) || CASE WHEN kind LIKE '%Z%' THEN '+00' ELSE '' END
    ELSE CAST(x AS VARCHAR)
END;

-- Replaceable: takes a source and column names, and gives its rows with those columns as a list of sqlroc_feature.
-- Columns: those of source, and sqlroc_features.
CREATE OR REPLACE MACRO sqlroc_with_features(source, features) AS TABLE
WITH sqlroc_featured_source AS (FROM sqlroc_source(source))
FROM query(
    'SELECT *, [' || coalesce(sqlroc_commas(list_transform(
        list_distinct(sqlroc_names(features)),
        lambda sqlroc_name: 'sqlroc_feature(' || sqlroc_text(sqlroc_name) || ', '
            || 'sqlroc_featured_source.' || sqlroc_quote(sqlroc_name) || ')'
    )), 'sqlroc_feature(''none'', 0)') || '] AS sqlroc_features FROM sqlroc_featured_source'
);

-- A row for each slice, from rows with their `loss` and `spread`. A column with more than `bins` positions is cut into
-- ranges of equal weight.
CREATE OR REPLACE MACRO sqlroc_slices(decided) AS TABLE
WITH feature_rows AS (
    SELECT grp, has_costs, tp, fp, fn, tn, loss, spread, unnest(features, recursive := true)
    FROM query_table(decided)
    WHERE missing = 0
),
feature_values AS (
    SELECT
        grp, feature, kind, position, text, bool_or(has_costs) AS has_costs, count(*) AS n_rows,
        sqlroc_total(tp) AS tp, sqlroc_total(fp) AS fp, sqlroc_total(fn) AS fn, sqlroc_total(tn) AS tn,
        sum(sqlroc_times(fp + fn, fp + fn)) AS error_squares, sum(sqlroc_times(tp + tn, tp + tn)) AS right_squares,
        sum(spread * sign(tp + fn)) AS pos_spread, sum(spread * sign(fp + tn)) AS neg_spread,
        fsum((fp + fn) * loss) AS cost, fsum(spread * loss) AS losses, fsum(spread * loss * loss) AS squared_losses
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
    grp, feature, slice, bool_or(has_costs) AS has_costs,
    coalesce(
        sqlroc_position_text(min(position), kind)
        || CASE WHEN max(position) > min(position) THEN ' to ' || sqlroc_position_text(max(position), kind) ELSE '' END,
        text
    ) AS value,
    sum(n_rows) AS n_rows,
    sqlroc_total(tp) AS tp, sqlroc_total(fp) AS fp, sqlroc_total(fn) AS fn, sqlroc_total(tn) AS tn,
    sum(error_squares) AS error_squares, sum(right_squares) AS right_squares,
    sum(pos_spread) AS pos_spread, sum(neg_spread) AS neg_spread,
    fsum(cost) AS cost, fsum(losses) AS losses, fsum(squared_losses) AS squared_losses
FROM sliced_values
GROUP BY grp, feature, kind, slice, text, sqlroc_bytes(text);
