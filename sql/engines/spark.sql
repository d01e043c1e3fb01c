-- Spark's types, and running sums that never take a whole group through one task.

CREATE OR REPLACE MACRO sqlroc_is_number(x) AS
regexp_matches(typeof(x), '^((tiny|small|big)?int|float|double|decimal.*|void)$');

CREATE OR REPLACE MACRO sqlroc_is_float(x) AS typeof(x) = 'float';

CREATE OR REPLACE MACRO sqlroc_loses_digits(x) AS
CASE
    WHEN typeof(x) = 'bigint' THEN TRY_CAST(x AS BIGINT) NOT BETWEEN -9007199254740992 AND 9007199254740992
    WHEN typeof(x) LIKE 'decimal%' THEN
        TRY_CAST(CAST(CAST(x AS DOUBLE) AS VARCHAR) AS DECIMAL(38, 20)) IS DISTINCT FROM TRY_CAST(x AS DECIMAL(38, 20))
        OR abs(CAST(x AS DOUBLE)) >= 1e18
    ELSE false
END;

CREATE OR REPLACE MACRO sqlroc_truth(label) AS
CASE
    WHEN typeof(label) = 'string' THEN sqlroc_text_truth(label)
    ELSE CASE TRY_CAST(label AS DOUBLE) WHEN 1 THEN true WHEN 0 THEN false END
END;

CREATE OR REPLACE MACRO sqlroc_label_text(label) AS
CASE
    WHEN sqlroc_is_number(label) THEN regexp_replace(lower(CAST(label AS VARCHAR)), '[.]0+$', '')
    ELSE sqlroc_bare_text(label)
END;

CREATE OR REPLACE MACRO sqlroc_fail(message) AS raise_error('sqlroc: ' || message);

-- The steps are cut into 4,096 bins of about equal size. A running sum is then the sum of the bins
-- above, from a small table, plus a window inside the bin.
CREATE OR REPLACE MACRO sqlroc_running_sums(steps) AS TABLE
WITH sampled_scores AS (
    -- By hash and not by chance: Spark may compute a step twice, and must get the same edges.
    SELECT score FROM query_table(steps) ORDER BY xxhash64(score), score LIMIT 4095
),
bin_edges AS (SELECT sort_array(collect_list(score)) AS edges FROM sampled_scores),
binned_steps AS (
    SELECT
        *, CASE WHEN neg > 0 THEN 1 ELSE 0 END AS has_neg,
        -- A binary search for the number of edges at or below the score.
        reduce(
            [2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1], 0,
            (below, stride) -> below + CASE WHEN try_element_at(edges, below + stride) <= score THEN stride ELSE 0 END
        ) AS score_bin
    FROM query_table(steps) CROSS JOIN bin_edges
),
bin_totals AS (
    SELECT
        grp, score_bin, count(*) AS n, sum(pos) AS pos, sum(neg) AS neg, sum(has_neg) AS has_neg,
        sum(sqlroc_scored(score, pos, neg, missing)) AS scored, sum(missing) AS missing, sum(gains) AS gains,
        sum(pos_count) AS pos_count, sum(pos_squares) AS pos_squares,
        sum(neg_count) AS neg_count, sum(neg_squares) AS neg_squares,
        sum(cost_flagged) AS cost_flagged, sum(cost_passed) AS cost_passed
    FROM binned_steps
    GROUP BY grp, score_bin
),
bin_offsets AS (
    SELECT
        grp, score_bin,
        coalesce(sum(n) OVER above, 0) AS n_above,
        coalesce(sum(pos) OVER above, 0) AS pos_above,
        coalesce(sum(neg) OVER above, 0) AS neg_above,
        coalesce(sum(scored) OVER above, 0) AS scored_above,
        coalesce(sum(has_neg) OVER above, 0) AS has_neg_above,
        coalesce(sum(neg_squares) OVER above, 0) AS squares_above,
        coalesce(sum(cost_flagged) OVER above, 0) AS cost_above,
        coalesce(sum(pos) OVER below, 0) AS pos_below,
        coalesce(sum(neg) OVER below, 0) AS neg_below,
        coalesce(sum(cost_passed) OVER below, 0) AS cost_below,
        sum(n) OVER everything AS n_points, sum(scored) OVER everything AS n_scored,
        sum(pos) OVER everything AS n_pos, sum(neg) OVER everything AS n_neg,
        sum(missing) OVER everything AS n_missing, sum(gains) OVER everything AS all_gains,
        sum(pos_count) OVER everything AS pos_rows, sum(pos_squares) OVER everything AS all_pos_squares,
        sum(neg_count) OVER everything AS neg_rows, sum(neg_squares) OVER everything AS all_neg_squares
    FROM bin_totals
    WINDOW
        above AS (PARTITION BY grp ORDER BY score_bin DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
        below AS (PARTITION BY grp ORDER BY score_bin ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
        everything AS (
            PARTITION BY grp ORDER BY score_bin DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
SELECT
    s.*, n_points, n_scored, n_pos, n_neg, n_missing, all_gains, pos_rows, neg_rows, all_pos_squares, all_neg_squares,
    n_above + row_number() OVER down - 1 AS point,
    pos_above + sum(pos) OVER flagged AS tp,
    neg_above + sum(neg) OVER flagged AS fp,
    scored_above + sum(sqlroc_scored(score, pos, neg, missing)) OVER flagged AS n_flagged,
    has_neg_above + sum(has_neg) OVER flagged AS fp_steps,
    squares_above + sum(neg_squares) OVER flagged AS fp_squares,
    cost_above + sum(cost_flagged) OVER flagged AS flagged_cost,
    pos_below + coalesce(sum(pos) OVER passed, 0) AS passed_pos,
    neg_below + coalesce(sum(neg) OVER passed, 0) AS passed_neg,
    cost_below + coalesce(sum(cost_passed) OVER passed, 0) AS passed_cost
FROM binned_steps AS s
JOIN bin_offsets AS o ON s.score_bin = o.score_bin AND s.grp IS NOT DISTINCT FROM o.grp
WINDOW
    down AS (PARTITION BY s.grp, s.score_bin ORDER BY score DESC),
    flagged AS (down ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
    passed AS (down ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING);
