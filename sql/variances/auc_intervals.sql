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

-- How far the interval of a difference of AUCs reaches to one side. Up to `gap` that is the plain `margin`. Beyond
-- `gap` the interval's end is further from 0 than the difference is. Few wrongly ranked pairs give too small a variance
-- for such values, so there `widening` stretches it.
CREATE OR REPLACE MACRO sqlroc_reach(margin, widening, gap) AS
CASE WHEN margin < gap THEN margin ELSE widening + sqrt(power(widening - gap, 2) + (margin - gap) * (margin + gap)) END;

-- The test statistic. Two scores that rank alike have no variance, and no difference beyond noise (1e-15): they get 0.
CREATE OR REPLACE MACRO sqlroc_statistic(difference, se) AS
CASE WHEN se = 0 AND abs(difference) < 1e-15 THEN 0 ELSE sqlroc_ratio(difference, se) END;
