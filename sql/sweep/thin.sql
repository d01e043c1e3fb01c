-- Thinning cuts a curve into equal stretches of tpr + fpr, and keeps the points that pass the end of one.
-- The same test says which bins to open.

-- How many of n stretches lie behind a point. The small shift keeps rounding noise away from their ends.
CREATE OR REPLACE MACRO sqlroc_stretches(tp, fp, n_pos, n_neg, n) AS
least(n - 1, floor(1.3e-7 + n * (
    coalesce(sqlroc_ratio(tp, n_pos), sqlroc_ratio(fp, n_neg))
    + coalesce(sqlroc_ratio(fp, n_neg), sqlroc_ratio(tp, n_pos))
) / 2));

-- Of a point's columns. `n_pinned` points are kept for other reasons, each in place of a stretch.
CREATE OR REPLACE MACRO sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, max_points, n_pinned := 0) AS
CASE
    WHEN max_points IS NULL OR n_points <= max_points OR tp + fp = 0 OR fn + tn = 0 THEN true
    ELSE sqlroc_stretches(tp, fp, n_pos, n_neg, max_points - 1 - n_pinned)
        > sqlroc_stretches(tp - pos, fp - neg, n_pos, n_neg, max_points - 1 - n_pinned)
END;

-- Points that were picked from a sweep, numbered anew as `place`, and with their `threshold`.
CREATE OR REPLACE MACRO sqlroc_numbered(points, is_whole) AS TABLE
WITH turned AS (
    SELECT p.*, sqlroc_turn(score, given.lower_is_positive) AS threshold
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
),
whole AS (SELECT *, point AS place FROM turned),
thinned AS (SELECT *, row_number() OVER (PARTITION BY grp ORDER BY score DESC) - 1 AS place FROM turned)
SELECT * FROM query_table(CASE WHEN is_whole THEN 'whole' ELSE 'thinned' END);

-- At most given.max_points real points of each group, both ends among them; all of them if that is NULL.
CREATE OR REPLACE MACRO sqlroc_curve(input_rows, is_whole, source := '') AS TABLE
WITH near_points AS (
    SELECT * FROM sqlroc_points(
        input_rows, sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points),
        n_opened := given.max_points, source := source)
),
thinned_points AS (
    SELECT p.* FROM near_points AS p CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points)
)
SELECT * FROM sqlroc_numbered('thinned_points', is_whole);
