-- Each class against the rest, from the cells in its row and its column.
CREATE OR REPLACE MACRO sqlroc_class_counts(cells) AS TABLE
WITH by_actual AS (
    SELECT
        grp, actual AS class, actual_number AS place, min(n_missing) AS n_missing,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN n ELSE 0 END) AS tp,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN 0 ELSE n END) AS fn
    FROM query_table(cells)
    GROUP BY grp, actual, actual_number
),
by_predicted AS (
    SELECT
        grp, predicted_number AS place,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN 0 ELSE n END) AS fp
    FROM query_table(cells)
    GROUP BY grp, predicted_number
)
SELECT a.*, fp, greatest(0, sum(tp + fn) OVER (PARTITION BY a.grp) - (tp + fn + fp)) AS tn
FROM by_actual AS a
JOIN by_predicted AS p ON a.place = p.place AND a.grp IS NOT DISTINCT FROM p.grp;

-- An aggregate: the mean of the values that are not NULL.
CREATE OR REPLACE MACRO sqlroc_weighted_mean(x, weight) AS
sqlroc_ratio(sum(x * weight), sum(CASE WHEN x IS NOT NULL THEN weight END));

-- Precision, recall and F1 of each class against the rest, then their macro, weighted and micro averages.
-- An average leaves out the classes where the rate is undefined, and shows the overall accuracy.
CREATE OR REPLACE MACRO class_report(source, actual, predicted, group_by := [], weight := 1) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_class_input(source, actual, predicted, group_by, weight)),
sqlroc_cells AS (FROM sqlroc_class_cells('sqlroc_rows')),
sqlroc_classes AS (
    SELECT
        *, tp + fn AS support, sqlroc_precision(tp, fp) AS precision, sqlroc_recall(tp, fn) AS recall,
        sqlroc_f_beta(tp, fp, fn, 1) AS f1
    FROM sqlroc_class_counts('sqlroc_cells')
),
sqlroc_averages AS (
    -- Their places follow those of at most 1,000 classes.
    SELECT
        grp, sqlroc_total(support) AS support, sqlroc_share(sum(tp), sum(fn)) AS accuracy, min(n_missing) AS n_missing,
        unnest([
            {'place': 1001, 'average': 'macro', 'precision': avg(precision), 'recall': avg(recall), 'f1': avg(f1)},
            {
                'place': 1002, 'average': 'weighted', 'precision': sqlroc_weighted_mean(precision, support),
                'recall': sqlroc_weighted_mean(recall, support), 'f1': sqlroc_weighted_mean(f1, support)
            },
            {
                'place': 1003, 'average': 'micro', 'precision': sqlroc_precision(sum(tp), sum(fp)),
                'recall': sqlroc_recall(sum(tp), sum(fn)), 'f1': sqlroc_f_beta(sum(tp), sum(fp), sum(fn), 1)
            }
        ], recursive := true)
    FROM sqlroc_classes
    GROUP BY grp
),
sqlroc_result AS (
    SELECT
        grp, place, class, NULL::VARCHAR AS average, support, precision, recall, f1,
        sqlroc_accuracy(tp, fp, fn, tn) AS accuracy, n_missing
    FROM sqlroc_classes
    WHERE class IS NOT NULL
    UNION ALL
    SELECT grp, place, NULL, average, support, precision, recall, f1, accuracy, n_missing FROM sqlroc_averages
)
FROM sqlroc_output('sqlroc_result', group_by);
