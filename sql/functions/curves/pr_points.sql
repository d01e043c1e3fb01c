-- The precision-recall curve, on the points of roc_points. Precision is NULL at the first one.
CREATE OR REPLACE MACRO pr_points(
    source, label, score, max_points := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive WHERE sqlroc_check_max_points(max_points, 2)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_result AS (
    SELECT
        grp, place, place AS point, threshold, sqlroc_precision(tp, fp) AS "precision", sqlroc_recall(tp, fn) AS recall,
        tp, fp, fn, tn
    FROM sqlroc_curve('sqlroc_rows', max_points IS NULL)
)
FROM sqlroc_output('sqlroc_result', group_by);
