-- The figures that need no sort: the confusion matrix, and the sums behind the Brier score and the log loss.
CREATE OR REPLACE MACRO sqlroc_row_figures(input_rows) AS TABLE
WITH turned AS (
    SELECT
        grp, is_pos, weight, sqlroc_is_default(given.threshold) AS is_default,
        score >= sqlroc_cut(sqlroc_threshold(given.threshold), is_float, given.lower_is_positive) AS flagged,
        sqlroc_risk(score, given.lower_is_positive) AS risk,
        sqlroc_is_probability(score, given.lower_is_positive) AS is_probability
    FROM query_table(input_rows) CROSS JOIN sqlroc_given AS given
),
judged AS (
    SELECT *, CASE WHEN NOT is_probability THEN NULL WHEN is_pos THEN risk ELSE 1 - risk END AS chance FROM turned
),
cells AS (
    SELECT
        grp, is_pos, flagged, is_default, bool_and(is_probability) AS is_probability, sqlroc_total(weight) AS n,
        sqlroc_total(weight * (1 - chance) * (1 - chance)) AS squared_errors,
        sqlroc_total(weight * sqlroc_surprise(chance)) AS surprises
    FROM judged
    GROUP BY grp, is_pos, flagged, is_default
)
SELECT
    grp, bool_and(is_probability) AS has_probabilities, bool_and(is_probability OR NOT is_default) AS has_threshold,
    sum(squared_errors) AS squared_errors, sum(CASE WHEN is_probability THEN surprises END) AS surprises,
    sqlroc_cell_total(is_pos, flagged, n, true, true) AS hits,
    sqlroc_cell_total(is_pos, flagged, n, false, true) AS false_alarms,
    sqlroc_cell_total(is_pos, flagged, n, true, false) AS misses,
    sqlroc_cell_total(is_pos, flagged, n, false, false) AS passes
FROM cells
GROUP BY grp;

-- Joins two tables on grp. Unlike a JOIN, this lets a filter on a group reach both.
-- Replaceable: takes two tables of one row a group, and gives them as one.
-- Columns: those of first.
CREATE OR REPLACE MACRO sqlroc_side_by_side(first, second) AS TABLE
SELECT grp, any_value(COLUMNS(* EXCLUDE (grp)))
FROM (FROM query_table(first) UNION ALL BY NAME FROM query_table(second))
GROUP BY grp;

-- One row of headline figures. Where scores are not probabilities, brier and log_loss are NULL, and
-- so are the figures at a threshold unless one is given. With weights, the AUC's interval needs weight_kind.
CREATE OR REPLACE MACRO model_summary(
    source, label, score, threshold := 'default', group_by := [], weight := 1, lower_is_positive := false,
    level := 0.95, weight_kind := NULL, method := 'adjusted'
) AS TABLE
WITH sqlroc_given(threshold, z, method, weight_kind, is_sampling, lower_is_positive) AS (
    SELECT
        threshold, sqlroc_z(level), method, CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind),
        lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_weight_kind(weight_kind, 1) AND sqlroc_check_auc_method(method)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_sorted AS (FROM sqlroc_areas('sqlroc_rows')),
sqlroc_unsorted AS (FROM sqlroc_row_figures('sqlroc_rows')),
sqlroc_whole AS (FROM sqlroc_side_by_side('sqlroc_sorted', 'sqlroc_unsorted')),
sqlroc_sums AS (
    SELECT
        -- Weights of an unknown kind have no variance.
        w.* REPLACE (CASE WHEN is_unweighted OR given.weight_kind IS NOT NULL THEN se END AS se),
        CASE WHEN has_threshold THEN hits END AS tp, CASE WHEN has_threshold THEN false_alarms END AS fp,
        CASE WHEN has_threshold THEN misses END AS fn, CASE WHEN has_threshold THEN passes END AS tn
    FROM sqlroc_whole AS w CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, auc, sqlroc_gini(auc) AS gini, ks, average_precision,
        CASE WHEN has_probabilities THEN sqlroc_ratio(squared_errors, n_pos + n_neg) END AS brier,
        CASE WHEN has_probabilities THEN sqlroc_ratio(surprises, n_pos + n_neg) END AS log_loss,
        sqlroc_accuracy(tp, fp, fn, tn) AS accuracy,
        sqlroc_baseline_accuracy(hits, false_alarms, misses, passes) AS baseline_accuracy,
        sqlroc_f_beta(tp, fp, fn, 1) AS f1,
        sqlroc_precision(tp, fp) AS "precision",
        sqlroc_recall(tp, fn) AS recall,
        sqlroc_specificity(fp, tn) AS specificity,
        n_pos + n_neg AS n, n_missing, n_pos, n_neg, se AS auc_se, ci_low AS auc_ci_low, ci_high AS auc_ci_high
    FROM sqlroc_with_auc_interval('sqlroc_sums')
)
FROM sqlroc_output('sqlroc_result', group_by);
