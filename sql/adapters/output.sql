-- The output adapter. `result` has grp, place (the order within a group) and the result's columns.
CREATE OR REPLACE MACRO sqlroc_output(result, group_by) AS TABLE
WITH sqlroc_unordered AS (FROM query_table(result)),
sqlroc_unclashed AS (
    FROM sqlroc_unordered
    WHERE (
        SELECT coalesce(bool_and(sqlroc_fail(
            'the group column ''' || column_name || ''' has the name of a result column. Rename it first.'
        )::BOOLEAN), true)
        FROM (DESCRIBE SELECT * EXCLUDE (grp, place) FROM sqlroc_unordered)
        WHERE column_name IN list_transform(sqlroc_names(group_by), lambda sqlroc_name: lower(sqlroc_name))
    )
)
FROM query(
    'SELECT ' || sqlroc_commas(list_append(
        list_transform(
            list_zip(sqlroc_unpacked(sqlroc_names(group_by)), sqlroc_names(group_by)),
            lambda sqlroc_pair: sqlroc_pair[1] || ' AS ' || sqlroc_quote(sqlroc_pair[2])),
        '* EXCLUDE (grp, place)'))
    || ' FROM sqlroc_unclashed AS r ORDER BY '
    || array_to_string(list_concat(
        sqlroc_unpacked(sqlroc_names(group_by)), CASE WHEN sqlroc_is_collated() THEN ['r.grp'] END, ['r.place']
    ), ' ASC NULLS LAST, ') || ' ASC NULLS LAST'
);
