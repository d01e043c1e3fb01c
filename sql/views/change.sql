SELECT
    {groups}metric, estimate, reference_estimate, difference, {ci_low}, {ci_high}, {p_value}, ratio, {ratio_low},
    {ratio_high}, n_missing, CASE WHEN metric <> 'auc' THEN {threshold} END AS threshold
FROM compare_groups('{rows}', {label}, {score}, '{period}', {reference}{options})
