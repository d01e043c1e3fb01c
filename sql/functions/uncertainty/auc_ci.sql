-- The AUC with its standard error and an interval that holds on few rows too; method 'delong' gives the plain one.
-- Name a cluster column where several rows come from one patient or customer. Weighted rows need weight_kind.
CREATE OR REPLACE MACRO auc_ci(
    source, label, score, level := 0.95, cluster := NULL, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false, method := 'adjusted'
) AS TABLE
WITH sqlroc_given(z, level, method, weight_kind, is_sampling, is_clustered) AS (
    SELECT
        sqlroc_z(level), sqlroc_double(level), method, CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind),
        cluster IS NOT NULL
    WHERE sqlroc_check_level(level) AND sqlroc_check_weight_kind(weight_kind, 1) AND sqlroc_check_auc_method(method)
),
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive, key := cluster) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
        AND sqlroc_check_cluster(given.is_clustered, is_pos, r.key)
),
sqlroc_row_areas AS (FROM sqlroc_areas('sqlroc_rows', by_number := sqlroc_is_grouped(group_by))),
sqlroc_independent AS (FROM sqlroc_with_auc_interval('sqlroc_row_areas')),
sqlroc_lost AS (FROM sqlroc_with_lost('sqlroc_rows')),
sqlroc_clustered AS (FROM sqlroc_clustered_auc_interval('sqlroc_lost')),
sqlroc_result AS (
    SELECT grp, 0 AS place, auc, se, ci_low, ci_high, n_pos, n_neg, n_missing
    FROM query_table(CASE WHEN cluster IS NULL THEN 'sqlroc_independent' ELSE 'sqlroc_clustered' END)
)
FROM sqlroc_output('sqlroc_result', group_by);
