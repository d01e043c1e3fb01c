-- The mean of the ROC curves of several folds, by Fawcett's two methods.

-- The number of the first evenly spaced value of fpr that is not below fp / n_neg. The 1e-13 allows for rounding.
CREATE OR REPLACE MACRO sqlroc_first_sample(fp, n_neg, steps) AS
CAST(ceil(sqlroc_ratio(sqlroc_times(fp, steps), n_neg) - 1e-13 * steps) AS BIGINT);

-- Each fold's tpr at evenly spaced values of fpr: the highest where the curve is vertical.
CREATE OR REPLACE MACRO sqlroc_vertical_samples(fold_rows) AS TABLE
WITH spans AS (
    -- A step that adds negatives covers the samples from its left end up to, but not at, its right end.
    SELECT
        p.*, given.steps,
        sqlroc_first_sample(fp - neg, n_neg, given.steps) AS first_sample,
        sqlroc_first_sample(fp, n_neg, given.steps) + CAST(tn = 0 AS BIGINT) AS next_sample
    FROM sqlroc_points_of_kept(
        fold_rows, sqlroc_first_sample(fp - neg, n_neg, given.steps) < sqlroc_first_sample(fp, n_neg, given.steps),
        given.steps
    ) AS p CROSS JOIN sqlroc_given AS given
    WHERE neg > 0 AND n_pos > 0
),
samples AS (
    SELECT *, unnest(generate_series(first_sample, next_sample - 1)) AS sample_index
    FROM spans
    WHERE next_sample > first_sample
)
SELECT
    grp AS part, sample_index AS point, NULL::DOUBLE AS score, sqlroc_ratio(sample_index, steps) AS fpr,
    CASE
        WHEN sample_index = steps THEN 1
        ELSE (tp - pos + pos * sqlroc_clamp((fpr * n_neg - (fp - neg)) / neg, 0, 1)) / n_pos
    END AS tpr
FROM samples;

-- Each fold's fpr and tpr at the same thresholds: points spread along the curve of all folds together.
CREATE OR REPLACE MACRO sqlroc_threshold_samples(input_rows, fold_rows, folds) AS TABLE
WITH fold_marks AS MATERIALIZED (
    SELECT f.part AS grp, t.place AS point, t.score
    FROM sqlroc_curve(input_rows, false) AS t
    JOIN query_table(folds) AS f ON t.grp IS NOT DISTINCT FROM f.grp
)
SELECT grp AS part, point, score, sqlroc_fpr(fp, tn) AS fpr, sqlroc_recall(tp, fn) AS tpr
FROM sqlroc_counts_at(fold_rows, 'fold_marks')
WHERE tp + fn > 0 AND fp + tn > 0;

-- The mean ROC curve over the values of the column `fold`, with standard deviations. 'vertical' averages
-- tpr at fixed fpr; 'threshold' averages both at fixed thresholds. Folds with one class are left out.
CREATE OR REPLACE MACRO roc_average(
    source, label, score, fold, method := 'vertical', steps := 100,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(steps, max_points, lower_is_positive) AS (
    SELECT steps, steps + 1, lower_is_positive
    WHERE sqlroc_check_key('fold', fold) AND sqlroc_check_whole('steps', steps, 1, 10000)
        AND sqlroc_check_choice('method', method, ['vertical', 'threshold'])
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive, key := fold)),
sqlroc_kept AS MATERIALIZED (FROM sqlroc_narrow('sqlroc_rows')),
sqlroc_folds AS MATERIALIZED (FROM sqlroc_parts('sqlroc_kept', 'fold')),
sqlroc_fold_rows AS NOT MATERIALIZED (FROM sqlroc_rows_by_part('sqlroc_kept', 'sqlroc_folds')),
sqlroc_vertical AS (FROM sqlroc_vertical_samples('sqlroc_fold_rows')),
sqlroc_at_thresholds AS (FROM sqlroc_threshold_samples('sqlroc_kept', 'sqlroc_fold_rows', 'sqlroc_folds')),
sqlroc_result AS (
    SELECT
        f.grp, point AS place, point, min(sqlroc_turn(s.score, given.lower_is_positive)) AS threshold,
        CASE WHEN min(s.fpr) = max(s.fpr) THEN min(s.fpr) ELSE avg(s.fpr) END AS fpr, stddev_samp(s.fpr) AS fpr_sd,
        avg(s.tpr) AS tpr, stddev_samp(s.tpr) AS tpr_sd, count(s.tpr) AS n_folds
    FROM query_table(CASE WHEN method = 'threshold' THEN 'sqlroc_at_thresholds' ELSE 'sqlroc_vertical' END) AS s
    RIGHT JOIN sqlroc_folds AS f ON s.part = f.part
    CROSS JOIN sqlroc_given AS given
    GROUP BY f.grp, point
    -- A group without any curve keeps one row, of NULLs.
    QUALIFY point IS NOT NULL OR count(*) OVER (PARTITION BY f.grp) = 1
)
FROM sqlroc_output('sqlroc_result', group_by);
