-- The convex hull of one or more ROC curves.

-- Positive where (x, y) lies above the line from (x0, y0) to (x1, y1).
CREATE OR REPLACE MACRO sqlroc_height(x, y, x0, y0, x1, y1) AS (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);

-- Above by more than rounding noise.
CREATE OR REPLACE MACRO sqlroc_is_above(x, y, x0, y0, x1, y1) AS
sqlroc_height(x, y, x0, y0, x1, y1) > 2e-15 * (x1 - x0 + y1 - y0);

-- A vertex lies above the chord between any two points of its curve. A few chords rule out most points.
CREATE OR REPLACE MACRO sqlroc_above_chord(x, y, x0, y0, x1, y1) AS
coalesce(sqlroc_height(x, y, x0, y0, x1, y1) >= 0, true);

-- A running sum of fractions can miss their total by a hair.
CREATE OR REPLACE MACRO sqlroc_reached(part, whole) AS
CASE WHEN abs(whole - part) <= sqlroc_slack(whole) THEN 1 ELSE sqlroc_ratio(part, whole) END;

CREATE OR REPLACE MACRO sqlroc_hull_candidates(input_rows) AS TABLE
WITH placed AS (
    -- A step that adds no positive cannot end at a vertex.
    SELECT grp, score, sqlroc_reached(fp, n_neg) AS x, sqlroc_reached(tp, n_pos) AS y
    FROM sqlroc_corners_in_two_passes(input_rows)
    WHERE weight > 0 AND n_neg > 0
),
sifted AS (
    FROM placed
    WINDOW near AS (PARTITION BY grp ORDER BY score DESC)
    QUALIFY lead(score) OVER near IS DISTINCT FROM score
        AND sqlroc_above_chord(x, y, lag(x, 1) OVER near, lag(y, 1) OVER near, lead(x, 1) OVER near, lead(y, 1) OVER near)
        AND sqlroc_above_chord(x, y, lag(x, 8) OVER near, lag(y, 8) OVER near, lead(x, 8) OVER near, lead(y, 8) OVER near)
)
FROM sifted
WINDOW far AS (PARTITION BY grp ORDER BY score DESC)
QUALIFY sqlroc_above_chord(x, y, lag(x, 1) OVER far, lag(y, 1) OVER far, lead(x, 1) OVER far, lead(y, 1) OVER far)
    AND sqlroc_above_chord(x, y, lag(x, 8) OVER far, lag(y, 8) OVER far, lead(x, 8) OVER far, lead(y, 8) OVER far)
    AND sqlroc_above_chord(x, y, lag(x, 64) OVER far, lag(y, 64) OVER far, lead(x, 64) OVER far, lead(y, 64) OVER far);

-- Quickhull. Each round takes the highest point above each edge as a vertex, and hands the other points
-- to the two new edges. The area left shrinks to a quarter each round, so the rounds are few.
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

-- The convex hull of the ROC curves of all values of the column `model`. Each vertex is the cheapest
-- choice while cost_fn / cost_fp lies between cost_ratio_low and cost_ratio_high (NULL for no bound).
CREATE OR REPLACE MACRO roc_hull(
    source, label, score, model := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive, key := model)),
sqlroc_kept AS MATERIALIZED (FROM sqlroc_narrow('sqlroc_rows')),
sqlroc_models AS MATERIALIZED (FROM sqlroc_parts('sqlroc_kept', 'model')),
sqlroc_model_rows AS NOT MATERIALIZED (FROM sqlroc_rows_by_part('sqlroc_kept', 'sqlroc_models')),
sqlroc_candidates AS (
    SELECT m.grp, m.part, c.score, x, y
    FROM sqlroc_hull_candidates('sqlroc_model_rows') AS c
    JOIN sqlroc_models AS m ON c.grp = m.part
),
sqlroc_model_sizes AS (
    SELECT outer_grp, r.grp AS part, min(r.score) AS low,
        sqlroc_total(CASE WHEN is_pos THEN r.weight ELSE 0 END) AS n_pos,
        sqlroc_total(CASE WHEN NOT is_pos THEN r.weight ELSE 0 END) AS n_neg
    FROM sqlroc_model_rows AS r
    GROUP BY outer_grp, r.grp
),
sqlroc_ends AS (
    -- Every curve has the two ends; they go to the first model that has both classes.
    SELECT outer_grp AS grp, part, low, sqlroc_ratio(sum(n_neg) OVER whole, sum(n_pos) OVER whole) AS class_odds,
        n_pos > 0 AND n_neg > 0 AS has_curve
    FROM sqlroc_model_sizes
    WINDOW whole AS (PARTITION BY outer_grp)
    QUALIFY row_number() OVER (whole ORDER BY has_curve DESC, part ASC) = 1
),
sqlroc_corners AS (
    FROM sqlroc_hull_vertices('sqlroc_candidates')
    UNION ALL
    SELECT grp, part, sqlroc_infinity(), CASE WHEN has_curve THEN 0 END, CASE WHEN has_curve THEN 0 END FROM sqlroc_ends
    UNION ALL
    SELECT grp, part, low, 1, 1 FROM sqlroc_ends WHERE has_curve
),
sqlroc_vertices AS (
    -- Where several points were highest together, the one taken may lie on a straight edge.
    FROM sqlroc_corners
    WINDOW w AS (PARTITION BY grp ORDER BY x ASC, y ASC)
    QUALIFY coalesce(sqlroc_is_above(x, y, lag(x) OVER w, lag(y) OVER w, lead(x) OVER w, lead(y) OVER w), true)
),
sqlroc_result AS (
    SELECT
        v.grp, x + y AS place, m.key AS model, sqlroc_turn(v.score, given.lower_is_positive) AS threshold,
        x AS fpr, y AS tpr,
        e.class_odds * sqlroc_ratio(x - lag(x) OVER w, y - lag(y) OVER w) AS cost_ratio_low,
        e.class_odds * sqlroc_ratio(lead(x) OVER w - x, lead(y) OVER w - y) AS cost_ratio_high
    FROM sqlroc_vertices AS v
    JOIN sqlroc_models AS m ON v.part = m.part
    JOIN sqlroc_ends AS e ON v.grp IS NOT DISTINCT FROM e.grp
    CROSS JOIN sqlroc_given AS given
    WINDOW w AS (PARTITION BY v.grp ORDER BY x ASC, y ASC)
    -- After a level last edge, flagging everything is never the cheapest.
    QUALIFY coalesce(y > lag(y) OVER w, true)
)
FROM sqlroc_output('sqlroc_result', group_by);
