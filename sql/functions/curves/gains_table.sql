-- Rows from the highest score down, in bins of equal size; tied scores stay in the bin where they begin.
-- n, n_pos and bin_lift describe the bin alone, the other columns all bins up to it.
CREATE OR REPLACE MACRO gains_table(
    source, label, score, bins := 10, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(bins, lower_is_positive) AS (
    SELECT bins, lower_is_positive WHERE sqlroc_check_whole('bins', bins, 1, 10000)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_near AS (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_quantile_bin(tp + fp - (pos + neg), n_pos + n_neg, given.bins)
        < sqlroc_quantile_bin(tp + fp, n_pos + n_neg, given.bins),
        n_opened := given.bins, source := source)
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
sqlroc_result AS (
    SELECT
        grp, share AS place, share AS bin, sqlroc_turn(low, given.lower_is_positive) AS threshold,
        pos + neg AS n, pos AS n_pos,
        sqlroc_flag_rate(tp, fp, fn, tn) AS flag_rate,
        sqlroc_recall(tp, fn) AS gain,
        sqlroc_ratio(sqlroc_precision(tp, fp), sqlroc_prevalence(tp, fp, fn, tn)) AS lift,
        sqlroc_youden_j(tp, fp, fn, tn) AS ks,
        sqlroc_ratio(sqlroc_precision(pos, neg), sqlroc_prevalence(tp, fp, fn, tn)) AS bin_lift
    FROM sqlroc_shares CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
