-- The mean score beside the observed rate of positives, in bins of equal width over [0, 1].
-- A score on an edge belongs to the bin below. Empty bins have no row.
CREATE OR REPLACE MACRO calibration_table(
    source, label, score, bins := 10, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(bins, lower_is_positive) AS (
    SELECT bins, lower_is_positive
    WHERE sqlroc_check_whole('bins', bins, 1, 10000)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_near_edges AS (
    SELECT
        r.*, sqlroc_turn(r.score, given.lower_is_positive) AS probability, sqlroc_double(given.bins) AS n_bins,
        round(probability * n_bins) AS edge
    FROM sqlroc_rows AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_probability(r.score, given.lower_is_positive)
),
sqlroc_binned AS (
    -- Comparing with the nearest edge is exact, which ceil(0.07 * 100) is not.
    SELECT
        *,
        probability > sqlroc_cut(edge / n_bins, is_float, false) AS is_above_edge,
        greatest(1, CAST(edge AS BIGINT) + CAST(is_above_edge AS BIGINT)) AS bin
    FROM sqlroc_near_edges
),
sqlroc_result AS (
    SELECT
        grp, bin AS place, bin, sqlroc_total(pos + neg) AS n,
        sqlroc_ratio(sqlroc_total((pos + neg) * probability), n) AS mean_score,
        sqlroc_share(sqlroc_total(pos), sqlroc_total(neg)) AS observed_rate,
        sqlroc_ratio(bin - 1, n_bins) AS bin_low, sqlroc_ratio(bin, n_bins) AS bin_high
    FROM sqlroc_binned
    GROUP BY grp, bin, n_bins
    HAVING n > 0
)
FROM sqlroc_output('sqlroc_result', group_by);
