-- Month names, day-first dates and numbers of different lengths do not sort by time.
CREATE OR REPLACE MACRO sqlroc_check_time_order(fold, shapes_differ) AS
sqlroc_expect(
    typeof(fold) <> 'VARCHAR' OR fold IS NULL OR NOT shapes_differ AND NOT regexp_matches(
        lower(CAST(fold AS VARCHAR)),
        '(^|[^a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)'
        || '(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|[a-z]*day)?($|[^a-z])|^\D*\d\d?\D.*\d{4}'),
    'fold', fold, 'a date, a number or an enum for the scheme ''earlier'', since as text it would not sort by time.'
);

-- Each fold, with how many of the others choose its threshold.
CREATE OR REPLACE MACRO sqlroc_fold_plan(input_rows) AS TABLE
WITH shaped AS (
    SELECT
        *, regexp_replace(CAST(key AS VARCHAR), '\d+', '0', 'g') AS shape, length(CAST(key AS VARCHAR)) AS width
    FROM sqlroc_parts(input_rows, 'fold')
)
SELECT
    grp, key, part, given.scheme,
    CASE given.scheme WHEN 'earlier' THEN part - min(part) OVER whole ELSE count(*) OVER whole - 1 END AS n_training
FROM shaped CROSS JOIN sqlroc_given AS given
WINDOW whole AS (PARTITION BY grp), alike AS (PARTITION BY grp, shape)
QUALIFY CASE
    WHEN given.scheme = 'earlier' THEN sqlroc_check_time_order(key, min(width) OVER alike < max(width) OVER alike)
    ELSE true
END;

-- A row for each value of the column `fold`: the threshold that the rule chooses on the other folds
-- (scheme 'earlier': on those that sort before it), and how that threshold does on this fold.
-- Rules: youden, corner, min_cost and best, each with the arguments of its function.
CREATE OR REPLACE MACRO validate_cutoff(
    source, label, score, fold, rule := 'youden', scheme := 'others',
    cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    maximize := 'f1', min_recall := 0, min_specificity := 0, min_precision := 0, max_flag_rate := 1,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(
    rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive, scheme
) AS (
    SELECT rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate, lower_is_positive, scheme
    WHERE sqlroc_check_key('fold', fold) AND sqlroc_check_choice('scheme', scheme, ['others', 'earlier'])
        AND sqlroc_check_rule(rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
),
sqlroc_rows AS MATERIALIZED (
    FROM sqlroc_rule_input(
        source, label, score, group_by, weight, lower_is_positive, rule, cost_fp, cost_fn, cost_tp, cost_tn, fold)
),
sqlroc_folds AS MATERIALIZED (FROM sqlroc_fold_plan('sqlroc_rows')),
sqlroc_fold_rows AS MATERIALIZED (FROM sqlroc_rows_by_part('sqlroc_rows', 'sqlroc_folds')),
sqlroc_training AS NOT MATERIALIZED (
    -- The mean fold of those that choose, since a capacity is meant for one.
    SELECT r.* REPLACE (
        f.part AS grp, sqlroc_ratio(pos, n_training) AS pos, sqlroc_ratio(neg, n_training) AS neg,
        sqlroc_ratio(unlabelled, n_training) AS unlabelled)
    FROM sqlroc_fold_rows AS r
    JOIN sqlroc_folds AS f ON r.outer_grp IS NOT DISTINCT FROM f.grp
    WHERE CASE f.scheme WHEN 'earlier' THEN r.grp < f.part ELSE r.grp <> f.part END
),
sqlroc_choices AS (FROM sqlroc_choose('sqlroc_training', rule)),
sqlroc_result AS (
    SELECT
        f.grp, f.part AS place, f.key AS fold, sqlroc_turn(chosen, given.lower_is_positive) AS threshold,
        unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)), sqlroc_youden_j(tp, fp, fn, tn) AS youden_j,
        CASE WHEN (SELECT extra.given FROM sqlroc_rows LIMIT 1) THEN mean_cost END AS mean_cost, n_missing,
        n_flagged, CAST(given.lower_is_positive AS BOOLEAN) AS lower_is_positive
    FROM sqlroc_judge('sqlroc_fold_rows', 'sqlroc_choices') AS j
    JOIN sqlroc_folds AS f ON j.grp = f.part
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
