-- Cutoffs that the caller gives as a table.

-- The direction of one group's cutoff: its own, or else the caller's.
CREATE OR REPLACE MACRO sqlroc_direction(recorded, asked) AS
CASE
    WHEN recorded <> asked THEN sqlroc_fail(
        'lower_is_positive is ' || sqlroc_show(asked) || ', but the cutoffs were chosen with ' || sqlroc_show(recorded)
        || '. Leave it out.')
    ELSE coalesce(recorded, asked, false)
END;

-- The columns that a cutoff function gives besides the groups. No row is matched on these.
CREATE OR REPLACE MACRO sqlroc_cutoff_figures() AS [
    'threshold', 'lower_is_positive', 'model', 'rule', 'value', 'feasible', 'youden_j', 'distance', 'total_cost',
    'mean_cost', 'cost_bound', 'tp', 'fp', 'fn', 'tn', 'recall', 'specificity', 'precision', 'flag_rate', 'n_missing',
    'n_flagged', 'review_threshold', 'flag_threshold', 'n_pass', 'n_review', 'n_flag', 'n_reviewed', 'ci_low',
    'ci_high', 'apparent', 'out_of_bag', 'n_replicates'
];

-- The error for a column that both tables have, but that rows are not matched on.
CREATE OR REPLACE MACRO sqlroc_unmatched_key(name) AS
sqlroc_fail(
    'cutoffs and the rows both have the column ' || sqlroc_show(name) || ', so a cutoff may be meant for one of its '
    || 'values only. To match on it, add it to group_by (in judge_cutoffs, or to cutoffs_by). '
    || 'To use the cutoff for every value, drop that column from cutoffs.'
);

-- The threshold that no score reaches.
CREATE OR REPLACE MACRO sqlroc_flag_nothing_advice() AS
'To flag nothing there, give it the threshold infinity (minus infinity where lower is positive): '
|| 'float("inf") in Python, CAST(''Infinity'' AS DOUBLE) in SQL, inf in a CSV file.';

CREATE OR REPLACE MACRO sqlroc_cutoff_advice() AS
'Give each group exactly one threshold, a number, and as group_by (in judge_cutoffs, or as cutoffs_by) the columns '
|| 'that chose them. Where a group has no cutoff, add one. ' || sqlroc_flag_nothing_advice();

-- The error for cutoffs that were all chosen for other scores. The names are shown already.
CREATE OR REPLACE MACRO sqlroc_foreign_model(score_names, models, n_scores) AS
sqlroc_fail(
    'cutoffs has no row for the model' || CASE WHEN n_scores > 1 THEN 's ' ELSE ' ' END || score_names
    || ', only for ' || models || '. Add a row for each model. ' || sqlroc_flag_nothing_advice()
    || ' To use one model''s cutoffs for another score, keep its rows and drop the column `model`. '
    || 'If `model` is a group column, match on it with `group_by`.'
);

-- A name without regard to letter case and the amount of white space.
CREATE OR REPLACE MACRO sqlroc_loose_name(name) AS regexp_replace(sqlroc_bare_text(name), '\s+', ' ', 'g');

-- A column `model` of the cutoffs must name the score. Unless the caller chose the keys for the cutoffs (`are_chosen`),
-- no other column may be the source's too.
-- Replaceable: takes the names of the source and of the cutoffs, the score, and the names of the columns to match on.
-- It gives the cutoffs that are meant for this score, with those columns packed as sqlroc_grp.
-- Columns: those of cutoffs, and sqlroc_grp.
CREATE OR REPLACE MACRO sqlroc_own_cutoffs(source, score, cutoffs, keys, are_chosen := false) AS TABLE
WITH sqlroc_judged_rows AS NOT MATERIALIZED (FROM sqlroc_source(source)),
sqlroc_all_cutoffs AS (FROM sqlroc_keyed(cutoffs, keys)),
sqlroc_score AS (SELECT score FROM sqlroc_judged_rows),
sqlroc_score_name AS (SELECT column_name AS sqlroc_name FROM (DESCRIBE FROM sqlroc_score)),
sqlroc_other_columns AS (
    SELECT column_name AS name FROM (DESCRIBE SELECT * EXCLUDE (sqlroc_grp, sqlroc_key) FROM sqlroc_all_cutoffs)
    WHERE lower(column_name) NOT IN list_transform(sqlroc_names(keys), lambda sqlroc_name: lower(sqlroc_name))
),
sqlroc_unmatched AS (
    SELECT min(name) AS sqlroc_name
    FROM sqlroc_other_columns JOIN (DESCRIBE FROM sqlroc_judged_rows) ON lower(name) = lower(column_name)
    WHERE NOT are_chosen AND lower(name) NOT IN sqlroc_cutoff_figures()
),
sqlroc_marked AS (
    SELECT
        c.*,
        'model' NOT IN (SELECT lower(name) FROM sqlroc_other_columns)
        OR sqlroc_loose_name(c.model) = sqlroc_loose_name(s.sqlroc_name) AS sqlroc_is_own
    FROM (SELECT *, NULL AS model FROM sqlroc_all_cutoffs) AS c, sqlroc_score_name AS s
)
SELECT c.*
FROM sqlroc_marked AS c, sqlroc_score_name AS s, sqlroc_unmatched AS u
QUALIFY CASE
    WHEN u.sqlroc_name IS NOT NULL THEN sqlroc_unmatched_key(u.sqlroc_name)
    WHEN bool_or(sqlroc_is_own) OVER () THEN sqlroc_is_own
    ELSE sqlroc_foreign_model(sqlroc_show(s.sqlroc_name), string_agg(DISTINCT sqlroc_show(c.model), ', ') OVER (), 1)
END;

-- A row for each group of the cutoffs. Where they have no column lower_is_positive, ours stands in.
CREATE OR REPLACE MACRO sqlroc_read_cutoffs(cutoffs) AS TABLE
WITH sqlroc_padded AS (SELECT *, NULL::BOOLEAN AS lower_is_positive FROM query_table(cutoffs))
SELECT
    sqlroc_grp AS grp, count(*) AS n, min(sqlroc_double(c.threshold)) AS threshold,
    bool_and(sqlroc_direction(CAST(c.lower_is_positive AS BOOLEAN), given.lower_is_positive)) AS is_lower
FROM sqlroc_padded AS c CROSS JOIN sqlroc_given AS given
GROUP BY sqlroc_grp;

-- The caller's lower_is_positive, checked. It is NULL where the cutoffs are left to say.
CREATE OR REPLACE MACRO sqlroc_asked_direction(lower_is_positive) AS
CASE WHEN lower_is_positive IS NULL OR sqlroc_check_flag('lower_is_positive', lower_is_positive)
    THEN TRY_CAST(lower_is_positive AS BOOLEAN)
END;

-- The rows, whose scores were not turned, with the `threshold` that their column `matched_on` has, and `flagged`.
-- Where there is not exactly one, `fault` says so and `faulty_group` shows that column, for sqlroc_without_faults.
CREATE OR REPLACE MACRO sqlroc_flag_by_cutoffs(input_rows, matched_on, cutoffs) AS TABLE
SELECT
    r.*, c.threshold, sqlroc_turn(r.any_score, c.is_lower) >= sqlroc_cut(c.threshold, is_float, c.is_lower) AS flagged,
    CASE
        WHEN c.n IS NULL THEN 'no row'
        WHEN c.n > 1 THEN sqlroc_show(c.n) || ' rows'
        WHEN c.threshold IS NULL OR isnan(c.threshold) THEN 'no valid threshold'
    END AS fault,
    CASE WHEN c.n = 1 AND NOT isnan(c.threshold) THEN NULL ELSE sqlroc_show(matched_on) END AS faulty_group
FROM query_table(input_rows) AS r
LEFT JOIN sqlroc_read_cutoffs(cutoffs) AS c ON matched_on IS NOT DISTINCT FROM c.grp;

CREATE OR REPLACE MACRO sqlroc_fault_text(fault, shown_groups, n_groups, keys) AS
fault || CASE
    WHEN len(sqlroc_names(keys)) = 0 THEN ''
    ELSE CASE WHEN n_groups > 1 THEN ' for the groups ' ELSE ' for the group ' END || shown_groups
END;

CREATE OR REPLACE MACRO sqlroc_faulty_cutoffs(faults) AS
sqlroc_fail('cutoffs has ' || faults || '. ' || sqlroc_cutoff_advice());

-- The rows, or an error at the first that has a fault. A filter on a group passes this.
CREATE OR REPLACE MACRO sqlroc_stop_at_a_fault(flagged_rows, keys) AS TABLE
SELECT * FROM query_table(flagged_rows)
WHERE CASE WHEN fault IS NULL THEN true ELSE sqlroc_faulty_cutoffs(sqlroc_fault_text(fault, faulty_group, 1, keys)) END;

-- To name all faults it must see all groups, so no filter on a group can pass it.
-- Replaceable: takes rows with fault and faulty_group, and the names that they were matched on. It gives the rows if
-- none has a fault. Columns: those of flagged_rows.
CREATE OR REPLACE MACRO sqlroc_without_faults(flagged_rows, keys) AS TABLE
WITH sqlroc_faults AS (
    SELECT fault, count(DISTINCT faulty_group) AS n, list_sort(list(DISTINCT faulty_group))[:50] AS first_groups
    FROM query_table(flagged_rows)
    WHERE fault IS NOT NULL
    GROUP BY fault
),
sqlroc_fault_texts AS (
    SELECT sqlroc_fault_text(
        fault, sqlroc_commas(first_groups) || CASE WHEN n > 50 THEN ' and ' || (n - 50) || ' more' ELSE '' END, n, keys
    ) AS text
    FROM sqlroc_faults
)
FROM query_table(flagged_rows)
WHERE (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE sqlroc_faulty_cutoffs(string_agg(text, ', and ' ORDER BY text ASC)) END
    FROM sqlroc_fault_texts
);
