-- Areas need every positive's place among the negatives, and nothing more. A corner is a positive, or several that
-- tie: `weight` is its own, `pos` and `neg` are the weights tied with it, and tp, fp and fn the counts at its score.
-- Summed by weight, twice_lost counts each wrongly ranked pair twice and each tied pair once.
-- Every group has a row, of weight 0 where it has no positive.

-- The totals of each group.
CREATE OR REPLACE MACRO sqlroc_sizes(weighed_rows) AS TABLE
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

CREATE OR REPLACE MACRO sqlroc_with_sizes(counts, sizes) AS TABLE
SELECT
    s.*, score, coalesce(weight, 0) AS weight, pos, neg, tp, fp, n_pos - tp AS fn, twice_lost,
    pos_squares, neg_squares, fp_squares
FROM query_table(sizes) AS s
LEFT JOIN query_table(counts) AS c ON s.grp IS NOT DISTINCT FROM c.grp;

-- Each positive's places. One sort ranks all rows, and a second, which the AUC does not need, the positives among
-- themselves. Groups are sorted one after the other, which is quicker than partitions.
CREATE OR REPLACE MACRO sqlroc_places(labelled_rows) AS TABLE
WITH ranked AS (
    SELECT grp, score, is_pos, rank() OVER down AS first_place, cume_dist() OVER down AS share
    FROM query_table(labelled_rows)
    WINDOW down AS (ORDER BY grp ASC NULLS LAST, score DESC)
)
SELECT grp, score, first_place, share, rank() OVER along AS first_pos, cume_dist() OVER along AS pos_share
FROM ranked
WHERE is_pos
WINDOW along AS (ORDER BY first_place ASC);

-- For rows of weight 1. Sorting by a group's number is up to five times as quick as by the group. Without groups,
-- grp is a constant BOOLEAN, and that branch alone is run.
CREATE OR REPLACE MACRO sqlroc_ranked_counts(kept_rows, sizes) AS TABLE
WITH offsets AS MATERIALIZED (
    SELECT
        grp, CAST(row_number() OVER up AS UINTEGER) AS number, n_pos,
        TRY_CAST(sum(n_pos + n_neg) OVER up - (n_pos + n_neg) AS BIGINT) AS rows_before,
        TRY_CAST(sum(n_pos) OVER up - n_pos AS BIGINT) AS pos_before,
        CAST(sum(n_pos + n_neg) OVER () AS DOUBLE) AS all_rows, CAST(sum(n_pos) OVER () AS DOUBLE) AS all_pos
    FROM query_table(sizes)
    WINDOW up AS (ORDER BY grp ASC NULLS LAST)
),
plain_rows AS (
    SELECT grp, score, is_pos FROM query_table(kept_rows) WHERE is_pos IS NOT NULL AND typeof(grp) = 'BOOLEAN'
),
numbered_rows AS (
    SELECT number AS grp, score, is_pos
    FROM query_table(kept_rows) AS r JOIN offsets AS o ON r.grp IS NOT DISTINCT FROM o.grp
    WHERE is_pos IS NOT NULL AND typeof(r.grp) <> 'BOOLEAN'
),
positives AS (
    SELECT o.*, p.* EXCLUDE (grp)
    FROM sqlroc_places('plain_rows') AS p JOIN offsets AS o ON p.grp IS NOT DISTINCT FROM o.grp
    UNION ALL
    SELECT o.*, p.* EXCLUDE (grp) FROM sqlroc_places('numbered_rows') AS p JOIN offsets AS o ON p.grp = o.number
),
placed AS (
    SELECT
        grp, score, n_pos, first_place - 1 - rows_before AS above,
        CAST(share * all_rows AS BIGINT) - rows_before AS reached,
        CAST(pos_share * all_pos AS BIGINT) - pos_before AS tp, tp - (first_pos - 1 - pos_before) AS pos
    FROM positives
)
SELECT
    grp, score, 1::BIGINT AS weight, pos, reached - above - pos AS neg, tp, reached - tp AS fp,
    above + reached - n_pos AS twice_lost,
    1e0 AS pos_squares, CAST(neg AS DOUBLE) AS neg_squares, CAST(fp AS DOUBLE) AS fp_squares
FROM placed;

-- The same by running sums, for rows of any weight.
CREATE OR REPLACE MACRO sqlroc_summed_counts(weighed_rows) AS TABLE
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
    fp,
    2 * fp - neg AS twice_lost, squares AS pos_squares, neg_squares, fp_squares
FROM summed
WHERE is_pos
WINDOW
    above AS (PARTITION BY grp ORDER BY score DESC),
    alike AS (PARTITION BY grp ORDER BY score DESC RANGE CURRENT ROW);

-- Where most scores tie, totalling them first leaves little to sort.
CREATE OR REPLACE MACRO sqlroc_corners_in_two_passes(input_rows) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows)),
distinct_scores AS (
    SELECT 512 * (1 + count(DISTINCT hash(grp, score))) AS n FROM kept_rows WHERE sqlroc_is_sampled(hash(grp, score))
),
chosen_plan AS MATERIALIZED (
    SELECT n_rows > 4 * n AS is_tied, NOT is_tied AND is_unweighted AS use_ranks
    FROM (SELECT count(*) AS n_rows, bool_and(weight = 1) AS is_unweighted FROM kept_rows), distinct_scores
),
tied_totals AS MATERIALIZED (
    SELECT
        grp, score, is_pos, sqlroc_total(weight) AS weight, count(*) AS n_rows,
        sum(sqlroc_times(weight, weight)) AS squares
    FROM kept_rows
    WHERE (SELECT is_tied FROM chosen_plan)
    GROUP BY grp, score, is_pos
),
weighed_rows AS NOT MATERIALIZED (
    SELECT grp, score, is_pos, weight, 1 AS n_rows, sqlroc_times(weight, weight) AS squares
    FROM kept_rows
    WHERE (SELECT NOT is_tied FROM chosen_plan)
    UNION ALL
    FROM tied_totals
),
group_sizes AS MATERIALIZED (FROM sqlroc_sizes('weighed_rows')),
rows_to_rank AS NOT MATERIALIZED (FROM kept_rows WHERE (SELECT use_ranks FROM chosen_plan)),
rows_to_sum AS (FROM weighed_rows WHERE (SELECT NOT use_ranks FROM chosen_plan)),
counted AS (FROM sqlroc_summed_counts('rows_to_sum') UNION ALL FROM sqlroc_ranked_counts('rows_to_rank', 'group_sizes'))
FROM sqlroc_with_sizes('counted', 'group_sizes');

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, source := '') AS TABLE
WITH in_two_passes AS (FROM sqlroc_corners_in_two_passes(input_rows)),
sqlroc_unweighted_view_corners AS (FROM sqlroc_corners_in_one_pass(input_rows)),
sqlroc_weighted_view_corners AS (FROM sqlroc_swept_corners(input_rows))
FROM query_table(CASE WHEN sqlroc_is_view_source(source) THEN source || '_corners' ELSE 'in_two_passes' END);

-- Aggregates over a group's corners.
CREATE OR REPLACE MACRO sqlroc_auc(weight, twice_lost, n_pos, n_neg) AS
sqlroc_area(
    sqlroc_beyond_noise(2 * sqlroc_times(n_pos, n_neg), sqlroc_total(sqlroc_times(weight, twice_lost))), n_pos, n_neg
);

CREATE OR REPLACE MACRO sqlroc_average_precision(weight, tp, fp, n_pos) AS
sqlroc_clamp(sqlroc_ratio(sqlroc_total(weight * sqlroc_precision(tp, fp)), n_pos), 0, 1);

-- The curves are furthest apart at a positive or just before one.
CREATE OR REPLACE MACRO sqlroc_ks(pos, neg, tp, fp, n_pos, n_neg) AS
max(greatest(
    sqlroc_ratio(tp, n_pos) - sqlroc_ratio(fp, n_neg), sqlroc_ratio(fp - neg, n_neg) - sqlroc_ratio(tp - pos, n_pos)
));
