-- The direction of one group's cutoff: its own, or else the caller's.
CREATE OR REPLACE MACRO sqlroc_direction(recorded, asked) AS
CASE
    WHEN recorded <> asked THEN sqlroc_fail(
        'lower_is_positive is ' || asked || ', but the cutoffs were chosen with ' || recorded || '. Leave it out.')
    ELSE coalesce(recorded, asked, false)
END;

-- A row for each group of the table `cutoffs`. Where it has no column lower_is_positive, ours stands in.
CREATE OR REPLACE MACRO sqlroc_read_cutoffs(cutoffs, group_by) AS TABLE
WITH sqlroc_padded AS (SELECT *, NULL::BOOLEAN AS lower_is_positive FROM sqlroc_keyed(cutoffs, group_by))
SELECT
    sqlroc_grp AS grp, count(*) AS n, min(sqlroc_double(c.threshold)) AS threshold,
    min(sqlroc_direction(CAST(c.lower_is_positive AS BOOLEAN), given.lower_is_positive)) AS is_lower
FROM sqlroc_padded AS c CROSS JOIN sqlroc_given AS given
GROUP BY sqlroc_grp;

-- The source's rows, in their order, with threshold and flagged from `cutoffs`: the result of any cutoff
-- function, with the same group_by. It needs no label. A row without a score has a NULL flag.
CREATE OR REPLACE MACRO apply_cutoffs(source, score, cutoffs, group_by := [], lower_is_positive := NULL) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (
    SELECT TRY_CAST(lower_is_positive AS BOOLEAN)
    WHERE CASE WHEN lower_is_positive IS NULL THEN true ELSE sqlroc_check_flag('lower_is_positive', lower_is_positive) END
),
sqlroc_whole AS (SELECT *, row_number() OVER () AS sqlroc_number FROM sqlroc_whole_rows(source)),
sqlroc_rows AS (
    FROM sqlroc_input(
        'sqlroc_whole', true, score, group_by, 1, false, extra := {'number': sqlroc_number, 'columns': sqlroc_row})
),
sqlroc_cutoffs AS (FROM sqlroc_read_cutoffs(cutoffs, group_by)),
sqlroc_flagged AS (
    SELECT
        extra.number AS sqlroc_number, c.threshold,
        sqlroc_turn(r.score, c.is_lower) >= sqlroc_cut(c.threshold, is_float, c.is_lower) AS flagged,
        unnest(extra.columns)
    FROM sqlroc_rows AS r
    LEFT JOIN sqlroc_cutoffs AS c ON r.grp IS NOT DISTINCT FROM c.grp
    WHERE CASE
        WHEN c.n = 1 AND NOT isnan(c.threshold) THEN true
        ELSE sqlroc_fail(
            'cutoffs has '
            || CASE WHEN c.n IS NULL THEN 'no row' WHEN c.n > 1 THEN c.n || ' rows' ELSE 'no valid threshold' END
            || CASE WHEN len(sqlroc_names(group_by)) > 0 THEN ' for the group ' || sqlroc_show(r.grp) ELSE '' END
            || '. Give each group exactly one threshold, and use the same group_by that chose them.')
    END
)
SELECT * EXCLUDE (sqlroc_number, threshold, flagged), threshold, flagged FROM sqlroc_flagged ORDER BY sqlroc_number ASC;
