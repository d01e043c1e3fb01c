-- Cutoffs that the caller gives as a table.

-- The direction of one group's cutoff: its own, or else the caller's.
CREATE OR REPLACE MACRO sqlroc_direction(recorded, asked) AS
CASE
    WHEN recorded <> asked THEN sqlroc_fail(
        'lower_is_positive is ' || sqlroc_show(asked) || ', but the cutoffs were chosen with ' || sqlroc_show(recorded)
        || '. Leave it out.')
    ELSE coalesce(recorded, asked, false)
END;

-- A row for each group of the table `cutoffs`. Where it has no column lower_is_positive, ours stands in.
CREATE OR REPLACE MACRO sqlroc_read_cutoffs(cutoffs, group_by) AS TABLE
WITH sqlroc_padded AS (SELECT *, NULL::BOOLEAN AS lower_is_positive FROM sqlroc_keyed(cutoffs, group_by))
SELECT
    sqlroc_grp AS grp, count(*) AS n, min(sqlroc_double(c.threshold)) AS threshold,
    bool_and(sqlroc_direction(CAST(c.lower_is_positive AS BOOLEAN), given.lower_is_positive)) AS is_lower
FROM sqlroc_padded AS c CROSS JOIN sqlroc_given AS given
GROUP BY sqlroc_grp;

CREATE OR REPLACE MACRO sqlroc_asked_direction(lower_is_positive) AS
CASE WHEN lower_is_positive IS NULL OR sqlroc_check_flag('lower_is_positive', lower_is_positive)
    THEN TRY_CAST(lower_is_positive AS BOOLEAN)
END;

-- The rows, whose scores were not turned, with the `threshold` that their column `matched_on` has, and `flagged`.
CREATE OR REPLACE MACRO sqlroc_flag_by_cutoffs(input_rows, matched_on, cutoffs, names, argument) AS TABLE
SELECT
    r.*, c.threshold, sqlroc_turn(r.any_score, c.is_lower) >= sqlroc_cut(c.threshold, is_float, c.is_lower) AS flagged
FROM query_table(input_rows) AS r
LEFT JOIN sqlroc_read_cutoffs(cutoffs, names) AS c ON matched_on IS NOT DISTINCT FROM c.grp
WHERE CASE
    WHEN c.n = 1 AND NOT isnan(c.threshold) THEN true
    ELSE sqlroc_fail(
        'cutoffs has '
        || CASE WHEN c.n IS NULL THEN 'no row' WHEN c.n > 1 THEN sqlroc_show(c.n) || ' rows'
            ELSE 'no valid threshold' END
        || CASE WHEN len(sqlroc_names(names)) > 0 THEN ' for the group ' || sqlroc_show(matched_on) ELSE '' END
        || '. Give each group exactly one threshold, a number, and as ' || argument || ' the columns that chose them.'
        || CASE WHEN c.n > 1 THEN ' Of several models'' cutoffs, keep one model''s.' ELSE '' END)
END;
