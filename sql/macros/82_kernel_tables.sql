-- Table forms on the kernels, for unweighted rows that fit in memory. The Python functions call them
-- on data frames. Each gives exactly the rows of the public macro whose name it ends with.
-- A kernel's result is named before it is unnested, or the kernel would run once for each field.

CREATE OR REPLACE MACRO sqlroc_score_lists(source, label, score, group_by, lower_is_positive) AS TABLE
WITH sqlroc_classes AS (
    SELECT
        grp, coalesce(list(r.score) FILTER (is_pos), []) AS positives,
        coalesce(list(r.score) FILTER (NOT is_pos), []) AS negatives,
        count(*) - count(is_pos) AS n_missing
    FROM sqlroc_input(source, label, score, group_by, 1, lower_is_positive) AS r
    GROUP BY grp
)
SELECT *, len(positives) AS n_pos, len(negatives) AS n_neg FROM sqlroc_classes;

CREATE OR REPLACE MACRO sqlroc_listed_auc(source, label, score, group_by := [], lower_is_positive := false) AS TABLE
WITH sqlroc_pairs AS (
    SELECT grp, n_pos, n_neg, n_missing, sqlroc_kernel_twice_wins(positives, negatives) AS twice_wins
    FROM sqlroc_score_lists(source, label, score, group_by, lower_is_positive)
),
sqlroc_result AS (FROM sqlroc_auc_result('sqlroc_pairs'))
FROM sqlroc_output('sqlroc_result', group_by);

CREATE OR REPLACE MACRO sqlroc_listed_youden_cutoff(
    source, label, score, group_by := [], lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_best AS (
    SELECT grp, n_pos, n_neg, n_missing, sqlroc_kernel_youden(positives, negatives) AS best
    FROM sqlroc_score_lists(source, label, score, group_by, lower_is_positive)
),
sqlroc_picks AS (
    SELECT *, n_pos - tp AS fn, n_neg - fp AS tn, tp + fp AS n_flagged,
        CASE WHEN n_pos > 0 AND n_neg > 0 THEN threshold END AS chosen
    FROM (SELECT *, unnest(best) FROM sqlroc_best)
),
sqlroc_result AS (FROM sqlroc_youden_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

CREATE OR REPLACE MACRO sqlroc_listed_min_cost_cutoff(
    source, label, score, cost_fp, cost_fn, group_by := [], lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_best AS (
    SELECT grp, n_pos, n_neg, n_missing, sqlroc_kernel_cheapest(positives, negatives, cost_fp, cost_fn) AS best
    FROM sqlroc_score_lists(source, label, score, group_by, lower_is_positive)
),
sqlroc_picks AS (
    SELECT
        *, n_pos - tp AS fn, n_neg - fp AS tn, tp + fp AS n_flagged,
        CASE WHEN n_pos + n_neg > 0 THEN threshold END AS chosen,
        CASE WHEN n_pos + n_neg > 0 THEN sqlroc_times(fp, cost_fp) + sqlroc_times(fn, cost_fn) END AS loss
    FROM (SELECT *, unnest(best) FROM sqlroc_best)
),
sqlroc_result AS (FROM sqlroc_cost_result('sqlroc_picks'))
FROM sqlroc_output('sqlroc_result', group_by);

CREATE OR REPLACE MACRO sqlroc_listed_roc_points(
    source, label, score, group_by := [], lower_is_positive := false
) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT lower_is_positive),
sqlroc_curves AS (
    SELECT grp, n_pos, n_neg, sqlroc_kernel_points(positives, negatives) AS curve
    FROM sqlroc_score_lists(source, label, score, group_by, lower_is_positive)
),
sqlroc_steps AS (
    SELECT
        grp, n_pos, n_neg, len(curve) AS n_points,
        generate_subscripts(curve, 1) - 1 AS point, unnest(curve, recursive := true)
    FROM sqlroc_curves
),
sqlroc_points AS (
    SELECT grp, point, n_points, threshold AS score, tp, fp, n_pos - tp AS fn, n_neg - fp AS tn FROM sqlroc_steps
),
sqlroc_result AS (FROM sqlroc_roc_result('sqlroc_points', true))
FROM sqlroc_output('sqlroc_result', group_by);
