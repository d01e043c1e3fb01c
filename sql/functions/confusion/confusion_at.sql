CREATE OR REPLACE MACRO sqlroc_confusion_result(counts) AS TABLE
WITH measured AS (
    SELECT grp, place, sqlroc_confusion(threshold, tp, fp, fn, tn, n_missing) AS metrics
    FROM query_table(counts)
)
SELECT grp, place, unnest(metrics) FROM measured;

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

CREATE OR REPLACE MACRO sqlroc_cell(label, score, threshold, is_pos, flagged) AS
count(*) FILTER (CASE
    WHEN sqlroc_class(label, score) IS DISTINCT FROM is_pos THEN false
    WHEN sqlroc_check_scale('threshold', sqlroc_is_default(threshold), sqlroc_double(score), false)
        THEN (sqlroc_double(score) >= sqlroc_cut(sqlroc_threshold(threshold), sqlroc_is_float(score), false)) = flagged
END);

-- The confusion matrix and its metrics on each group's rows, as a struct.
CREATE OR REPLACE MACRO confusion_at(label, score, threshold := 'default') AS
CASE WHEN count(*) > 0 AND sqlroc_check_threshold('threshold', threshold) THEN list_transform(
    [{
        'threshold': sqlroc_threshold(threshold),
        'tp': sqlroc_cell(label, score, threshold, true, true),
        'fp': sqlroc_cell(label, score, threshold, false, true),
        'fn': sqlroc_cell(label, score, threshold, true, false),
        'tn': sqlroc_cell(label, score, threshold, false, false),
        'n_missing': count(*) FILTER (label IS NULL OR score IS NULL)
    }],
    lambda sqlroc_c: sqlroc_confusion(
        sqlroc_c['threshold'], sqlroc_c['tp'], sqlroc_c['fp'], sqlroc_c['fn'], sqlroc_c['tn'], sqlroc_c['n_missing'])
)[1] END;
