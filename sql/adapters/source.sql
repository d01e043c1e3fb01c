-- Reads the caller's source. Left to itself, DuckDB takes a file's types from its first rows or from
-- the first of several files, and lets a folder named x=1 overwrite the file's own column x.

-- A name as SQL, in double quotes.
CREATE OR REPLACE MACRO sqlroc_quote(name) AS '"' || replace(name, '"', '""') || '"';

-- A text as SQL, in single quotes.
CREATE OR REPLACE MACRO sqlroc_text(x) AS '''' || replace(x, '''', '''''') || '''';

-- The (column, value) of each folder of the path that is named column=value.
CREATE OR REPLACE MACRO sqlroc_folder_columns(path) AS
list_transform(regexp_extract_all(path, '([^/\\=]+=[^/\\=]*)[/\\]', 1), lambda sqlroc_f: string_split(sqlroc_f, '='));

-- Whether a pattern has a wildcard among its folders.
CREATE OR REPLACE MACRO sqlroc_spans_folders(path) AS regexp_matches(path, '[*?[].*[/\\]|\*\*');

-- The pattern that matches only this very path.
CREATE OR REPLACE MACRO sqlroc_unglobbed(path) AS regexp_replace(path, '[*?[]', '[\0]', 'g');

-- What Parquet's statistics say of each column of each file. A column `is_long` if a DOUBLE may not hold its values: it
-- has over 15 digits, or integers beyond 2^53.
CREATE OR REPLACE MACRO sqlroc_parquet_columns(path) AS TABLE
WITH extents AS (
    SELECT
        file_name, path_in_schema AS name,
        CASE WHEN min(stats_min_value) = max(stats_max_value) THEN min(stats_min_value) END AS only_value,
        max(greatest(-TRY_CAST(stats_min_value AS HUGEINT), TRY_CAST(stats_max_value AS HUGEINT))) AS largest
    FROM parquet_metadata(path)
    GROUP BY file_name, path_in_schema
)
SELECT
    file_name AS file, lower(name) AS name, duckdb_type AS kind, only_value,
    precision > 15 OR kind LIKE '%BIGINT' AND coalesce(largest > 9007199254740992, true) AS is_long
FROM parquet_schema(path) JOIN extents USING (file_name, name);

-- The same columns without a row, for files that have no statistics.
CREATE OR REPLACE MACRO sqlroc_unknown_columns(path) AS TABLE
SELECT '' AS file, '' AS name, '' AS kind, '' AS only_value, false AS is_long LIMIT 0;

-- Each reason why the files cannot be read as they are.
CREATE OR REPLACE MACRO sqlroc_file_faults(path, own_rows, statistics) AS TABLE
WITH described AS (FROM query_table(own_rows)),
own_columns AS (SELECT column_name AS name FROM (DESCRIBE FROM described)),
folder_columns AS (
    SELECT file, lower(url_decode(pair[1])) AS name, url_decode(pair[2]) AS only_value
    FROM (SELECT file, unnest(sqlroc_folder_columns(file)) AS pair FROM glob(path))
)
SELECT 'the column ' || name || ' has different types in the files, ' || string_agg(DISTINCT kind, ' and ')
    || ', so values would be rounded. Save it with one type in every file.' AS fault
FROM query_table(statistics)
GROUP BY name
HAVING count(DISTINCT kind) > 1 AND (bool_or(kind = 'FLOAT') OR bool_or(kind = 'DOUBLE') AND bool_or(is_long))
UNION ALL
SELECT 'a folder of ' || file || ' would overwrite its column ' || name
    || '. Read the files in a CTE, with hive_partitioning = false.'
FROM folder_columns ANTI JOIN query_table(statistics) USING (file, name, only_value)
WHERE sqlroc_spans_folders(path) AND name IN (SELECT lower(name) FROM own_columns)
    -- DuckDB ignores the folders unless they name the column for every file.
    AND name IN (SELECT name FROM folder_columns GROUP BY name HAVING count(*) >= (SELECT count(*) FROM glob(path)))
UNION ALL
SELECT 'two columns of ' || path || ' differ only in letter case, and DuckDB calls the second ' || twin.name
    || '. Rename one, or read the file in a CTE and use that name.'
FROM own_columns AS c JOIN own_columns AS twin ON lower(twin.name) = lower(c.name) || '_1'
WHERE encode(twin.name) <> encode(c.name || '_1')
UNION ALL
SELECT path || ' is both a file and a pattern that matches ' || matched.file || '. For the file, write '
    || sqlroc_unglobbed(path) || '.'
FROM glob(sqlroc_unglobbed(path)) AS named, glob(path) AS matched
WHERE named.file <> matched.file;

-- What DuckDB's types would hide in a text file: a totals row, and codes such as 1.1 and 1.10. Only cells of up to 12
-- bytes are looked at, which is enough for "grand total:" and keeps the table small.
CREATE OR REPLACE MACRO sqlroc_text_faults(path) AS TABLE
WITH cells AS (
    UNPIVOT (FROM read_csv(path, all_varchar = true, union_by_name = true, hive_partitioning = false)) ON COLUMNS(*)
),
short_cells AS (SELECT name, trim(value) AS value, count(*) AS n FROM cells WHERE strlen(value) <= 12 GROUP BY ALL)
SELECT path || ' has a row named ' || value || '. Remove it or, if it is a case, read the file in a CTE.' AS fault
FROM short_cells
WHERE regexp_matches(value, '(?i)^(grand |sub-?)totals?:?$')
    OR regexp_matches(value, '(?i)^(totals?|sum|mean):?$')
        AND n <= (SELECT count(*) FROM glob(path))
UNION ALL
SELECT 'the column ' || name || ' has both ' || min(value) || ' and ' || max(value)
    || ', which DuckDB reads as one number. Read the file in a CTE, with that column as VARCHAR or DOUBLE.'
FROM short_cells
WHERE regexp_matches(value, '^[1-9]\d*\.\d*[1-9]0*$')
GROUP BY name, rtrim(value, '0')
HAVING count(*) > 1;

-- SQL for the columns of folders that all of the files lie in. A value of up to 18 digits fits a BIGINT.
CREATE OR REPLACE MACRO sqlroc_shared_folders(path) AS
array_to_string(list_transform(
    sqlroc_folder_columns(path),
    lambda sqlroc_pair: ', ' || CASE
        WHEN regexp_matches(sqlroc_pair[2], '^(-?[1-9]\d{0,17}|0)$') THEN sqlroc_pair[2] || '::BIGINT'
        WHEN regexp_matches(sqlroc_pair[2], '^\d{4}-\d\d-\d\d$') THEN 'DATE ' || sqlroc_text(sqlroc_pair[2])
        WHEN sqlroc_pair[2] IN ('NULL', '__HIVE_DEFAULT_PARTITION__') THEN 'NULL::VARCHAR'
        ELSE sqlroc_text(url_decode(sqlroc_pair[2]))
    END || ' AS ' || sqlroc_quote(url_decode(sqlroc_pair[1]))
), '');

-- The SQL that reads files with this ending. sample_size = -1 takes the types from all rows.
CREATE OR REPLACE MACRO sqlroc_reader(path, ending, options) AS
CASE
    WHEN ending = 'parquet' THEN 'read_parquet(' || sqlroc_text(path)
    WHEN ending LIKE '%json%' THEN 'read_json(' || sqlroc_text(path) || ', sample_size = -1'
    ELSE 'read_csv(' || sqlroc_text(path) || ', sample_size = -1'
END || ', union_by_name = true' || options || ')';

-- The rows of files, or an error that names their first fault. Of two columns of one name DuckDB renames the later, so
-- the file's own come first.
CREATE OR REPLACE MACRO sqlroc_file_rows(path, ending) AS TABLE
FROM query(
    'WITH sqlroc_own AS NOT MATERIALIZED (FROM ' || sqlroc_reader(path, ending, ', hive_partitioning = false') || '), '
    || 'sqlroc_statistics AS (FROM sqlroc_' || CASE ending WHEN 'parquet' THEN ending ELSE 'unknown' END
    || '_columns(' || sqlroc_text(path) || ')) SELECT *'
    || CASE
        WHEN sqlroc_spans_folders(path) THEN ' FROM ' || sqlroc_reader(path, ending, '')
        ELSE coalesce(sqlroc_shared_folders(path), '') || ' FROM sqlroc_own'
    END
    || ' WHERE (SELECT CASE WHEN count(*) = 0 THEN true ELSE sqlroc_fail(min(fault)) END '
    || 'FROM (FROM sqlroc_file_faults('
    || sqlroc_text(path) || ', ''sqlroc_own'', ''sqlroc_statistics'')'
    || CASE WHEN ending IN ('csv', 'tsv') THEN ' UNION ALL FROM sqlroc_text_faults(' || sqlroc_text(path) || ')'
        ELSE '' END
    || '))'
);

-- The kind of file that a source names, such as 'csv', or '' for a table.
CREATE OR REPLACE MACRO sqlroc_ending(source) AS
regexp_extract(lower(source), '\.(parquet|csv|tsv|json|jsonl|ndjson)(\.gz|\.zst)?("|\?.*)?$', 1);

-- SQL that reads a table, a CTE or files, given by name.
CREATE OR REPLACE MACRO sqlroc_relation(source) AS
CASE
    WHEN sqlroc_ending(source) = '' OR source LIKE '%"."%' THEN 'query_table(' || sqlroc_text(source)
    ELSE 'sqlroc_file_rows(' || sqlroc_text(trim(source, '"')) || ', ' || sqlroc_text(sqlroc_ending(source))
END || ')';

-- Replaceable: takes the name of a table, of a CTE or, here, of files, and gives its rows as they are.
-- Columns: those of source.
CREATE OR REPLACE MACRO sqlroc_source(source) AS TABLE FROM query('FROM ' || sqlroc_relation(source));
