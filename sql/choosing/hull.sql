-- The convex hull of curves that rise from (0, 0) to (1, 1).

-- Positive where (x, y) lies above the line from (x0, y0) to (x1, y1).
CREATE OR REPLACE MACRO sqlroc_height(x, y, x0, y0, x1, y1) AS (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);

-- Whether (x, y) lies above the line by more than rounding noise. 2e-15 is about ten units in a rate's last digit.
CREATE OR REPLACE MACRO sqlroc_is_above(x, y, x0, y0, x1, y1) AS
sqlroc_height(x, y, x0, y0, x1, y1) > 2e-15 * (x1 - x0 + y1 - y0);

-- A vertex lies above the chord between any two points of its curve. A few chords rule out most points.
CREATE OR REPLACE MACRO sqlroc_above_chord(x, y, x0, y0, x1, y1) AS
coalesce(sqlroc_height(x, y, x0, y0, x1, y1) >= 0, true);

-- part / whole, but exactly 1 where a running sum of fractions misses its total only by rounding.
CREATE OR REPLACE MACRO sqlroc_reached(part, whole) AS
CASE WHEN abs(whole - part) <= sqlroc_slack(whole) THEN 1 ELSE sqlroc_ratio(part, whole) END;

-- The corners that may be vertices, as (x, y) from 0 to 1.
CREATE OR REPLACE MACRO sqlroc_hull_candidates(input_rows) AS TABLE
WITH placed AS (
    -- A step that adds no positive cannot end at a vertex.
    SELECT grp, score, sqlroc_reached(fp, n_neg) AS x, sqlroc_reached(tp, n_pos) AS y
    FROM sqlroc_corners(input_rows, by_number := true)
    WHERE weight > 0 AND n_neg > 0
)
FROM sqlroc_sifted('placed');

-- Drops the points that lie under the chord between their neighbours 1, 8 or 64 places away, which is nearly all.
CREATE OR REPLACE MACRO sqlroc_sifted(placed_points) AS TABLE
WITH sifted AS (
    FROM query_table(placed_points)
    WINDOW near AS (PARTITION BY grp ORDER BY score DESC)
    QUALIFY lead(score) OVER near IS DISTINCT FROM score
        AND sqlroc_above_chord(
            x, y, lag(x, 1) OVER near, lag(y, 1) OVER near, lead(x, 1) OVER near, lead(y, 1) OVER near)
        AND sqlroc_above_chord(
            x, y, lag(x, 8) OVER near, lag(y, 8) OVER near, lead(x, 8) OVER near, lead(y, 8) OVER near)
)
FROM sifted
WINDOW far AS (PARTITION BY grp ORDER BY score DESC)
QUALIFY sqlroc_above_chord(x, y, lag(x, 1) OVER far, lag(y, 1) OVER far, lead(x, 1) OVER far, lead(y, 1) OVER far)
    AND sqlroc_above_chord(x, y, lag(x, 8) OVER far, lag(y, 8) OVER far, lead(x, 8) OVER far, lead(y, 8) OVER far)
    AND sqlroc_above_chord(x, y, lag(x, 64) OVER far, lag(y, 64) OVER far, lead(x, 64) OVER far, lead(y, 64) OVER far);

-- Quickhull. Each round takes the highest point above each edge as a vertex, and hands the other points to the two new
-- edges. The area left shrinks to a quarter each round, so the rounds are few. `part` numbers the curves that share one
-- hull.
CREATE OR REPLACE MACRO sqlroc_hull_vertices(candidates) AS TABLE
WITH RECURSIVE rounds AS (
    SELECT grp, part, score, x, y, 0e0 AS x0, 0e0 AS y0, 1e0 AS x1, 1e0 AS y1, false AS is_vertex
    FROM query_table(candidates)
    UNION ALL
    SELECT
        grp, part, score, x, y,
        CASE WHEN x > top.x THEN top.x ELSE x0 END, CASE WHEN x > top.x THEN top.y ELSE y0 END,
        CASE WHEN x > top.x THEN x1 ELSE top.x END, CASE WHEN x > top.x THEN y1 ELSE top.y END,
        (part, score) = (top.part, top.score)
    FROM (
        SELECT
            *,
            -- Of two models at one point, the first in order.
            max({
                'height': sqlroc_height(x, y, x0, y0, x1, y1), 'order': -part,
                'x': x, 'y': y, 'part': part, 'score': score
            }) OVER (PARTITION BY grp, x0, y0) AS top
        FROM rounds
        WHERE NOT is_vertex AND sqlroc_is_above(x, y, x0, y0, x1, y1)
    )
)
SELECT grp, part, score, x, y FROM rounds WHERE is_vertex;
