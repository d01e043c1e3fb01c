-- The output adapter. `result` has grp, place (the order within a group) and the result's columns. Given `across`, it
-- also has across_value, which follows the groups under that name.
-- Replaceable: takes the names of that step, of the group columns and of the column `across`. It gives the rows in
-- order, with the caller's own group columns first, in place of grp, place and across_value.
-- Columns: those of result.
CREATE OR REPLACE MACRO sqlroc_output(result, group_by, across := NULL) AS TABLE
WITH sqlroc_unordered AS (FROM query_table(result)),
sqlroc_unclashed AS (
    FROM sqlroc_unordered
    WHERE (
        SELECT coalesce(bool_and(sqlroc_fail(
            'the group column ''' || column_name || ''' has the name of a result column. Rename it first.'
        )::BOOLEAN), true)
        FROM (DESCRIBE SELECT * EXCLUDE (grp, place) FROM sqlroc_unordered)
        WHERE column_name IN list_transform(sqlroc_names(group_by), lambda sqlroc_name: lower(sqlroc_name))
            OR column_name = lower(across)
    )
)
FROM query(
    'SELECT ' || sqlroc_commas(list_append(
        list_transform(
            list_zip(sqlroc_unpacked(sqlroc_names(group_by)), sqlroc_names(group_by)),
            lambda sqlroc_pair: sqlroc_pair[1] || ' AS ' || sqlroc_quote(sqlroc_pair[2])),
        coalesce('r.across_value AS ' || sqlroc_quote(across) || ', * EXCLUDE (grp, place, across_value)',
            '* EXCLUDE (grp, place)')))
    || ' FROM sqlroc_unclashed AS r ORDER BY '
    || array_to_string(list_concat(
        sqlroc_unpacked(sqlroc_names(group_by)), CASE WHEN sqlroc_is_collated() THEN ['r.grp'] END,
        CASE WHEN across IS NOT NULL THEN ['r.across_value', 'sqlroc_bytes(r.across_value)'] END, ['r.place']
    ), ' ASC NULLS LAST, ') || ' ASC NULLS LAST'
);
