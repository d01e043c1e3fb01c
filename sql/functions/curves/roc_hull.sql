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
