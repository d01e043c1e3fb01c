-- The isotonic fit, a row for each of its steps, from the least likely up: the range of scores, and their rate of
-- positives. Scores may have any scale. The steps are the edges of the ROC curve's convex hull.
CREATE OR REPLACE MACRO isotonic_calibration(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_kept AS MATERIALIZED (FROM sqlroc_narrow('sqlroc_rows') WHERE is_pos IS NOT NULL),
sqlroc_candidates AS (SELECT *, 0 AS part FROM sqlroc_hull_candidates('sqlroc_kept')),
sqlroc_vertices AS MATERIALIZED (FROM sqlroc_hull_vertices('sqlroc_candidates')),
sqlroc_near AS (
    SELECT p.*, sum(CAST(v.score IS NOT NULL AS BIGINT)) OVER (PARTITION BY p.grp ORDER BY p.score ASC) AS edge
    FROM sqlroc_points_at('sqlroc_kept', 'sqlroc_vertices') AS p
    LEFT JOIN sqlroc_vertices AS v ON p.score = v.score AND p.grp IS NOT DISTINCT FROM v.grp
    WHERE point > 0
),
sqlroc_edges AS (
    SELECT
        grp, edge, min(n.score) AS low, max(high) AS high, sqlroc_total(pos) AS hits, sqlroc_total(neg) AS misses,
        sqlroc_share(hits, misses) AS rate,
        -- A vertex may lie on a straight edge, which is one step. The 1e-13 allows for rounding.
        coalesce(rate > lag(rate) OVER (PARTITION BY grp ORDER BY edge ASC) * (1 + 1e-13), true) AS rises
    FROM sqlroc_near AS n
    GROUP BY grp, edge
),
sqlroc_steps AS (
    SELECT
        e.*, count(*) FILTER (rises) OVER (PARTITION BY grp ORDER BY edge ASC) AS step,
        sqlroc_turn(low, given.lower_is_positive) AS one_end, sqlroc_turn(high, given.lower_is_positive) AS other_end
    FROM sqlroc_edges AS e CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, step AS place, min(least(one_end, other_end)) AS score_low,
        max(greatest(one_end, other_end)) AS score_high,
        sqlroc_share(sqlroc_total(hits), sqlroc_total(misses)) AS probability, sqlroc_total(hits + misses) AS n
    FROM sqlroc_steps
    GROUP BY grp, step
)
FROM sqlroc_output('sqlroc_result', group_by);
