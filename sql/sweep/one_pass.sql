-- The BI views' way through the sweep. A dashboard's filter on a group reaches the scan only if the rows are read
-- once and every step is partitioned by group. So here each bin carries its rows along as lists, in memory.

-- The views give their rows under a reserved name.
CREATE OR REPLACE MACRO sqlroc_is_view_source(source) AS
source IN ('sqlroc_unweighted_view', 'sqlroc_weighted_view', 'sqlroc_judged_view');

-- Without a look at the scores: finer towards 0, and within [0, 1] also towards 1.
CREATE OR REPLACE MACRO sqlroc_blind_bin(score, splitter) AS
CASE
    WHEN abs(score) > 1e290 THEN sign(score) * 2e290
    WHEN abs(score) BETWEEN 0.5 AND 1 THEN sign(score) * (1 - sqlroc_rounded(1 - abs(score), splitter))
    ELSE sqlroc_rounded(score, splitter)
END;

CREATE OR REPLACE MACRO sqlroc_points_in_one_pass(input_rows, wanted, n_opened, with_costs) AS TABLE
WITH binned_rows AS (
    SELECT r.*, sqlroc_blind_bin(score, CASE WHEN n_opened > 300 THEN 2 ** 41 ELSE 2 ** 43 END + 1) AS score_bin
    FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
),
blind_bins AS (
    FROM sqlroc_bin_steps('binned_rows', with_members := true, with_costs := with_costs)
),
judged_bins AS (
    SELECT b.*, coalesce(wanted AND score < high, false) AS is_open
    FROM sqlroc_bin_points('blind_bins') AS b CROSS JOIN sqlroc_given AS given
),
by_class AS (
    -- A closed bin stands as one row of each class.
    SELECT
        grp, is_float, CASE WHEN NOT is_open THEN high END AS top,
        unnest(CASE WHEN is_open THEN members ELSE [
            {
                'is_pos': true, 'scores': [score], 'weights': [pos],
                'if_flagged': [cost_flagged], 'if_passed': [cost_passed], 'if_reviewed': [cost_reviewed]
            },
            {'is_pos': false, 'scores': [score], 'weights': [neg], 'if_flagged': NULL, 'if_passed': NULL,
                'if_reviewed': NULL},
            {'is_pos': NULL, 'scores': [score], 'weights': [missing], 'if_flagged': NULL, 'if_passed': NULL,
                'if_reviewed': NULL}
        ] END) AS members
    FROM judged_bins
),
entries AS (
    SELECT
        grp, top, is_float, members.is_pos, unnest(members.scores) AS score,
        coalesce(unnest(members.weights), 1) AS weight,
        unnest(members.if_flagged) AS cost_flagged, unnest(members.if_passed) AS cost_passed,
        coalesce(unnest(members.if_reviewed), 0) AS cost_reviewed
    FROM by_class
    WHERE members.is_pos OR coalesce(members.weights[1], 1) > 0
),
mixed_steps AS (FROM sqlroc_row_steps('entries', coalesce(top, score)))
FROM sqlroc_swept('mixed_steps');

-- For rows of weight 1. A group's first row stands in for its corners if it has no positive.
CREATE OR REPLACE MACRO sqlroc_corners_in_one_pass(input_rows) AS TABLE
WITH ranked AS (
    SELECT
        grp, is_pos, rank() OVER from_top - 1 AS above, row_number() OVER from_top = 1 AS is_first,
        count(*) OVER whole AS n_rows, count(is_pos) OVER whole AS n,
        CAST(cume_dist() OVER from_top * n_rows AS BIGINT) AS reached
    FROM query_table(input_rows)
    WINDOW
        from_top AS (PARTITION BY grp ORDER BY score DESC NULLS LAST),
        whole AS (from_top ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
),
marked AS (SELECT *, CASE WHEN is_pos THEN 1 END AS one FROM ranked WHERE is_pos OR is_first),
counted AS (
    SELECT
        grp, coalesce(one, 0)::BIGINT AS weight, count(one) OVER along AS tp,
        count(one) OVER (along RANGE CURRENT ROW) AS pos,
        reached - above - pos AS neg, reached - tp AS fp, above + reached AS twice_place, n_rows - n AS n_missing,
        count(one) OVER (along RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS n_pos, n - n_pos AS n_neg
    FROM marked
    WINDOW along AS (PARTITION BY grp ORDER BY above ASC)
)
SELECT
    *, twice_place - n_pos AS twice_lost, n_pos - tp AS fn, true AS is_unweighted,
    n_pos AS pos_rows, n_pos AS all_pos_squares, n_neg AS neg_rows, n_neg AS all_neg_squares,
    weight AS pos_squares, neg AS neg_squares, fp AS fp_squares
FROM counted;

CREATE OR REPLACE MACRO sqlroc_as_corners(points) AS TABLE
SELECT
    *, pos AS weight, 2 * fp - neg AS twice_lost,
    n_pos + n_neg = pos_rows + neg_rows AND n_pos + n_neg = all_pos_squares + all_neg_squares AS is_unweighted
FROM query_table(points);

-- For rows of any weight.
CREATE OR REPLACE MACRO sqlroc_swept_corners(input_rows) AS TABLE
WITH swept_points AS (FROM sqlroc_every_point(input_rows) WHERE pos > 0 OR point = 0)
FROM sqlroc_as_corners('swept_points');

-- Two tables of one row a group as one. Unlike a join, this lets a filter on a group reach both.
CREATE OR REPLACE MACRO sqlroc_side_by_side(first, second) AS TABLE
SELECT grp, any_value(COLUMNS(* EXCLUDE (grp)))
FROM (FROM query_table(first) UNION ALL BY NAME FROM query_table(second))
GROUP BY grp;
