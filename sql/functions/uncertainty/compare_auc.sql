-- The paired, two-sided test of auc_a - auc_b, on the rows that have both scores. It is DeLong's, adjusted to hold
-- on few rows too; method 'delong' gives the plain one.
CREATE OR REPLACE MACRO compare_auc(
    source, label, score_a, score_b, level := 0.95, cluster := NULL, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive_a := false, lower_is_positive_b := false, method := 'adjusted'
) AS TABLE
WITH sqlroc_given(z, level, is_adjusted, weight_kind, is_sampling, is_clustered, lower_is_positive_b) AS (
    SELECT
        sqlroc_z(level), sqlroc_double(level), method = 'adjusted', CAST(weight_kind AS VARCHAR),
        sqlroc_is_sampling(weight_kind), cluster IS NOT NULL, lower_is_positive_b
    WHERE sqlroc_check_level(level) AND sqlroc_check_flag('lower_is_positive_b', lower_is_positive_b)
        AND sqlroc_check_auc_method(method)
),
sqlroc_rows AS (
    SELECT p.*
    FROM sqlroc_pair_input(source, label, score_a, score_b, group_by, weight, lower_is_positive_a, key := cluster) AS p
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_cluster(given.is_clustered, is_pos, p.key)
),
sqlroc_lost_by_a AS (SELECT * EXCLUDE (lost), lost AS lost_a FROM sqlroc_with_lost('sqlroc_rows')),
sqlroc_rows_b AS (FROM sqlroc_other_model('sqlroc_lost_by_a')),
sqlroc_differences AS MATERIALIZED (
    SELECT grp, key, is_pos, pos, neg, missing, lost_a, lost AS lost_b, lost_a - lost AS lost
    FROM sqlroc_with_lost('sqlroc_rows_b')
),
sqlroc_areas AS (
    SELECT
        grp, sqlroc_auc_of_rows(lost_a, pos, neg) AS auc_a, sqlroc_auc_of_rows(lost_b, pos, neg) AS auc_b,
        sqlroc_total(pos + neg) AS n, sqlroc_total(missing) AS n_missing,
        sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg,
        sqlroc_hidden_of_rows(given.weight_kind, pos, neg) AS hidden
    FROM sqlroc_differences CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_independent AS (
    SELECT
        *, se AS corrected_se,
        -- Welch's formula needs a variance beyond noise.
        CASE
            WHEN se > 1e-12 THEN sqlroc_welch(pos_variance, pos_size, neg_variance, neg_size)
            WHEN se IS NOT NULL THEN greatest(least(pos_size, neg_size) - 1, 1)
        END AS df
    FROM sqlroc_independent_se('sqlroc_differences')
),
sqlroc_clustered AS (FROM sqlroc_cluster_evidence('sqlroc_differences')),
sqlroc_estimates AS (
    SELECT
        a.*, auc_a - auc_b AS difference, e.se, least(pos_size, neg_size) AS least_size,
        CASE
            WHEN NOT given.is_adjusted THEN e.se
            WHEN e.df IS NOT NULL THEN sqrt(
                sqlroc_difference_variance(corrected_se, least_size) + sqlroc_hidden_variance(n_pos, n_neg, hidden))
        END AS error,
        CASE WHEN given.is_adjusted THEN e.df ELSE sqlroc_normal_df() END AS freedom,
        CASE WHEN given.is_adjusted THEN sqlroc_ratio(given.z * given.z, 8 * least_size) ELSE 0 END AS widening
    FROM sqlroc_areas AS a
    LEFT JOIN query_table(CASE WHEN cluster IS NULL THEN 'sqlroc_independent' ELSE 'sqlroc_clustered' END) AS e
        ON a.grp IS NOT DISTINCT FROM e.grp
    CROSS JOIN sqlroc_given AS given
),
sqlroc_margins AS (
    SELECT
        e.*, sqlroc_statistic(difference, error) AS statistic,
        error * sqlroc_critical_t(given.z, given.level, freedom) AS margin
    FROM sqlroc_estimates AS e CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, auc_a, auc_b, difference, se,
        sqlroc_clamp(difference - sqlroc_reach(margin, widening, greatest(2 * difference, 0)), -1, 1) AS ci_low,
        sqlroc_clamp(difference + sqlroc_reach(margin, widening, greatest(-2 * difference, 0)), -1, 1) AS ci_high,
        statistic AS z, sqlroc_student_tails(abs(statistic), freedom) AS p_value, n, n_missing
    FROM sqlroc_margins
)
FROM sqlroc_output('sqlroc_result', group_by);
