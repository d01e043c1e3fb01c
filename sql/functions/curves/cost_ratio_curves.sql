-- A cost curve for each of the ratios, where a false positive costs 1 and a false negative that much.
-- Each has the points of roc_points(max_points - 1), and the cheapest.
CREATE OR REPLACE MACRO cost_ratio_curves(
    source, label, score, ratios := [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100], max_points := 100,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(ratios, max_points, lower_is_positive) AS (
    SELECT ratios, max_points, lower_is_positive WHERE sqlroc_check_whole('max_points', max_points, 3, 1000000000)
),
sqlroc_ratios AS (
    SELECT DISTINCT sqlroc_double(ratio) AS cost_ratio
    FROM (SELECT unnest(given.ratios) AS ratio FROM sqlroc_given AS given) AS each_ratio
    WHERE sqlroc_expect(
        sqlroc_double(ratio) BETWEEN 0 AND 1e300, 'a value in ratios', ratio, 'a finite number, 0 or more.')
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_near AS (FROM sqlroc_points_for_ratios('sqlroc_rows', 'sqlroc_ratios')),
sqlroc_priced AS (
    SELECT p.*, cost_ratio, fp + cost_ratio * fn AS price FROM sqlroc_near AS p CROSS JOIN sqlroc_ratios AS r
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

CREATE OR REPLACE MACRO sqlroc_points_for_ratios(input_rows, ratios) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows)),
bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale('kept_rows', given.max_points)),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins('kept_rows', 'bin_scale')),
bin_steps AS (FROM sqlroc_bin_steps('binned_rows')),
swept_bins AS MATERIALIZED (FROM sqlroc_bin_points('bin_steps')),
least_prices AS (
    SELECT grp, cost_ratio, min(fp + cost_ratio * fn) AS least_price
    FROM swept_bins CROSS JOIN query_table(ratios)
    GROUP BY grp, cost_ratio
),
promising AS (
    SELECT DISTINCT b.grp, bin, true AS can_win
    FROM swept_bins AS b JOIN least_prices AS l ON b.grp IS NOT DISTINCT FROM l.grp
    WHERE pos > 0 AND best_fp + cost_ratio * fn <= least_price * (1 + sqlroc_margin())
),
bin_verdicts AS (
    SELECT b.*, can_win OR sqlroc_is_kept(pos, neg, tp, fp, fn, tn, n_pos, n_neg, n_points, given.max_points, n_pinned := 1) AS is_wanted
    FROM swept_bins AS b
    LEFT JOIN promising AS p ON b.bin = p.bin AND b.grp IS NOT DISTINCT FROM p.grp
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_open('binned_rows', 'bin_verdicts');
