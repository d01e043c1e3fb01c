-- Counts at thresholds that the caller gives.

-- Puts the weight of each row in its cell of the confusion matrix.
CREATE OR REPLACE MACRO sqlroc_decide(input_rows, asked, lower, argument := 'threshold') AS TABLE
WITH asked_of AS (
    SELECT r.*, sqlroc_threshold(asked) AS threshold, sqlroc_is_default(asked) AS is_default, lower AS is_lower
    FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
),
scaled AS (SELECT * EXCLUDE (is_default), sqlroc_check_scale(argument, is_default, score, is_lower) AS in_scale FROM asked_of),
compared AS (
    -- As in sqlroc_input, the check is part of the value, so that no filter can run ahead of it.
    SELECT *, in_scale AND score >= sqlroc_cut(threshold, is_float, is_lower) AS flagged
    FROM scaled
    WHERE in_scale
)
SELECT
    *,
    CASE WHEN flagged THEN pos ELSE 0 END AS tp,
    CASE WHEN flagged THEN neg ELSE 0 END AS fp,
    CASE WHEN flagged THEN 0 ELSE pos END AS fn,
    CASE WHEN flagged THEN 0 ELSE neg END AS tn
FROM compared;

-- The counts at each mark (grp, threshold, score). A mark joins the sweep as a row of no weight, so
-- any number of them cost one sweep.
CREATE OR REPLACE MACRO sqlroc_counts_at(input_rows, marks) AS TABLE
WITH padded AS (
    SELECT grp, score, is_float, pos, neg, missing, unlabelled, cost_flagged, cost_passed, cost_reviewed
    FROM query_table(input_rows)
    UNION ALL
    SELECT grp, score, false, 0, 0, 0, 0, 0, 0, 0
    FROM query_table(marks)
    WHERE score < sqlroc_infinity()
)
SELECT m.*, p.tp, p.fp, p.fn, p.tn, p.n_missing, p.total_cost
FROM sqlroc_sweep('padded') AS p
JOIN query_table(marks) AS m ON p.score = m.score AND p.grp IS NOT DISTINCT FROM m.grp;

CREATE OR REPLACE MACRO sqlroc_counts_at_list(input_rows) AS TABLE
WITH each_group AS (
    SELECT grp, bool_or(is_float) AS is_float FROM query_table(input_rows) GROUP BY grp
),
listed AS (
    SELECT DISTINCT sqlroc_double(sqlroc_value) AS threshold
    FROM (SELECT unnest(given.thresholds) AS sqlroc_value FROM sqlroc_given AS given) AS each_value
    WHERE sqlroc_expect(NOT isnan(sqlroc_double(sqlroc_value)), 'a value in thresholds', sqlroc_value, 'a number.')
),
listed_marks AS (
    SELECT grp, threshold, sqlroc_cut(threshold, is_float, given.lower_is_positive) AS score,
        -sqlroc_turn(threshold, given.lower_is_positive) AS place
    FROM each_group CROSS JOIN listed CROSS JOIN sqlroc_given AS given
)
SELECT grp, place, threshold, tp, fp, fn, tn, n_missing
FROM sqlroc_counts_at(input_rows, 'listed_marks');
