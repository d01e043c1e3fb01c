-- The thresholds of the score bands: the edges, and an infinite one that flags every row.
CREATE OR REPLACE MACRO sqlroc_band_thresholds(edges, lower_is_positive) AS
list_append(coalesce(sqlroc_doubles(edges), []),
    CASE WHEN CAST(lower_is_positive AS VARCHAR) = 'true' THEN 1 ELSE -1 END * sqlroc_infinity());

-- The counts at the edges, with what each band adds. Empty bands are left out.
CREATE OR REPLACE MACRO sqlroc_score_bands(input_rows) AS TABLE
WITH bands AS (
    SELECT
        grp, row_number() OVER down AS share, threshold, tp, fp, fn, tn,
        sqlroc_beyond_noise(tp, coalesce(lag(tp) OVER down, 0)) AS pos,
        sqlroc_beyond_noise(fp, coalesce(lag(fp) OVER down, 0)) AS neg
    FROM sqlroc_counts_at_list(input_rows)
    WINDOW down AS (PARTITION BY grp ORDER BY place ASC)
)
SELECT * FROM bands WHERE pos + neg > 0;

-- Rows from the highest score down, in bins of equal size, or in the score bands that begin at the given edges.
-- n, n_pos, bin_lift and pos_rate describe the bin alone, the other columns all bins up to it.
CREATE OR REPLACE MACRO gains_table(
    source, label, score, bins := 10, group_by := [], weight := 1, lower_is_positive := false, edges := NULL
) AS TABLE
WITH sqlroc_given(bins, thresholds, lower_is_positive) AS (
    SELECT bins, sqlroc_band_thresholds(edges, lower_is_positive), lower_is_positive
    WHERE sqlroc_check_whole('bins', bins, 1, 10000)
        AND sqlroc_check_edges(edges, bins, -1.797e308, 1.797e308, 'that are finite')
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_near AS (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_quantile_bin(tp + fp - (pos + neg), n_pos + n_neg, given.bins)
        < sqlroc_quantile_bin(tp + fp, n_pos + n_neg, given.bins),
        n_opened := given.bins)
),
sqlroc_binned AS (
    SELECT p.*, sqlroc_quantile_bin(tp + fp - (pos + neg), n_pos + n_neg, given.bins) AS share
    FROM sqlroc_near AS p CROSS JOIN sqlroc_given AS given
    WHERE point > 0
),
sqlroc_shares AS (
    SELECT
        grp, share, min(p.score) AS low, sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg,
        max(tp) AS tp, max(fp) AS fp, min(fn) AS fn, min(tn) AS tn
    FROM sqlroc_binned AS p
    GROUP BY grp, share
),
sqlroc_equal_bins AS (
    SELECT s.*, sqlroc_turn(low, given.lower_is_positive) AS threshold
    FROM sqlroc_shares AS s CROSS JOIN sqlroc_given AS given
),
sqlroc_bands AS (FROM sqlroc_score_bands('sqlroc_rows')),
sqlroc_result AS (
    SELECT
        grp, share AS place, share AS bin, threshold, pos + neg AS n, pos AS n_pos,
        sqlroc_flag_rate(tp, fp, fn, tn) AS flag_rate,
        sqlroc_recall(tp, fn) AS gain,
        sqlroc_ratio(sqlroc_precision(tp, fp), sqlroc_prevalence(tp, fp, fn, tn)) AS lift,
        sqlroc_youden_j(tp, fp, fn, tn) AS ks,
        sqlroc_ratio(sqlroc_precision(pos, neg), sqlroc_prevalence(tp, fp, fn, tn)) AS bin_lift,
        sqlroc_precision(pos, neg) AS pos_rate
    FROM query_table(CASE WHEN edges IS NULL THEN 'sqlroc_equal_bins' ELSE 'sqlroc_bands' END)
)
FROM sqlroc_output('sqlroc_result', group_by);
