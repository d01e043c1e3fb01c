-- From the variances of delong.sql to intervals, by given.method.

CREATE OR REPLACE MACRO sqlroc_check_auc_method(method) AS
sqlroc_check_choice('method', method, ['adjusted', 'delong']);

-- One end of an AUC's interval: the low end for a negative z.
CREATE OR REPLACE MACRO sqlroc_auc_end(method, auc, se, adjusted_n, z) AS
CASE
    WHEN method = 'delong' THEN sqlroc_clamp(auc + z * se, 0, 1)
    WHEN se IS NOT NULL THEN sqlroc_wilson(auc, adjusted_n, z)
END;

-- Adds ci_low and ci_high to areas that have auc, se, n_pos, n_neg, pos_size, neg_size and hidden.
CREATE OR REPLACE MACRO sqlroc_with_auc_interval(areas) AS TABLE
WITH sized_areas AS (
    SELECT
        *, least(sqlroc_audited_size(n_pos, pos_size, hidden), sqlroc_audited_size(n_neg, neg_size, hidden))
            AS least_size,
        sqlroc_adjusted_n(auc, se * se + sqlroc_hidden_variance(n_pos, n_neg, hidden), least_size) AS adjusted_n
    FROM query_table(areas)
)
SELECT
    a.*, sqlroc_auc_end(given.method, auc, se, adjusted_n, -given.z) AS ci_low,
    sqlroc_auc_end(given.method, auc, se, adjusted_n, given.z) AS ci_high
FROM sized_areas AS a CROSS JOIN sqlroc_given AS given;

-- The same from rows with `lost`, whose key is their cluster. The default interval stands on the corrected error,
-- stretched from z to Student's t, while `se` stays Obuchowski's.
CREATE OR REPLACE MACRO sqlroc_clustered_auc_interval(lost_rows) AS TABLE
WITH cluster_areas AS (
    SELECT
        grp, sqlroc_auc_of_rows(lost, pos, neg) AS auc, sqlroc_hidden_of_rows(given.weight_kind, pos, neg) AS hidden,
        sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing
    FROM query_table(lost_rows) CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
stretched_areas AS (
    SELECT
        a.*, pos_size, neg_size, e.se AS plain_se,
        CASE
            WHEN given.method = 'delong' THEN e.se
            ELSE corrected_se * sqlroc_critical_t(given.z, given.level, df) / given.z
        END AS se
    FROM cluster_areas AS a
    LEFT JOIN sqlroc_cluster_evidence(lost_rows) AS e ON a.grp IS NOT DISTINCT FROM e.grp
    CROSS JOIN sqlroc_given AS given
)
SELECT * EXCLUDE (se, plain_se), plain_se AS se FROM sqlroc_with_auc_interval('stretched_areas');

-- The variance that the default test gives a difference of AUCs, whose smaller class has this size. Two models often
-- differ most on a few rows. A sample with too few of those has both a wrong difference and a small `se`, so the
-- variance is raised, and is at least what one more row would add whose placements differ by 0.7.
CREATE OR REPLACE MACRO sqlroc_difference_variance(se, size) AS
greatest(se * se * (1 + sqlroc_ratio(3, size)), power(0.7e0 / (size + 1), 2));

-- How far the interval of a difference of AUCs reaches to one side. Up to `gap` that is the plain `margin`. Beyond
-- `gap` the interval's end is further from 0 than the difference is. Few wrongly ranked pairs give too small a variance
-- for such values, so there `widening` stretches it.
CREATE OR REPLACE MACRO sqlroc_reach(margin, widening, gap) AS
CASE WHEN margin < gap THEN margin ELSE widening + sqrt(power(widening - gap, 2) + (margin - gap) * (margin + gap)) END;

-- The test statistic. Two scores that rank alike have no variance, and no difference beyond noise (1e-15): they get 0.
CREATE OR REPLACE MACRO sqlroc_statistic(difference, se) AS
CASE WHEN se = 0 AND abs(difference) < 1e-15 THEN 0 ELSE sqlroc_ratio(difference, se) END;
