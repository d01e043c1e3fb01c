-- The threshold that maximises Youden's J, sensitivity + specificity - 1.
-- A score equal to it is flagged. Of equally good thresholds, the one that flags fewest.
CREATE OR REPLACE MACRO youden_cutoff(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_near AS (
    FROM sqlroc_points('sqlroc_scored_rows', sqlroc_youden_can_win(grp, pos, fp, best_fp, fn, n_pos, n_neg))
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
        sqlroc_youden_j(tp, fp, fn, tn) AS youden_j, unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
        unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
    FROM sqlroc_youden_rule('sqlroc_near') CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The threshold that maximises Youden's J on each group's rows.
CREATE OR REPLACE MACRO youden_cutoff(label, score, weight := 1, lower_is_positive := false) AS
sqlroc_list_cutoff(
    sqlroc_kernel_youden(sqlroc_cases(label, score, weight, lower_is_positive)), score, lower_is_positive
);
