-- Net benefit of flagging at each threshold, beside that of flagging everyone (Vickers and Elkin's
-- decision curve). Scores are probabilities; the thresholds default to 0.01, 0.02, ..., 0.99.
CREATE OR REPLACE MACRO decision_curve(
    source, label, score, thresholds := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(thresholds, lower_is_positive) AS (
    SELECT coalesce(CAST(CAST(thresholds AS VARCHAR[]) AS DOUBLE[]), threshold_grid(100)[2:100]), lower_is_positive
),
sqlroc_rows AS (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_probability(r.score, given.lower_is_positive)
),
sqlroc_counts AS (
    SELECT
        *,
        tp + fp + fn + tn AS n,
        CASE
            WHEN given.lower_is_positive THEN sqlroc_ratio(1 - threshold, threshold)
            ELSE sqlroc_ratio(threshold, 1 - threshold)
        END AS odds
    FROM sqlroc_counts_at_list('sqlroc_rows') CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_rate('a value in thresholds', threshold)
),
sqlroc_result AS (
    SELECT
        grp, place, threshold,
        sqlroc_net_benefit(tp, fp, n, odds) AS net_benefit,
        sqlroc_net_benefit(tp + fn, fp + tn, n, odds) AS net_benefit_all
    FROM sqlroc_counts
)
FROM sqlroc_output('sqlroc_result', group_by);
