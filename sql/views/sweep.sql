SELECT
    {groups}row_number() OVER ({partition} ORDER BY threshold {direction}) AS point,
    threshold, tp, fp, fn, tn, n, n_missing, accuracy, error_rate, baseline_accuracy,
    "precision", recall, specificity, fpr, fnr, npv, f1, balanced_accuracy, mcc, kappa,
    lr_pos, lr_neg, youden_j, prevalence, flag_rate
FROM threshold_sweep('{rows}', {label}, {score}, max_points := 1000{options})
