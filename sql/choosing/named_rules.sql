-- The cutoff rules by name, for the functions that rerun a rule on other rows.

-- An argument that the rule would ignore is an error: the figures must be those of the rule as deployed.
CREATE OR REPLACE MACRO sqlroc_check_rule(
    rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate
) AS
CASE WHEN sqlroc_check_choice('rule', rule, ['youden', 'corner', 'min_cost', 'best'])
    AND sqlroc_check_metric(maximize)
    AND sqlroc_check_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
THEN sqlroc_expect(
    rule = 'best' OR (maximize = 'f1' AND min_recall + min_specificity + min_precision = 0),
    'rule', rule, '''best'' when maximize or a minimum is given.'
) AND sqlroc_expect(
    rule IN ('best', 'min_cost') OR max_flagged IS NULL AND max_flag_rate = 1,
    'rule', rule, '''best'' or ''min_cost'' when max_flagged or max_flag_rate is given.'
) END;

-- Whether the caller gave costs, or the rule needs them.
CREATE OR REPLACE MACRO sqlroc_has_costs(rule, cost_fp, cost_fn) AS
rule = 'min_cost' OR NOT (sqlroc_is_absent(cost_fp) AND sqlroc_is_absent(cost_fn));

-- The input adapter where costs are optional. Left out, they are NULL.
CREATE OR REPLACE MACRO sqlroc_rule_input(
    source, label, score, group_by, weight, lower_is_positive, rule, cost_fp, cost_fn, cost_tp, cost_tn, key
) AS TABLE
SELECT r.* REPLACE (
    any_score AS score,
    CASE WHEN has_costs THEN cost_flagged END AS cost_flagged,
    CASE WHEN has_costs THEN cost_passed END AS cost_passed
)
FROM sqlroc_cost_input(
    source, label, score, group_by, weight, lower_is_positive,
    CASE WHEN sqlroc_has_costs(rule, cost_fp, cost_fn) THEN cost_fp ELSE 0 END,
    CASE WHEN sqlroc_has_costs(rule, cost_fp, cost_fn) THEN cost_fn ELSE 0 END,
    cost_tp, cost_tn, key := key, is_priced := sqlroc_has_costs(rule, cost_fp, cost_fn)
) AS r;

-- The bins, with whether the rule needs them opened.
CREATE OR REPLACE MACRO sqlroc_rule_verdicts(bin_points, rule) AS TABLE
SELECT
    b.*,
    CASE rule
        WHEN 'corner' THEN sqlroc_corner_can_win(grp, pos, tp, fp, best_fp, fn, tn, best_tn)
        WHEN 'min_cost' THEN sqlroc_cost_can_win(
            grp, upside, total_cost, best_cost, all_gains, n_flagged, best_flagged,
            sqlroc_capacity(given.limits['max_flagged'], given.limits['max_flag_rate'], n_scored))
        WHEN 'best' THEN sqlroc_best_can_win(
            grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, given.maximize,
            given.limits)
        ELSE sqlroc_youden_can_win(grp, pos, fp, best_fp, fn, n_pos, n_neg)
    END AS is_wanted
FROM query_table(bin_points) AS b CROSS JOIN sqlroc_given AS given;

-- Each group's `chosen` score.
CREATE OR REPLACE MACRO sqlroc_choose(points, rule) AS TABLE
WITH by_youden AS (FROM sqlroc_youden_rule(points)),
by_corner AS (FROM sqlroc_corner_rule(points)),
by_min_cost AS (
    FROM sqlroc_cost_rule(points, sqlroc_capacity(given.limits['max_flagged'], given.limits['max_flag_rate'], n_scored))
),
by_best AS (FROM sqlroc_best_rule(points, sqlroc_metric(given.maximize, tp, fp, fn, tn), given.limits))
SELECT grp, chosen
FROM query_table(CASE WHEN rule IN ('corner', 'min_cost', 'best') THEN 'by_' || rule ELSE 'by_youden' END);

-- The counts and mean cost of each group's rows at its chosen score; NULL where it has none.
CREATE OR REPLACE MACRO sqlroc_judge(input_rows, choices) AS TABLE
WITH outcomes AS (
    SELECT
        r.grp, c.chosen, is_float, is_pos,
        CAST(coalesce(r.score, -sqlroc_infinity()) >= c.chosen AS TINYINT) AS flag,
        sqlroc_total(weight) AS n, sqlroc_total(cost_flagged) AS if_flagged, sqlroc_total(cost_passed) AS if_passed
    FROM query_table(input_rows) AS r
    LEFT JOIN query_table(choices) AS c ON r.grp = c.grp
    GROUP BY ALL
),
by_class AS (
    SELECT *, CASE WHEN is_pos THEN n ELSE 0 END AS pos, CASE WHEN NOT is_pos THEN n ELSE 0 END AS neg FROM outcomes
)
SELECT
    grp, min(chosen) AS chosen, bool_or(is_float) AS is_float,
    sqlroc_total(pos * flag) AS tp, sqlroc_total(neg * flag) AS fp,
    sqlroc_total(pos * (1 - flag)) AS fn, sqlroc_total(neg * (1 - flag)) AS tn,
    sqlroc_ratio(sqlroc_total(if_flagged * flag + if_passed * (1 - flag)), sqlroc_total(pos + neg)) AS mean_cost,
    sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS n_missing, sqlroc_total(n * flag) AS n_flagged
FROM by_class
GROUP BY grp;

-- The measure that a rule is judged by.
CREATE OR REPLACE MACRO sqlroc_rule_value(rule, maximize, tp, fp, fn, tn, mean_cost) AS
CASE rule
    WHEN 'youden' THEN sqlroc_youden_j(tp, fp, fn, tn)
    WHEN 'corner' THEN sqlroc_corner_distance(tp, fp, fn, tn)
    WHEN 'min_cost' THEN mean_cost
    WHEN 'best' THEN sqlroc_metric(maximize, tp, fp, fn, tn)
END;
