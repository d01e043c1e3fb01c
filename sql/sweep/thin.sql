-- Thinning cuts a curve into equal stretches of tpr + fpr, and keeps the points that pass the end of one.
-- The same test says which bins to open.

-- How many of n stretches lie behind a point. In a group with one class, that class's rate stands for both. The shift
-- of 1.3e-7 is far above rounding noise and is no round number. It keeps points off the ends of stretches, where noise
-- would decide.
CREATE OR REPLACE MACRO sqlroc_stretches(tp, fp, n_pos, n_neg, n) AS
least(n - 1, floor(1.3e-7 + n * (
    coalesce(sqlroc_ratio(tp, n_pos), sqlroc_ratio(fp, n_neg))
    + coalesce(sqlroc_ratio(fp, n_neg), sqlroc_ratio(tp, n_pos))
) / 2));

-- Whether thinning keeps a point: it does if the curve is short enough, at both ends, and where a stretch ends. The
-- caller may keep n_pinned more points, such as the cheapest, so there are that many fewer stretches.
CREATE OR REPLACE MACRO sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, max_points, n_pinned := 0) AS
CASE
    WHEN max_points IS NULL OR n_points <= max_points OR tp + fp = 0 OR fn + tn = 0 THEN true
    ELSE sqlroc_stretches(tp, fp, n_pos, n_neg, max_points - 1 - n_pinned)
        > sqlroc_stretches(tp - pos, fp - neg, n_pos, n_neg, max_points - 1 - n_pinned)
END;

-- Points with their `threshold`, and their `place` on the curve. Those of a thinned curve are numbered anew.
CREATE OR REPLACE MACRO sqlroc_numbered(points, is_whole) AS TABLE
SELECT
    p.*, sqlroc_turn(score, given.lower_is_positive) AS threshold,
    CASE WHEN is_whole THEN point ELSE row_number() OVER (PARTITION BY grp ORDER BY score DESC) - 1 END AS place
FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given;

-- The whole curve, or else at most given.max_points real points of each group, both ends among them.
CREATE OR REPLACE MACRO sqlroc_curve(input_rows, is_whole) AS TABLE
WITH all_points AS (FROM sqlroc_every_point(input_rows)),
near_points AS (
    FROM sqlroc_points(
        input_rows, sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points),
        n_opened := given.max_points)
),
thinned_points AS (
    SELECT p.* FROM near_points AS p CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points)
)
FROM sqlroc_numbered(CASE WHEN is_whole THEN 'all_points' ELSE 'thinned_points' END, is_whole);
