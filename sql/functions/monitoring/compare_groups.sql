-- Each figure of each group. A rate has its interval, and as `own_size` how many plain rows would estimate it as
-- precisely. The AUC has its variances, and the size of its smaller class.
CREATE OR REPLACE MACRO sqlroc_group_figures(input_rows, by_number, is_clustered) AS TABLE
WITH independent_areas AS (FROM sqlroc_areas(input_rows, by_number := by_number)),
lost_rows AS (FROM sqlroc_with_lost(input_rows)),
area_totals AS (
    SELECT
        grp, sqlroc_auc_of_rows(lost, pos, neg) AS auc, sqlroc_hidden_of_rows(given.weight_kind, pos, neg) AS hidden,
        sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing
    FROM lost_rows CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
clustered_areas AS (
    SELECT t.*, e.* EXCLUDE (grp)
    FROM area_totals AS t LEFT JOIN sqlroc_clustered_se('lost_rows') AS e ON t.grp IS NOT DISTINCT FROM e.grp
),
scored_rows AS (FROM sqlroc_with_unlabelled(input_rows)),
decided AS (FROM sqlroc_decide('scored_rows', sqlroc_threshold(given.threshold), given.lower_is_positive)),
cells AS (FROM sqlroc_cluster_cells('decided'))
SELECT
    grp, 'auc' AS metric, auc AS estimate, NULL::DOUBLE AS rate_low, NULL::DOUBLE AS rate_high, least_size AS own_size,
    se * se AS variance, sqlroc_hidden_variance(n_pos, n_neg, hidden) AS hidden_variance,
    pos_size + neg_size AS n_rows, NULL::BOOLEAN AS has_probabilities, n_missing
FROM sqlroc_with_auc_interval(CASE WHEN is_clustered THEN 'clustered_areas' ELSE 'independent_areas' END)
UNION ALL
SELECT
    grp, replace(metric, 'specificity', 'fpr'),
    CASE metric WHEN 'specificity' THEN sqlroc_share(misses, hits) ELSE estimate END,
    CASE metric WHEN 'specificity' THEN 1 - ci_high ELSE ci_low END,
        CASE metric WHEN 'specificity' THEN 1 - ci_low ELSE ci_high END,
    (hits + misses) / (hit_unit * (1 - estimate) + miss_unit * estimate), NULL, NULL, NULL, has_probabilities, NULL
FROM sqlroc_rate_intervals('cells')
WHERE metric IN ('recall', 'specificity', 'precision', 'flag_rate');

-- A figure is the sum of its `top` over that of its `bottom`. The AUC has such a term for each class.
CREATE OR REPLACE MACRO sqlroc_figure_term(metric, term, top, bottom) AS
{'metric': metric, 'term': term, 'top': CAST(top AS DOUBLE), 'bottom': CAST(bottom AS DOUBLE)};

-- How far each cluster pulls each figure of its group, and the figure's effective number of clusters.
CREATE OR REPLACE MACRO sqlroc_cluster_pulls(input_rows) AS TABLE
WITH ranked_rows AS (FROM sqlroc_with_lost(input_rows)),
ranked_scores AS (FROM sqlroc_with_unlabelled('ranked_rows')),
cluster_sums AS (
    SELECT
        grp, key, sqlroc_total(pos) AS positives, sqlroc_total(neg) AS negatives,
        sqlroc_total(pos * lost) AS pos_lost, sqlroc_total(neg * lost) AS neg_lost,
        sqlroc_total(tp) AS caught, sqlroc_total(fp) AS false_alarms, sqlroc_total(weight) AS n_scored,
        sqlroc_total(CASE WHEN flagged THEN weight ELSE 0 END) AS n_flagged
    FROM sqlroc_decide('ranked_scores', sqlroc_threshold(given.threshold), given.lower_is_positive)
    WHERE score IS NOT NULL
    GROUP BY grp, key, sqlroc_bytes(key)
),
cluster_terms AS (
    SELECT grp, key, unnest([
        sqlroc_figure_term('auc', 1, pos_lost, positives), sqlroc_figure_term('auc', 2, neg_lost, negatives),
        sqlroc_figure_term('recall', 1, caught, positives), sqlroc_figure_term('fpr', 1, false_alarms, negatives),
        sqlroc_figure_term('precision', 1, caught, caught + false_alarms),
        sqlroc_figure_term('flag_rate', 1, n_flagged, n_scored)
    ], max_depth := 2)
    FROM cluster_sums
),
term_totals AS (
    SELECT
        *, sum(top) OVER whole AS all_top, sum(bottom) OVER whole AS all_bottom,
        sum(bottom * bottom) OVER whole AS bottom_squares
    FROM cluster_terms
    WINDOW whole AS (PARTITION BY grp, metric, term)
)
SELECT
    grp, metric, key, sum(sqlroc_ratio(sqlroc_beyond_share(top, bottom, all_top, all_bottom), all_bottom)) AS pull,
    min(coalesce(sqlroc_kish(all_bottom, bottom_squares), 0)) AS n_clusters
FROM term_totals
GROUP BY grp, metric, key, sqlroc_bytes(key);

-- How far each figure rises and falls with the reference's, through the clusters that they share. Few clusters show a
-- correlation by chance, so it is shrunk, and under five leave no valid test. The 1e-9 is for rounding.
CREATE OR REPLACE MACRO sqlroc_reference_links(parted_pulls) AS TABLE
WITH marked_pulls AS (
    SELECT
        p.*, sqlroc_in_reference(across_value, given.reference) AS is_reference,
        sqlroc_ratio(pull, sqrt(sum(pull * pull) OVER (PARTITION BY part, metric))) AS unit_pull
    FROM query_table(parted_pulls) AS p CROSS JOIN sqlroc_given AS given
),
paired_pulls AS (
    SELECT
        *, max(unit_pull) FILTER (is_reference) OVER (PARTITION BY grp, metric, key, sqlroc_bytes(key)) AS their_pull,
        least(n_clusters, max(n_clusters) FILTER (is_reference) OVER (PARTITION BY grp, metric)) AS fewest
    FROM marked_pulls
)
SELECT
    part, metric,
    CASE WHEN min(fewest) > 5 - 1e-9 THEN coalesce(sum(unit_pull * their_pull), 0) * (1 - 5 / min(fewest)) END
        AS correlation
FROM paired_pulls
GROUP BY part, metric;

-- The error of a difference, from the errors of its two figures.
CREATE OR REPLACE MACRO sqlroc_joint_error(a, b, correlation) AS sqrt(a * a + b * b - 2 * correlation * a * b);

-- The plain rows that an AUC from k observations counts as, beside one from other_k. It is sqlroc_adjusted_n, but adds
-- the full half of an observation only against a far larger group, whose rare mistakes this one may lack by luck.
CREATE OR REPLACE MACRO sqlroc_area_size(auc, variance, k, other_k) AS
list_transform(
    [sqlroc_ratio(power(sqlroc_share(other_k, k), 1.5e0), 2 * k)],
    lambda sqlroc_added: (auc * (1 - auc) + sqlroc_added) / (variance + sqlroc_added / k)
)[1];

-- The z of the score test of two rates, without Yates's correction: an AUC moves in far finer steps than a count.
CREATE OR REPLACE MACRO sqlroc_areas_differ(a, n_a, b, n_b) AS
abs(sqlroc_statistic(a - b, sqrt((a * n_a + b * n_b) * ((1 - a) * n_a + (1 - b) * n_b) / (n_a * n_b * (n_a + n_b)))));

-- estimate^2 - (estimate - one_end)^2: a term of Fieller's interval for a ratio (Donner and Zou).
CREATE OR REPLACE MACRO sqlroc_short_of(estimate, one_end) AS one_end * (2 * estimate - one_end);

-- The larger root of Fieller's quadratic, times its leading term. The two ends lie on opposite sides.
CREATE OR REPLACE MACRO sqlroc_fieller(a, end_a, b, end_b, correlation) AS
list_transform(
    [a * b + correlation * (a - end_a) * (b - end_b)],
    lambda sqlroc_middle: sqlroc_middle + sqrt(sqlroc_positive_part(
        sqlroc_middle * sqlroc_middle - sqlroc_short_of(a, end_a) * sqlroc_short_of(b, end_b)))
)[1];

-- Each value of the column `across` against the value `reference`: the difference and the ratio of their AUC, recall,
-- fpr, precision and flag rate, with intervals and an unpaired test. The flag rate counts unlabelled rows too.
-- With method 'delong' the AUC's test is pROC's. Name a cluster column where rows share a patient or customer.
CREATE OR REPLACE MACRO compare_groups(
    source, label, score, across, reference, threshold := 'default', level := 0.95, method := 'adjusted',
    weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false, cluster := NULL
) AS TABLE
WITH sqlroc_given(
    reference, threshold, level, z, few_bounds, method, is_adjusted, is_clustered, weight_kind, is_sampling,
    lower_is_positive
) AS (
    SELECT
        sqlroc_references(reference), threshold, sqlroc_double(level), sqlroc_z(level), sqlroc_few_bounds(level),
        method, true, cluster IS NOT NULL,
        CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_auc_method(method)
),
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(
        source, label, score, sqlroc_with_across(group_by, across), weight, lower_is_positive, key := cluster) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
        AND sqlroc_check_cluster(given.is_clustered, any_score, r.key)
),
sqlroc_pooled_rows AS NOT MATERIALIZED (FROM sqlroc_pooled('sqlroc_rows', group_by)),
sqlroc_compared AS NOT MATERIALIZED (
    FROM sqlroc_either(len(sqlroc_references(reference)) > 1, 'sqlroc_pooled_rows', 'sqlroc_rows')
),
sqlroc_figures AS (FROM sqlroc_group_figures('sqlroc_compared', NOT sqlroc_is_grouped(group_by), cluster IS NOT NULL)),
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
            'rate_low': max(rate_low) FILTER (is_reference) OVER same_metric,
            'rate_high': max(rate_high) FILTER (is_reference) OVER same_metric,
            'own_size': max(own_size) FILTER (is_reference) OVER same_metric,
            'variance': max(variance) FILTER (is_reference) OVER same_metric,
            'hidden_variance': max(hidden_variance) FILTER (is_reference) OVER same_metric,
            'n_rows': max(n_rows) FILTER (is_reference) OVER same_metric
        } AS b
    FROM sqlroc_with_a_reference('sqlroc_parts', 'sqlroc_parted_rows')
    WINDOW same_metric AS (PARTITION BY grp, metric)
),
sqlroc_pulls AS (FROM sqlroc_cluster_pulls('sqlroc_compared')),
sqlroc_parted_pulls AS (FROM sqlroc_parted('sqlroc_pulls', group_by)),
sqlroc_linked AS (
    SELECT p.*, correlation
    FROM sqlroc_pairs AS p
    LEFT JOIN sqlroc_reference_links('sqlroc_parted_pulls') AS l
        ON p.part IS NOT DISTINCT FROM l.part AND p.metric = l.metric
),
sqlroc_unlinked AS (SELECT *, 0e0 AS correlation FROM sqlroc_pairs),
sqlroc_sized AS (
    SELECT
        p.*,
        CASE
            WHEN metric = 'auc' THEN sqlroc_area_size(estimate, variance + hidden_variance, own_size, b.own_size)
            ELSE own_size
        END AS size,
        CASE
            WHEN metric = 'auc' THEN sqlroc_area_size(b.estimate, b.variance + b.hidden_variance, b.own_size, own_size)
            ELSE b.own_size
        END AS b_size,
        coalesce(rate_low, sqlroc_auc_end(given.method, estimate, sqrt(variance), size, -given.z)) AS low,
        coalesce(rate_high, sqlroc_auc_end(given.method, estimate, sqrt(variance), size, given.z)) AS high,
        coalesce(b.rate_low, sqlroc_auc_end(given.method, b.estimate, sqrt(b.variance), b_size, -given.z)) AS b_low,
        coalesce(b.rate_high, sqlroc_auc_end(given.method, b.estimate, sqrt(b.variance), b_size, given.z)) AS b_high
    FROM query_table(CASE WHEN cluster IS NULL THEN 'sqlroc_unlinked' ELSE 'sqlroc_linked' END) AS p
    CROSS JOIN sqlroc_given AS given
    WHERE NOT is_reference AND (metric = 'auc' OR all_probabilities OR NOT sqlroc_is_default(given.threshold))
),
sqlroc_differences AS (
    SELECT
        p.*, estimate - b.estimate AS difference, metric = 'auc' AND given.method = 'delong' AS is_delong,
        CASE WHEN is_delong THEN sqlroc_joint_error(sqrt(variance), sqrt(b.variance), correlation) END AS se,
        CASE WHEN is_delong THEN sqlroc_welch(variance, n_rows, b.variance, b.n_rows) END AS df,
        -- What shared clusters leave of the standard error.
        sqrt(1 - 2 * correlation * sqrt(size * b_size) / (size + b_size)) AS error_share,
        CASE
            WHEN is_delong THEN abs(sqlroc_statistic(difference, se))
            WHEN metric = 'auc' THEN sqlroc_areas_differ(estimate, size, b.estimate, b_size) / error_share
            ELSE sqlroc_rates_differ(estimate, size, b.estimate, b_size) / error_share
        END AS statistic
    FROM sqlroc_sized AS p CROSS JOIN sqlroc_given AS given
),
sqlroc_tests AS (
    -- Both are deeply nested. In one step they stay within what Spark can resolve.
    SELECT
        d.*, se * sqlroc_critical_t(given.z, given.level, df) AS margin,
        sqlroc_student_tails(statistic, coalesce(df, sqlroc_normal_df())) AS p_value
    FROM sqlroc_differences AS d CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    -- Newcombe's interval joins the two figures' own.
    SELECT
        grp, across_value, list_position(['auc', 'recall', 'fpr', 'precision', 'flag_rate'], metric) AS place,
        metric, estimate, b.estimate AS reference_estimate, difference,
        sqlroc_clamp(
            difference - coalesce(margin, sqlroc_joint_error(estimate - low, b_high - b.estimate, correlation)), -1, 1
        ) AS ci_low,
        sqlroc_clamp(
            difference + coalesce(margin, sqlroc_joint_error(high - estimate, b.estimate - b_low, correlation)), -1, 1
        ) AS ci_high,
        p_value, sqlroc_ratio(estimate, b.estimate) AS ratio,
        CASE
            WHEN low = 0 AND b_high + correlation IS NOT NULL THEN 0
            ELSE sqlroc_ratio(
                sqlroc_short_of(estimate, low), sqlroc_fieller(estimate, low, b.estimate, b_high, correlation))
        END AS ratio_low,
        sqlroc_ratio(
            sqlroc_fieller(estimate, high, b.estimate, b_low, correlation), sqlroc_short_of(b.estimate, b_low)
        ) AS ratio_high,
        part_missing AS n_missing
    FROM sqlroc_tests
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
