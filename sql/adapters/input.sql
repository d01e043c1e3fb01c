-- The input adapter: the one place that evaluates and checks the caller's expressions.
-- Macros substitute text, so every name that those expressions can see starts with sqlroc_.
--
--   grp, key    the packed group, and the fold, model or cluster
--   score       DOUBLE, higher is positive; NULL where the label or the score is missing
--   any_score   the same, but kept where only the label is missing
--   weight      above 0; it is also in exactly one of pos, neg and missing
--   extra       any further expression, as it came
CREATE OR REPLACE MACRO sqlroc_input(
    source, label, score, group_by, weight, lower_is_positive,
    key := NULL, extra := NULL, score_name := 'score'
) AS TABLE
WITH sqlroc_values AS (
    SELECT
        sqlroc_grp, sqlroc_key, label AS sqlroc_label, score AS sqlroc_score, weight AS sqlroc_w,
        extra AS sqlroc_extra
    FROM sqlroc_keyed(source, group_by, key := key)
),
sqlroc_checked AS (
    SELECT
        *,
        -- A row of weight 0 is no row, so its other values are not checked.
        CASE
            WHEN NOT sqlroc_check_flag('lower_is_positive', lower_is_positive) THEN false
            WHEN sqlroc_has_weight(sqlroc_w)
                THEN sqlroc_check_label(sqlroc_label) AND sqlroc_check_score(score_name, sqlroc_score)
        END AS sqlroc_ok
    FROM sqlroc_values
),
sqlroc_kept AS (
    -- Class and score depend on sqlroc_ok, so that no later filter on them can run ahead of the checks.
    SELECT
        *, sqlroc_weight(sqlroc_w) AS sqlroc_amount,
        CASE WHEN sqlroc_ok AND sqlroc_score IS NOT NULL THEN sqlroc_truth(sqlroc_label) END AS sqlroc_is_pos,
        CASE WHEN sqlroc_ok THEN sqlroc_turn(sqlroc_score(sqlroc_score), lower_is_positive) END AS sqlroc_turned
    FROM sqlroc_checked
    WHERE sqlroc_ok
)
SELECT
    sqlroc_grp AS grp,
    sqlroc_key AS key,
    CASE WHEN sqlroc_is_pos IS NOT NULL THEN sqlroc_turned END AS score,
    sqlroc_turned AS any_score,
    sqlroc_is_float(sqlroc_score) AS is_float,
    sqlroc_is_pos AS is_pos,
    sqlroc_amount AS weight,
    CASE WHEN sqlroc_is_pos THEN sqlroc_amount ELSE 0 END AS pos,
    CASE WHEN NOT sqlroc_is_pos THEN sqlroc_amount ELSE 0 END AS neg,
    CASE WHEN sqlroc_is_pos IS NULL THEN sqlroc_amount ELSE 0 END AS missing,
    0e0 AS cost_flagged, 0e0 AS cost_passed, 0e0 AS cost_reviewed,
    sqlroc_extra AS extra
FROM sqlroc_kept;

-- For capacities, which a row takes up whether or not its label has come.
CREATE OR REPLACE MACRO sqlroc_with_unlabelled(input_rows) AS TABLE
SELECT * REPLACE (any_score AS score) FROM query_table(input_rows);

-- The same, with what each row costs, weighted, if it is flagged, passed or reviewed.
CREATE OR REPLACE MACRO sqlroc_cost_input(
    source, label, score, group_by, weight, lower_is_positive,
    cost_fp, cost_fn, cost_tp, cost_tn, cost_review := 0, key := NULL, is_priced := true
) AS TABLE
WITH sqlroc_with_costs AS (
    SELECT r.* EXCLUDE (extra), unnest(extra)
    FROM sqlroc_input(
        source, label, score, group_by, weight, lower_is_positive, key := key,
        extra := {
            'if_fp': cost_fp, 'if_fn': cost_fn, 'if_tp': cost_tp, 'if_tn': cost_tn, 'if_reviewed': cost_review,
            'has_costs': is_priced
        }
    ) AS r
)
SELECT r.* REPLACE (
    r.weight * sqlroc_by_class(is_pos, if_tp, if_fp) AS cost_flagged,
    r.weight * sqlroc_by_class(is_pos, if_fn, if_tn) AS cost_passed,
    r.weight * sqlroc_by_class(is_pos, if_reviewed, if_reviewed) AS cost_reviewed
)
FROM sqlroc_with_costs AS r
WHERE CASE
    -- One test passes most rows. The others may yet be right: a cost can be NULL where it does not apply.
    WHEN isfinite(
        sqlroc_double(if_fp) + sqlroc_double(if_fn) + sqlroc_double(if_tp) + sqlroc_double(if_tn)
        + sqlroc_double(if_reviewed)) THEN true
    WHEN is_pos IS NULL THEN true
    WHEN NOT sqlroc_check_cost('cost_review', if_reviewed) THEN false
    WHEN is_pos THEN sqlroc_check_cost('cost_tp', if_tp) AND sqlroc_check_cost('cost_fn', if_fn)
    ELSE sqlroc_check_cost('cost_fp', if_fp) AND sqlroc_check_cost('cost_tn', if_tn)
END;

-- The input adapter for many classes: grp, actual, predicted and weight. Classes keep their type.
CREATE OR REPLACE MACRO sqlroc_class_input(source, actual, predicted, group_by, weight) AS TABLE
WITH sqlroc_values AS (
    SELECT sqlroc_grp, actual AS sqlroc_actual, predicted AS sqlroc_predicted, weight AS sqlroc_w
    FROM sqlroc_keyed(source, group_by)
)
SELECT sqlroc_grp AS grp, sqlroc_actual AS actual, sqlroc_predicted AS predicted, sqlroc_weight(sqlroc_w) AS weight
FROM sqlroc_values
WHERE sqlroc_has_weight(sqlroc_w);

-- The condition may be a subquery, or come from a lateral join.
-- Replaceable: takes a condition and the names of two steps with the same columns, and gives the rows of one of them.
-- Columns: those of if_true.
CREATE OR REPLACE MACRO sqlroc_either(condition, if_true, if_false) AS TABLE
SELECT sqlroc_r.* FROM (SELECT 1 WHERE condition) AS sqlroc_gate, query_table(if_true) AS sqlroc_r
UNION ALL
SELECT sqlroc_r.* FROM (SELECT 1 WHERE NOT (condition)) AS sqlroc_gate, query_table(if_false) AS sqlroc_r;
