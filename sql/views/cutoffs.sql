SELECT
    {groups}rule, {finite_threshold}, tp, fp, fn, tn, recall, specificity, "precision", flag_rate, lower_is_positive
FROM compare_cutoffs('sqlroc_predictions', {label}, {score}{costs}{options})
