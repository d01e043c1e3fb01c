CREATE OR REPLACE MACRO sqlroc_roc_point(point, threshold, tp, fp, fn, tn) AS {
    'point': point, 'threshold': threshold, 'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn,
    'fpr': sqlroc_fpr(fp, tn), 'tpr': sqlroc_recall(tp, fn)
};

-- The ROC curve: the origin, then a point for each distinct score. max_points keeps at most that
-- many real points of each group, both ends among them.
CREATE OR REPLACE MACRO roc_points(
    source, label, score, max_points := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive WHERE sqlroc_check_max_points(max_points, 2)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_result AS (
    SELECT grp, place, unnest(sqlroc_roc_point(place, threshold, tp, fp, fn, tn))
    FROM sqlroc_curve('sqlroc_rows', max_points IS NULL, source := source)
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The ROC curve of each group's rows, as a list of structs.
CREATE OR REPLACE MACRO roc_points(label, score) AS
CASE WHEN count(*) > 0 THEN list_transform(
    [{'n_pos': sqlroc_size(label, score, true), 'n_neg': sqlroc_size(label, score, false)}],
    lambda sqlroc_n: list_transform(
        sqlroc_kernel_points(sqlroc_scores(label, score, true), sqlroc_scores(label, score, false)),
        lambda sqlroc_p, sqlroc_i: sqlroc_roc_point(
            sqlroc_i - 1, sqlroc_p['threshold'], sqlroc_p['tp'], sqlroc_p['fp'],
            sqlroc_n['n_pos'] - sqlroc_p['tp'], sqlroc_n['n_neg'] - sqlroc_p['fp']))
)[1] END;
