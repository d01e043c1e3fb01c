-- The columns of best_cutoff. Where no point is feasible, the counts are NULL.
CREATE OR REPLACE MACRO sqlroc_best_result(picks) AS TABLE
WITH feasible_counts AS (
    SELECT
        grp, chosen, is_float, loss, is_best, n_missing, CASE WHEN is_best THEN n_flagged END AS n_flagged,
        CASE WHEN is_best THEN tp END AS tp, CASE WHEN is_best THEN fp END AS fp,
        CASE WHEN is_best THEN fn END AS fn, CASE WHEN is_best THEN tn END AS tn
    FROM query_table(picks)
)
SELECT
    grp, 0 AS place, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
    0 - loss AS value, is_best AS feasible, unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
    unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
FROM feasible_counts CROSS JOIN sqlroc_given AS given;

-- Each group's best point among those that a guarantee allows.
CREATE OR REPLACE MACRO sqlroc_sure_picks(input_rows) AS TABLE
WITH countable_rows AS (FROM sqlroc_countable(input_rows)),
countable_kept AS MATERIALIZED (FROM sqlroc_narrow('countable_rows')),
near_points AS (
    FROM sqlroc_points_of_kept(
        'countable_kept',
        sqlroc_sure_can_win(
            grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored,
            given.maximize, given.limits, given.alpha, given.alpha_z),
        1)
),
sure_picks AS (FROM sqlroc_sure_rule('near_points', sqlroc_metric(given.maximize, tp, fp, fn, tn)))
FROM sqlroc_if_fairly_labelled('sure_picks', 'countable_kept');

-- The threshold that maximises a metric under all of the given constraints at once. Given a confidence, the three
-- minimums hold on new rows with that probability.
-- Metrics: f1, f2, f0_5, accuracy, balanced_accuracy, mcc, kappa, youden_j, precision, recall, specificity, npv.
CREATE OR REPLACE MACRO best_cutoff(
    source, label, score, maximize := 'f1', min_recall := 0, min_specificity := 0, min_precision := 0,
    max_flagged := NULL, max_flag_rate := 1, group_by := [], weight := 1, lower_is_positive := false,
    confidence := NULL, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(maximize, limits, alpha, alpha_z, weight_kind, lower_is_positive) AS (
    SELECT
        maximize, sqlroc_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate),
        sqlroc_alpha(confidence, min_recall, min_specificity, min_precision),
        sqlroc_alpha_z(sqlroc_alpha(confidence, min_recall, min_specificity, min_precision)),
        CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_metric(maximize) AND sqlroc_check_weight_kind(weight_kind, 1)
        AND sqlroc_check_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
        AND sqlroc_check_confidence(confidence, min_recall, min_specificity, min_precision)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_near AS (
    FROM sqlroc_points(
        'sqlroc_scored_rows',
        sqlroc_best_can_win(
            grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, given.maximize,
            given.limits))
),
sqlroc_picks AS (FROM sqlroc_best_rule('sqlroc_near', sqlroc_metric(given.maximize, tp, fp, fn, tn), given.limits)),
sqlroc_sure AS (FROM sqlroc_sure_picks('sqlroc_scored_rows')),
sqlroc_result AS (FROM sqlroc_best_result(CASE WHEN confidence IS NULL THEN 'sqlroc_picks' ELSE 'sqlroc_sure' END))
FROM sqlroc_output('sqlroc_result', group_by);

-- The same with the caller's own metric: an expression of tp, fp, fn and tn, which no bin can bound.
CREATE OR REPLACE MACRO sqlroc_custom_best_cutoff(
    source, label, score, maximize, min_recall := 0, min_specificity := 0, min_precision := 0,
    max_flagged := NULL, max_flag_rate := 1, group_by := [], weight := 1, lower_is_positive := false,
    confidence := NULL, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(limits, alpha, alpha_z, weight_kind, lower_is_positive) AS (
    SELECT
        sqlroc_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate),
        sqlroc_alpha(confidence, min_recall, min_specificity, min_precision),
        sqlroc_alpha_z(sqlroc_alpha(confidence, min_recall, min_specificity, min_precision)),
        CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_weight_kind(weight_kind, 1)
        AND sqlroc_check_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
        AND sqlroc_check_confidence(confidence, min_recall, min_specificity, min_precision)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_countable_rows AS (FROM sqlroc_countable('sqlroc_scored_rows')),
sqlroc_all AS (FROM sqlroc_every_point('sqlroc_countable_rows')),
sqlroc_picks AS (FROM sqlroc_best_rule('sqlroc_all', maximize, given.limits, least_magnitude := 0)),
sqlroc_passing AS (FROM sqlroc_sure_rule('sqlroc_all', maximize, least_magnitude := 0)),
sqlroc_sure AS (FROM sqlroc_if_fairly_labelled('sqlroc_passing', 'sqlroc_countable_rows')),
sqlroc_result AS (FROM sqlroc_best_result(CASE WHEN confidence IS NULL THEN 'sqlroc_picks' ELSE 'sqlroc_sure' END))
FROM sqlroc_output('sqlroc_result', group_by);
