-- The sweep, which every curve, area and cutoff stands on. From rows of sqlroc_input it makes a
-- point for each distinct score: the counts and costs when that score is the threshold.
-- The first point of a group, at infinity, flags nothing. Columns that nobody reads cost nothing.

-- What each distinct score adds.
CREATE OR REPLACE MACRO sqlroc_steps(input_rows) AS TABLE
WITH sums AS (
    -- The second grouping set adds a row for each group, which becomes its first point.
    SELECT
        grp, score, GROUPING(score) AS is_origin, bool_or(is_float) AS is_float,
        sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg, sqlroc_total(missing) AS missing,
        sqlroc_total(unlabelled) AS unlabelled,
        sum(sign(pos)) AS pos_rows, sum(sqlroc_times(pos, pos)) AS pos_squares,
        sum(sign(neg)) AS neg_rows, sum(sqlroc_times(neg, neg)) AS neg_squares,
        sqlroc_total(cost_flagged) AS cost_flagged, sqlroc_total(cost_passed) AS cost_passed,
        sqlroc_total(cost_reviewed) AS cost_reviewed,
        sum(abs(cost_flagged) - cost_flagged + (abs(cost_passed) - cost_passed)) / 2 AS gains
    FROM query_table(input_rows)
    GROUP BY GROUPING SETS ((grp, score), (grp))
)
SELECT
    grp, coalesce(score, sqlroc_infinity()) AS score, is_float,
    pos * (1 - is_origin) AS pos, neg * (1 - is_origin) AS neg, missing * is_origin AS missing,
    unlabelled * (1 - is_origin) AS unlabelled,
    pos_rows * (1 - is_origin) AS pos_rows, pos_squares * (1 - is_origin) AS pos_squares,
    neg_rows * (1 - is_origin) AS neg_rows, neg_squares * (1 - is_origin) AS neg_squares,
    cost_flagged * (1 - is_origin) AS cost_flagged, cost_passed * (1 - is_origin) AS cost_passed,
    cost_reviewed * (1 - is_origin) AS cost_reviewed, gains * is_origin AS gains
FROM sums
WHERE is_origin = 1 OR score IS NOT NULL;

-- The sums over the steps that a threshold flags, those that it passes, and all of them.
CREATE OR REPLACE MACRO sqlroc_running_sums(steps) AS TABLE
SELECT
    *,
    row_number() OVER down - 1 AS point,
    sqlroc_count(sum(pos) OVER flagged) AS tp,
    sqlroc_count(sum(neg) OVER flagged) AS fp,
    sqlroc_count(sum(pos + neg + unlabelled) OVER flagged) AS n_flagged,
    sqlroc_count(sum(pos + neg + unlabelled) OVER everything) AS n_scored,
    sum(CASE WHEN neg > 0 THEN 1 ELSE 0 END) OVER flagged AS fp_steps,
    sum(cost_flagged) OVER flagged AS flagged_cost,
    sum(cost_reviewed) OVER flagged AS reviewed_cost,
    sqlroc_count(sum(pos) OVER passed) AS passed_pos,
    sqlroc_count(sum(neg) OVER passed) AS passed_neg,
    coalesce(sum(cost_passed) OVER passed, 0) AS passed_cost,
    count(*) OVER everything AS n_points,
    sqlroc_count(sum(pos) OVER everything) AS n_pos,
    sqlroc_count(sum(neg) OVER everything) AS n_neg,
    sqlroc_count(sum(missing) OVER everything) AS n_missing,
    sum(gains) OVER everything AS all_gains
FROM query_table(steps)
WINDOW
    down AS (PARTITION BY grp ORDER BY score DESC),
    flagged AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
    passed AS (down ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
    everything AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);

CREATE OR REPLACE MACRO sqlroc_sweep(input_rows) AS TABLE
WITH score_steps AS (FROM sqlroc_steps(input_rows))
-- With fractional weights a subtraction would leave noise, even below 0, in an empty cell.
SELECT
    *,
    CASE WHEN sqlroc_is_whole_count(pos) THEN n_pos - tp ELSE coalesce(passed_pos, 0) END AS fn,
    CASE WHEN sqlroc_is_whole_count(neg) THEN n_neg - fp ELSE coalesce(passed_neg, 0) END AS tn,
    flagged_cost + passed_cost AS total_cost
FROM sqlroc_running_sums('score_steps');

-- Where most scores tie, the sweep has little to sort, and no fast plan beats it. The first rows
-- are evidence enough, since they only decide which exact plan runs.
CREATE OR REPLACE MACRO sqlroc_ties(input_rows) AS TABLE
SELECT count(*) - count(DISTINCT hash(r.grp, r.score)) > 25000 AS mostly_tied
FROM (FROM query_table(input_rows) LIMIT 50000) AS r;
