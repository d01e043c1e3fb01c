-- The threshold whose point of the ROC curve is nearest to sensitivity = specificity = 1.
CREATE OR REPLACE MACRO corner_cutoff(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_near AS (
    FROM sqlroc_points('sqlroc_scored_rows', sqlroc_corner_can_win(grp, pos, tp, fp, best_fp, fn, tn, best_tn))
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
        loss AS distance, unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
        unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
    FROM sqlroc_corner_rule('sqlroc_near') CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
