, sqlroc_of_scores AS (
    SELECT *, {group_key} AS grp FROM model_summary('{rows}', {label}, {score}{options})
),
sqlroc_of_cutoffs AS (
    SELECT {group_key} AS grp, accuracy, f1, "precision", recall, specificity, threshold
    FROM judge_cutoffs('{rows}', {label}, {score}, 'sqlroc_deployed'{options})
)
SELECT
    {groups}auc, auc_ci_low, auc_ci_high, gini, ks, average_precision, brier, log_loss,
    c.accuracy, baseline_accuracy, c.f1, c."precision", c.recall, c.specificity, n, n_pos, n_missing,
    CASE WHEN isfinite(c.threshold) THEN c.threshold END AS threshold
FROM sqlroc_of_scores AS s
JOIN sqlroc_of_cutoffs AS c ON s.grp IS NOT DISTINCT FROM c.grp
ORDER BY {group_order}n ASC
