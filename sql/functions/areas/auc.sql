-- The area under the ROC curve: the chance that a positive outranks a negative, a tie counting half.
CREATE OR REPLACE MACRO auc(source, label, score, group_by := [], weight := 1, lower_is_positive := false) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_areas AS (
    SELECT grp, sqlroc_auc(c.weight, twice_lost, n_pos, n_neg) AS auc, n_pos, n_neg, n_missing
    FROM sqlroc_corners('sqlroc_rows', by_number := sqlroc_is_grouped(group_by)) AS c
    GROUP BY grp, n_pos, n_neg, n_missing
),
sqlroc_result AS (SELECT grp, 0 AS place, auc, sqlroc_gini(auc) AS gini, n_pos, n_neg, n_missing FROM sqlroc_areas)
FROM sqlroc_output('sqlroc_result', group_by);

-- The area under the ROC curve of each group's rows.
CREATE OR REPLACE MACRO auc(label, score, weight := 1, lower_is_positive := false) AS
sqlroc_kernel_auc(sqlroc_cases(label, score, weight, lower_is_positive));
