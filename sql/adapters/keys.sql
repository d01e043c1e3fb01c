-- Packs any number of group columns into the one column `grp`, and unpacks it again. No groups
-- give a constant, and one group the column itself: a STRUCT sorts several times slower.

-- An argument that is one name, a list of names or NULL, as a list.
CREATE OR REPLACE MACRO sqlroc_names(names) AS
CASE
    WHEN names IS NULL THEN []::VARCHAR[]
    WHEN typeof(names) = 'VARCHAR' THEN [CAST(names AS VARCHAR)]
    ELSE TRY_CAST(names AS VARCHAR[])
END;

CREATE OR REPLACE MACRO sqlroc_is_grouped(group_by) AS len(sqlroc_names(group_by)) > 0;

-- Whether the setting default_collation is on, under which DuckDB may take 'a' for 'A'.
CREATE OR REPLACE MACRO sqlroc_is_collated() AS current_setting('default_collation') <> '';

-- Replaceable: takes a key, and gives its bytes where a collation could merge it with another, and otherwise NULL.
CREATE OR REPLACE MACRO sqlroc_bytes(x) AS
CASE WHEN sqlroc_is_collated() AND typeof(x) = 'VARCHAR' THEN encode(CAST(x AS VARCHAR)) END;

-- Whether `grp` is the one group column itself, and not a struct.
CREATE OR REPLACE MACRO sqlroc_is_plain_key(names) AS len(names) = 1 AND NOT sqlroc_is_collated();

-- The SQL that makes `grp`, from the SQL of each group column.
CREATE OR REPLACE MACRO sqlroc_packed(keys) AS
CASE
    WHEN len(keys) = 0 THEN 'true'
    WHEN sqlroc_is_plain_key(keys) THEN keys[1]
    ELSE '{' || sqlroc_commas(list_transform(
        keys,
        lambda sqlroc_key, sqlroc_i: format(
            'g{0}: {1}' || CASE WHEN sqlroc_is_collated() THEN ', b{0}: sqlroc_bytes({1})' ELSE '' END, sqlroc_i,
            sqlroc_key)
    )) || '}'
END;

-- The SQL that reads each group column back from r.grp.
CREATE OR REPLACE MACRO sqlroc_unpacked(names) AS
list_transform(
    names, lambda sqlroc_name, sqlroc_i: CASE WHEN sqlroc_is_plain_key(names) THEN 'r.grp'
        ELSE 'r.grp.g' || sqlroc_i END
);

-- Replaceable: takes the names of the source, of the group columns and of one more column, such as a fold. It gives the
-- source's rows, with the groups packed as sqlroc_grp and that column as sqlroc_key.
-- Columns: those of source, sqlroc_grp and sqlroc_key.
CREATE OR REPLACE MACRO sqlroc_keyed(source, group_by, key := NULL) AS TABLE
FROM query(
    'SELECT ' || sqlroc_packed(
        list_transform(sqlroc_names(group_by), lambda sqlroc_name: 'sqlroc_source.' || sqlroc_quote(sqlroc_name)))
    || ' AS sqlroc_grp, ' || coalesce('sqlroc_source.' || sqlroc_quote(key), 'NULL::VARCHAR') || ' AS sqlroc_key, '
    || '* FROM ' || sqlroc_relation(source) || ' AS sqlroc_source'
);
