CREATE OR REPLACE MACRO sqlroc_rate_estimate(place, metric, hits, misses, hit_squares, miss_squares, weight_kind) AS {
    'place': place, 'metric': metric, 'estimate': sqlroc_share(hits, misses),
    'n': sqlroc_effective_n(weight_kind, hits, misses, hit_squares, miss_squares)
};

-- Accuracy, precision, recall, specificity and npv at one threshold, each with its Wilson interval.
-- Weighted rows need weight_kind.
CREATE OR REPLACE MACRO confusion_ci(
    source, label, score, threshold := 'default', level := 0.95, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(threshold, z, weight_kind, lower_is_positive) AS (
    SELECT threshold, sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
),
sqlroc_rows AS (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_cells AS (
    SELECT
        grp,
        sqlroc_total(tp) AS tp, sum(sqlroc_times(tp, tp)) AS tp2,
        sqlroc_total(fp) AS fp, sum(sqlroc_times(fp, fp)) AS fp2,
        sqlroc_total(fn) AS fn, sum(sqlroc_times(fn, fn)) AS fn2,
        sqlroc_total(tn) AS tn, sum(sqlroc_times(tn, tn)) AS tn2
    FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive)
    GROUP BY grp
),
sqlroc_rates AS (
    SELECT grp, unnest([
        sqlroc_rate_estimate(1, 'accuracy', tp + tn, fp + fn, tp2 + tn2, fp2 + fn2, given.weight_kind),
        sqlroc_rate_estimate(2, 'precision', tp, fp, tp2, fp2, given.weight_kind),
        sqlroc_rate_estimate(3, 'recall', tp, fn, tp2, fn2, given.weight_kind),
        sqlroc_rate_estimate(4, 'specificity', tn, fp, tn2, fp2, given.weight_kind),
        sqlroc_rate_estimate(5, 'npv', tn, fn, tn2, fn2, given.weight_kind)
    ], recursive := true)
    FROM sqlroc_cells CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, place, metric, estimate,
        sqlroc_wilson(estimate, n, -given.z) AS ci_low, sqlroc_wilson(estimate, n, given.z) AS ci_high
    FROM sqlroc_rates CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
