-- The cutoff rules by name, for the functions that rerun a rule on other rows.

-- An argument that the rule would ignore is an error: the figures must be those of the rule as deployed.
CREATE OR REPLACE MACRO sqlroc_check_rule(
    rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate
) AS
CASE WHEN sqlroc_check_choice('rule', rule, ['youden', 'corner', 'min_cost', 'best'])
    AND sqlroc_check_metric(maximize)
    AND sqlroc_check_constraints(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
THEN sqlroc_expect(
    rule = 'best' OR (maximize = 'f1' AND min_recall + min_specificity + min_precision = 0 AND max_flag_rate = 1),
    'rule', rule, '''best'' when maximize, a minimum or max_flag_rate is given.'
) AND sqlroc_expect(
    rule IN ('best', 'min_cost') OR max_flagged IS NULL,
    'rule', rule, '''best'' or ''min_cost'' when max_flagged is given.'
) END;

CREATE OR REPLACE MACRO sqlroc_has_costs(rule, cost_fp, cost_fn) AS
rule = 'min_cost' OR NOT (sqlroc_is_absent(cost_fp) AND sqlroc_is_absent(cost_fn));

-- The input adapter where costs are optional. Left out, they are 0 and extra.given is false.
CREATE OR REPLACE MACRO sqlroc_rule_input(
    source, label, score, group_by, weight, lower_is_positive, rule, cost_fp, cost_fn, cost_tp, cost_tn, key
) AS TABLE
WITH sqlroc_labelled AS (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive,
        CASE WHEN sqlroc_has_costs(rule, cost_fp, cost_fn) THEN cost_fp ELSE 0 END,
        CASE WHEN sqlroc_has_costs(rule, cost_fp, cost_fn) THEN cost_fn ELSE 0 END,
        cost_tp, cost_tn, key := key, given := sqlroc_has_costs(rule, cost_fp, cost_fn))
)
FROM sqlroc_with_unlabelled('sqlroc_labelled');

-- Each group's `chosen` score. The rows are read more than once, so the caller materializes them.
CREATE OR REPLACE MACRO sqlroc_choose(input_rows, rule) AS TABLE
WITH all_points AS (FROM sqlroc_sweep(input_rows)),
youden_points AS (FROM sqlroc_pruned_sweep(input_rows, 'youden', NULL)),
cost_points AS (FROM sqlroc_pruned_sweep(input_rows, 'cost', given.max_flagged)),
by_youden AS (FROM sqlroc_youden_rule('youden_points')),
by_corner AS (FROM sqlroc_corner_rule('all_points')),
by_min_cost AS (FROM sqlroc_cost_rule('cost_points')),
by_best AS (FROM sqlroc_best_rule('all_points', sqlroc_metric(given.maximize, tp, fp, fn, tn)))
SELECT grp, chosen
FROM query_table(CASE WHEN rule IN ('corner', 'min_cost', 'best') THEN 'by_' || rule ELSE 'by_youden' END);

-- The counts and mean cost of each group's rows at its chosen score; NULL where it has none.
CREATE OR REPLACE MACRO sqlroc_judge(input_rows, choices) AS TABLE
WITH judged_rows AS (
    SELECT r.*, c.chosen, CAST(coalesce(r.score, -sqlroc_infinity()) >= c.chosen AS TINYINT) AS flag
    FROM query_table(input_rows) AS r
    LEFT JOIN query_table(choices) AS c ON r.grp = c.grp
)
SELECT
    grp, min(chosen) AS chosen,
    sqlroc_total(pos * flag) AS tp, sqlroc_total(neg * flag) AS fp,
    sqlroc_total(pos * (1 - flag)) AS fn, sqlroc_total(neg * (1 - flag)) AS tn,
    sqlroc_ratio(sqlroc_total(cost_flagged * flag + cost_passed * (1 - flag)), sqlroc_total(pos + neg)) AS mean_cost,
    sqlroc_total(missing) AS n_missing, sqlroc_total((pos + neg + unlabelled) * flag) AS n_flagged
FROM judged_rows
GROUP BY grp;

CREATE OR REPLACE MACRO sqlroc_rule_value(rule, maximize, tp, fp, fn, tn, mean_cost) AS
CASE rule
    WHEN 'youden' THEN sqlroc_youden_j(tp, fp, fn, tn)
    WHEN 'corner' THEN sqlroc_corner_distance(tp, fp, fn, tn)
    WHEN 'min_cost' THEN mean_cost
    WHEN 'best' THEN sqlroc_metric(maximize, tp, fp, fn, tn)
END;
