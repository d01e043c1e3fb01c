SELECT
    {groups}auc, auc_ci_low, auc_ci_high, gini, ks, average_precision, brier, log_loss,
    accuracy, baseline_accuracy, f1, "precision", recall, specificity, n, n_pos, n_missing,
    CASE WHEN accuracy IS NOT NULL THEN {threshold} END AS threshold
FROM model_summary('{rows}', {label}, {score}{options})
