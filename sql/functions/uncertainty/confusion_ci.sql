-- The rates, likelihood ratios and odds ratio at one threshold, each with its interval. Given a prevalence, precision
-- and npv are those at it. Name a cluster column where rows share a patient or customer. Weights need weight_kind.
CREATE OR REPLACE MACRO confusion_ci(
    source, label, score, threshold := 'default', level := 0.95, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false, cluster := NULL, prevalence := NULL, method := 'adjusted'
) AS TABLE
WITH sqlroc_given(
    threshold, z, few_bounds, is_adjusted, is_clustered, prevalence, weight_kind, is_sampling, lower_is_positive
) AS (
    SELECT
        threshold, sqlroc_z(level), sqlroc_few_bounds(CASE WHEN method = 'adjusted' THEN level ELSE 0 END),
        method = 'adjusted',
        cluster IS NOT NULL, sqlroc_double(prevalence), CAST(weight_kind AS VARCHAR),
        sqlroc_is_sampling(weight_kind), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_choice('method', method, ['adjusted', 'wilson'])
        AND sqlroc_expect(
            prevalence IS NULL OR sqlroc_double(prevalence) > 0 AND sqlroc_double(prevalence) < 1, 'prevalence',
            prevalence,
            'between 0 and 1, such as 0.02.')
),
sqlroc_rows AS (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive, key := cluster) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
        AND sqlroc_check_cluster(given.is_clustered, is_pos, r.key)
),
sqlroc_decided AS (FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive)),
sqlroc_cells AS MATERIALIZED (FROM sqlroc_cluster_cells('sqlroc_decided')),
sqlroc_rates AS MATERIALIZED (FROM sqlroc_rate_intervals('sqlroc_cells')),
sqlroc_ratios AS MATERIALIZED (FROM sqlroc_ratio_intervals('sqlroc_rates', 'sqlroc_cells')),
sqlroc_figures AS (
    SELECT grp, metric, estimate, ci_low, ci_high FROM sqlroc_rates CROSS JOIN sqlroc_given AS given
    WHERE given.prevalence IS NULL OR metric NOT IN ('precision', 'npv')
    UNION ALL SELECT grp, metric, estimate, ci_low, ci_high FROM sqlroc_ratios
    UNION ALL FROM sqlroc_predictive_values('sqlroc_ratios')
),
sqlroc_result AS (
    SELECT
        *,
        list_position(
            ['accuracy', 'precision', 'recall', 'specificity', 'npv', 'flag_rate', 'lr_pos', 'lr_neg', 'dor'], metric)
                AS place
    FROM sqlroc_figures
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The 95% intervals of recall and specificity for a table of cells, as sqlroc_cluster_cells gives them.
CREATE OR REPLACE MACRO sqlroc_cell_intervals(cells, weight_kind) AS TABLE
WITH sqlroc_given(z, few_bounds, is_adjusted, is_clustered, weight_kind, is_sampling) AS (
    SELECT sqlroc_z(0.95), sqlroc_few_bounds(0.95), true, false, weight_kind, sqlroc_is_sampling(weight_kind)
),
labelled_cells AS (
    SELECT *, 0 AS unlabelled_flagged, 0 AS unlabelled_flagged2, 0 AS unlabelled_passed, 0 AS unlabelled_passed2
    FROM query_table(cells)
)
SELECT
    min(ci_low) FILTER (metric = 'recall') AS recall_low, min(ci_high) FILTER (metric = 'recall') AS recall_high,
    min(ci_low) FILTER (metric = 'specificity') AS specificity_low,
    min(ci_high) FILTER (metric = 'specificity') AS specificity_high
FROM sqlroc_rate_intervals('labelled_cells')
GROUP BY grp
ORDER BY grp ASC;
