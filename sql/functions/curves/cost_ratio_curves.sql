-- Whether a bin may hold the cheapest point when a miss costs `ratio` false alarms.
CREATE OR REPLACE MACRO sqlroc_ratio_can_win(grp, fp, best_fp, fn, ratio) AS
sqlroc_can_win(grp, best_fp + ratio * fn, fp + ratio * fn, fp + ratio * fn);

-- A cost curve for each of ten ratios from 0.1 to 100, where a false positive costs 1 and a false negative that much.
-- Thinning by max_points keeps each one's cheapest point.
CREATE OR REPLACE MACRO cost_ratio_curves(
    source, label, score, max_points := 100, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive WHERE sqlroc_check_whole('max_points', max_points, 3, 1000000000)
),
sqlroc_ratios AS (SELECT CAST(unnest([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]) AS DOUBLE) AS cost_ratio),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_near AS (
    SELECT * FROM sqlroc_points(
        'sqlroc_rows',
        sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
        OR pos > 0 AND (
            -- One test for each ratio of sqlroc_ratios above.
            sqlroc_ratio_can_win(grp, fp, best_fp, fn, 1e-1) OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 2e-1)
            OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 5e-1) OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 1e0)
            OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 2e0) OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 5e0)
            OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 1e1) OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 2e1)
            OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 5e1) OR sqlroc_ratio_can_win(grp, fp, best_fp, fn, 1e2)),
        n_opened := 1000)
),
sqlroc_corners_and_kept AS (
    SELECT p.* FROM sqlroc_near AS p CROSS JOIN sqlroc_given AS given
    WHERE pos > 0 OR sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
),
sqlroc_priced AS (
    SELECT p.*, cost_ratio, fp + cost_ratio * fn AS price
    FROM sqlroc_corners_and_kept AS p CROSS JOIN sqlroc_ratios AS r
),
sqlroc_least AS (SELECT *, min(price) OVER (PARTITION BY grp, cost_ratio) AS least_price FROM sqlroc_priced),
sqlroc_marked AS (
    SELECT
        *,
        min(CASE WHEN price - least_price <= sqlroc_slack(price) THEN point END) OVER (PARTITION BY grp, cost_ratio)
            AS cheapest
    FROM sqlroc_least
),
sqlroc_shown AS (
    SELECT
        m.*, sqlroc_turn(m.score, given.lower_is_positive) AS threshold,
        CASE WHEN n_pos + n_neg > 0 THEN price END AS shown_price
    FROM sqlroc_marked AS m CROSS JOIN sqlroc_given AS given
    WHERE point = cheapest
        OR sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1)
),
sqlroc_result AS (
    SELECT
        grp, row_number() OVER (PARTITION BY grp ORDER BY cost_ratio ASC, s.point ASC) AS place, cost_ratio,
        row_number() OVER (PARTITION BY grp, cost_ratio ORDER BY s.point ASC) - 1 AS point, threshold, tp, fp, fn, tn,
        shown_price AS total_cost, sqlroc_ratio(shown_price, n_pos + n_neg) AS mean_cost, 0 - shown_price AS profit
    FROM sqlroc_shown AS s
)
FROM sqlroc_output('sqlroc_result', group_by);
