-- Each figure of each group with its own interval, and `size`: how many plain rows would estimate it as precisely.
CREATE OR REPLACE MACRO sqlroc_group_figures(input_rows, by_number) AS TABLE
WITH areas AS (FROM sqlroc_areas(input_rows, by_number := by_number)),
scored_rows AS (FROM sqlroc_with_unlabelled(input_rows)),
decided AS (FROM sqlroc_decide('scored_rows', sqlroc_threshold(given.threshold), given.lower_is_positive)),
cells AS (FROM sqlroc_cluster_cells('decided'))
SELECT
    grp, 'auc' AS metric, auc AS estimate, ci_low AS low, ci_high AS high, adjusted_n AS size,
    se * se AS variance, pos_size + neg_size AS n_rows, NULL::BOOLEAN AS has_probabilities, n_missing
FROM sqlroc_with_auc_interval('areas')
UNION ALL
SELECT
    grp, replace(metric, 'specificity', 'fpr'),
    CASE metric WHEN 'specificity' THEN sqlroc_share(misses, hits) ELSE estimate END,
    CASE metric WHEN 'specificity' THEN 1 - ci_high ELSE ci_low END,
        CASE metric WHEN 'specificity' THEN 1 - ci_low ELSE ci_high END,
    (hits + misses) / (hit_unit * (1 - estimate) + miss_unit * estimate), NULL, NULL, has_probabilities, NULL
FROM sqlroc_rate_intervals('cells')
WHERE metric IN ('recall', 'specificity', 'precision', 'flag_rate');

-- estimate^2 - (estimate - one_end)^2: a term of Fieller's interval for a ratio (Donner and Zou).
CREATE OR REPLACE MACRO sqlroc_short_of(estimate, one_end) AS one_end * (2 * estimate - one_end);

-- The larger root of Fieller's quadratic, times its leading term.
CREATE OR REPLACE MACRO sqlroc_fieller(a, end_a, b, end_b) AS
a * b + sqrt(sqlroc_positive_part(power(a * b, 2) - sqlroc_short_of(a, end_a) * sqlroc_short_of(b, end_b)));

-- Each value of the column `across` against the value `reference`: the difference and the ratio of their AUC, recall,
-- fpr, precision and flag rate, with intervals and an unpaired test. The flag rate counts unlabelled rows too.
-- With method 'delong' the AUC's test is pROC's.
CREATE OR REPLACE MACRO compare_groups(
    source, label, score, across, reference, threshold := 'default', level := 0.95, method := 'adjusted',
    weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(
    reference, threshold, level, z, few_bounds, method, is_adjusted, is_clustered, weight_kind, is_sampling,
    lower_is_positive
) AS (
    SELECT
        sqlroc_references(reference), threshold, sqlroc_double(level), sqlroc_z(level), sqlroc_few_bounds(level),
        method, true, false,
        CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_auc_method(method)
),
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, sqlroc_with_across(group_by, across), weight, lower_is_positive) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_pooled_rows AS NOT MATERIALIZED (FROM sqlroc_pooled('sqlroc_rows', group_by)),
sqlroc_compared AS NOT MATERIALIZED (
    FROM sqlroc_either(len(sqlroc_references(reference)) > 1, 'sqlroc_pooled_rows', 'sqlroc_rows')
),
sqlroc_figures AS (FROM sqlroc_group_figures('sqlroc_compared', NOT sqlroc_is_grouped(group_by))),
sqlroc_parted_rows AS (FROM sqlroc_parted('sqlroc_rows', group_by)),
sqlroc_parts AS (
    SELECT p.*, sqlroc_in_reference(across_value, given.reference) AS is_reference
    FROM sqlroc_parted('sqlroc_figures', group_by) AS p CROSS JOIN sqlroc_given AS given
),
sqlroc_pairs AS (
    SELECT
        *, coalesce(bool_and(has_probabilities) OVER (PARTITION BY grp), true) AS all_probabilities,
        max(n_missing) OVER (PARTITION BY grp, part) AS part_missing,
        {
            'estimate': max(estimate) FILTER (is_reference) OVER same_metric,
            'low': max(low) FILTER (is_reference) OVER same_metric,
            'high': max(high) FILTER (is_reference) OVER same_metric,
            'size': max(size) FILTER (is_reference) OVER same_metric,
            'variance': max(variance) FILTER (is_reference) OVER same_metric,
            'n_rows': max(n_rows) FILTER (is_reference) OVER same_metric
        } AS b
    FROM sqlroc_with_a_reference('sqlroc_parts', 'sqlroc_parted_rows')
    WINDOW same_metric AS (PARTITION BY grp, metric)
),
sqlroc_differences AS (
    SELECT
        p.*, estimate - b.estimate AS difference, metric = 'auc' AND given.method = 'delong' AS is_delong,
        CASE WHEN is_delong THEN sqrt(variance + b.variance) END AS se,
        CASE WHEN is_delong THEN sqlroc_welch(variance, n_rows, b.variance, b.n_rows) END AS df,
        se * sqlroc_critical_t(given.z, given.level, df) AS margin,
        CASE
            WHEN is_delong THEN abs(sqlroc_statistic(difference, se))
            ELSE sqlroc_rates_differ(estimate, size, b.estimate, b.size)
        END AS statistic
    FROM sqlroc_pairs AS p CROSS JOIN sqlroc_given AS given
    WHERE NOT is_reference AND (metric = 'auc' OR all_probabilities OR NOT sqlroc_is_default(given.threshold))
),
sqlroc_result AS (
    -- Newcombe's interval joins the two figures' own.
    SELECT
        grp, across_value, list_position(['auc', 'recall', 'fpr', 'precision', 'flag_rate'], metric) AS place,
        metric, estimate, b.estimate AS reference_estimate, difference,
        sqlroc_clamp(
            difference - coalesce(margin, sqrt(power(estimate - low, 2) + power(b.high - b.estimate, 2))), -1, 1
        ) AS ci_low,
        sqlroc_clamp(
            difference + coalesce(margin, sqrt(power(high - estimate, 2) + power(b.estimate - b.low, 2))), -1, 1
        ) AS ci_high,
        sqlroc_student_tails(statistic, coalesce(df, sqlroc_normal_df())) AS p_value,
        sqlroc_ratio(estimate, b.estimate) AS ratio,
        CASE
            WHEN low = 0 AND b.high IS NOT NULL THEN 0
            ELSE sqlroc_ratio(sqlroc_short_of(estimate, low), sqlroc_fieller(estimate, low, b.estimate, b.high))
        END AS ratio_low,
        sqlroc_ratio(
            sqlroc_fieller(estimate, high, b.estimate, b.low), sqlroc_short_of(b.estimate, b.low)
        ) AS ratio_high,
        part_missing AS n_missing
    FROM sqlroc_differences
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
