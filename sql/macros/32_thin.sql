-- At most max_points real points of each group, numbered anew; all of them if max_points is NULL.
-- The curve is cut into equal stretches of tpr + fpr, and the last point of each one stays.
-- `pinned` is a condition that picks one more point to keep, in place of one stretch.
CREATE OR REPLACE MACRO sqlroc_thin(points, is_whole, pinned := false, n_pinned := 0) AS TABLE
WITH placed AS (
    SELECT
        p.*,
        CASE
            WHEN n_points <= given.max_points OR point = 0 THEN point
            WHEN pinned THEN -1
            ELSE greatest(1, ceil((given.max_points - 1 - n_pinned) * (
                coalesce(sqlroc_recall(tp, fn), sqlroc_fpr(fp, tn))
                + coalesce(sqlroc_fpr(fp, tn), sqlroc_recall(tp, fn))
            ) / 2))
        END AS stretch
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY grp, stretch ORDER BY score ASC) AS from_end FROM placed
),
thinned AS (
    SELECT *, row_number() OVER (PARTITION BY grp ORDER BY score DESC) - 1 AS place
    FROM ranked
    WHERE from_end = 1
),
unthinned AS (SELECT *, point AS place FROM query_table(points))
SELECT * FROM query_table(CASE WHEN is_whole THEN 'unthinned' ELSE 'thinned' END);
