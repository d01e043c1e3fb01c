-- A fast plan for cutoffs, on bins (35_bins.sql). Flagging part of a bin saves at most its `upside`:
-- what its helpful rows save, without the others.

-- `objective` is 'youden' or 'cost'.
CREATE OR REPLACE MACRO sqlroc_pruned_sweep(input_rows, objective, capacity) AS TABLE
WITH ties AS MATERIALIZED (FROM sqlroc_ties(input_rows)),
rows_to_bin AS NOT MATERIALIZED (FROM query_table(input_rows) WHERE (SELECT NOT mostly_tied FROM ties)),
bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale('rows_to_bin')),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins('rows_to_bin', 'bin_scale')),
cost_bins AS (
    SELECT
        grp, bin, min(score) AS low, sum(CAST(pos + neg + unlabelled AS DOUBLE)) AS n,
        sqlroc_total(cost_passed - cost_flagged) AS saving,
        sqlroc_upside(cost_passed - cost_flagged) AS upside,
        sum(abs(cost_passed) + abs(cost_flagged)) AS size
    FROM binned_rows
    GROUP BY grp, bin
),
class_bins AS (
    SELECT grp, bin, min(score) AS low, sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg
    FROM binned_rows
    GROUP BY grp, bin
),
youden_bins AS (
    SELECT
        grp, bin, low, pos + neg AS n,
        sqlroc_times(pos, sum(neg) OVER (PARTITION BY grp)) AS upside,
        sqlroc_times(neg, sum(pos) OVER (PARTITION BY grp)) AS downside,
        upside - downside AS saving,
        upside + downside AS size
    FROM class_bins
),
bin_edges AS (
    SELECT *, sum(saving) OVER down AS saved, sum(CAST(n AS DOUBLE)) OVER down AS flagged
    FROM query_table(objective || '_bins')
    WINDOW down AS (PARTITION BY grp ORDER BY bin DESC ROWS UNBOUNDED PRECEDING)
),
bin_verdicts AS (
    SELECT
        grp, bin, low,
        greatest(0, max(saved) FILTER (
            capacity IS NULL OR flagged <= capacity * (1 - sqlroc_margin())
        ) OVER whole) AS best_edge,
        saved - saving + upside >= best_edge - sqlroc_margin() * sum(size) OVER whole
            AND sqlroc_fits(flagged * (1 - sqlroc_margin()) - n, capacity) AS can_win
    FROM bin_edges CROSS JOIN sqlroc_given AS given
    WINDOW whole AS (PARTITION BY grp)
),
rows_to_sweep AS (
    FROM sqlroc_merged_rows('binned_rows', 'bin_verdicts')
    UNION ALL
    FROM query_table(input_rows) WHERE (SELECT mostly_tied FROM ties)
)
FROM sqlroc_sweep('rows_to_sweep');

-- The threshold that maximises Youden's J, sensitivity + specificity - 1.
-- A score equal to it is flagged. Of equally good thresholds, the one that flags fewest.
CREATE OR REPLACE MACRO youden_cutoff(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS MATERIALIZED (
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)
),
sqlroc_scored AS NOT MATERIALIZED (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_pruned_sweep('sqlroc_scored', 'youden', NULL)),
sqlroc_picks AS (FROM sqlroc_youden_rule('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_youden_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

-- The threshold with the lowest total cost that flags at most max_flagged rows.
-- Each cost is a constant or an expression of the row; a gain is a negative cost.
CREATE OR REPLACE MACRO min_cost_cutoff(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_flagged, lower_is_positive) AS (
    SELECT max_flagged, lower_is_positive
    WHERE sqlroc_check_capacity('max_flagged', max_flagged)
),
sqlroc_rows AS MATERIALIZED (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_scored AS NOT MATERIALIZED (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_points AS (FROM sqlroc_pruned_sweep('sqlroc_scored', 'cost', given.max_flagged)),
sqlroc_picks AS (FROM sqlroc_cost_rule('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_cost_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);
