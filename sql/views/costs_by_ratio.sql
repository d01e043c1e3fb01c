-- The costs view where no costs are given: a false positive costs 1, and a false negative cost_ratio.
SELECT {groups}cost_ratio, point, {finite_threshold}, tp, fp, fn, tn, total_cost, mean_cost, profit
FROM cost_ratio_curves('{rows}', {label}, {score}{options})
