-- Two models on the same rows.

-- The input adapter for two scores: a row counts only where it has both.
CREATE OR REPLACE MACRO sqlroc_pair_input(
    source, label, score_a, score_b, group_by, weight, lower_is_positive_a, key := NULL
) AS TABLE
SELECT
    r.* EXCLUDE (extra) REPLACE (
        CASE WHEN extra IS NOT NULL THEN r.score END AS score,
        CASE WHEN extra IS NOT NULL THEN pos ELSE 0 END AS pos,
        CASE WHEN extra IS NOT NULL THEN neg ELSE 0 END AS neg,
        CASE WHEN extra IS NOT NULL THEN missing ELSE r.weight END AS missing
    ),
    CASE WHEN r.score IS NOT NULL THEN sqlroc_turn(sqlroc_double(extra), given.lower_is_positive_b) END AS other_score,
    sqlroc_is_float(extra) AS other_is_float
FROM sqlroc_input(
    source, label, score_a, group_by, weight, lower_is_positive_a, key := key, extra := score_b, score_name := 'score_a'
) AS r
CROSS JOIN sqlroc_given AS given
WHERE sqlroc_check_score('score_b', extra) AND sqlroc_check_weight_kind(given.weight_kind, r.weight);

CREATE OR REPLACE MACRO sqlroc_other_model(pair_rows) AS TABLE
SELECT * REPLACE (other_score AS score, other_is_float AS is_float) FROM query_table(pair_rows);

-- DeLong's paired test of auc_a - auc_b, on the rows that have both scores. The p-value is two-sided.
CREATE OR REPLACE MACRO compare_auc(
    source, label, score_a, score_b, level := 0.95, cluster := NULL, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive_a := false, lower_is_positive_b := false
) AS TABLE
WITH sqlroc_given(z, weight_kind, lower_is_positive_b) AS (
    SELECT sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive_b
    WHERE sqlroc_check_level(level) AND sqlroc_check_flag('lower_is_positive_b', lower_is_positive_b)
),
sqlroc_rows AS MATERIALIZED (
    FROM sqlroc_pair_input(source, label, score_a, score_b, group_by, weight, lower_is_positive_a, key := cluster)
),
sqlroc_rows_b AS (FROM sqlroc_other_model('sqlroc_rows')),
sqlroc_points_a AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_points_b AS (FROM sqlroc_sweep('sqlroc_rows_b')),
sqlroc_losses_a AS (
    SELECT grp, score, pos, neg, tp, missing, pos_loss, neg_loss FROM sqlroc_with_losses('sqlroc_points_a')
),
sqlroc_losses_b AS (
    SELECT grp, score, pos, neg, tp, missing, pos_loss, neg_loss FROM sqlroc_with_losses('sqlroc_points_b')
),
sqlroc_differences AS (
    SELECT
        r.grp, r.key, r.pos, r.neg, a.pos_loss - b.pos_loss AS pos_loss, a.neg_loss - b.neg_loss AS neg_loss,
        sign(r.pos) AS pos_rows, sqlroc_times(r.pos, r.pos) AS pos_squares,
        sign(r.neg) AS neg_rows, sqlroc_times(r.neg, r.neg) AS neg_squares
    FROM sqlroc_rows AS r
    JOIN sqlroc_losses_a AS a ON r.score = a.score AND r.grp IS NOT DISTINCT FROM a.grp
    JOIN sqlroc_losses_b AS b ON r.other_score = b.score AND r.grp IS NOT DISTINCT FROM b.grp
),
sqlroc_independent AS (FROM sqlroc_independent_se('sqlroc_differences')),
sqlroc_clustered AS (FROM sqlroc_clustered_se('sqlroc_differences')),
sqlroc_estimates AS (
    SELECT
        a.grp, a.n_pos + a.n_neg AS n, a.n_missing, e.se,
        sqlroc_area(a.twice_wins, a.n_pos, a.n_neg) AS auc_a,
        sqlroc_area(b.twice_wins, b.n_pos, b.n_neg) AS auc_b,
        auc_a - auc_b AS difference,
        CASE WHEN e.se = 0 AND abs(difference) < 1e-15 THEN 0 ELSE sqlroc_ratio(difference, e.se) END AS z,
        e.se * (SELECT given.z FROM sqlroc_given AS given) AS margin
    FROM sqlroc_wins('sqlroc_losses_a') AS a
    JOIN sqlroc_wins('sqlroc_losses_b') AS b ON a.grp IS NOT DISTINCT FROM b.grp
    LEFT JOIN query_table(CASE WHEN cluster IS NULL THEN 'sqlroc_independent' ELSE 'sqlroc_clustered' END) AS e
        ON a.grp IS NOT DISTINCT FROM e.grp
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, auc_a, auc_b, difference, se,
        sqlroc_clamp(difference - margin, -1, 1) AS ci_low, sqlroc_clamp(difference + margin, -1, 1) AS ci_high,
        z, sqlroc_normal_tails(abs(z)) AS p_value, n, n_missing
    FROM sqlroc_estimates
)
FROM sqlroc_output('sqlroc_result', group_by);

-- What changes if model b replaces model a, each at its own threshold, with McNemar's test of
-- whether they are right equally often.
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
        -- Sampling weights are scaled to the number of equal rows that would carry as much evidence.
        CASE
            WHEN min(given.weight_kind) = 'sampling' THEN coalesce(sqlroc_ratio(
                only_a_right + only_b_right, sum(power(pos + neg, 2)) FILTER (by_a <> flagged)), 1)
            ELSE 1
        END AS evidence,
        sqlroc_total(missing) AS n_missing
    FROM sqlroc_decide('sqlroc_rows_b', given.threshold_b, given.lower_is_positive_b, argument := 'threshold_b')
    CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_evidence AS (SELECT *, only_a_right * evidence AS for_a, only_b_right * evidence AS for_b FROM sqlroc_sums),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, both_right, only_a_right, only_b_right, both_wrong,
        CASE WHEN both_right + both_wrong + for_a + for_b > 0 THEN sqlroc_mcnemar(for_a, for_b) END AS p_value,
        pos_newly_flagged, neg_newly_flagged, pos_no_longer_flagged, neg_no_longer_flagged, n_missing
    FROM sqlroc_evidence
)
FROM sqlroc_output('sqlroc_result', group_by);
