-- Plans solve the default intervals for their size. docs/uncertainty.md gives the equations.

-- The larger root of a x^2 + b x + c, in the form that subtracts no two like numbers.
CREATE OR REPLACE MACRO sqlroc_larger_root(a, b, c) AS
CASE
    WHEN b > 0 THEN sqlroc_ratio(-2 * c, b + sqrt(b * b - 4 * a * c))
    ELSE sqlroc_ratio(sqrt(b * b - 4 * a * c) - b, 2 * a)
END;

-- The n at which sqlroc_wilson's two ends lie `width` apart.
CREATE OR REPLACE MACRO sqlroc_wilson_n(rate, width, z) AS
z * z * sqlroc_larger_root(width * width, 2 * width * width - 4 * rate * (1 - rate), width * width - 1);

-- Each group's interval, and `growth`: how many times its rows would give the AUC's interval given.width.
CREATE OR REPLACE MACRO sqlroc_auc_growth(input_rows) AS TABLE
WITH pilot_areas AS (FROM sqlroc_areas(input_rows)),
wanted_areas AS (
    SELECT
        grp, ci_low, ci_high, auc, se, least_size AS k,
        1 + 2 * k * k * sqlroc_hidden_variance(n_pos, n_neg, hidden) AS audit_factor,
        sqlroc_wilson_n(auc, given.width, given.z) AS wanted_n
    FROM sqlroc_with_auc_interval('pilot_areas') CROSS JOIN sqlroc_given AS given
)
SELECT
    grp, ci_low, ci_high,
    -- sqlroc_adjusted_n, solved for k, with a variance that falls as 1 / k, and an audit's allowance as 1 / k^2.
    sqlroc_ratio(
        sqlroc_larger_root(2 * auc * (1 - auc), 1 - 2 * wanted_n * se * se * k, -wanted_n * audit_factor), k
    ) AS growth
FROM wanted_areas;

-- The same for the rate given.planned.
CREATE OR REPLACE MACRO sqlroc_rate_growth(input_rows) AS TABLE
WITH pilot_decisions AS (FROM sqlroc_decide(input_rows, given.threshold, given.lower_is_positive)),
pilot_cells AS (FROM sqlroc_cluster_cells('pilot_decisions'))
SELECT
    grp, ci_low, ci_high,
    -- A row of an unweighted sample would weigh this much, if that sample had the same interval.
    sqlroc_ratio((1 - estimate) * hit_unit + estimate * miss_unit, hits + misses)
        * sqlroc_wilson_n(estimate, given.width, given.z) AS growth
FROM sqlroc_rate_intervals('pilot_cells') CROSS JOIN sqlroc_given AS given
WHERE metric = given.planned;

-- How many labelled rows like these it takes for the interval of auc, recall, specificity or precision to be `width`
-- wide, from end to end. The rows that you have count towards n. Weighted rows need weight_kind.
CREATE OR REPLACE MACRO labels_needed(
    source, label, score, width, metric := 'auc', threshold := 'default', level := 0.95, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(
    width, planned, threshold, z, few_bounds, method, is_adjusted, is_clustered, weight_kind, is_sampling,
    lower_is_positive
) AS (
    SELECT
        sqlroc_double(width), metric, threshold, sqlroc_z(level), sqlroc_few_bounds(level), 'adjusted', true, false,
        CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind), lower_is_positive
    WHERE sqlroc_check_choice('metric', metric, ['auc', 'recall', 'specificity', 'precision'])
        AND sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_expect(
            sqlroc_double(width) >= 0.0001 AND sqlroc_double(width) < 1, 'width', width,
            'at least 0.0001 and below 1, such as 0.1 for 5 points to each side.')
),
-- Counting the labels in a second read costs less than keeping a copy of the rows.
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_of_auc AS (FROM sqlroc_auc_growth('sqlroc_rows')),
sqlroc_of_rate AS (FROM sqlroc_rate_growth('sqlroc_rows')),
sqlroc_labels AS (
    SELECT
        grp, sqlroc_total(sqlroc_observations(given.is_sampling, pos, sign(pos))) AS pos_seen,
        sqlroc_total(sqlroc_observations(given.is_sampling, neg, sign(neg))) AS neg_seen
    FROM sqlroc_rows CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_plans AS (
    SELECT
        g.grp, ci_high - ci_low AS width_now,
        -- Rounding noise must not add a label.
        CAST(ceil(growth * pos_seen * (1 - 1e-12)) AS BIGINT) AS n_pos,
        CAST(ceil(growth * neg_seen * (1 - 1e-12)) AS BIGINT) AS n_neg
    FROM query_table(CASE WHEN metric = 'auc' THEN 'sqlroc_of_auc' ELSE 'sqlroc_of_rate' END) AS g
    JOIN sqlroc_labels AS l ON g.grp IS NOT DISTINCT FROM l.grp
),
sqlroc_result AS (SELECT grp, 0 AS place, n_pos + n_neg AS n, n_pos, n_neg, width_now FROM sqlroc_plans)
FROM sqlroc_output('sqlroc_result', group_by);
