-- The columns of confusion_at for a table of counts.
CREATE OR REPLACE MACRO sqlroc_confusion_result(counts) AS TABLE
WITH measured AS (
    SELECT grp, place, sqlroc_confusion(threshold, tp, fp, fn, tn, n_missing) AS metrics
    FROM query_table(counts)
)
SELECT grp, place, unnest(metrics) FROM measured;

-- Each group's confusion matrix, from the rows of sqlroc_decide.
CREATE OR REPLACE MACRO sqlroc_count_cells(decided) AS TABLE
SELECT
    grp, 0 AS place, min(threshold) AS threshold,
    sqlroc_total(tp) AS tp, sqlroc_total(fp) AS fp, sqlroc_total(fn) AS fn, sqlroc_total(tn) AS tn,
    sqlroc_total(missing) AS n_missing
FROM query_table(decided)
GROUP BY grp;

-- The confusion matrix and its metrics at one threshold. A score equal to the threshold is flagged.
-- The threshold may be left out, for 0.5, only where all scores lie in [0, 1].
CREATE OR REPLACE MACRO confusion_at(
    source, label, score, threshold := 'default', group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(threshold, lower_is_positive) AS (
    SELECT threshold, lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_decided AS (FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive)),
sqlroc_counts AS (FROM sqlroc_count_cells('sqlroc_decided')),
sqlroc_result AS (FROM sqlroc_confusion_result('sqlroc_counts'))
FROM sqlroc_output('sqlroc_result', group_by);

-- 0 to 3 for tn, fp, fn and tp, and 4 for a missing row. Each argument is read once.
CREATE OR REPLACE MACRO sqlroc_cell(label, score, threshold, lower_is_positive) AS
CAST(coalesce(
    2 * CAST(sqlroc_class(label) AS TINYINT) + CAST(
        sqlroc_turn(sqlroc_score(score), lower_is_positive)
        >= sqlroc_cut(sqlroc_threshold(threshold), sqlroc_is_float(score), lower_is_positive) AS TINYINT),
    4
) AS TINYINT);

-- sqlroc_check_case, and that the score is a probability where the threshold was left out.
CREATE OR REPLACE MACRO sqlroc_check_case_at(label, score, threshold, weight, lower_is_positive) AS
CASE WHEN sqlroc_check_case(label, score, weight, lower_is_positive)
    THEN sqlroc_check_scale('threshold',
        sqlroc_is_default(threshold) AND label IS NOT NULL AND sqlroc_double(weight) > 0, sqlroc_score(score), false)
END;

-- The confusion matrix and its metrics on each group's rows, as a struct.
CREATE OR REPLACE MACRO confusion_at(label, score, threshold := 'default', weight := 1, lower_is_positive := false) AS
list_transform(
    [{
        -- All cells come from one reading of a row. Rows of weight 1 need only be counted.
        'counted': histogram(sqlroc_cell(label, score, threshold, lower_is_positive))
            FILTER (sqlroc_check_case_at(label, score, threshold, weight, lower_is_positive)
                AND sqlroc_double(weight) = 1),
        'weighed': list(
            {'cell': sqlroc_cell(label, score, threshold, lower_is_positive), 'weight': sqlroc_double(weight)})
            FILTER (sqlroc_double(weight) IS DISTINCT FROM 1
                AND sqlroc_check_case_at(label, score, threshold, weight, lower_is_positive)),
        'threshold': CASE WHEN sqlroc_check_threshold('threshold', threshold) THEN sqlroc_threshold(threshold) END,
        'model': sqlroc_count_model(weight)
    }],
    lambda sqlroc_in: CASE WHEN sqlroc_in['model'] IS NOT NULL THEN list_transform(
        -- The cells of tp, fp, fn, tn and the missing rows, in the order that sqlroc_confusion takes them.
        [list_transform([3, 1, 2, 0, 4]::TINYINT[], lambda sqlroc_cell: sqlroc_like(
            coalesce(sqlroc_in['counted'][sqlroc_cell], 0) + sqlroc_list_total(list_transform(
                sqlroc_in['weighed'],
                lambda sqlroc_c: CASE WHEN sqlroc_c['cell'] = sqlroc_cell THEN sqlroc_c['weight'] END)),
            sqlroc_in['model']))],
        lambda sqlroc_n: sqlroc_confusion(
            sqlroc_in['threshold'], sqlroc_n[1], sqlroc_n[2], sqlroc_n[3], sqlroc_n[4], sqlroc_n[5])
    )[1] END
)[1];
