-- The columns of confusion_at at every distinct score, or at each of the listed thresholds.
-- max_points thins the distinct scores as it does in roc_points.
CREATE OR REPLACE MACRO threshold_sweep(
    source, label, score, thresholds := NULL, group_by := [], weight := 1, lower_is_positive := false,
    max_points := NULL
) AS TABLE
WITH sqlroc_given(thresholds, max_points, lower_is_positive) AS (
    SELECT CASE WHEN thresholds IS NULL THEN [0] ELSE thresholds END, max_points, lower_is_positive
    WHERE sqlroc_check_max_points(max_points, 2) AND sqlroc_check_not_both(thresholds, max_points)
),
sqlroc_rows AS NOT MATERIALIZED (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_every AS (
    SELECT grp, place, threshold, tp, fp, fn, tn, n_missing
    FROM sqlroc_curve('sqlroc_rows', max_points IS NULL)
    WHERE place > 0
),
sqlroc_listed AS (SELECT * EXCLUDE (total_cost) FROM sqlroc_counts_at_list('sqlroc_rows')),
sqlroc_counts AS (FROM sqlroc_either(thresholds IS NULL, 'sqlroc_every', 'sqlroc_listed')),
sqlroc_result AS (FROM sqlroc_confusion_result('sqlroc_counts'))
FROM sqlroc_output('sqlroc_result', group_by);

-- The same, and the total cost, at each group's own thresholds in the table `cutoffs`.
-- It sets rules side by side, and gives the report's slider its stops.
CREATE OR REPLACE MACRO sqlroc_confusion_at_cutoffs(
    source, label, score, cutoffs, cost_fp := 0, cost_fn := 0, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (
    FROM sqlroc_cost_input(source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, 0, 0)
),
sqlroc_kept AS MATERIALIZED (FROM sqlroc_narrow('sqlroc_rows')),
sqlroc_asked AS (
    SELECT
        sqlroc_grp AS grp, threshold, sqlroc_cut(threshold, is_float, lower_is_positive) AS cut,
        sqlroc_cutoff(cut, is_float, lower_is_positive) AS as_chosen
    FROM sqlroc_keyed(cutoffs, group_by) CROSS JOIN (SELECT bool_or(is_float) AS is_float FROM sqlroc_kept)
    WHERE threshold IS NOT NULL
),
-- Several thresholds can round to one FLOAT score. That score is given as a cutoff function would, and comes first.
sqlroc_marks AS MATERIALIZED (
    SELECT DISTINCT
        grp, CASE WHEN abs(a.threshold) = abs(cut) THEN as_chosen ELSE a.threshold END AS threshold, cut AS score,
        as_chosen
    FROM sqlroc_asked AS a
),
sqlroc_result AS (
    SELECT
        grp, [-m.score, (threshold <> as_chosen)::INTEGER, threshold] AS place,
        unnest(sqlroc_confusion(threshold, tp, fp, fn, tn, n_missing)), total_cost
    FROM sqlroc_counts_at('sqlroc_kept', 'sqlroc_marks') AS m
)
FROM sqlroc_output('sqlroc_result', group_by);
