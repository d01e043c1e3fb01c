SELECT {groups}point, {finite_threshold}, "precision", recall, tp, fp, fn, tn
FROM pr_points('{rows}', {label}, {score}, max_points := 1000{options})
