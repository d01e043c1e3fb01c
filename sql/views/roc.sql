SELECT {groups}point, {finite_threshold}, tp, fp, fn, tn, fpr, tpr
FROM roc_points('{rows}', {label}, {score}, max_points := 1000{options})
