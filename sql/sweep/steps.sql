-- From rows to the table of counts, which README.md in this folder describes and walks through.
-- A step is what a stretch of scores adds. Running sums turn it into a point: the counts and costs when its lowest
-- score is the threshold. DuckDB drops the columns that nobody reads, so they cost nothing.

-- x where it is above 0, and otherwise 0. Unlike greatest(x, 0), it leaves NULL as NULL.
CREATE OR REPLACE MACRO sqlroc_positive_part(x) AS (abs(x) + x) * 0.5;

-- What flagging a row saves, if anything.
CREATE OR REPLACE MACRO sqlroc_upside(cost_flagged, cost_passed) AS sqlroc_positive_part(cost_passed - cost_flagged);

-- A row's negative costs, as a positive amount.
CREATE OR REPLACE MACRO sqlroc_gains(cost_flagged, cost_passed) AS
sqlroc_positive_part(-cost_flagged) + sqlroc_positive_part(-cost_passed);

-- Each row as a step of its own.
CREATE OR REPLACE MACRO sqlroc_row_steps(input_rows) AS TABLE
SELECT
    grp, score, score AS high, is_float,
    CASE WHEN is_pos THEN weight ELSE 0 END AS pos, CASE WHEN NOT is_pos THEN weight ELSE 0 END AS neg,
    CASE WHEN is_pos IS NULL THEN weight ELSE 0 END AS missing, cost_flagged, cost_passed, cost_reviewed,
    sqlroc_upside(cost_flagged, cost_passed) AS upside, sqlroc_gains(cost_flagged, cost_passed) AS gains
FROM query_table(input_rows);

-- Merges the steps that have one score. Each group also gets its origin: a step at infinity that flags nothing, and
-- holds the weight of the rows without a score.
CREATE OR REPLACE MACRO sqlroc_merged(steps) AS TABLE
WITH sums AS (
    SELECT
        grp, score, 1 - GROUPING(score) AS is_step, max(high) AS high, bool_or(is_float) AS is_float,
        sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg, sqlroc_total(missing) AS missing,
        sqlroc_total(CASE WHEN score IS NULL THEN missing ELSE 0 END) AS unscored,
        sqlroc_total(cost_flagged) AS cost_flagged, sqlroc_total(cost_passed) AS cost_passed,
        sqlroc_total(cost_reviewed) AS cost_reviewed, sum(upside) AS upside, sum(gains) AS gains
    FROM query_table(steps)
    GROUP BY GROUPING SETS ((grp, score), (grp))
)
SELECT
    grp, coalesce(score, sqlroc_infinity()) AS score, high, is_float, pos * is_step AS pos, neg * is_step AS neg,
    CASE WHEN is_step = 1 THEN missing ELSE unscored END AS missing,
    cost_flagged * is_step AS cost_flagged, cost_passed * is_step AS cost_passed,
    cost_reviewed * is_step AS cost_reviewed, upside * is_step AS upside, gains * is_step AS gains
FROM sums
WHERE is_step = 0 OR score IS NOT NULL;

-- The weight that flagging a step adds, labelled or not.
CREATE OR REPLACE MACRO sqlroc_scored(score, pos, neg, missing) AS
CASE WHEN score < sqlroc_infinity() THEN pos + neg + missing ELSE 0 END;

-- How many points of the whole curve a step stands for, at least: two if it holds several scores.
CREATE OR REPLACE MACRO sqlroc_least_points(score, high) AS CASE WHEN score < high THEN 2 ELSE 1 END;

-- The running sums: over the steps that a threshold flags, over those that it passes, and over all of them.
CREATE OR REPLACE MACRO sqlroc_sweep(steps) AS TABLE
WITH sums AS (
    SELECT
        *,
        row_number() OVER down - 1 AS point,
        sqlroc_count(sum(pos) OVER flagged) AS tp,
        sqlroc_count(sum(neg) OVER flagged) AS fp,
        sqlroc_count(sum(sqlroc_scored(score, pos, neg, missing)) OVER flagged) AS n_flagged,
        count(CASE WHEN neg > 0 THEN 1 END) OVER flagged AS fp_steps,
        sum(cost_flagged) OVER flagged AS flagged_cost,
        sum(cost_reviewed) OVER flagged AS reviewed_cost,
        sqlroc_count(sum(pos) OVER passed) AS passed_pos,
        sqlroc_count(sum(neg) OVER passed) AS passed_neg,
        coalesce(sum(cost_passed) OVER passed, 0) AS passed_cost,
        sqlroc_count(sum(sqlroc_least_points(score, high)) OVER everything) AS n_points,
        sqlroc_count(sum(pos) OVER everything) AS n_pos,
        sqlroc_count(sum(neg) OVER everything) AS n_neg,
        sqlroc_count(sum(missing) OVER everything) AS n_missing,
        sqlroc_count(sum(sqlroc_scored(score, pos, neg, missing)) OVER everything) AS n_scored,
        sum(gains) OVER everything AS all_gains
    FROM query_table(steps)
    WINDOW
        down AS (PARTITION BY grp ORDER BY score DESC NULLS LAST),
        flagged AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
        passed AS (down ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
        everything AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
SELECT
    *,
    -- With fractional weights a subtraction would leave noise, even below 0, in an empty cell.
    CASE WHEN sqlroc_is_whole_count(pos) THEN n_pos - tp ELSE coalesce(passed_pos, 0) END AS fn,
    CASE WHEN sqlroc_is_whole_count(neg) THEN n_neg - fp ELSE coalesce(passed_neg, 0) END AS tn,
    flagged_cost + passed_cost AS total_cost
FROM sums;

-- The counts of any steps.
CREATE OR REPLACE MACRO sqlroc_counts(steps) AS TABLE
WITH merged_steps AS (FROM sqlroc_merged(steps))
FROM sqlroc_sweep('merged_steps');

-- The counts at every distinct score.
CREATE OR REPLACE MACRO sqlroc_every_point(input_rows) AS TABLE
WITH each_row AS (FROM sqlroc_row_steps(input_rows))
FROM sqlroc_counts('each_row');
