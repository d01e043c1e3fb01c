-- Puts the weight of each row in its cell of the confusion matrix.
CREATE OR REPLACE MACRO sqlroc_decide(input_rows, asked, lower, argument := 'threshold') AS TABLE
WITH asked_of AS (
    SELECT r.*, sqlroc_threshold(asked) AS threshold, sqlroc_is_default(asked) AS is_default, lower AS is_lower
    FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
),
scaled AS (
    SELECT * EXCLUDE (is_default), sqlroc_check_scale(argument, is_default, score, is_lower) AS in_scale FROM asked_of
),
compared AS (
    -- As in sqlroc_input, the check is part of the value, so that no filter can run ahead of it.
    SELECT *, in_scale AND score >= sqlroc_cut(threshold, is_float, is_lower) AS flagged
    FROM scaled
    WHERE in_scale
)
SELECT
    *,
    CASE WHEN flagged THEN pos ELSE 0 END AS tp,
    CASE WHEN flagged THEN neg ELSE 0 END AS fp,
    CASE WHEN flagged THEN 0 ELSE pos END AS fn,
    CASE WHEN flagged THEN 0 ELSE neg END AS tn
FROM compared;

-- An aggregate over totals by class and decision, which take one sum a row and not four.
CREATE OR REPLACE MACRO sqlroc_cell_total(is_pos, flagged, n, of_positives, of_flagged) AS
sqlroc_total(CASE WHEN is_pos = of_positives AND flagged = of_flagged THEN n ELSE 0 END);
