-- Cutoffs: the point that a rule chooses, with its counts and rates.

CREATE OR REPLACE MACRO sqlroc_youden_result(picks) AS TABLE
SELECT
    grp, 0 AS place, sqlroc_turn(chosen, given.lower_is_positive) AS threshold,
    sqlroc_youden_j(tp, fp, fn, tn) AS youden_j,
    unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), n_missing, n_flagged,
    CAST(given.lower_is_positive AS BOOLEAN) AS lower_is_positive
FROM query_table(picks) CROSS JOIN sqlroc_given AS given;

CREATE OR REPLACE MACRO sqlroc_cost_result(picks) AS TABLE
SELECT
    grp, 0 AS place, sqlroc_turn(chosen, given.lower_is_positive) AS threshold,
    loss AS total_cost, sqlroc_ratio(loss, tp + fp + fn + tn) AS mean_cost,
    unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), n_missing, n_flagged,
    CAST(given.lower_is_positive AS BOOLEAN) AS lower_is_positive
FROM query_table(picks) CROSS JOIN sqlroc_given AS given;

-- youden_cutoff on the reference plan.
CREATE OR REPLACE MACRO sqlroc_plain_youden_cutoff(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_scored')),
sqlroc_picks AS (FROM sqlroc_youden_rule('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_youden_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

-- min_cost_cutoff on the reference plan.
CREATE OR REPLACE MACRO sqlroc_plain_min_cost_cutoff(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_flagged, lower_is_positive) AS (
    SELECT max_flagged, lower_is_positive
    WHERE sqlroc_check_capacity('max_flagged', max_flagged)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_scored AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_scored')),
sqlroc_picks AS (FROM sqlroc_cost_rule('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_cost_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

-- The threshold whose point of the ROC curve is nearest to sensitivity = specificity = 1.
CREATE OR REPLACE MACRO corner_cutoff(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_scored')),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_turn(chosen, given.lower_is_positive) AS threshold, loss AS distance,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), n_missing, n_flagged,
        CAST(given.lower_is_positive AS BOOLEAN) AS lower_is_positive
    FROM sqlroc_corner_rule('sqlroc_points') CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);

-- Where nothing is feasible there are no counts to report.
CREATE OR REPLACE MACRO sqlroc_best_result(picks) AS TABLE
WITH feasible_counts AS (
    SELECT
        grp, chosen, loss, is_best, n_missing,
        CASE WHEN is_best THEN tp END AS tp, CASE WHEN is_best THEN fp END AS fp,
        CASE WHEN is_best THEN fn END AS fn, CASE WHEN is_best THEN tn END AS tn,
        CASE WHEN is_best THEN n_flagged END AS n_flagged
    FROM query_table(picks)
)
SELECT
    grp, 0 AS place, sqlroc_turn(chosen, given.lower_is_positive) AS threshold,
    0 - loss AS value, is_best AS feasible, unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), n_missing, n_flagged,
    CAST(given.lower_is_positive AS BOOLEAN) AS lower_is_positive
FROM feasible_counts CROSS JOIN sqlroc_given AS given;

-- The threshold that maximises a metric under all of the given constraints at once.
-- Metrics: f1, f2, f0_5, accuracy, balanced_accuracy, mcc, kappa, youden_j, precision, recall, specificity, npv.
CREATE OR REPLACE MACRO best_cutoff(
    source, label, score, maximize := 'f1', min_recall := 0, min_specificity := 0, min_precision := 0,
    max_flagged := NULL, max_flag_rate := 1, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(
    maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive
) AS (
    SELECT maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive
    WHERE sqlroc_check_metric(maximize)
        AND sqlroc_check_constraints(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_scored')),
sqlroc_picks AS (FROM sqlroc_best_rule('sqlroc_points', sqlroc_metric(given.maximize, tp, fp, fn, tn))),
sqlroc_result AS (FROM sqlroc_best_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

-- best_cutoff with the caller's own metric: an expression of tp, fp, fn and tn.
CREATE OR REPLACE MACRO sqlroc_custom_best_cutoff(
    source, label, score, maximize, min_recall := 0, min_specificity := 0, min_precision := 0,
    max_flagged := NULL, max_flag_rate := 1, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(
    min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive
) AS (
    SELECT min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive
    WHERE sqlroc_check_constraints(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_scored')),
sqlroc_picks AS (FROM sqlroc_best_rule('sqlroc_points', maximize, least_size := 0)),
sqlroc_result AS (FROM sqlroc_best_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);
