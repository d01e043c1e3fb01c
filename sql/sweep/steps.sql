-- The sweep, which every curve and cutoff stands on. A step is what a stretch of scores adds. Running sums
-- turn it into a point: the counts and costs when its lowest score is the threshold.
-- The first point of a group, at infinity, flags nothing. Columns that nobody reads cost nothing.

CREATE OR REPLACE MACRO sqlroc_positive_part(x) AS (abs(x) + x) * 0.5;

-- Each row as a tally of one. `upside` is what flagging its helpful rows saves, and `gains` its negative costs.
CREATE OR REPLACE MACRO sqlroc_tallies(input_rows) AS TABLE
SELECT
    *, score AS high, sqlroc_times(weight, weight) AS squares, sqlroc_positive_part(cost_passed - cost_flagged) AS upside,
    sqlroc_positive_part(-cost_flagged) + sqlroc_positive_part(-cost_passed) AS gains
FROM query_table(input_rows);

-- A step for each value of the column `stretch`.
CREATE OR REPLACE MACRO sqlroc_steps(tallies, stretch) AS TABLE
SELECT
    grp, stretch AS bin, min(t.score) AS score, max(high) AS high,
    sqlroc_total(CASE WHEN is_pos THEN weight ELSE 0 END) AS pos,
    sqlroc_total(CASE WHEN NOT is_pos THEN weight ELSE 0 END) AS neg,
    sqlroc_total(CASE WHEN is_pos IS NULL THEN weight ELSE 0 END) AS missing,
    count(*) > count(is_pos) AS has_unlabelled,
    sum(CASE WHEN is_pos THEN squares ELSE 0 END) AS pos_squares,
    sum(CASE WHEN NOT is_pos THEN squares ELSE 0 END) AS neg_squares,
    sqlroc_total(cost_flagged) AS cost_flagged, sqlroc_total(cost_passed) AS cost_passed,
    sqlroc_total(cost_reviewed) AS cost_reviewed, sum(upside) AS upside, sum(gains) AS gains
FROM query_table(tallies) AS t
GROUP BY grp, stretch;

CREATE OR REPLACE MACRO sqlroc_score_steps(input_rows) AS TABLE
WITH row_tallies AS (SELECT * FROM sqlroc_tallies(input_rows))
SELECT * FROM sqlroc_steps('row_tallies', score);

-- Adds each group's first step, which holds only the weight of the rows without a score.
CREATE OR REPLACE MACRO sqlroc_with_origin(steps) AS TABLE
SELECT * FROM query_table(steps) WHERE score IS NOT NULL
UNION ALL
SELECT
    grp, NULL, sqlroc_infinity(), sqlroc_infinity(), 0, 0, sqlroc_total(CASE WHEN score IS NULL THEN missing ELSE 0 END),
    false, 0, 0, 0, 0, 0, 0, 0 * sum(gains)
FROM query_table(steps)
GROUP BY grp;

-- The weight that flagging a step adds, labelled or not.
CREATE OR REPLACE MACRO sqlroc_scored(score, pos, neg, missing) AS
CASE WHEN score < sqlroc_infinity() THEN pos + neg + missing ELSE 0 END;

-- The sums over the steps that a threshold flags, and over those that it passes.
CREATE OR REPLACE MACRO sqlroc_running_sums(steps) AS TABLE
SELECT
    *,
    row_number() OVER down - 1 AS point,
    sqlroc_count(sum(pos) OVER flagged) AS tp,
    sqlroc_count(sum(neg) OVER flagged) AS fp,
    sqlroc_count(sum(sqlroc_scored(score, pos, neg, missing)) OVER flagged) AS n_flagged,
    sum(CASE WHEN neg > 0 THEN 1 ELSE 0 END) OVER flagged AS fp_steps,
    sum(neg_squares) OVER flagged AS fp_squares,
    sum(cost_flagged) OVER flagged AS flagged_cost,
    sum(cost_reviewed) OVER flagged AS reviewed_cost,
    sqlroc_count(sum(pos) OVER passed) AS passed_pos,
    sqlroc_count(sum(neg) OVER passed) AS passed_neg,
    coalesce(sum(cost_passed) OVER passed, 0) AS passed_cost
FROM query_table(steps)
WINDOW
    down AS (PARTITION BY grp ORDER BY score DESC),
    flagged AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
    passed AS (down ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING);

CREATE OR REPLACE MACRO sqlroc_sweep(steps) AS TABLE
WITH group_totals AS (
    SELECT
        grp, sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing,
        sqlroc_total(sqlroc_scored(score, pos, neg, missing)) AS n_scored, sum(gains) AS all_gains,
        -- A step of several scores hides at least one more point.
        sum(CASE WHEN score < high THEN 2 ELSE 1 END) AS n_points
    FROM query_table(steps)
    GROUP BY grp
)
-- With fractional weights a subtraction would leave noise, even below 0, in an empty cell.
SELECT
    p.*, n_pos, n_neg, n_missing, n_scored, all_gains, n_points,
    CASE WHEN sqlroc_is_whole_count(pos) THEN n_pos - tp ELSE coalesce(passed_pos, 0) END AS fn,
    CASE WHEN sqlroc_is_whole_count(neg) THEN n_neg - fp ELSE coalesce(passed_neg, 0) END AS tn,
    flagged_cost + passed_cost AS total_cost
FROM sqlroc_running_sums(steps) AS p
JOIN group_totals AS t ON p.grp IS NOT DISTINCT FROM t.grp;

-- A point for each distinct score.
CREATE OR REPLACE MACRO sqlroc_every_point(input_rows) AS TABLE
WITH score_steps AS (SELECT * FROM sqlroc_score_steps(input_rows)),
all_steps AS (SELECT * FROM sqlroc_with_origin('score_steps'))
SELECT * FROM sqlroc_sweep('all_steps');
