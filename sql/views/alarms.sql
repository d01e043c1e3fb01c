SELECT {groups}auc, reference_auc, auc_fell, psi, scores_moved, missing_share, labelled_share
FROM model_alarms('{rows}', {label}, {score}, '{period}', {reference}{options})
