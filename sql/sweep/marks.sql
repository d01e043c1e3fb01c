-- Counts at any number of given thresholds.

-- Counts that include a point at each mark. A mark (grp, score) is a threshold that was asked for. It joins the sweep
-- as a row without label or weight, and the bins that hold one are opened.
CREATE OR REPLACE MACRO sqlroc_points_at(kept_rows, marks) AS TABLE
WITH padded AS NOT MATERIALIZED (
    SELECT grp, is_pos, score, is_float, weight, cost_flagged, cost_passed, cost_reviewed FROM query_table(kept_rows)
    UNION ALL
    SELECT grp, NULL, score, false, 0, 0, 0, 0 FROM query_table(marks) WHERE score < sqlroc_infinity()
)
SELECT * FROM sqlroc_points_of_kept(
    'padded', has_mark, (SELECT sqlroc_ratio(count(*), approx_count_distinct(hash(grp))) FROM query_table(marks))
);

-- The marks, each with the counts at its score.
CREATE OR REPLACE MACRO sqlroc_counts_at(kept_rows, marks) AS TABLE
SELECT m.*, p.tp, p.fp, p.fn, p.tn, p.n_missing, p.total_cost
FROM sqlroc_points_at(kept_rows, marks) AS p
JOIN query_table(marks) AS m ON p.score = m.score AND p.grp IS NOT DISTINCT FROM m.grp;

-- The counts of each group at each of given.thresholds.
CREATE OR REPLACE MACRO sqlroc_counts_at_list(input_rows) AS TABLE
WITH listed_rows AS MATERIALIZED (SELECT * FROM sqlroc_narrow(input_rows)),
each_group AS (SELECT grp, bool_or(is_float) AS is_float FROM listed_rows GROUP BY grp),
listed AS (
    SELECT DISTINCT sqlroc_double(sqlroc_value) AS threshold
    FROM (SELECT unnest(given.thresholds) AS sqlroc_value FROM sqlroc_given AS given) AS each_value
    WHERE sqlroc_expect(NOT isnan(sqlroc_double(sqlroc_value)), 'a value in thresholds', sqlroc_value, 'a number.')
),
listed_marks AS (
    SELECT
        grp, threshold, sqlroc_cut(threshold, is_float, given.lower_is_positive) AS score,
        -sqlroc_turn(threshold, given.lower_is_positive) AS place
    FROM each_group CROSS JOIN listed CROSS JOIN sqlroc_given AS given
)
SELECT grp, place, threshold, tp, fp, fn, tn, n_missing, total_cost
FROM sqlroc_counts_at('listed_rows', 'listed_marks');
