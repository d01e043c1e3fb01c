-- Splits each group by its key (a fold or a model), so that one sweep serves all of the parts.

-- A row for each key of each group. `part` is unique, and rises with the key within a group. More than 1000 keys are
-- taken for a mistake, such as a column of ids.
CREATE OR REPLACE MACRO sqlroc_parts(input_rows, argument) AS TABLE
WITH keys AS (SELECT DISTINCT grp, key, sqlroc_bytes(key) AS bytes FROM query_table(input_rows))
SELECT grp, key, row_number() OVER (ORDER BY grp ASC, bytes ASC NULLS LAST, key ASC NULLS LAST) AS part
FROM keys
QUALIFY sqlroc_expect(
    count(*) OVER (PARTITION BY grp) <= 1000,
    'the number of values of ' || argument, count(*) OVER (PARTITION BY grp),
    'at most 1000 in a group. Is it the right column?'
);

-- The rows with their part in place of their group. Every row has a part. With an inner join, DuckDB 2 may first join
-- the rows to the bins of all parts, which multiplies them.
CREATE OR REPLACE MACRO sqlroc_rows_by_part(input_rows, parts) AS TABLE
SELECT r.* REPLACE (p.part AS grp), r.grp AS outer_grp
FROM query_table(input_rows) AS r
LEFT JOIN query_table(parts) AS p ON r.grp IS NOT DISTINCT FROM p.grp AND r.key IS NOT DISTINCT FROM p.key
    AND sqlroc_bytes(r.key) IS NOT DISTINCT FROM sqlroc_bytes(p.key);
