-- The AUC is that of the scores, and the rates are those of the decisions.
, sqlroc_changes AS (
    SELECT *, {series_key} AS grp
    FROM compare_groups('{rows}', {label}, {score}, '{period}', {reference}{options})
    WHERE metric = 'auc'
    UNION ALL
    SELECT *, {series_key} AS grp
    FROM compare_groups('sqlroc_decisions', {label}, sqlroc_decision, '{period}', {reference}{options})
    WHERE metric <> 'auc'
),
sqlroc_in_series AS (SELECT {series_key} AS grp, sqlroc_used FROM sqlroc_decisions),
sqlroc_thresholds AS (
    SELECT grp, min(sqlroc_used) AS lowest, max(sqlroc_used) AS highest
    FROM sqlroc_in_series
    GROUP BY grp
)
SELECT
    {groups}metric, estimate, reference_estimate, difference, {ci_low}, {ci_high}, {p_value}, ratio, {ratio_low},
    {ratio_high}, n_missing,
    CASE WHEN metric <> 'auc' AND lowest = highest AND isfinite(lowest) THEN lowest END AS threshold
FROM sqlroc_thresholds AS t
JOIN sqlroc_changes AS c ON c.grp IS NOT DISTINCT FROM t.grp
ORDER BY {group_order}CASE metric WHEN 'auc' THEN 1 WHEN 'recall' THEN 2 WHEN 'fpr' THEN 3 WHEN 'precision' THEN 4 END
    ASC NULLS LAST
