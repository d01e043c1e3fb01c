-- A part is one value of `across`. Its options are its worthwhile points, and a move takes it to a later option.
-- Sharing a budget is a knapsack problem. A plan makes moves in some order until the next would not fit, and then gives
-- what is left to the one part that saves most with it. One plan moves along the parts' convex hulls, steepest first,
-- which also gives the bound. The other lowers one threshold for all, so that the answer is never dearer than that.

-- Each part's points that fit the budget, and cost less than all that flag fewer.
CREATE OR REPLACE MACRO sqlroc_worthwhile(input_rows) AS TABLE
WITH near_points AS (
    SELECT
        p.*, min(total_cost)
        OVER (PARTITION BY grp ORDER BY score DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS to_beat
    FROM sqlroc_points(
        input_rows,
        upside > 0 AND sqlroc_fits(best_flagged, given.budget)
        AND best_cost <= min(total_cost) OVER (PARTITION BY grp ORDER BY score DESC)
            + sqlroc_margin() * sqlroc_cost_magnitude(total_cost, all_gains + upside)
    ) AS p CROSS JOIN sqlroc_given AS given
    WHERE point = 0 OR upside > 0 AND sqlroc_fits(n_flagged, given.budget)
)
SELECT
    grp, score, is_float, tp, fp, fn, tn, n_missing, n_flagged, total_cost, all_gains,
    max(total_cost) OVER (PARTITION BY grp) - total_cost AS saving
FROM near_points
WHERE coalesce(to_beat - total_cost > sqlroc_slack(sqlroc_cost_magnitude(total_cost, all_gains)), true);

-- Those of the points that lie on their part's hull of saving against rows flagged.
CREATE OR REPLACE MACRO sqlroc_on_hull(options) AS TABLE
WITH placed AS MATERIALIZED (
    SELECT
        part AS grp, score, sqlroc_ratio(n_flagged, max(n_flagged) OVER whole) AS x,
        sqlroc_ratio(saving, max(saving) OVER whole) AS y
    FROM query_table(options)
    WINDOW whole AS (PARTITION BY part)
),
candidates AS (SELECT *, 0 AS part FROM sqlroc_sifted('placed')),
vertices AS (
    SELECT grp, score FROM sqlroc_hull_vertices('candidates') UNION SELECT grp, score FROM placed
    WHERE coalesce(y, 0) = 0 OR x = 1
)
SELECT o.* FROM query_table(options) AS o JOIN vertices AS v ON o.part IS NOT DISTINCT FROM v.grp AND o.score = v.score;

-- Each plan's moves, with the rows `spent` up to and including each.
CREATE OR REPLACE MACRO sqlroc_moves(options) AS TABLE
WITH stops AS (
    SELECT 'hull' AS plan, * FROM sqlroc_on_hull(options) UNION ALL SELECT 'pooled', * FROM query_table(options)
),
moves AS (
    SELECT
        *, n_flagged - lag(n_flagged, 1, 0) OVER along AS more_rows,
        saving - lag(saving, 1, 0) OVER along AS more_saved,
        -- Slopes are rounded to 30 binary digits, so that noise does not order equal ones.
        CASE WHEN more_rows = 0 THEN sqlroc_infinity() WHEN plan = 'pooled' THEN score
            ELSE sqlroc_rounded(more_saved / more_rows, sqlroc_splitter(30)) END
            AS merit
    FROM stops
    WINDOW along AS (PARTITION BY plan, part ORDER BY score DESC)
),
-- A part's moves must be made in order, so none may rank above an earlier one.
in_order AS (SELECT * REPLACE (min(merit) OVER (PARTITION BY plan, part ORDER BY score DESC) AS merit) FROM moves)
SELECT
    *, sqlroc_count(sum(more_rows)
        OVER (PARTITION BY grp, plan ORDER BY merit DESC, part ASC NULLS LAST, score DESC ROWS UNBOUNDED PRECEDING))
        AS spent
FROM in_order;

-- A cutoff for each value of the column `across`, which together flag at most max_flagged rows and cost little.
-- No allocation can cost less in total than cost_bound. Costs are as in min_cost_cutoff.
CREATE OR REPLACE MACRO share_budget(
    source, label, score, across, max_flagged, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(budget, lower_is_positive) AS (
    SELECT coalesce(sqlroc_double(max_flagged), sqlroc_infinity()), lower_is_positive
    WHERE sqlroc_check_capacity('max_flagged', max_flagged)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(
        source, label, score, sqlroc_with_across(group_by, across), weight, lower_is_positive, cost_fp, cost_fn,
        cost_tp, cost_tn)
),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_useful AS (FROM sqlroc_worthwhile('sqlroc_scored_rows')),
sqlroc_options AS MATERIALIZED (FROM sqlroc_parted('sqlroc_useful', group_by)),
sqlroc_reached AS MATERIALIZED (
    -- The bound also takes the share of the next move that would fit.
    SELECT
        grp, plan, part, min(m.score) FILTER (fits) AS stop, max(n_flagged) FILTER (fits) AS used,
        min(total_cost) FILTER (fits) AS cost,
        cost - coalesce(sum(more_saved * sqlroc_clamp(sqlroc_ratio(budget - (spent - more_rows), more_rows), 0, 1))
            FILTER (NOT fits), 0) AS bound,
        min(budget) - sum(max(n_flagged) FILTER (fits)) OVER (PARTITION BY grp, plan) AS left_over
    FROM (SELECT m.*, given.budget, sqlroc_fits(spent, given.budget) AS fits
        FROM sqlroc_moves('sqlroc_options') AS m CROSS JOIN sqlroc_given AS given) AS m
    GROUP BY grp, plan, part
),
sqlroc_topped_up AS (
    SELECT
        r.grp, plan, r.part, bound, cost, stop, min(o.score) AS further, cost - min(o.total_cost) AS extra,
        row_number() OVER (PARTITION BY r.grp, plan ORDER BY sqlroc_rounded(extra, sqlroc_splitter(30)) DESC,
            r.part ASC NULLS LAST) = 1 AS gets_rest
    FROM sqlroc_reached AS r
    JOIN sqlroc_options AS o
        ON r.part IS NOT DISTINCT FROM o.part AND (o.score = stop OR sqlroc_fits(o.n_flagged, used + left_over))
    GROUP BY r.grp, plan, r.part, bound, cost, stop
),
sqlroc_plans AS (
    SELECT
        o.*, plan, sum(o.total_cost) OVER sqlroc_plan AS plan_cost, sum(o.n_flagged) OVER sqlroc_plan AS plan_rows,
        sum(sqlroc_cost_magnitude(o.total_cost, all_gains)) OVER (PARTITION BY t.grp) AS magnitude,
        sum(bound) FILTER (plan = 'hull') OVER (PARTITION BY t.grp) AS cost_bound
    FROM sqlroc_topped_up AS t
    JOIN sqlroc_options AS o
        ON t.part IS NOT DISTINCT FROM o.part AND o.score = CASE WHEN gets_rest THEN further ELSE stop END
    WINDOW sqlroc_plan AS (PARTITION BY t.grp, plan)
),
sqlroc_judged_plans AS (
    SELECT *, plan_cost - min(plan_cost) OVER (PARTITION BY grp) <= sqlroc_slack(magnitude) AS is_best FROM sqlroc_plans
),
sqlroc_result AS (
    SELECT
        grp, across_value, 0 AS place,
        CASE WHEN tp + fp + fn + tn > 0 THEN sqlroc_cutoff(p.score, is_float, given.lower_is_positive) END AS threshold,
        CASE WHEN tp + fp + fn + tn > 0 THEN p.total_cost END AS total_cost,
            sqlroc_ratio(p.total_cost, tp + fp + fn + tn) AS mean_cost,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
        unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive)),
        least(p.cost_bound, plan_cost) AS cost_bound
    FROM (
        FROM sqlroc_judged_plans
        QUALIFY rank() OVER (PARTITION BY grp ORDER BY is_best DESC,
            -- Of equally cheap plans, the one that flags fewer. Rounding to 40 binary digits hides noise.
            sqlroc_rounded(CAST(plan_rows AS DOUBLE), sqlroc_splitter(40)) ASC, plan ASC) = 1
    ) AS p CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
