-- Replaceable: takes a source, and gives its rows, each also packed whole into one column.
-- Columns: those of source, and sqlroc_row.
CREATE OR REPLACE MACRO sqlroc_whole_rows(source) AS TABLE
SELECT *, struct_pack(*COLUMNS(*)) AS sqlroc_row FROM sqlroc_source(source);

-- The source's wrong rows, with error_type and margin (the score's distance from the threshold), worst first.
CREATE OR REPLACE MACRO misclassified(
    source, label, score, threshold := 'default', lower_is_positive := false
) AS TABLE
WITH sqlroc_given(threshold, lower_is_positive) AS (
    SELECT threshold, lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold)
),
sqlroc_whole AS (FROM sqlroc_whole_rows(source)),
sqlroc_rows AS (FROM sqlroc_input('sqlroc_whole', label, score, [], 1, lower_is_positive, extra := sqlroc_row)),
sqlroc_wrong AS (
    SELECT
        CASE WHEN flagged THEN 'false_positive' ELSE 'false_negative' END AS error_type,
        NULLIF(abs(d.score - sqlroc_cut(d.threshold, is_float, is_lower)), sqlroc_infinity()) AS margin,
        unnest(extra)
    FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive) AS d
    WHERE flagged <> is_pos
)
SELECT * EXCLUDE (error_type, margin), error_type, margin
FROM sqlroc_wrong ORDER BY margin DESC NULLS LAST, error_type ASC;
