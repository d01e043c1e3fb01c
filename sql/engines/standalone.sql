-- For every standalone query, where arguments were checked as it was written, and labels were not seen.

CREATE OR REPLACE MACRO sqlroc_check_weight_kind(weight_kind, weight) AS true;

-- Aggregates over the labels, as sqlroc_label_text gives them.
CREATE OR REPLACE MACRO sqlroc_check_positive_occurs(text, positives) AS
sqlroc_expect(
    coalesce(bool_or(list_contains(positives, text)), true), 'positive', sqlroc_commas(positives),
    'a label that occurs. The labels run from ' || min(text) || ' to ' || max(text) || '.'
);

CREATE OR REPLACE MACRO sqlroc_check_no_nan(text) AS
sqlroc_check_not_nan(max(CASE WHEN text = 'nan' THEN text END));

CREATE OR REPLACE MACRO sqlroc_check_same(first_label, last_label) AS
CASE
    WHEN first_label <> last_label THEN sqlroc_fail(
        'more than one label besides the positive one occurs, such as ' || first_label || ' and ' || last_label
        || '. List those that count as negative in negative= (--negative).')
    ELSE true
END;

CREATE OR REPLACE MACRO sqlroc_check_one_other(text, positives) AS
sqlroc_check_same(
    min(CASE WHEN NOT list_contains(positives, text) THEN text END),
    max(CASE WHEN NOT list_contains(positives, text) THEN text END)
);

CREATE OR REPLACE MACRO sqlroc_bytes(x) AS CAST(NULL AS INTEGER);

CREATE OR REPLACE MACRO sqlroc_either(condition, if_true, if_false) AS TABLE
SELECT * FROM query_table(CASE WHEN condition THEN if_true ELSE if_false END);

-- Bins read the rows twice, which only DuckDB can do from a copy. So every score is swept.
CREATE OR REPLACE MACRO sqlroc_refine(kept_rows, wanted, n_opened) AS TABLE SELECT * FROM sqlroc_every_point(kept_rows);

CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
SELECT * FROM sqlroc_every_point(input_rows);

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, source := '') AS TABLE SELECT * FROM sqlroc_swept_corners(input_rows);

CREATE OR REPLACE MACRO sqlroc_side_by_side(first, second) AS TABLE
SELECT a.*, b.* EXCLUDE (grp) FROM query_table(first) AS a JOIN query_table(second) AS b ON a.grp IS NOT DISTINCT FROM b.grp;

-- A guarantee is not offered here, so its branch is never taken.
CREATE OR REPLACE MACRO sqlroc_sure_picks(input_rows) AS TABLE SELECT * FROM query_table(input_rows);

-- The lists of labels have both ways to write an accent already.
CREATE OR REPLACE MACRO sqlroc_all_composed(texts) AS texts;

CREATE OR REPLACE MACRO sqlroc_composed(text) AS text;
