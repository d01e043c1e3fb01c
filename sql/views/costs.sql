SELECT {groups}point, {finite_threshold}, tp, fp, fn, tn, total_cost, mean_cost, profit
FROM cost_curve('{rows}', {label}, {score}, {cost_fp}, {cost_fn}, max_points := 1000{options})
