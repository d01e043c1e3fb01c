-- The points of a cost curve: those that thinning keeps, and the cheapest.
CREATE OR REPLACE MACRO sqlroc_cost_curve(points, is_whole) AS TABLE
WITH shown_points AS (
    SELECT p.*
    FROM query_table(points) AS p
    JOIN sqlroc_cost_rule(points, NULL) AS cheapest ON p.grp IS NOT DISTINCT FROM cheapest.grp
    CROSS JOIN sqlroc_given AS given
    WHERE p.point = cheapest.point OR sqlroc_is_kept(
        p.pos, p.neg, p.tp, p.fp, p.fn, p.tn, p.n_pos, p.n_neg, p.n_points, given.max_points, n_pinned := 1)
),
priced_points AS (
    SELECT *, CASE WHEN n_pos + n_neg > 0 THEN total_cost END AS price FROM sqlroc_numbered('shown_points', is_whole)
)
SELECT
    grp, place, place AS point, threshold, tp, fp, fn, tn,
    price AS total_cost, sqlroc_ratio(price, n_pos + n_neg) AS mean_cost, 0 - price AS profit
FROM priced_points;

-- Total cost, mean cost and profit at every threshold. Costs are as in min_cost_cutoff.
-- Thinning by max_points keeps the cheapest point.
CREATE OR REPLACE MACRO cost_curve(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_points := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive WHERE sqlroc_check_max_points(max_points, 3)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_near AS (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
        OR sqlroc_cost_can_win(grp, upside, total_cost, best_cost, all_gains, 0, 0, NULL),
        n_opened := given.max_points)
),
sqlroc_result AS (FROM sqlroc_cost_curve('sqlroc_near', max_points IS NULL))
FROM sqlroc_output('sqlroc_result', group_by);
