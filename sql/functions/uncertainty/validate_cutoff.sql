-- Each fold, with n_training: how many other folds choose its threshold. later_folds is how many of the later ones may
-- take part. There are at most 1,000 folds, so 1000 means all.
CREATE OR REPLACE MACRO sqlroc_fold_plan(input_rows) AS TABLE
WITH shaped AS (
    SELECT
        *, regexp_replace(CAST(key AS VARCHAR), '[0-9]+', '0', 'g') AS shape, length(CAST(key AS VARCHAR)) AS width
    FROM sqlroc_parts(input_rows, 'fold')
)
SELECT
    grp, key, part,
    CASE given.scheme WHEN 'earlier' THEN 0 ELSE 1000 END AS later_folds,
    CASE given.scheme WHEN 'earlier' THEN part - min(part) OVER whole ELSE count(*) OVER whole - 1 END AS n_training
FROM shaped CROSS JOIN sqlroc_given AS given
WINDOW whole AS (PARTITION BY grp), same_shape AS (PARTITION BY grp, shape)
QUALIFY CASE
    WHEN given.scheme = 'earlier'
        THEN sqlroc_check_time_order(
            'fold', key, min(width) OVER same_shape < max(width) OVER same_shape, ' for the scheme ''earlier''')
    ELSE true
END;

-- Replaceable: takes binned rows by fold and the folds, and gives each fold the bins of the folds that
-- choose its threshold.
-- Columns: grp, bin, score, high, is_float, pos, neg, missing, cost_flagged, cost_passed, cost_reviewed, upside, gains.
CREATE OR REPLACE MACRO sqlroc_training_bins(fold_rows, folds) AS TABLE
WITH fold_bins AS MATERIALIZED (FROM sqlroc_bin_steps(fold_rows)),
used_bins AS (SELECT DISTINCT f.grp, bin FROM fold_bins AS b JOIN query_table(folds) AS f ON b.grp = f.part),
pooled_bins AS (
    SELECT
        f.part AS grp, u.bin, min(score) OVER training AS score, max(high) OVER training AS high,
        bool_or(is_float) OVER training,
        sqlroc_count(sum(pos) OVER training), sqlroc_count(sum(neg) OVER training),
        sqlroc_count(sum(missing) OVER training),
        sum(COLUMNS(['cost_flagged', 'cost_passed', 'cost_reviewed', 'upside', 'gains'])) OVER training
    FROM used_bins AS u
    JOIN query_table(folds) AS f ON u.grp IS NOT DISTINCT FROM f.grp
    LEFT JOIN fold_bins AS b ON b.grp = f.part AND b.bin = u.bin
    WINDOW training AS (
        PARTITION BY u.grp, u.bin ORDER BY f.part ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND later_folds FOLLOWING EXCLUDE CURRENT ROW)
)
FROM pooled_bins AS b(
    grp, bin, score, high, is_float, pos, neg, missing, cost_flagged, cost_passed, cost_reviewed, upside, gains
)
WHERE score IS NOT NULL;

-- Whether a fold helps to choose the threshold that is tested on another.
CREATE OR REPLACE MACRO sqlroc_trains(part, tested_part, later_folds) AS
CASE WHEN part < tested_part THEN true ELSE part > tested_part AND later_folds > 0 END;

-- Replaceable: takes the same and the bins' verdicts, and gives each fold at least the rows of the wanted bins that
-- choose its threshold.
-- Columns: those of fold_rows.
CREATE OR REPLACE MACRO sqlroc_training_rows(fold_rows, folds, verdicts) AS TABLE
WITH wanted_bins AS MATERIALIZED (
    SELECT f.*, v.bin FROM query_table(verdicts) AS v JOIN query_table(folds) AS f ON v.grp = f.part
    WHERE is_wanted AND score < high
)
SELECT r.* REPLACE (w.part AS grp)
FROM query_table(fold_rows) AS r
JOIN wanted_bins AS w ON r.score_bin = w.bin AND r.outer_grp IS NOT DISTINCT FROM w.grp
WHERE sqlroc_trains(r.grp, w.part, later_folds);

-- The points with n_flagged and n_scored as means over the training folds, since a capacity is meant for one fold.
CREATE OR REPLACE MACRO sqlroc_per_fold(points, folds) AS TABLE
SELECT
    p.* REPLACE (sqlroc_ratio(n_flagged, n_training) AS n_flagged, sqlroc_ratio(n_scored, n_training) AS n_scored),
    n_training
FROM query_table(points) AS p JOIN query_table(folds) AS f ON p.grp = f.part;

-- The threshold that a rule chooses, and the figures to expect of it on new rows; weighted rows need weight_kind.
-- Given the column `fold`, a row for each of its values: the threshold that the rule chooses on the other folds
-- (scheme 'earlier': on those that sort before it), and how that threshold does on this fold.
-- Rules: youden, corner, min_cost and best, each with the arguments of its function.
CREATE OR REPLACE MACRO validate_cutoff(
    source, label, score, fold := NULL, rule := 'youden', scheme := 'others',
    cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    maximize := 'f1', min_recall := 0, min_specificity := 0, min_precision := 0, max_flag_rate := 1,
    group_by := [], weight := 1, lower_is_positive := false, confidence := NULL, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(
    maximize, limits, alpha, alpha_z, weight_kind, scheme, lower_is_positive,
    is_sampling, z, few_bounds, is_adjusted, is_clustered
) AS (
    SELECT
        maximize, sqlroc_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate),
        sqlroc_alpha(confidence, min_recall, min_specificity, min_precision),
        sqlroc_alpha_z(sqlroc_alpha(confidence, min_recall, min_specificity, min_precision)),
        CAST(weight_kind AS VARCHAR), scheme, lower_is_positive,
        sqlroc_is_sampling(weight_kind), sqlroc_z(0.95), sqlroc_few_bounds(0.95), true, false
    WHERE sqlroc_check_choice('scheme', scheme, ['others', 'earlier'])
        AND sqlroc_expect(
            fold IS NOT NULL OR scheme <> 'earlier', 'fold', fold, 'the name of a column for the scheme ''earlier''.')
        AND sqlroc_check_rule(rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
        AND sqlroc_check_confidence(confidence, min_recall, min_specificity, min_precision)
        AND sqlroc_check_weight_kind(weight_kind, 1)
),
sqlroc_rows AS (
    FROM sqlroc_rule_input(
        source, label, score, group_by, weight, lower_is_positive, rule, cost_fp, cost_fn, cost_tp, cost_tn, fold)
),
sqlroc_countable_rows AS (FROM sqlroc_countable('sqlroc_rows')),
sqlroc_kept AS MATERIALIZED (FROM sqlroc_narrow('sqlroc_countable_rows')),
sqlroc_folds AS MATERIALIZED (FROM sqlroc_fold_plan('sqlroc_kept')),
sqlroc_scale AS MATERIALIZED (FROM sqlroc_bin_scale('sqlroc_kept', 1)),
sqlroc_binned AS NOT MATERIALIZED (FROM sqlroc_with_bins('sqlroc_kept', 'sqlroc_scale')),
sqlroc_fold_rows AS NOT MATERIALIZED (FROM sqlroc_rows_by_part('sqlroc_binned', 'sqlroc_folds')),
sqlroc_others AS (FROM sqlroc_training_bins('sqlroc_fold_rows', 'sqlroc_folds')),
sqlroc_swept_bins AS (FROM sqlroc_bin_points('sqlroc_others')),
sqlroc_bins AS (
    SELECT * REPLACE (sqlroc_ratio(best_flagged, n_training) AS best_flagged)
    FROM sqlroc_per_fold('sqlroc_swept_bins', 'sqlroc_folds')
),
sqlroc_plain_verdicts AS (FROM sqlroc_rule_verdicts('sqlroc_bins', rule)),
sqlroc_sure_verdicts AS (
    SELECT
        b.*,
        sqlroc_sure_can_win(
            grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored,
            given.maximize, given.limits, given.alpha, given.alpha_z) AS is_wanted
    FROM sqlroc_bins AS b CROSS JOIN sqlroc_given AS given
),
sqlroc_verdicts AS MATERIALIZED (
    FROM query_table(CASE WHEN confidence IS NULL THEN 'sqlroc_plain_verdicts' ELSE 'sqlroc_sure_verdicts' END)
),
sqlroc_training AS (FROM sqlroc_training_rows('sqlroc_fold_rows', 'sqlroc_folds', 'sqlroc_verdicts')),
sqlroc_opened AS (FROM sqlroc_open('sqlroc_training', 'sqlroc_verdicts')),
sqlroc_near AS (FROM sqlroc_per_fold('sqlroc_opened', 'sqlroc_folds')),
sqlroc_choices AS (FROM sqlroc_choose('sqlroc_near', rule)),
sqlroc_sure AS (SELECT grp, chosen FROM sqlroc_sure_rule('sqlroc_near', sqlroc_metric(given.maximize, tp, fp, fn, tn))),
sqlroc_by_fold AS (
    SELECT
        f.grp, f.part AS place, f.key AS fold, sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), sqlroc_youden_j(tp, fp, fn, tn) AS youden_j,
        mean_cost, unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
    FROM sqlroc_judge(
        'sqlroc_fold_rows', CASE WHEN confidence IS NULL THEN 'sqlroc_choices' ELSE 'sqlroc_sure' END
    ) AS j
    JOIN sqlroc_folds AS f ON j.grp = f.part
    CROSS JOIN sqlroc_given AS given
),
sqlroc_fair_by_fold AS (FROM sqlroc_if_fairly_labelled('sqlroc_by_fold', 'sqlroc_kept')),
-- Without folds.
sqlroc_observed AS NOT MATERIALIZED (
    SELECT r.* FROM sqlroc_binned AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_whole_steps AS (FROM sqlroc_bin_steps('sqlroc_observed')),
sqlroc_whole_bins AS MATERIALIZED (FROM sqlroc_bin_points('sqlroc_whole_steps')),
sqlroc_whole_verdicts AS (FROM sqlroc_rule_verdicts('sqlroc_whole_bins', rule)),
sqlroc_whole_near AS (FROM sqlroc_open('sqlroc_binned', 'sqlroc_whole_verdicts')),
sqlroc_choice AS (FROM sqlroc_choose('sqlroc_whole_near', rule)),
sqlroc_sure_choice AS (SELECT grp, chosen FROM sqlroc_sure_picks('sqlroc_observed')),
sqlroc_expected AS (
    FROM sqlroc_on_new_rows(
        'sqlroc_binned', 'sqlroc_whole_bins',
        CASE WHEN confidence IS NULL THEN 'sqlroc_choice' ELSE 'sqlroc_sure_choice' END, rule)
),
sqlroc_fair_expected AS (FROM sqlroc_if_fairly_labelled('sqlroc_expected', 'sqlroc_kept'))
FROM sqlroc_output(
    CASE
        WHEN fold IS NULL THEN 'sqlroc_fair_expected'
        WHEN confidence IS NULL THEN 'sqlroc_by_fold'
        ELSE 'sqlroc_fair_by_fold'
    END,
    group_by
);
