-- The groups whose labelled scores are probabilities, though a few strays or sentinels may lie outside [0, 1].
-- A window would find them too, but in DuckDB 1.4 no filter on a group would pass it.
, sqlroc_counted AS NOT MATERIALIZED (
    SELECT *, {group_key} AS grp FROM {rows} WHERE {weight} IS DISTINCT FROM 0
),
sqlroc_other_scales AS (
    SELECT grp
    FROM sqlroc_counted
    WHERE NOT {any_scale} AND {label} IS NOT NULL AND isfinite(TRY_CAST({score} AS DOUBLE))
    GROUP BY grp
    HAVING count_if({score} NOT BETWEEN 0 AND 1) > 0 AND (
        count_if({score} > 0 AND {score} < 1) = 0
        OR count_if({score} NOT BETWEEN 0 AND 1) > 0.1 * count(*)
            AND approx_count_distinct({score}) FILTER ({score} NOT BETWEEN 0 AND 1)
                > least(3, approx_count_distinct({score}) FILTER ({score} BETWEEN 0 AND 1) / 2e0))
),
sqlroc_judged AS (
    SELECT c.* EXCLUDE (grp)
    FROM sqlroc_counted AS c
    ANTI JOIN sqlroc_other_scales AS o ON c.grp IS NOT DISTINCT FROM o.grp
)
