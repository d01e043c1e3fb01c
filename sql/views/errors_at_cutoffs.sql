, sqlroc_mistakes AS (
    SELECT * EXCLUDE (margin), abs(CAST({score} AS DOUBLE) - sqlroc_used) AS sqlroc_margin
    FROM misclassified('sqlroc_decisions', {label}, sqlroc_decision{options})
)
SELECT
    {row_columns}, error_type, CASE WHEN isfinite(sqlroc_margin) THEN sqlroc_margin END AS margin,
    CASE WHEN isfinite(sqlroc_used) THEN sqlroc_used END AS threshold_used
FROM sqlroc_mistakes
ORDER BY CASE WHEN isfinite(sqlroc_margin) THEN sqlroc_margin END DESC NULLS LAST, error_type ASC
