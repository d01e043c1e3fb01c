-- The confusion matrix of any number of classes: a row for each pair, empty cells included.
CREATE OR REPLACE MACRO confusion_matrix(source, actual, predicted, group_by := [], weight := 1) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_class_input(source, actual, predicted, group_by, weight)),
sqlroc_result AS (
    SELECT
        -- There are at most 1,000 classes, so this orders by actual and then by predicted.
        grp, 1000 * actual_number + predicted_number AS place, c.actual, c.predicted, n,
        sqlroc_ratio(n, sum(n) OVER (PARTITION BY grp, actual_number)) AS share_of_actual, n_missing
    FROM sqlroc_class_cells('sqlroc_rows') AS c
)
FROM sqlroc_output('sqlroc_result', group_by);
