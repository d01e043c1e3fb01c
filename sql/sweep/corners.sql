-- An area needs the counts at every positive, so no bin can stay closed, but it needs no other point. A corner is such
-- a point, for one positive or for several that tie. README.md in this folder lists its columns.

-- The totals of each group's classes, from rows that may each stand for several (n_rows, and their squared weights).
CREATE OR REPLACE MACRO sqlroc_class_totals(weighed_rows) AS TABLE
WITH by_class AS (
    SELECT grp, is_pos, sqlroc_total(weight) AS n, sum(n_rows) AS n_rows, sum(squares) AS squares
    FROM query_table(weighed_rows)
    GROUP BY grp, is_pos
)
SELECT
    grp, bool_and(is_pos IS NULL OR n = n_rows AND n = squares) AS is_unweighted,
    sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS n_missing,
    sqlroc_total(CASE WHEN is_pos THEN n ELSE 0 END) AS n_pos,
    sqlroc_total(CASE WHEN NOT is_pos THEN n ELSE 0 END) AS n_neg,
    max(CASE WHEN is_pos THEN n_rows END) AS pos_rows, max(CASE WHEN is_pos THEN squares END) AS all_pos_squares,
    max(CASE WHEN NOT is_pos THEN n_rows END) AS neg_rows, max(CASE WHEN NOT is_pos THEN squares END) AS all_neg_squares
FROM by_class
GROUP BY grp;

-- Corners by running sums, for rows of any weight.
CREATE OR REPLACE MACRO sqlroc_summed_corners(weighed_rows) AS TABLE
WITH summed AS (
    SELECT
        grp, score, is_pos, weight, squares,
        sqlroc_count(sum(CASE WHEN is_pos THEN 0 ELSE weight END) OVER down) AS fp,
        sqlroc_count(sum(CASE WHEN is_pos THEN 0 ELSE weight END) OVER tied) AS neg,
        sum(CASE WHEN is_pos THEN 0 ELSE squares END) OVER down AS fp_squares,
        sum(CASE WHEN is_pos THEN 0 ELSE squares END) OVER tied AS neg_squares
    FROM query_table(weighed_rows)
    WHERE is_pos IS NOT NULL
    WINDOW
        down AS (PARTITION BY grp ORDER BY score DESC),
        tied AS (PARTITION BY grp ORDER BY score DESC RANGE CURRENT ROW)
)
SELECT
    grp, score, weight, sqlroc_count(sum(weight) OVER alike) AS pos, neg, sqlroc_count(sum(weight) OVER above) AS tp,
    fp, 2 * fp - neg AS twice_lost, squares AS pos_squares, neg_squares, fp_squares
FROM summed
WHERE is_pos
WINDOW
    above AS (PARTITION BY grp ORDER BY score DESC),
    alike AS (PARTITION BY grp ORDER BY score DESC RANGE CURRENT ROW);

-- Corners by ranks, for rows of weight 1, in half of the time. One sort ranks all rows, and a second the positives
-- among themselves. cume_dist is the share of the rows that rank at or above a row.
CREATE OR REPLACE MACRO sqlroc_ranked_corners(plain_rows, totals) AS TABLE
WITH among_all AS (
    SELECT grp, score, is_pos, rank() OVER down - 1 AS above, cume_dist() OVER down AS share
    FROM query_table(plain_rows)
    WHERE is_pos IS NOT NULL
    WINDOW down AS (PARTITION BY grp ORDER BY score DESC)
),
among_positives AS (
    SELECT *, rank() OVER down - 1 AS pos_above, cume_dist() OVER down AS pos_share
    FROM among_all
    WHERE is_pos
    WINDOW down AS (PARTITION BY grp ORDER BY above ASC)
),
counted AS (
    SELECT p.*, n_pos, CAST(share * (n_pos + n_neg) AS BIGINT) AS reached, CAST(pos_share * n_pos AS BIGINT) AS tp
    FROM among_positives AS p JOIN query_table(totals) AS t ON p.grp IS NOT DISTINCT FROM t.grp
)
SELECT
    grp, score, 1::BIGINT AS weight, tp - pos_above AS pos, reached - above - pos AS neg, tp, reached - tp AS fp,
    -- Over all positives this has the same sum as 2 * fp - neg, and so the AUC needs no second sort.
    above + reached - n_pos AS twice_lost,
    1e0 AS pos_squares, CAST(neg AS DOUBLE) AS neg_squares, CAST(fp AS DOUBLE) AS fp_squares
FROM counted;

-- sqlroc_ranked_corners with a small number in place of each group, which sorts up to twice as fast. The price is that
-- a filter on a group no longer comes before the sort.
CREATE OR REPLACE MACRO sqlroc_ranked_by_number(plain_rows, totals) AS TABLE
WITH numbered_totals AS MATERIALIZED (
    SELECT CAST(row_number() OVER () AS UINTEGER) AS grp, t.grp AS real_grp, n_pos, n_neg FROM query_table(totals) AS t
),
numbered_rows AS (
    SELECT t.grp, score, is_pos
    FROM query_table(plain_rows) AS r JOIN numbered_totals AS t ON r.grp IS NOT DISTINCT FROM t.real_grp
)
SELECT c.* REPLACE (real_grp AS grp)
FROM sqlroc_ranked_corners('numbered_rows', 'numbered_totals') AS c JOIN numbered_totals AS t ON c.grp = t.grp;

-- The corners with their group's totals, and each group's origin. Each row takes its group from the side that was
-- sorted for it, so that a filter on a group comes before the sort.
CREATE OR REPLACE MACRO sqlroc_with_totals(corners, totals) AS TABLE
SELECT c.*, n_pos - tp AS fn, t.* EXCLUDE (grp)
FROM query_table(corners) AS c JOIN query_table(totals) AS t ON c.grp IS NOT DISTINCT FROM t.grp
UNION ALL
SELECT grp, sqlroc_infinity(), 0, 0, 0, 0, 0, 0, 0, 0, 0, n_pos, * EXCLUDE (grp) FROM query_table(totals);

-- The rows of each class and score as one.
CREATE OR REPLACE MACRO sqlroc_tied_totals(input_rows) AS TABLE
SELECT
    grp, score, is_pos, sqlroc_total(weight) AS weight, count(*) AS n_rows, sum(sqlroc_times(weight, weight)) AS squares
FROM query_table(input_rows)
GROUP BY grp, score, is_pos;

-- Which way to the corners is quickest. Where a score has more than four rows on average, totalling the ties first
-- leaves little to sort. The number of distinct scores is estimated from one score in 512, picked by its hash, so that
-- the order of the rows does not matter.
CREATE OR REPLACE MACRO sqlroc_corner_plan(kept_rows) AS TABLE
WITH sampled AS (
    SELECT 512 * (1 + count(DISTINCT hash(grp, score))) AS n_scores FROM query_table(kept_rows)
    WHERE hash(grp, score) & 511 = 0
)
SELECT n_rows > 4 * n_scores AS is_tied, NOT is_tied AND is_unweighted AS use_ranks
FROM (SELECT count(*) AS n_rows, bool_and(weight = 1) AS is_unweighted FROM query_table(kept_rows)), sampled;

-- by_number is quicker where there are groups. The functions that the BI views read leave it off, so that a filter on a
-- group still comes before the sort.
-- Replaceable: takes checked rows, and gives each group's origin and corners.
-- Columns: grp, score, weight, pos, neg, tp, fp, fn, twice_lost, pos_squares, neg_squares, fp_squares, n_pos, n_neg,
-- n_missing, is_unweighted, pos_rows, neg_rows, all_pos_squares, all_neg_squares.
CREATE OR REPLACE MACRO sqlroc_corners(input_rows, by_number := false) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows)),
chosen_plan AS MATERIALIZED (FROM sqlroc_corner_plan('kept_rows')),
tied_rows AS (FROM kept_rows WHERE (SELECT is_tied FROM chosen_plan)),
tied_totals AS MATERIALIZED (FROM sqlroc_tied_totals('tied_rows')),
weighed_rows AS NOT MATERIALIZED (
    SELECT grp, score, is_pos, weight, 1 AS n_rows, sqlroc_times(weight, weight) AS squares
    FROM kept_rows
    WHERE (SELECT NOT is_tied FROM chosen_plan)
    UNION ALL
    FROM tied_totals
),
class_totals AS MATERIALIZED (FROM sqlroc_class_totals('weighed_rows')),
rows_to_rank AS (FROM kept_rows WHERE (SELECT use_ranks FROM chosen_plan)),
rows_to_sum AS (FROM weighed_rows WHERE (SELECT NOT use_ranks FROM chosen_plan)),
as_grouped AS (FROM sqlroc_ranked_corners('rows_to_rank', 'class_totals')),
numbered AS (FROM sqlroc_ranked_by_number('rows_to_rank', 'class_totals')),
found AS (
    FROM sqlroc_summed_corners('rows_to_sum')
    UNION ALL
    FROM query_table(CASE WHEN by_number THEN 'numbered' ELSE 'as_grouped' END)
)
FROM sqlroc_with_totals('found', 'class_totals');

-- The three areas, as aggregates over a group's corners. Of all pairs, the AUC keeps those that were not lost.
CREATE OR REPLACE MACRO sqlroc_auc(weight, twice_lost, n_pos, n_neg) AS
sqlroc_area(
    sqlroc_beyond_noise(2 * sqlroc_times(n_pos, n_neg), sqlroc_total(sqlroc_times(weight, twice_lost))), n_pos, n_neg
);

CREATE OR REPLACE MACRO sqlroc_average_precision(weight, tp, fp, n_pos) AS
sqlroc_clamp(sqlroc_ratio(sqlroc_total(weight * sqlroc_precision(tp, fp)), n_pos), 0, 1);

-- The two classes' curves are furthest apart at a positive or just before one.
CREATE OR REPLACE MACRO sqlroc_ks(pos, neg, tp, fp, n_pos, n_neg) AS
max(greatest(
    sqlroc_ratio(tp, n_pos) - sqlroc_ratio(fp, n_neg), sqlroc_ratio(fp - neg, n_neg) - sqlroc_ratio(tp - pos, n_pos)
));
