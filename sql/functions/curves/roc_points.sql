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
    FROM sqlroc_curve('sqlroc_rows', max_points IS NULL)
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The ROC curve of each group's rows, as a list of structs.
CREATE OR REPLACE MACRO roc_points(label, score, weight := 1, lower_is_positive := false) AS
list_transform(
    [{
        'points': sqlroc_kernel_points(sqlroc_cases(label, score, weight, lower_is_positive)),
        'model': sqlroc_count_model(weight), 'sign': sqlroc_turn_once(1, lower_is_positive)
    }],
    lambda sqlroc_in: CASE WHEN sqlroc_in['model'] IS NOT NULL
        THEN list_transform([sqlroc_in['points'][-1]], lambda sqlroc_all: list_transform(
        -- The last point holds the classes' totals. Adding 0 makes a threshold of -0 into 0.
        sqlroc_in['points'],
        lambda sqlroc_p, sqlroc_i: sqlroc_roc_point(
            sqlroc_i - 1, sqlroc_p['threshold'] * sqlroc_in['sign'] + 0,
            sqlroc_like(sqlroc_p['tp'], sqlroc_in['model']), sqlroc_like(sqlroc_p['fp'], sqlroc_in['model']),
            sqlroc_like(sqlroc_beyond_noise(sqlroc_all['tp'], sqlroc_p['tp']), sqlroc_in['model']),
            sqlroc_like(sqlroc_beyond_noise(sqlroc_all['fp'], sqlroc_p['fp']), sqlroc_in['model']))
    ))[1] END
)[1];
