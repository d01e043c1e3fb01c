-- The rules that choose one point of each group's sweep. The point comes back with `chosen`:
-- its score, or NULL where the rule is undefined.

-- Candidates have a loss, and a size that the rounding noise in that loss is relative to.
CREATE OR REPLACE MACRO sqlroc_mark_best(candidates) AS TABLE
SELECT *, coalesce(loss - min(loss) OVER (PARTITION BY grp) <= sqlroc_slack(size), false) AS is_best
FROM query_table(candidates);

-- Of the best candidates, the lowest in the column `preference`; the origin where no loss is defined.
CREATE OR REPLACE MACRO sqlroc_pick(candidates, preference) AS TABLE
WITH finalists AS (
    SELECT *, row_number() OVER (PARTITION BY grp ORDER BY is_best DESC, preference ASC, score ASC) AS standing
    FROM sqlroc_mark_best(candidates)
    WHERE is_best OR point = 0
)
SELECT *, CASE WHEN is_best THEN score END AS chosen FROM finalists WHERE standing = 1;

-- The loss is (1 - J) * n_pos * n_neg, a whole number when the counts are.
CREATE OR REPLACE MACRO sqlroc_youden_rule(points) AS TABLE
WITH youden_losses AS (
    SELECT
        *,
        CASE WHEN n_pos > 0 AND n_neg > 0 THEN sqlroc_wide(fn) * n_neg + sqlroc_wide(fp) * n_pos END AS loss
    FROM query_table(points)
),
youden_candidates AS (SELECT *, loss AS size FROM youden_losses)
SELECT * FROM sqlroc_pick('youden_candidates', point);

CREATE OR REPLACE MACRO sqlroc_corner_rule(points) AS TABLE
WITH corner_losses AS (SELECT *, sqlroc_corner_distance(tp, fp, fn, tn) AS loss FROM query_table(points)),
corner_candidates AS (SELECT *, loss AS size FROM corner_losses)
SELECT * FROM sqlroc_pick('corner_candidates', point);

-- Gains can cancel costs, which hides the size of the sums but not their noise.
CREATE OR REPLACE MACRO sqlroc_costed(points) AS TABLE
SELECT
    *,
    CASE WHEN n_pos + n_neg > 0 THEN total_cost END AS loss,
    abs(total_cost) + all_gains AS size
FROM query_table(points);

CREATE OR REPLACE MACRO sqlroc_cost_rule(points) AS TABLE
WITH cost_candidates AS (
    SELECT p.* FROM sqlroc_costed(points) AS p CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_fits(n_flagged, given.max_flagged)
)
SELECT * FROM sqlroc_pick('cost_candidates', point);

-- `metric` is an expression of the counts. Among equal optima the fewest false positives win, and
-- then the fewest false negatives. MCC and its like are differences of terms near 1, so even at 0
-- their noise is relative to 1; of the caller's own metric no size is known.
CREATE OR REPLACE MACRO sqlroc_best_rule(points, metric, least_size := 1) AS TABLE
WITH best_losses AS (
    SELECT
        p.*,
        CASE
            WHEN pos + neg = 0 AND point > 0 THEN NULL
            WHEN sqlroc_reaches(sqlroc_recall(tp, fn), given.min_recall)
                AND sqlroc_reaches(sqlroc_specificity(fp, tn), given.min_specificity)
                AND sqlroc_reaches(sqlroc_precision(tp, fp), given.min_precision)
                AND sqlroc_fits(n_flagged, given.max_flagged)
                AND sqlroc_fits(sqlroc_ratio(n_flagged, n_scored), given.max_flag_rate)
            THEN 0 - metric
        END AS loss
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
),
best_candidates AS (SELECT *, greatest(abs(loss), least_size) AS size FROM best_losses)
SELECT * FROM sqlroc_pick('best_candidates', fp_steps);

CREATE OR REPLACE MACRO sqlroc_check_metric(maximize) AS
sqlroc_check_choice('maximize', maximize, [
    'f1', 'f2', 'f0_5', 'accuracy', 'balanced_accuracy', 'mcc', 'kappa', 'youden_j',
    'precision', 'recall', 'specificity', 'npv'
]);

CREATE OR REPLACE MACRO sqlroc_check_constraints(
    min_recall, min_specificity, min_precision, max_flagged, max_flag_rate
) AS
sqlroc_check_rate('min_recall', min_recall)
AND sqlroc_check_rate('min_specificity', min_specificity)
AND sqlroc_check_rate('min_precision', min_precision)
AND sqlroc_check_capacity('max_flagged', max_flagged)
AND sqlroc_check_rate('max_flag_rate', max_flag_rate);
