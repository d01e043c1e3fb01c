-- Functions that compare the values of the column `across` group by it too, and part it from the groups afterwards.

CREATE OR REPLACE MACRO sqlroc_with_across(group_by, across) AS
CASE
    WHEN sqlroc_check_key('across', across) AND sqlroc_expect(
        NOT list_contains(
            list_transform(sqlroc_names(group_by), lambda sqlroc_name: lower(sqlroc_name)), lower(across)),
        'across', across, 'a column that is not in group_by.')
    THEN list_append(sqlroc_names(group_by), across)
END;

-- The rows with the groups alone as `grp`, the value of `across` as `across_value`, and both together as `part`.
-- Replaceable: takes rows grouped by sqlroc_with_across and the caller's group_by, and gives them so.
-- Columns: those of grouped_rows, and part, across_value.
CREATE OR REPLACE MACRO sqlroc_parted(grouped_rows, group_by) AS TABLE
FROM query(
    'SELECT r.* REPLACE (' || sqlroc_packed(sqlroc_unpacked(list_append(sqlroc_names(group_by), ''))[:-2])
    || ' AS grp), '
    || 'r.grp AS part, ' || sqlroc_unpacked(list_append(sqlroc_names(group_by), ''))[-1] || ' AS across_value '
    || 'FROM query_table(' || sqlroc_text(grouped_rows) || ') AS r'
);

-- The reverse of sqlroc_parted.
-- Replaceable: takes parted rows and the caller's group_by, and gives them with part and across_value back in `grp`.
-- Columns: those of parted_rows.
CREATE OR REPLACE MACRO sqlroc_unparted(parted_rows, group_by) AS TABLE
FROM query(
    'SELECT r.* EXCLUDE (part, across_value) REPLACE ('
    || sqlroc_packed(list_append(sqlroc_unpacked(sqlroc_names(group_by)), 'r.across_value')) || ' AS grp) '
    || 'FROM query_table(' || sqlroc_text(parted_rows) || ') AS r'
);

-- The argument `reference`, one value or a list of them, as a list of texts.
CREATE OR REPLACE MACRO sqlroc_references(reference) AS
CASE WHEN typeof(reference) LIKE '%]' THEN TRY_CAST(CAST(reference AS VARCHAR) AS VARCHAR[])
    ELSE [CAST(reference AS VARCHAR)] END;

CREATE OR REPLACE MACRO sqlroc_is_zoned_midnight(written, day) AS
substring(written, 1, 10) = day
AND regexp_matches(written, '^[0-9]{4}-[0-9-]{5}[T ]00:00(:00([.]0+)?)? ?([+-][0-9]|Z|[A-Z][A-Za-z]{2})');

-- The reference may be text, as for a date. It is never rounded to a value.
-- Replaceable: takes a value of `across` and the reference as text, and gives whether they are the same.
CREATE OR REPLACE MACRO sqlroc_is_reference(value, reference) AS
coalesce(
    value = try(cast_to_type(reference, value))
    AND sqlroc_bytes(value) IS NOT DISTINCT FROM sqlroc_bytes(try(cast_to_type(reference, value)))
    AND (NOT sqlroc_is_integer(value) OR TRY_CAST(reference AS DOUBLE) % 1 = 0)
    OR sqlroc_is_text(value) AND sqlroc_is_zoned_midnight(CAST(value AS VARCHAR), CAST(reference AS VARCHAR)),
    false
);

CREATE OR REPLACE MACRO sqlroc_in_reference(value, listed) AS
sqlroc_how_many(listed, sqlroc_is_reference(value, sqlroc_item)) > 0;

-- Rows grouped by sqlroc_with_across, in which all values of the reference have become the last of them.
CREATE OR REPLACE MACRO sqlroc_pooled(grouped_rows, group_by) AS TABLE
WITH unpooled AS NOT MATERIALIZED (FROM sqlroc_parted(grouped_rows, group_by)),
pool AS (
    SELECT v.*, max(across_value) OVER () AS last_value
    FROM (SELECT DISTINCT across_value, sqlroc_bytes(across_value) AS bytes FROM unpooled) AS v
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_in_reference(across_value, given.reference)
),
pooled AS NOT MATERIALIZED (
    SELECT r.* REPLACE (coalesce(p.last_value, r.across_value) AS across_value)
    FROM unpooled AS r
    LEFT JOIN pool AS p ON r.across_value = p.across_value AND sqlroc_bytes(r.across_value) IS NOT DISTINCT FROM p.bytes
)
FROM sqlroc_unparted('pooled', group_by);

-- Replaceable: takes a column, and gives a sentence for an error on which values it has.
CREATE OR REPLACE MACRO sqlroc_which_occur(x) AS
'They run from ' || sqlroc_show(min(x) OVER ()) || ' to ' || sqlroc_show(max(x) OVER ()) || '.';

-- The parts as they are, unless the reference is none of their values, or one text names several.
CREATE OR REPLACE MACRO sqlroc_checked_parts(parts) AS TABLE
SELECT p.* FROM query_table(parts) AS p CROSS JOIN sqlroc_given AS given
QUALIFY sqlroc_expect(
    bool_or(is_reference) OVER (), 'reference', sqlroc_commas(given.reference),
    'a value that occurs. ' || sqlroc_which_occur(across_value))
AND sqlroc_expect(
    len(given.reference) > 1 OR min(CASE WHEN is_reference THEN sqlroc_show(across_value) END) OVER (PARTITION BY grp)
        IS NOT DISTINCT FROM max(CASE WHEN is_reference THEN sqlroc_show(across_value) END) OVER (PARTITION BY grp),
    'reference', sqlroc_commas(given.reference),
    'one value. That day begins in several time zones, so give the whole text.');

-- The check reads the rows and not the parts, since a window over all parts would stop a filter on a group.
-- Replaceable: takes a result's parts and the parted rows, and gives the parts if the reference occurs.
-- Columns: those of parts.
CREATE OR REPLACE MACRO sqlroc_with_a_reference(parts, parted_rows) AS TABLE
WITH each_value AS (
    SELECT v.*, sqlroc_in_reference(across_value, given.reference) AS is_reference
    FROM (SELECT DISTINCT grp, part, across_value FROM query_table(parted_rows)) AS v CROSS JOIN sqlroc_given AS given
)
FROM query_table(parts) WHERE (SELECT count(*) > 0 FROM sqlroc_checked_parts('each_value'));
