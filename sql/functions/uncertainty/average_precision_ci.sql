-- The average precision with its standard error and an interval that holds on few rows too.
-- Weighted rows need weight_kind.
CREATE OR REPLACE MACRO average_precision_ci(
    source, label, score, level := 0.95, weight_kind := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(z, weight_kind, is_sampling) AS (
    SELECT sqlroc_z(level), CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind)
    WHERE sqlroc_check_level(level) AND sqlroc_check_weight_kind(weight_kind, 1)
),
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_slopes AS (
    -- What one more positive, or negative, at or above a corner would do to its precision.
    SELECT
        c.*, sqlroc_ratio(fp, sqlroc_times(tp + fp, tp + fp)) AS rise,
        sqlroc_ratio(tp, sqlroc_times(tp + fp, tp + fp)) AS fall,
        sqlroc_spread(given.is_sampling, c.weight, pos_squares) AS own,
        sqlroc_spread(given.is_sampling, fp, fp_squares) AS above,
        sqlroc_spread(given.is_sampling, n_pos, all_pos_squares) AS pos_spread,
        sqlroc_spread(given.is_sampling, n_neg, all_neg_squares) AS neg_spread,
        least(sqlroc_observations(given.is_sampling, n_pos, pos_rows),
            sqlroc_observations(given.is_sampling, n_neg, neg_rows))
        > 1 + 1e-9 AND n_pos > 0 AND n_neg > 0 AS has_variance,
        sqlroc_hidden(given.weight_kind, n_pos, all_pos_squares, pos_rows, n_neg, all_neg_squares, neg_rows) AS hidden
    FROM sqlroc_corners('sqlroc_rows', by_number := sqlroc_is_grouped(group_by)) AS c CROSS JOIN sqlroc_given AS given
),
sqlroc_influences AS (
    -- A row moves the precision of every corner at or below it. `unit` is the weight of one positive here.
    SELECT
        s.*, sqlroc_precision(tp, fp) + sum(s.weight * rise) OVER sqlroc_below AS up,
        sum(s.weight * fall) OVER sqlroc_below AS down,
        sqlroc_ratio(sum(own) OVER (sqlroc_below RANGE CURRENT ROW), pos) AS unit,
        greatest(sqlroc_ratio(neg_spread, n_neg) - sqlroc_ratio(pos_spread, n_pos), 0) AS unseen
    FROM sqlroc_slopes AS s
    WINDOW sqlroc_below AS (PARTITION BY grp ORDER BY s.score ASC)
),
sqlroc_sums AS (
    SELECT
        grp, n_pos, n_neg, n_missing, bool_and(has_variance) AS has_variance, min(pos_spread) AS all_own,
        sqlroc_kish(n_pos, min(pos_spread)) AS pos_size, sqlroc_kish(n_neg, min(neg_spread)) AS neg_size,
        min(hidden) AS hidden,
        sqlroc_average_precision(i.weight, tp, fp, n_pos) AS area,
        -- Each positive flatters its own precision, so the low end starts from the precision of the others.
        -- Where negatives weigh more, the next one might have been among them.
        sqlroc_ratio(
            sqlroc_total(i.weight * greatest(tp - unit, 0) / (greatest(tp + fp - unit, unit) + unseen)), n_pos
        ) AS low_area,
        sqlroc_total(own * up) AS ups, sqlroc_total(own * up * up) AS squared_ups,
        sqlroc_total(above * i.weight * fall * (2 * down - pos * fall)) AS squared_downs
    FROM sqlroc_influences AS i
    GROUP BY grp, n_pos, n_neg, n_missing
),
sqlroc_errors AS (
    SELECT
        *,
        CASE WHEN has_variance THEN
            sqrt(sqlroc_beyond_noise(squared_ups, area * (2 * ups - area * all_own)) + squared_downs) / n_pos
        END AS se,
        -- A hidden positive that is ranked last would take its share of the area away.
        sqlroc_hidden_share(n_pos, hidden) AS lost_share,
        least(sqlroc_audited_size(n_pos, pos_size, hidden), sqlroc_audited_size(n_neg, neg_size, hidden)) AS size,
        sqlroc_adjusted_n(area, se * se + power(area * lost_share, 2), size) AS adjusted_n,
        least(low_area, 1) * (1 - lost_share) AS low_start
    FROM sqlroc_sums
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, area AS average_precision, se,
        CASE WHEN has_variance THEN sqlroc_wilson(low_start, adjusted_n, -given.z) END AS ci_low,
        CASE WHEN has_variance THEN sqlroc_wilson(area, adjusted_n, given.z) END AS ci_high,
        n_pos, n_neg, n_missing
    FROM sqlroc_errors CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
