-- The threshold with the lowest total cost that flags at most max_flagged rows, and max_flag_rate of them.
-- Each cost is a constant or an expression of the row; a gain is a negative cost.
CREATE OR REPLACE MACRO min_cost_cutoff(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    group_by := [], weight := 1, lower_is_positive := false, max_flag_rate := 1
) AS TABLE
WITH sqlroc_given(max_flagged, max_flag_rate, lower_is_positive) AS (
    SELECT max_flagged, max_flag_rate, lower_is_positive
    WHERE sqlroc_check_capacity('max_flagged', max_flagged) AND sqlroc_check_rate('max_flag_rate', max_flag_rate)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_near AS (
    FROM sqlroc_points(
        'sqlroc_scored_rows',
        sqlroc_cost_can_win(
            grp, upside, total_cost, best_cost, all_gains, n_flagged, best_flagged,
            sqlroc_capacity(given.max_flagged, given.max_flag_rate, n_scored)))
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
        loss AS total_cost, sqlroc_ratio(loss, n_pos + n_neg) AS mean_cost,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
        unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
    FROM sqlroc_cost_rule('sqlroc_near', sqlroc_capacity(given.max_flagged, given.max_flag_rate, n_scored))
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);

-- A checked cost, as a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_constant_cost(argument, cost) AS
CASE WHEN sqlroc_check_cost(argument, cost) THEN sqlroc_double(cost) END;

-- The cheapest threshold on each group's rows, for constant costs.
CREATE OR REPLACE MACRO min_cost_cutoff(label, score, cost_fp, cost_fn, weight := 1, lower_is_positive := false) AS
sqlroc_list_cutoff(
    sqlroc_kernel_cheapest(
        sqlroc_cases(label, score, weight, lower_is_positive),
        sqlroc_constant_cost('cost_fp', cost_fp), sqlroc_constant_cost('cost_fn', cost_fn)),
    score, lower_is_positive
);
