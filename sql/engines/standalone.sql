-- For every standalone query, where arguments were checked as it was written, and labels were not seen.

CREATE OR REPLACE MACRO sqlroc_check_weight_kind(weight_kind, weight) AS true;

CREATE OR REPLACE MACRO sqlroc_label_advice(label) AS
'Print the query with the positive label in positive= (--positive).';

CREATE OR REPLACE MACRO sqlroc_score_advice(is_nested) AS 'Make it one in a view, and print the query for that.';

-- This and the next three check named labels, for sqlroc/engines/labels.py. They aggregate the labels' texts, as
-- sqlroc_label_text gives them.
CREATE OR REPLACE MACRO sqlroc_check_positive_occurs(text, positives) AS
sqlroc_expect(
    coalesce(bool_or(list_contains(positives, text)), true), 'positive', sqlroc_commas(positives),
    'a label that occurs. The labels run from ' || min(text) || ' to ' || max(text) || '.'
);

CREATE OR REPLACE MACRO sqlroc_check_no_nan(text) AS
sqlroc_check_not_nan(max(CASE WHEN text = 'nan' THEN text END));

-- Fails where the least and the greatest of the labels that are not positive differ.
CREATE OR REPLACE MACRO sqlroc_check_same(first_label, last_label) AS
CASE
    WHEN first_label <> last_label THEN sqlroc_fail(
        'more than one label besides the positive one occurs, such as ' || first_label || ' and ' || last_label
        || '. List those that count as negative in negative= (--negative).')
    ELSE true
END;

-- At most one label occurs besides the positive ones.
CREATE OR REPLACE MACRO sqlroc_check_one_other(text, positives) AS
sqlroc_check_same(
    min(CASE WHEN NOT list_contains(positives, text) THEN text END),
    max(CASE WHEN NOT list_contains(positives, text) THEN text END)
);

-- Keys are compared by the engine's own collation.
CREATE OR REPLACE MACRO sqlroc_bytes(x) AS CAST(NULL AS INTEGER);

-- The condition is a constant here, so only one of the steps is written out.
CREATE OR REPLACE MACRO sqlroc_either(condition, if_true, if_false) AS TABLE
SELECT * FROM query_table(CASE WHEN condition THEN if_true ELSE if_false END);

CREATE OR REPLACE MACRO sqlroc_side_by_side(first, second) AS TABLE
SELECT a.*, b.* EXCLUDE (grp)
FROM query_table(first) AS a JOIN query_table(second) AS b ON a.grp IS NOT DISTINCT FROM b.grp;

CREATE OR REPLACE MACRO sqlroc_source(source) AS TABLE FROM query_table(source);

CREATE OR REPLACE MACRO sqlroc_whole_rows(source) AS TABLE SELECT *, s AS sqlroc_row FROM query_table(source) AS s;

-- The lists of labels have both ways to write an accent already.
CREATE OR REPLACE MACRO sqlroc_all_composed(texts) AS texts;

CREATE OR REPLACE MACRO sqlroc_composed(text) AS text;

-- The query is written without a look at the cutoffs' other columns.
CREATE OR REPLACE MACRO sqlroc_own_cutoffs(source, score, cutoffs, keys, are_chosen := false) AS TABLE
FROM sqlroc_keyed(cutoffs, keys);

-- To name every group without a cutoff would take another pass over the rows.
CREATE OR REPLACE MACRO sqlroc_without_faults(flagged_rows, keys) AS TABLE
FROM sqlroc_stop_at_a_fault(flagged_rows, keys);
