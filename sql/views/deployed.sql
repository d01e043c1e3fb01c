SELECT
    {groups}{finite_threshold}, tp, fp, fn, tn, n, n_missing, accuracy, error_rate, baseline_accuracy,
    "precision", recall, specificity, fpr, fnr, npv, f1, balanced_accuracy, mcc, kappa,
    lr_pos, lr_neg, youden_j, prevalence, flag_rate, n_scored, n_flagged{cost_columns}, labelled_share{estimated_cost}
FROM judge_cutoffs('{rows}', {label}, {score}, 'sqlroc_deployed'{options})
