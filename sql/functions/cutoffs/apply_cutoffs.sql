-- The source's rows, in their order, with threshold and flagged from `cutoffs`: the result of any cutoff
-- function, with the same group_by. It needs no label. A row without a score has a NULL flag.
CREATE OR REPLACE MACRO apply_cutoffs(source, score, cutoffs, group_by := [], lower_is_positive := NULL) AS TABLE
WITH sqlroc_given(lower_is_positive) AS (SELECT sqlroc_asked_direction(lower_is_positive)),
sqlroc_whole AS (SELECT *, row_number() OVER () AS sqlroc_number FROM sqlroc_whole_rows(source)),
sqlroc_rows AS (
    FROM sqlroc_input(
        'sqlroc_whole', true, score, group_by, 1, false, extra := {'number': sqlroc_number, 'columns': sqlroc_row})
),
sqlroc_chosen AS (FROM sqlroc_own_cutoffs(source, score, cutoffs, group_by)),
sqlroc_compared AS (FROM sqlroc_flag_by_cutoffs('sqlroc_rows', r.grp, 'sqlroc_chosen')),
sqlroc_flagged AS (
    SELECT extra.number AS sqlroc_number, threshold, flagged, unnest(extra.columns)
    FROM sqlroc_without_faults('sqlroc_compared', group_by)
)
SELECT * EXCLUDE (sqlroc_number, threshold, flagged), threshold, flagged FROM sqlroc_flagged ORDER BY sqlroc_number ASC;
