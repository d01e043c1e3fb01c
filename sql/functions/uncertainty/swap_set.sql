-- McNemar's test, with sampling weights scaled to the number of equal rows that would carry as much evidence.
-- In an audit the variance allows for two hidden rows.
CREATE OR REPLACE MACRO sqlroc_disagreement(for_a, for_b, squares, n, hidden) AS
CASE WHEN n > 0 THEN
    sqlroc_scaled_mcnemar(for_a, for_b, coalesce(sqlroc_ratio(for_a + for_b, squares + 2 * hidden * hidden), 1))
END;

-- McNemar's test on weighted counts, which `scale` turns into numbers of rows.
CREATE OR REPLACE MACRO sqlroc_scaled_mcnemar(a, b, scale) AS
list_transform([a * scale], lambda sqlroc_for_a:
    list_transform([b * scale], lambda sqlroc_for_b: sqlroc_mcnemar(sqlroc_for_a, sqlroc_for_b))[1]
)[1];

-- What changes if model b replaces model a, each at its own threshold, with McNemar's test of
-- whether they are right equally often: on all rows, on the positives, and on the negatives.
CREATE OR REPLACE MACRO swap_set(
    source, label, score_a, score_b, threshold_a := 'default', threshold_b := 'default', weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive_a := false, lower_is_positive_b := false
) AS TABLE
WITH sqlroc_given(threshold_a, threshold_b, weight_kind, lower_is_positive_a, lower_is_positive_b) AS (
    SELECT threshold_a, threshold_b, CAST(weight_kind AS VARCHAR), lower_is_positive_a, lower_is_positive_b
    WHERE sqlroc_check_threshold('threshold_a', threshold_a) AND sqlroc_check_threshold('threshold_b', threshold_b)
        AND sqlroc_check_flag('lower_is_positive_b', lower_is_positive_b)
),
sqlroc_rows AS (FROM sqlroc_pair_input(source, label, score_a, score_b, group_by, weight, lower_is_positive_a)),
sqlroc_decided_a AS (
    SELECT * EXCLUDE (threshold, is_lower, in_scale, flagged, tp, fp, fn, tn), flagged AS by_a
    FROM sqlroc_decide('sqlroc_rows', given.threshold_a, given.lower_is_positive_a, argument := 'threshold_a')
),
sqlroc_rows_b AS (FROM sqlroc_other_model('sqlroc_decided_a')),
sqlroc_sums AS (
    SELECT
        grp,
        sqlroc_total(CASE WHEN by_a THEN tp ELSE tn END) AS both_right,
        sqlroc_total(CASE WHEN by_a THEN fp ELSE fn END) AS both_wrong,
        sqlroc_total(CASE WHEN by_a THEN 0 ELSE tp END) AS pos_newly_flagged,
        sqlroc_total(CASE WHEN by_a THEN 0 ELSE fp END) AS neg_newly_flagged,
        sqlroc_total(CASE WHEN by_a THEN fn ELSE 0 END) AS pos_no_longer_flagged,
        sqlroc_total(CASE WHEN by_a THEN tn ELSE 0 END) AS neg_no_longer_flagged,
        pos_no_longer_flagged + neg_newly_flagged AS only_a_right,
        pos_newly_flagged + neg_no_longer_flagged AS only_b_right,
        sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg,
        sum(
            CASE WHEN sqlroc_is_sampling(given.weight_kind)
                THEN sqlroc_times(pos, pos * CAST(by_a <> flagged AS TINYINT)) END
        ) AS pos_squares,
        sum(
            CASE WHEN sqlroc_is_sampling(given.weight_kind)
                THEN sqlroc_times(neg, neg * CAST(by_a <> flagged AS TINYINT)) END
        ) AS neg_squares,
        sqlroc_hidden_of_rows(given.weight_kind, pos, neg) AS hidden, sqlroc_total(missing) AS n_missing
    FROM sqlroc_decide('sqlroc_rows_b', given.threshold_b, given.lower_is_positive_b, argument := 'threshold_b')
    CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, both_right, only_a_right, only_b_right, both_wrong,
        sqlroc_disagreement(only_a_right, only_b_right, pos_squares + neg_squares, n_pos + n_neg, hidden) AS p_value,
        pos_newly_flagged, neg_newly_flagged, pos_no_longer_flagged, neg_no_longer_flagged, n_missing,
        sqlroc_disagreement(pos_no_longer_flagged, pos_newly_flagged, pos_squares, n_pos, hidden) AS p_value_pos,
        sqlroc_disagreement(neg_newly_flagged, neg_no_longer_flagged, neg_squares, n_neg, hidden) AS p_value_neg
    FROM sqlroc_sums
)
FROM sqlroc_output('sqlroc_result', group_by);
