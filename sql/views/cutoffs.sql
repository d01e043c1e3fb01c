SELECT
    {groups}rule, {finite_threshold}, tp, fp, fn, tn, recall, specificity, "precision", flag_rate, lower_is_positive
    {cost_columns}
FROM compare_cutoffs('{rows}', {label}, {score}{options})
