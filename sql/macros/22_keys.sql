-- Packs any number of group columns into the one column `grp`, and unpacks it again. No groups
-- give a constant, and one group the column itself: a STRUCT sorts several times slower.

CREATE OR REPLACE MACRO sqlroc_names(names) AS
CASE
    WHEN names IS NULL THEN []::VARCHAR[]
    WHEN typeof(names) = 'VARCHAR' THEN [CAST(names AS VARCHAR)]
    ELSE TRY_CAST(names AS VARCHAR[])
END;

-- A key's bytes where the setting default_collation would take 'a' for 'A'.
CREATE OR REPLACE MACRO sqlroc_is_collated() AS current_setting('default_collation') <> '';

CREATE OR REPLACE MACRO sqlroc_bytes(x) AS
CASE WHEN sqlroc_is_collated() AND typeof(x) = 'VARCHAR' THEN encode(CAST(x AS VARCHAR)) END;

CREATE OR REPLACE MACRO sqlroc_is_plain_key(names) AS len(names) = 1 AND NOT sqlroc_is_collated();

CREATE OR REPLACE MACRO sqlroc_packed(names) AS
CASE
    WHEN len(names) = 0 THEN 'true'
    WHEN sqlroc_is_plain_key(names) THEN 'sqlroc_source.' || sqlroc_quote(names[1])
    ELSE '{' || sqlroc_commas(list_transform(
        names,
        lambda sqlroc_name, sqlroc_i: format(
            'g{0}: sqlroc_source.{1}'
            || CASE WHEN sqlroc_is_collated() THEN ', b{0}: sqlroc_bytes(sqlroc_source.{1})' ELSE '' END,
            sqlroc_i, sqlroc_quote(sqlroc_name))
    )) || '}'
END;

CREATE OR REPLACE MACRO sqlroc_unpacked(names) AS
list_transform(
    names, lambda sqlroc_name, sqlroc_i: CASE WHEN sqlroc_is_plain_key(names) THEN 'r.grp' ELSE 'r.grp.g' || sqlroc_i END
);

-- The source's rows with sqlroc_grp, and with the column named by `key` as sqlroc_key.
CREATE OR REPLACE MACRO sqlroc_keyed(source, group_by, key := NULL) AS TABLE
FROM query(
    'SELECT ' || sqlroc_packed(sqlroc_names(group_by)) || ' AS sqlroc_grp, '
    || coalesce('sqlroc_source.' || sqlroc_quote(key), 'NULL::VARCHAR') || ' AS sqlroc_key, '
    || '* FROM ' || sqlroc_relation(source) || ' AS sqlroc_source'
);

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
