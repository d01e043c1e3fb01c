-- The headline figures of a model, from one sweep.

-- A certain and wrong probability would cost infinity; as in scikit-learn it is moved off 0 by one epsilon.
CREATE OR REPLACE MACRO sqlroc_surprise(probability) AS -ln(greatest(probability, 2.220446049250313e-16));

CREATE OR REPLACE MACRO sqlroc_summary_sums(points) AS TABLE
WITH judged AS (
    SELECT
        p.*, sqlroc_is_default(given.threshold) AS is_default, given.weight_kind,
        p.score >= sqlroc_cut(sqlroc_threshold(given.threshold), p.is_float, given.lower_is_positive) AS flagged,
        CASE WHEN point > 0 THEN sqlroc_is_probability(p.score, given.lower_is_positive) END AS is_probability,
        -- Where lower is positive the score is the chance of a negative, and was negated.
        CASE WHEN given.lower_is_positive THEN 1 + sqlroc_clamp(p.score, -1, 0) ELSE sqlroc_clamp(p.score, 0, 1) END
            AS risk
    FROM sqlroc_with_losses(points) AS p CROSS JOIN sqlroc_given AS given
)
SELECT
    grp, sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing,
    sqlroc_twice_wins(pos, neg, tp) AS twice_wins,
    max(abs(sqlroc_youden_j(tp, fp, fn, tn))) AS ks,
    sqlroc_average_precision(pos, tp, fp) AS average_precision,
    bool_and(is_probability) AS has_probabilities,
    bool_and(is_probability OR NOT is_default) AS has_threshold,
    sqlroc_total(pos * (1 - risk) * (1 - risk) + neg * risk * risk) AS squared_errors,
    sqlroc_total(pos * sqlroc_surprise(risk) + neg * sqlroc_surprise(1 - risk)) AS surprises,
    sqlroc_total(CASE WHEN flagged THEN pos ELSE 0 END) AS hits,
    sqlroc_total(CASE WHEN flagged THEN neg ELSE 0 END) AS false_alarms,
    sqlroc_total(CASE WHEN flagged THEN 0 ELSE pos END) AS misses,
    sqlroc_total(CASE WHEN flagged THEN 0 ELSE neg END) AS passes,
    CASE
        -- Weights of an unknown kind have no variance.
        WHEN min(weight_kind) IS NOT NULL
            OR bool_and(pos + neg = pos_rows + neg_rows AND pos + neg = pos_squares + neg_squares)
        THEN sqrt(sqlroc_auc_variance(
            pos_loss, neg_loss, pos, neg, pos_rows, neg_rows, pos_squares, neg_squares, weight_kind))
    END AS se
FROM judged
GROUP BY grp;

-- One row of headline figures. Where scores are not probabilities, brier and log_loss are NULL, and
-- so are the figures at a threshold unless one is given. With weights, the AUC's interval needs weight_kind.
CREATE OR REPLACE MACRO model_summary(
    source, label, score, threshold := 'default', group_by := [], weight := 1, lower_is_positive := false,
    level := 0.95, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(threshold, z, weight_kind, lower_is_positive) AS (
    SELECT threshold, sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_weight_kind(weight_kind, 1)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_sums AS (
    SELECT
        s.*, sqlroc_area(twice_wins, n_pos, n_neg) AS auc, given.z * se AS margin,
        CASE WHEN has_threshold THEN hits END AS tp, CASE WHEN has_threshold THEN false_alarms END AS fp,
        CASE WHEN has_threshold THEN misses END AS fn, CASE WHEN has_threshold THEN passes END AS tn
    FROM sqlroc_summary_sums('sqlroc_points') AS s CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, auc, sqlroc_gini(auc) AS gini, ks, average_precision,
        CASE WHEN has_probabilities THEN sqlroc_ratio(squared_errors, n_pos + n_neg) END AS brier,
        CASE WHEN has_probabilities THEN sqlroc_ratio(surprises, n_pos + n_neg) END AS log_loss,
        sqlroc_accuracy(tp, fp, fn, tn) AS accuracy,
        sqlroc_baseline_accuracy(hits, false_alarms, misses, passes) AS baseline_accuracy,
        sqlroc_f_beta(tp, fp, fn, 1) AS f1,
        sqlroc_precision(tp, fp) AS "precision",
        sqlroc_recall(tp, fn) AS recall,
        sqlroc_specificity(fp, tn) AS specificity,
        n_pos + n_neg AS n, n_missing, n_pos, n_neg, se AS auc_se,
        sqlroc_clamp(auc - margin, 0, 1) AS auc_ci_low, sqlroc_clamp(auc + margin, 0, 1) AS auc_ci_high
    FROM sqlroc_sums
)
FROM sqlroc_output('sqlroc_result', group_by);
