-- The area under the precision-recall curve, in steps: each precision times the recall that it adds.
CREATE OR REPLACE MACRO average_precision(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_average_precision(c.weight, tp, fp, n_pos) AS average_precision, n_pos, n_neg, n_missing
    FROM sqlroc_corners('sqlroc_rows', by_number := sqlroc_is_grouped(group_by)) AS c
    GROUP BY grp, n_pos, n_neg, n_missing
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The average precision of each group's rows.
CREATE OR REPLACE MACRO average_precision(label, score, weight := 1, lower_is_positive := false) AS
sqlroc_kernel_average_precision(sqlroc_cases(label, score, weight, lower_is_positive));
