-- The cutoffs of the usual rules side by side, from one sweep: youden, corner, best_f1 and, given costs, min_cost.
-- `value` is the rule's own measure. Each row has what its cutoff would cost.
CREATE OR REPLACE MACRO compare_cutoffs(
    source, label, score, cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(limits, lower_is_positive) AS (SELECT sqlroc_limits(0, 0, 0, NULL, 1), lower_is_positive),
sqlroc_rows AS (
    FROM sqlroc_rule_input(
        source, label, score, group_by, weight, lower_is_positive, '', cost_fp, cost_fn, cost_tp, cost_tn, NULL)
),
sqlroc_near AS MATERIALIZED (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_youden_can_win(grp, pos, fp, best_fp, fn, n_pos, n_neg)
        OR sqlroc_corner_can_win(grp, pos, tp, fp, best_fp, fn, tn, best_tn)
        OR sqlroc_cost_can_win(grp, upside, total_cost, best_cost, all_gains, n_flagged, best_flagged, NULL)
        OR sqlroc_best_can_win(
            grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, 'f1', given.limits))
),
sqlroc_fenced AS NOT MATERIALIZED (
    -- The window holds the rules' own filters back. Mixed with them, a filter on a group would stop here in DuckDB 1.4.
    SELECT *, count(*) OVER (PARTITION BY grp) AS fence FROM sqlroc_near
),
sqlroc_picks AS (
    SELECT *, 1 AS place, 'youden' AS rule, sqlroc_youden_j(tp, fp, fn, tn) AS value
    FROM sqlroc_youden_rule('sqlroc_fenced')
    UNION ALL
    SELECT *, 2, 'corner', loss AS value FROM sqlroc_corner_rule('sqlroc_fenced')
    UNION ALL
    SELECT *, 3, 'best_f1', 0 - loss FROM sqlroc_best_rule('sqlroc_fenced', sqlroc_f_beta(tp, fp, fn, 1), given.limits)
    UNION ALL
    SELECT *, 4, 'min_cost', sqlroc_ratio(loss, n_pos + n_neg) FROM sqlroc_cost_rule('sqlroc_fenced', NULL)
    WHERE all_gains IS NOT NULL
),
sqlroc_priced AS (
    SELECT *, CASE WHEN all_gains IS NOT NULL AND chosen IS NOT NULL THEN total_cost END AS price
    FROM sqlroc_picks
),
sqlroc_result AS (
    SELECT
        grp, place, rule, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold, value,
        price AS total_cost, sqlroc_ratio(price, tp + fp + fn + tn) AS mean_cost,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
        unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
    FROM sqlroc_priced CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
