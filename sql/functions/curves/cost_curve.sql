-- The points of a cost curve: those that thinning keeps, and the cheapest.
CREATE OR REPLACE MACRO sqlroc_cost_curve(points, is_whole) AS TABLE
WITH costed AS (
    SELECT *, total_cost AS loss, sqlroc_cost_magnitude(total_cost, all_gains) AS magnitude FROM query_table(points)
),
marked AS (
    SELECT *, min(CASE WHEN is_best THEN point END) OVER (PARTITION BY grp) AS cheapest FROM sqlroc_mark_best('costed')
),
shown_points AS (
    SELECT m.* FROM marked AS m CROSS JOIN sqlroc_given AS given
    WHERE point = cheapest
        OR sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
)
SELECT grp, place, threshold, tp, fp, fn, tn, total_cost FROM sqlroc_numbered('shown_points', is_whole);

-- Total cost, mean cost and profit at every threshold, or at the listed ones. Costs are as in min_cost_cutoff.
-- Thinning by max_points keeps the cheapest point.
CREATE OR REPLACE MACRO cost_curve(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_points := NULL,
    group_by := [], weight := 1, lower_is_positive := false, thresholds := NULL
) AS TABLE
WITH sqlroc_given(thresholds, max_points, lower_is_positive) AS (
    SELECT CASE WHEN thresholds IS NULL THEN [0] ELSE thresholds END, max_points, lower_is_positive
    WHERE sqlroc_check_max_points(max_points, 3) AND sqlroc_check_not_both(thresholds, max_points)
),
sqlroc_rows AS NOT MATERIALIZED (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_near AS (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
        OR sqlroc_cost_can_win(grp, upside, total_cost, best_cost, all_gains, 0, 0, NULL),
        n_opened := given.max_points)
),
sqlroc_all AS (FROM sqlroc_every_point('sqlroc_rows')),
sqlroc_every AS (
    FROM sqlroc_cost_curve(CASE WHEN max_points IS NULL THEN 'sqlroc_all' ELSE 'sqlroc_near' END, max_points IS NULL)
),
sqlroc_listed AS (
    SELECT
        grp, row_number() OVER (PARTITION BY grp ORDER BY c.place ASC) - 1 AS place, threshold, tp, fp, fn, tn,
        total_cost
    FROM sqlroc_counts_at_list('sqlroc_rows') AS c
),
sqlroc_priced AS (
    SELECT *, CASE WHEN tp + fp + fn + tn > 0 THEN total_cost END AS price
    FROM sqlroc_either(thresholds IS NULL, 'sqlroc_every', 'sqlroc_listed')
),
sqlroc_result AS (
    SELECT
        grp, place, place AS point, threshold, tp, fp, fn, tn,
        price AS total_cost, sqlroc_ratio(price, tp + fp + fn + tn) AS mean_cost, 0 - price AS profit
    FROM sqlroc_priced
)
FROM sqlroc_output('sqlroc_result', group_by);
